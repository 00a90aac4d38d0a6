//! One pass over the documents. Each is taken from the index, added to it, or read without it.

use super::index::{Index, Known, Stretch, Writer, pair};
use super::passages::Passages;
use super::query::Query;
use super::ranking::{Hit, Ranking, Source};
use super::report::Report;
use super::{Place, fold::fold};
use crate::bookmark;
use crate::extract::{self, Ending, Position};
use crate::library::{Document, Library, Step};
use enclos_sdk::database::Error;
use enclos_sdk::{context, paths};
use enclos_text::Deadline;
use std::rc::Rc;

const PATHS_PER_LOOKUP: usize = 1024;
/// Larger text files are data, and reading one takes a fraction of the time to index it.
const MAX_INDEXED_TEXT_BYTES: u64 = 8 << 20;

const CRASHED: &str =
    "crashed or stalled its reader in an earlier search: search it alone to try again";

#[derive(Clone, Copy, PartialEq)]
pub enum Indexing {
    Update,
    /// For a store that is full.
    ReadOnly,
    Off,
}

/// What stays the same if the pass has to be made again.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub query: &'a Query,
    pub start: Option<&'a Place>,
    /// How many passages have been shown, and how many are wanted with those.
    pub shown: usize,
    pub wanted: usize,
    pub deadline: Deadline,
    /// The milliseconds that the call had at its start.
    pub time: u64,
}

pub struct Findings {
    pub report: Report,
    pub total: usize,
    pub hits: Vec<Hit>,
    /// Where time ran out, if it did.
    pub unsearched: Option<Place>,
}

pub struct Pass<'a> {
    plan: Plan<'a>,
    library: Library,
    ranking: Ranking<'a>,
    report: Report,
    index: Option<Index>,
    writer: Option<Writer>,
    /// Counts documents and stretches, so that equal passages can keep their order.
    ordinal: u32,
}

/// How far a document was searched.
enum Reached {
    End,
    Failure(String),
    OutOfTime(Position),
}

impl<'a> Pass<'a> {
    pub fn run(
        plan: Plan<'a>,
        mut library: Library,
        indexing: Indexing,
    ) -> Result<Findings, Error> {
        if let Some((path, ..)) = plan.start {
            library.start_at(path);
        }
        let mut pass = Self {
            plan,
            library,
            ranking: Ranking::new(plan.query, plan.wanted),
            report: Report::default(),
            index: (indexing != Indexing::Off).then(Index::open).transpose()?,
            writer: (indexing == Indexing::Update).then(Writer::default),
            ordinal: 0,
        };
        let unsearched = pass.visit_all()?;
        let Self { library, ranking, report, mut index, writer, .. } = pass;
        if let Some((index, writer)) = index.as_mut().zip(writer) {
            writer.finish(index)?;
            if plan.start.is_none() && unsearched.is_none() {
                index.forget_others(&library.root)?;
            }
        }
        let indexed =
            index.map(|index| index.search(plan.query, ranking.statistics())).transpose()?;
        let (total, hits) = ranking.finish(indexed, plan.shown)?;
        Ok(Findings { report, total, hits, unsearched })
    }

    /// Gives the place at which time ran out, if it did. Every call gets further than the last.
    fn visit_all(&mut self) -> Result<Option<Place>, Error> {
        loop {
            let mut paths = Vec::new();
            let mut interruption = None;
            while paths.len() < PATHS_PER_LOOKUP && interruption.is_none() {
                match self.library.next_path() {
                    Some(Step::Document(path)) => paths.push(path),
                    None => break,
                    other => interruption = other,
                }
            }
            let is_last = paths.len() < PATHS_PER_LOOKUP;
            let mut known = self
                .index
                .as_ref()
                .map_or(Ok(Vec::new()), |index| index.look_up(&paths))?
                .into_iter();
            for path in paths {
                if let Some(at) = self.visit(&path, known.next().flatten())? {
                    return Ok(Some((path, at.part, at.offset)));
                }
            }
            match interruption {
                Some(Step::Unreadable(_, why)) => self.report.skip(why),
                Some(Step::OutOfTime(path)) => return Ok(Some((path, 0, 0))),
                _ if is_last => return Ok(None),
                _ => {}
            }
        }
    }

