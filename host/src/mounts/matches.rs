//! What each pattern of a mount matches now, for `enclos check`.

use super::{Mount, paths, patterns::Patterns};
use crate::os::fs::Kind;
use anyhow::Result;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// A mount can be a whole disk, and `check` should still answer at once.
const SEARCH_TIME: Duration = Duration::from_secs(3);
const MAX_EXAMPLES: usize = 3;

#[derive(Default, serde::Serialize)]
pub struct Matches {
    /// The operator's patterns, then the default ones that match something.
    pub patterns: Vec<Pattern>,
    /// False if only the upper levels of the mount were gone through.
    pub complete: bool,
}

#[derive(serde::Serialize)]
pub struct Pattern {
    /// `hide` or `protect`.
    pub rule: &'static str,
    pub pattern: String,
    pub default: bool,
    /// A directory counts as one, whatever it holds.
    pub count: usize,
    /// From the mount's root.
    pub examples: Vec<String>,
}

impl Pattern {
    fn new(rule: &'static str, pattern: &str, default: bool) -> Self {
        Self { rule, pattern: pattern.into(), default, count: 0, examples: Vec::new() }
    }

    fn add(&mut self, relative: &str, is_directory: bool) {
        self.count += 1;
        if self.examples.len() < MAX_EXAMPLES {
            self.examples.push(format!("{relative}{}", if is_directory { "/" } else { "" }));
        }
    }
}

impl Mount {
    pub fn matches(&self) -> Result<Matches> {
        let spec = &self.spec;
        let rules = [("hide", &spec.hide, &self.hide), ("protect", &spec.protect, &self.protect)];
        let (mut own, mut patterns) = (Vec::new(), Vec::new());
        for (rule, texts, _) in rules {
            for text in texts {
                own.push(Patterns::alone(std::slice::from_ref(text), spec)?);
                patterns.push(Pattern::new(rule, text, false));
            }
        }
        let (start, mut pending) = (Instant::now(), VecDeque::from([String::new()]));
        while let Some(directory) = pending.pop_front_if(|_| start.elapsed() < SEARCH_TIME) {
            for (name, kind) in self.sorted_entries(&directory) {
                let relative =
                    if directory.is_empty() { name } else { format!("{directory}/{name}") };
                let (below, is_directory) =
                    (paths::fold(&relative).into_owned(), kind == Kind::Directory);
                let folded = paths::join(&self.folded_path, &below);
                for (alone, pattern) in own.iter().zip(&mut patterns) {
                    if alone.mentions(&below, kind != Kind::File) {
                        pattern.add(&relative, is_directory);
                    }
                }
                let is_hidden = self.hide.matches(&folded, &below, is_directory);
                let (rule, _, all) = rules[usize::from(!is_hidden)];
                let binds =
                    is_hidden || (spec.writable && all.matches(&folded, &below, is_directory));
                if let Some(text) = all.default_for(&folded).filter(|_| binds) {
                    let known = patterns.iter().position(|known| {
                        known.default && (known.rule, &*known.pattern) == (rule, text)
                    });
                    let index = known.unwrap_or_else(|| {
                        patterns.push(Pattern::new(rule, text, true));
                        patterns.len() - 1
                    });
                    patterns[index].add(&relative, is_directory);
                }
                if is_directory && !is_hidden && !self.reserved.hides(&folded) {
                    pending.push_back(relative);
                }
            }
        }
        Ok(Matches { patterns, complete: pending.is_empty() })
    }

    fn sorted_entries(&self, relative: &str) -> Vec<(String, Kind)> {
        let listed = self.directory().ok().and_then(|top| top.enter(relative).ok()?.list(".").ok());
        let entries = listed.into_iter().flatten().map_while(Result::ok);
        let mut entries = Vec::from_iter(
            entries.filter_map(|(name, kind)| Some((name.into_string().ok()?, kind))),
        );
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        entries
    }
}
