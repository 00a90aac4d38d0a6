//! The end of a call: its changes go on disk, and its entry into the history.

use super::gate::Gate;
use crate::history::{Changed, Effect, Fingerprint, Journal, Present};
use crate::mounts::error::Result;
use crate::mounts::{Access, paths};
use crate::os::fs::Kind;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// Beyond this many, syncing each file system once is quicker than syncing each file.
const MAX_SINGLE_SYNCS: usize = 32;

/// What one call has changed.
#[derive(Default)]
pub struct Report {
    pub changed: Vec<Changed>,
    /// Its entry in the history.
    pub id: Option<u64>,
    /// Why the call must not count as a success, if it must not.
    pub error: Option<String>,
    /// For a script that failed: how many changes were taken back, or why none was.
    pub rollback: Option<std::result::Result<usize, String>>,
}

impl Access {
    /// Blocks until any change that is landing has landed, and lets no other begin.
    pub fn finish(&self, has_failed: bool) -> Report {
        self.changes.close();
        let mut gate = self.gate_even_if_closed();
        // A file that a full disk has cut short is of use to nobody.
        let (is_torn, mut rollback, mut error) = (gate.state.is_torn, None, None);
        if self.changes.is_script() && (has_failed || is_torn) {
            rollback = Some(gate.roll_back_script().map_err(|error| error.to_string()));
            error = is_torn.then(|| "One of the script's writes failed midway.".into());
        } else if has_failed && is_torn {
            gate.roll_back(0);
        }
        if let Err(cause) = gate.make_durable() {
            gate.roll_back(0);
            error = Some(format!("The call's changes could not be put safely on disk: {cause}."));
        }
        let changed = Effect::of(&gate.state.steps).changed();
        let id = gate.state.journal.take().and_then(Journal::close);
        *gate.state = Default::default();
        Report { changed, id, error, rollback }
    }
}

impl Gate<'_> {
    /// Like an undo, it takes back nothing if that would lose what somebody else has done since.
    fn roll_back_script(&mut self) -> Result<usize> {
        let effect = Effect::of(&self.state.steps);
        let own = self.fingerprints(&effect);
        self.view.require_unchanged(&effect, |found| own.contains_key(&found.path))?;
        self.roll_back(0);
        Ok(effect.changed().len())
    }

    fn make_durable(&mut self) -> Result<()> {
        let effect = Effect::of(&self.state.steps);
        let files = effect.present.iter().filter(|(_, present)| {
            present.kind == Kind::File
                && (present.is_written_in_place || self.state.has_unsynced_files)
        });
        let steps = self.state.steps.iter().filter(|step| step.action.changes_a_name());
        let directories = steps.flat_map(|step| step.paths()).map(paths::parent);
        // A directory may have moved since, with what was changed in it.
        let moved =
            effect.present.keys().chain(effect.vacated.keys()).map(|path| paths::parent(path));
        let directories = directories.chain(moved.filter(|_| self.state.steps.len() > 1));
        self.sync(files.map(|(path, _)| &**path).chain(directories).collect())?;

        let is_in_place = self.state.steps.iter().any(|step| step.action.is_in_place());
        let is_indivisible = self.state.undoes.is_some() || self.access.changes.is_script();
        let has_touched = effect.present.values().any(Present::is_only_touched);
        if self.state.journal.is_none() || !(is_in_place || has_touched || is_indivisible) {
            return Ok(());
        }
        let written = self.fingerprints(&effect);
        let ended = self.state.journal.as_mut().map(|journal| journal.record_end(written));
        ended.transpose().map(drop).map_err(|error| crate::mounts::Error::Other(error.to_string()))
    }

    fn sync(&self, paths: BTreeSet<&str>) -> Result<()> {
        let mut synced_devices = HashSet::new();
        for found in paths.iter().filter_map(|path| self.view.resolve_plain((*path).into()).ok()) {
            let Some(stat) = found.stat.filter(|stat| !synced_devices.contains(&stat.id.0)) else {
                continue;
            };
            if matches!(stat.kind, Kind::File | Kind::Directory)
                && found.parent.sync(found.name(), paths.len() > MAX_SINGLE_SYNCS)?
            {
                synced_devices.insert(stat.id.0);
            }
        }
        Ok(())
    }

    /// Of the files written in place or touched. One that holds somebody else's writes too gets none, so that
    /// an undo refuses it.
    fn fingerprints(&self, effect: &Effect) -> BTreeMap<String, Fingerprint> {
        let fingerprint = |(path, present): (&String, &Present)| {
            let found = self.view.resolve_plain(path.clone()).ok()?;
            let fingerprint = Fingerprint::of(&found.open().ok()?).ok()?;
            let stat = found.parent.stat(found.name()).ok()?;
            let is_own = match self.state.written.get(&stat.id) {
                Some(written) => written.is(&stat),
                // A move to another file system gives it a new inode, and keeps its time.
                None => self.state.written.values().any(|written| written.was_copied_to(&stat)),
            };
            (is_own || present.is_only_touched()).then(|| (path.clone(), fingerprint))
        };
        let has_no_after =
            |present: &Present| present.is_written_in_place || present.is_only_touched();
        effect
            .present
            .iter()
            .filter(|(_, present)| has_no_after(present))
            .filter_map(fingerprint)
            .collect()
    }
}
