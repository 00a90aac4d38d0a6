//! Keeps an edit from overwriting what somebody else has changed since the call read it.

use super::gate::{Change, Gate, Mode};
use super::{Halt, plan::Plan};
use crate::history::{self, Fingerprint};
use crate::mounts::error::Result;
use crate::mounts::{Access, Error, stamps::COARSEST_TICK};
use crate::os::fs::{Claim, FileId, Kind, Stat};
use std::fs::File;

/// Bounds the host's memory. A call that reads more files is checked for the first ones.
const MAX_SEEN_FILES: usize = 10_000;
/// Each holds a descriptor.
const MAX_LOCKS: usize = 8;

pub struct Seen {
    stat: Stat,
    /// Only for a file so fresh that its times cannot be trusted.
    contents: Option<Fingerprint>,
}

/// Other servers wait for it before they replace, edit or remove the file.
pub struct Lock {
    pub id: FileId,
    _claim: Option<Claim>,
}

impl Access {
    /// Notes the version of a file that a writing call reads.
    pub(in crate::mounts) fn note_read(&self, path: &str, file: &File, stat: Stat) {
        let seen = &mut self.changes.state.lock().seen;
        if seen.len() < MAX_SEEN_FILES && !seen.contains_key(path) {
            let is_fresh = stat.changed.is_within(COARSEST_TICK);
            let contents = is_fresh.then(|| Fingerprint::of(file).ok()).flatten();
            seen.insert(path.into(), Seen { stat, contents });
        }
    }
}

impl Gate<'_> {
    /// The lock, if any, must be held until the change has landed.
    pub fn require_no_conflict(&mut self, change: &Change, plan: &Plan) -> Result<Option<Lock>> {
        let is_in_place = match change {
            Change::Write { offset: Some(_), .. }
            | Change::Truncate { .. }
            | Change::Overwrite { .. } => true,
            Change::Put { .. } | Change::Move { .. } | Change::Remove { .. } => false,
            _ => return Ok(None),
        };
        let was_read = self.state.seen.contains_key(&plan.path);
        if self.mode == Mode::RollingBack || (is_in_place && !was_read) {
            return Ok(None);
        }
        let Some(planned) = plan.present.filter(|stat| stat.kind == Kind::File) else {
            return if was_read { Err(self.conflict(&plan.path)) } else { Ok(None) };
        };
        let found = self.view.resolve_plain(plan.path.clone())?;
        let Ok(file) = found.open() else { return Ok(None) };
        // On a share a lock may be mandatory, and would shut out this call's own writes.
        let needs_lock = found.judge.through.is_local
            && self.state.locks.iter().all(|lock| lock.id != planned.id);
        let _claim = if needs_lock { Some(Claim::take(&file)?.ok_or(Error::Busy)?) } else { None };
        let now = found.parent.stat(found.name()).map_err(|_| Error::Busy)?;
        if !now.is_same_version(&planned) || Stat::of(&file)?.id != planned.id {
            return Err(Error::Busy);
        }
        let is_own = self.state.written.get(&now.id).is_some_and(|written| written.is(&now));
        if !is_own && self.state.seen.get(&plan.path).is_some_and(|seen| !seen.is(&file, &now)) {
            return Err(self.conflict(&plan.path));
        }
        let lock = Lock { id: now.id, _claim };
        if is_in_place && needs_lock {
            // The writes that follow are part of the same edit.
            self.state.locks.insert(0, lock);
            self.state.locks.truncate(MAX_LOCKS);
            return Ok(None);
        }
        Ok(Some(lock))
    }

    /// A call that has changed nothing yet can simply be run again.
    pub fn conflict(&self, path: &str) -> Error {
        if self.state.steps.is_empty() && self.mode == Mode::Normal {
            return self.halt(Halt::Conflict(path.into()));
        }
        Error::Conflict
    }

    /// What the call itself has put at `path` is no conflict.
    pub fn forget_reads(&mut self, path: &str) {
        self.state.seen.remove(path);
        history::take_below(&mut self.state.seen, path);
    }
}

impl Seen {
    fn is(&self, file: &File, now: &Stat) -> bool {
        let has_same_contents =
            |seen: &Fingerprint| Fingerprint::of(file).is_ok_and(|now| now == *seen);
        self.stat.is_same_version(now)
            && self.contents.as_ref().map_or(self.stat.changed == now.changed, has_same_contents)
    }
}
