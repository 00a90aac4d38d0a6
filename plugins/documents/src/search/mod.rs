//! `search_documents`.

mod fold;
mod passages;
mod query;
mod ranking;
mod report;

use crate::bookmark;
use crate::extract::{self, Ending, Position};
use crate::library::{Document, Library, Step};
use enclos_sdk::{Result, arguments, bail, paths, tool};
use enclos_text::{Deadline, Waypoint, cursor};
use passages::Passages;
use query::Query;
use ranking::{Ranking, Source};
use report::Report;
use std::rc::Rc;

#[arguments]
pub struct SearchDocuments {
    /// A few words, in any order, letter case and accents. Longer words that start with them match.
    query: String,
    /// The directory or the one document to search. By default, every allowed directory.
    path: Option<String>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// A path, and a position's two numbers.
type Place = (String, u64, u64);

/// Search the documents that read_document reads. Gives the best passages first, each with its file
/// and a cursor from which read_document can read on.
#[tool(needs = "read", title = "Search documents")]
pub fn search_documents(args: SearchDocuments) -> Result<String> {
    let deadline = Deadline::for_this_call();
    let query = Query::new(&args.query)?;
    let library = Library::open(args.path.as_deref(), deadline)?;
    let root = library.root.clone();
    let scope = ["search_documents", &root, &args.query];
    // Where the search starts, and how many of the passages from there on have been shown.
    let (start, shown): (Option<(Waypoint, u64, u64)>, usize) =
        cursor::decode(&scope, &args.cursor)?.unwrap_or_default();
    let start = match start {
        Some((waypoint, part, offset)) => Some((waypoint.path(&root)?, part, offset)),
        None => None,
    };

    let mut search = Search {
        ranking: Ranking::new(&query, shown + report::MAX_PASSAGES),
        report: Report::default(),
        deadline,
    };
    let unsearched = search.run(library, start.as_ref())?;
    let Search { ranking, report, .. } = search;
    let total = ranking.matches();
    let cursor_at = |place: Option<&Place>, shown: usize| {
        let place = place.map(|(path, part, offset)| (Waypoint::new(&root, path), part, offset));
        cursor::encode(&scope, &(place, shown))
    };
    Ok(report.write(&query, total, shown, ranking.best(), |shown| {
        let weaker = total.saturating_sub(shown);
        let (why, next) = match unsearched.as_ref() {
            place @ Some(_) if weaker > 0 => (
                format!("Time ran short, and {weaker} weaker passages are left out."),
                cursor_at(place, 0),
            ),
            place @ Some(_) => {
                ("Time ran short before all was searched.".into(), cursor_at(place, 0))
            }
            None if weaker > 0 => {
                (format!("Weaker passages left: {weaker}."), cursor_at(start.as_ref(), shown))
            }
            None => return String::new(),
        };
        cursor::notice(&why, &next)
    }))
}

struct Search<'q> {
    ranking: Ranking<'q>,
    report: Report,
    deadline: Deadline,
}

impl Search<'_> {
    /// Gives the place at which time ran out, if it did. Every call gets further than the last.
    fn run(&mut self, mut library: Library, start: Option<&Place>) -> Result<Option<Place>> {
        if let Some((path, ..)) = start {
            library.start_at(path);
        }
        let is_one_file = library.is_one_file();
        for (index, step) in library.enumerate() {
            let document = match step {
                Step::Document(document) if index == 0 || !self.deadline.has_passed() => document,
                Step::Document(Document { path, .. }) | Step::OutOfTime(path) => {
                    return Ok(Some((path, 0, 0)));
                }
                Step::Unreadable(_, why) => {
                    self.report.skip(why);
                    continue;
                }
            };
            let from = match start {
                Some(&(ref path, part, offset)) if *path == document.path => {
                    Position { part, offset }
                }
                _ => Position::START,
            };
            let path = &document.path;
            let name = paths::one_line(path);
            let why = match self.scan(&document, from) {
                Ok(Ending::OutOfTime(at)) if index > 0 || at != from => {
                    self.report.searched += usize::from(at != from);
                    return Ok(Some((document.path, at.part, at.offset)));
                }
                Ok(Ending::OutOfTime(_)) => format!("{name} {}", extract::TOO_SLOW),
                Ok(_) => {
                    self.report.searched += 1;
                    continue;
                }
                Err(error) => error.message(path),
            };
            if is_one_file {
                bail!(why);
            }
            self.report.skip(why);
        }
        Ok(None)
    }

    fn scan(&mut self, document: &Document, from: Position) -> Result<Ending, extract::Error> {
        let Document { path, file } = document;
        let source = Rc::new(Source {
            path: path.clone(),
            version: bookmark::version(file),
            in_name: self.ranking.query().find(paths::file_name(path)),
        });
        let mut consider = |at, place: &str, text: &str| {
            self.ranking.consider(&source, at, place, text);
        };
        let mut passages = Passages::new(&mut consider);
        let ending = extract::extract(path, from, self.deadline, &mut passages)?;
        if let Some(gaps) = passages.finish() {
            self.report.skip(format!(
                "{}, in part: {}",
                paths::one_line(path),
                paths::escape_controls(&gaps)
            ));
        }
        Ok(ending)
    }
}
