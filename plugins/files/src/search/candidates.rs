//! The files that a text search reads.

use crate::gitignore::Ignores;
use crate::patterns::{Exclusions, Pattern};
use enclos_sdk::files::{self, Kind};
use enclos_sdk::paths::Walk;

pub struct Candidates {
    pub walk: Walk,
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
    Binary,
    PassOver,
}

impl Iterator for Candidates {
    type Item = Result<Step, files::Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { walk, glob, exclusions, ignores } = self;
        Some(walk.next()?.map(|found| {
            let verdict = if exclusions.exclude(&found) {
                walk.skip_contents();
                Verdict::PassOver
            } else if ignores.as_mut().is_some_and(|ignores| ignores.ignore(walk, &found)) {
                walk.skip_contents();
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
