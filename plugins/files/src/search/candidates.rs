//! The files that a text search reads. They are found a batch ahead, for the host to read meanwhile.

use crate::gitignore::Ignores;
use crate::patterns::{Exclusions, Pattern};
use enclos_sdk::files::{self, Kind};
use enclos_sdk::paths::Walk;
use std::collections::VecDeque;

const STEPS_AHEAD: usize = 256;

pub struct Candidates {
    walk: Walk,
    filters: Filters,
    ahead: VecDeque<Result<Step, files::Error>>,
}

pub struct Filters {
    pub glob: Option<Pattern>,
    pub exclusions: Exclusions,
    pub ignores: Option<Ignores>,
}

/// Every entry is one, since a search can run out of time at any of them.
pub struct Step {
    pub path: String,
    pub verdict: Verdict,
}

#[derive(PartialEq)]
pub enum Verdict {
    Search,
    Ignored,
    PassOver,
}

impl Candidates {
    pub fn new(walk: Walk, filters: Filters) -> Self {
        Self { walk, filters, ahead: VecDeque::new() }
    }

    fn step(&mut self) -> Option<Result<Step, files::Error>> {
        let Filters { glob, exclusions, ignores } = &mut self.filters;
        Some(self.walk.next()?.map(|found| {
            let verdict = if exclusions.exclude(&found) {
                self.walk.skip_contents();
                Verdict::PassOver
            } else if ignores.as_mut().is_some_and(|ignores| ignores.ignore(&self.walk, &found)) {
                self.walk.skip_contents();
                Verdict::Ignored
            } else if found.kind == Kind::File
                && glob.as_ref().is_none_or(|glob| glob.matches(&found))
            {
                Verdict::Search
            } else {
                Verdict::PassOver
            };
            Step { path: found.path, verdict }
        }))
    }
}

impl Iterator for Candidates {
    type Item = Result<Step, files::Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ahead.is_empty() {
            self.ahead = std::iter::from_fn(|| self.step()).take(STEPS_AHEAD).collect();
            let wanted = self.ahead.iter().flatten().filter(|step| step.verdict == Verdict::Search);
            files::read_ahead(&Vec::from_iter(wanted.map(|step| step.path.clone())));
        }
        self.ahead.pop_front()
    }
}