    /// Gives the position at which time ran out, if it did.
    fn visit(&mut self, path: &str, known: Option<Known>) -> Result<Option<Position>, Error> {
        let from = match self.plan.start {
            Some(&(ref first, part, offset)) if first == path => Position { part, offset },
            _ => Position::START,
        };
        let is_first = self.ordinal == 0;
        let mut reached =
            known.as_ref().map_or(Reached::OutOfTime(from), |known| self.follow(known, from));
        if let Reached::OutOfTime(at) = reached
            && (is_first || !self.plan.deadline.has_passed())
        {
            reached = match self.library.look_at(path.into()) {
                Some(Step::Document(document)) => {
                    self.read(&document, known.map(|known| known.stamp), at)?
                }
                Some(Step::Unreadable(_, why)) => Reached::Failure(why),
                _ => return Ok(None),
            };
        }
        match reached {
            Reached::End => self.report.searched += 1,
            Reached::Failure(why) => self.report.fail(why),
            Reached::OutOfTime(at) if is_first && at == from => self.report.fail(too_slow(path)),
            Reached::OutOfTime(at) => {
                self.report.searched += usize::from(at != from);
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// Takes from the index the chain of stretches that starts at `at`.
    fn follow(&mut self, known: &Known, mut at: Position) -> Reached {
        // A failure is tried again with much more time, or for a search of that file alone.
        let may_skip =
            |within: u64| !self.library.is_one_file() && self.plan.time <= within + within / 2;
        loop {
            let next = known.stretches.iter().filter(|(_, stretch)| {
                stretch.start == pair(at) && stretch.failed_within.is_none_or(may_skip)
            });
            let next = next.min_by_key(|(id, stretch)| (stretch.failed_within.is_some(), *id));
            let Some(((id, stretch), index)) = next.zip(self.index.as_mut()) else {
                return Reached::OutOfTime(at);
            };
            self.ordinal += 1;
            index.include(*id, stretch, self.ordinal);
            match stretch.problem.clone() {
                Some(why) if stretch.has_failed => return Reached::Failure(why),
                Some(why) => self.report.skip(why),
                None => {}
            }
            let Some((part, offset)) = stretch.end else { return Reached::End };
            at = Position { part, offset };
        }
    }

    fn read(
        &mut self,
        document: &Document,
        stamp: Option<i64>,
        from: Position,
    ) -> Result<Reached, Error> {
        let Document { path, file } = document;
        let done = self.report.searched + self.report.failed;
        context::progress(done as f64, None, Some(&format!("Reading {}", paths::shown(path))));
        let stretch =
            Stretch { version: bookmark::version(file), start: pair(from), ..Stretch::default() };
        let setback = |why| Stretch {
            problem: Some(why),
            has_failed: true,
            failed_within: Some(self.plan.time),
            ..stretch.clone()
        };
        let (crash, stall) =
            (setback(format!("{} {CRASHED}", paths::shown(path))), setback(too_slow(path)));
        let stamp = stamp.filter(|_| self.writer.is_some());
        stamp.inspect(|stamp| Writer::prepare_for_crash(path, *stamp, &crash));

        let time_left = context::time_left();
        let is_data = file.size > MAX_INDEXED_TEXT_BYTES
            && matches!(extract::kind_by_name(paths::file_name(path)), Some("CSV" | "text") | None);
        let reached = match stamp.filter(|_| !is_data) {
            Some(stamp) => self.add_to_index(path, stamp, stretch),
            None => Ok(self.scan(path, stretch.version, from)),
        };
        Writer::forget_crash();

        // It had most of a call's time, and the next call would get no further.
        let had_its_chance = time_left.as_millis() as u64 > self.plan.time * 4 / 5;
        match (reached?, stamp.zip(self.writer.as_mut())) {
            (Reached::OutOfTime(at), Some((stamp, writer))) if at == from && had_its_chance => {
                writer.end_stretch(path, stamp, "", stall, self.ordinal);
                Ok(Reached::Failure(too_slow(path)))
            }
            (reached, _) => Ok(reached),
        }
    }

    fn scan(&mut self, path: &str, version: u32, from: Position) -> Reached {
        self.ordinal += 1;
        let source = Rc::new(Source {
            path: path.into(),
            version,
            ordinal: self.ordinal,
            in_name: Default::default(),
        });
        let mut consider =
            |at, place: &str, text: &str, _: &str| self.ranking.consider(&source, at, place, text);
        let mut passages = Passages::new(path, &mut consider);
        let ending = extract::extract(path, from, self.plan.deadline, &mut passages);
        let (name, gaps) = passages.finish();
        source.in_name.get_or_init(|| self.plan.query.occurrences(&fold(&name)));
        self.conclude(path, ending, gaps)
    }

    fn add_to_index(
        &mut self,
        path: &str,
        stamp: i64,
        mut stretch: Stretch,
    ) -> Result<Reached, Error> {
        let (Some(index), Some(writer)) = (&mut self.index, &mut self.writer) else {
            unreachable!("a file has a stamp only in a pass that updates the index")
        };
        let from = Position { part: stretch.start.0, offset: stretch.start.1 };
        let mut stored = Ok(());
        let mut add = |at: Position, place: &str, text: &str, name: &str| {
            if stored.is_ok() && stretch.passages > 0 && writer.is_full(&stretch) {
                let next =
                    Stretch { version: stretch.version, start: pair(at), ..Stretch::default() };
                let ended =
                    Stretch { end: Some(pair(at)), ..std::mem::replace(&mut stretch, next) };
                self.ordinal += 1;
                writer.end_stretch(path, stamp, name, ended, self.ordinal);
                stored = writer.flush(index);
            }
            if stored.is_ok() {
                writer.add(&mut stretch, at, place, text);
            }
        };
        let mut passages = Passages::new(path, &mut add);
        let ending = extract::extract(path, from, self.plan.deadline, &mut passages);
        let (name, gaps) = passages.finish();
        Writer::forget_crash();
        stored?;

        // A file that did not open may open next time, with no change that its stamp shows.
        let is_lasting = !matches!(ending, Err(extract::Error::File(_)));
        match &ending {
            Ok(Ending::OutOfTime(at)) => stretch.end = Some(pair(*at)),
            Ok(_) => {}
            Err(error) => (stretch.problem, stretch.has_failed) = (Some(error.message(path)), true),
        }
        stretch.problem = stretch.problem.or_else(|| gaps.clone());
        stretch.failed_within = (!is_lasting).then_some(0);
        self.ordinal += 1;
        if stretch.end != Some(stretch.start) {
            writer.end_stretch(path, stamp, &name, stretch, self.ordinal);
        }
        if writer.is_full(&Stretch::default()) {
            writer.flush(index)?;
        }
        Ok(self.conclude(path, ending, gaps))
    }

    fn conclude(
        &mut self,
        path: &str,
        ending: Result<Ending, extract::Error>,
        gaps: Option<String>,
    ) -> Reached {
        let reached = match ending {
            Ok(Ending::OutOfTime(at)) => Reached::OutOfTime(at),
            Ok(_) => Reached::End,
            Err(error) => return Reached::Failure(error.message(path)),
        };
        gaps.into_iter().for_each(|gaps| self.report.skip(gaps));
        reached
    }
}

fn too_slow(path: &str) -> String {
    format!("{} {}", paths::shown(path), extract::TOO_SLOW)
}
