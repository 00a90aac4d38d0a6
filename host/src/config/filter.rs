//! Which tools the operator lets through.

use crate::suggest;
use anyhow::{Result, anyhow, bail};
use globset::{Glob, GlobMatcher};

#[derive(Default, Clone)]
pub struct ToolFilter {
    /// `None` admits all.
    only: Option<Vec<Entry>>,
    denied: Vec<Entry>,
}

#[derive(Clone)]
pub struct Entry {
    text: String,
    /// `None` for a plain name.
    glob: Option<GlobMatcher>,
    /// The flag, or the file and line.
    origin: String,
}

impl Entry {
    pub(super) fn new(text: &str, origin: String) -> Result<Self> {
        let text = text.trim().to_owned();
        let glob = text.contains(['*', '?', '[', '{']).then(|| Glob::new(&text)).transpose();
        let glob =
            glob.map_err(|error| anyhow!("{origin}: {error}"))?.map(|glob| glob.compile_matcher());
        Ok(Self { text, glob, origin })
    }

    fn matches(&self, name: &str) -> bool {
        self.glob.as_ref().map_or(self.text == name, |glob| glob.is_match(name))
    }
}

impl ToolFilter {
    pub(super) fn new(only: Option<Vec<Entry>>, denied: Vec<Entry>) -> Self {
        Self { only, denied }
    }

    pub(super) fn add_flags(&mut self, only: Option<&[String]>, denied: &[String]) -> Result<()> {
        for text in only.unwrap_or_default() {
            self.only.get_or_insert_default().push(Entry::new(text, "--tools".into())?);
        }
        for text in denied {
            self.denied.push(Entry::new(text, "--deny-tools".into())?);
        }
        Ok(())
    }

    /// Why a tool that goes by any of `names` is withheld, if it is.
    pub fn objection(&self, names: &[&str]) -> Option<String> {
        let matches = |entry: &&Entry| names.iter().any(|name| entry.matches(name));
        if let Some(entry) = self.denied.iter().find(matches) {
            return Some(format!("denied by {}", entry.origin));
        }
        let only = self.only.as_ref().filter(|only| !only.iter().any(|entry| matches(&entry)))?;
        Some(format!(
            "not among {}",
            only.first().map_or("the listed tools", |entry| &entry.origin)
        ))
    }

    /// Whether the operator let a tool through by one of its `names`, and not by a glob.
    pub fn names(&self, names: &[&str]) -> bool {
        self.only.iter().flatten().any(|entry| names.contains(&&*entry.text))
    }

    /// A mistyped entry must not quietly leave a tool on or off.
    pub fn require_matches(&self, names: &[&str]) -> Result<()> {
        for entry in self.only.iter().flatten().chain(&self.denied) {
            if !names.iter().any(|name| entry.matches(name)) {
                bail!(
                    "{}: `{}` matches no tool\n  help: {}",
                    entry.origin,
                    entry.text,
                    suggest::advice(&entry.text, names)
                );
            }
        }
        Ok(())
    }
}
