//! Rules out files on other cores, ahead of the search, which then reads only those that are left.

use super::candidates::{Candidates, Step, Verdict};
use super::matcher::Query;
use enclos_sdk::{files, helpers};
use enclos_text::{Clock, TextFile};
use std::collections::VecDeque;

/// A group is one job: the paths of its files, each followed by a NUL.
const FILES_IN_A_GROUP: usize = 32;
const MAX_STEPS_IN_A_GROUP: usize = 256;
const MAX_GROUPS_AHEAD: usize = 64;
/// For each group that is used. A page that fills at once should not have walked far.
const GROUPS_ADDED: usize = 3;
/// A file that matches is read twice, and the first time gains no ground that a cursor could keep.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// A job's result has one of these for each file, up to where time ran short.
const MAY_MATCH: u8 = 0;
const NO_MATCH: u8 = 1;
const BINARY: u8 = 2;

pub struct Sieve<'a> {
    query: &'a Query,
    include_binary: bool,
    clock: Clock,
    is_out_of_time: bool,
}

impl<'a> Sieve<'a> {
    pub fn new(query: &'a Query, include_binary: bool) -> Self {
        Self { query, include_binary, clock: Clock::for_this_call(), is_out_of_time: false }
    }

    pub fn sift(&mut self, job: &str) -> Vec<u8> {
        // The search itself reports a file that cannot be read.
        let judge = |path| (!self.is_out_of_time).then(|| self.judge(path).unwrap_or(MAY_MATCH));
        job.split_terminator('\0').map_while(judge).collect()
    }

    fn judge(&mut self, path: &str) -> Result<u8, files::Error> {
        self.is_out_of_time = self.clock.is_short_after_entry();
        let mut file = TextFile::open(path)?;
        if file.binary().is_some() && !self.include_binary {
            return Ok(BINARY);
        }
        while let Some(block) = file.next_block()? {
            self.is_out_of_time |= self.clock.is_short_after(block.bytes.len());
            // A match could lie across the end of a block that cuts a line.
            let ends_a_line = || file.charset().line_ends(&block.bytes).next().is_some();
            let can_tell = file.size() <= MAX_FILE_BYTES && (block.is_last || ends_a_line());
            let is_absent = can_tell
                && (self.query.is_plainly_absent(&block.bytes, file.charset()) || {
                    let text = file.decode(&block.bytes);
                    self.query.matcher_for(&text).find(&text, 0).is_none()
                });
            if !is_absent || self.is_out_of_time {
                return Ok(MAY_MATCH);
            }
        }
        Ok(NO_MATCH)
    }
}

/// The candidates in their order, with what the sieve has found out.
pub struct Sifted<'a> {
    candidates: Candidates,
    sieve: Sieve<'a>,
    ahead: VecDeque<Group>,
    current: std::vec::IntoIter<Result<Step, files::Error>>,
}

struct Group {
    steps: Vec<Result<Step, files::Error>>,
    /// Where in `steps` the files of its job are. Empty if it has no job.
    offered: Vec<usize>,
}

impl<'a> Sifted<'a> {
    /// The first group is not sifted: it may hold the file in which an earlier page stopped, and a
    /// small search needs no helper.
    pub fn new(candidates: Candidates, sieve: Sieve<'a>) -> Self {
        let (ahead, current) = Default::default();
        let mut sifted = Self { candidates, sieve, ahead, current };
        sifted.current = sifted.next_group().0.steps.into_iter();
        sifted
    }

    /// With its job.
    fn next_group(&mut self) -> (Group, String) {
        let (mut steps, mut offered, mut job) = (Vec::new(), Vec::new(), String::new());
        while offered.len() < FILES_IN_A_GROUP
            && steps.len() < MAX_STEPS_IN_A_GROUP
            && let Some(step) = self.candidates.next()
        {
            if let Ok(Step { path, verdict: Verdict::Search }) = &step {
                job.extend([path, "\0"]);
                offered.push(steps.len());
            }
            steps.push(step);
        }
        (Group { steps, offered }, job)
    }
}

impl Iterator for Sifted<'_> {
    type Item = Result<Step, files::Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(step) = self.current.next() {
            return Some(step);
        }
        for _ in 0..GROUPS_ADDED.min(MAX_GROUPS_AHEAD - self.ahead.len()) {
            let (mut group, job) = self.next_group();
            if job.is_empty() || !helpers::offer(&job) {
                group.offered.clear();
            }
            self.ahead.extend((!group.steps.is_empty()).then_some(group));
        }
        let Group { mut steps, offered } = self.ahead.pop_front()?;
        let found = (!offered.is_empty()).then(|| helpers::collect(|job| self.sieve.sift(job)));
        for (at, found) in offered.into_iter().zip(found.flatten().unwrap_or_default()) {
            match (&mut steps[at], found) {
                (Ok(step), NO_MATCH) => step.verdict = Verdict::PassOver,
                (Ok(step), BINARY) => step.verdict = Verdict::Binary,
                _ => {}
            }
        }
        self.current = steps.into_iter();
        self.current.next()
    }
}
