//! Streams a directory's visible entries, without a stat for each.

use super::{Access, View, error::Result, file::Slot, judge::Judge, paths};
use crate::os::fs::{self as os, Entries, Kind};

/// Judging this many takes a few milliseconds.
pub(super) const MAX_QUICK_ENTRIES: usize = 4096;

pub struct Listing {
    view: View,
    entries: Entries,
    path: String,
    _slot: Slot,
}

impl Access {
    pub fn list(&self, path: &str) -> Result<Listing> {
        let found = self.view.resolve(path, true)?;
        if found.visible()? != Kind::Directory {
            return Err(os::Error::NOT_A_DIRECTORY.into());
        }
        let slot = self.allowance.take_descriptor()?;
        Ok(Listing {
            view: self.view.clone(),
            entries: found.parent.list(found.name())?,
            path: found.path,
            _slot: slot,
        })
    }
}

impl View {
    /// Whether a listing shows `path`, whose parents have been judged.
    pub(super) fn lists(&self, judge: &Judge, path: &str, kind: Kind) -> bool {
        // Under an extension list, a link without one can only be there as a directory.
        let stands_for_file = || {
            judge.missing_extension(&paths::fold(path)).is_some()
                && self.resolve(path, true).and_then(|found| found.visible()) != Ok(Kind::Directory)
        };
        judge.may_see(path, kind).is_ok() && !(kind == Kind::Symlink && stands_for_file())
    }
}

impl Listing {
    pub fn path(&self) -> &str {
        &self.path
    }

    /// At most `limit` entries; none at the end.
    pub fn next_batch(&mut self, limit: usize) -> Result<Vec<(String, Kind)>> {
        let mut entries = Vec::new();
        if !self.fill(&mut entries, limit, MAX_QUICK_ENTRIES)? {
            // Most are hidden, and there may be any number. This thread may be the protocol's.
            tokio::task::block_in_place(|| self.fill(&mut entries, limit, usize::MAX))?;
        }
        Ok(entries)
    }

    /// False if it stopped for having looked at `max_judged` entries.
    fn fill(
        &mut self,
        entries: &mut Vec<(String, Kind)>,
        limit: usize,
        max_judged: usize,
    ) -> Result<bool> {
        let judge = self.view.judge_of(&self.path)?;
        let mut path = paths::join(&self.path, "");
        let directory_length = path.len();
        for _ in 0..max_judged {
            if entries.len() == limit {
                return Ok(true);
            }
            let Some((name, kind)) = self.entries.next().transpose()? else { return Ok(true) };
            let Ok(name) = name.into_string() else { continue };
            path.truncate(directory_length);
            path.push_str(&name);
            if self.view.lists(&judge, &path, kind) {
                entries.push((name, kind));
            }
        }
        Ok(false)
    }
}
