//! Settles the entries of calls that were killed, so that each file is the old or the new one and
//! the history agrees.

use super::gate::Gate;
use super::moves::{ARRIVING, LEAVING};
use super::{ChangeSet, tree};
use crate::history::{Action, Effect, Entry, History, Journal, Step};
use crate::mounts::{Access, View, paths, resolve::Resolved};
use crate::os::fs::{Rename, Time};
use std::sync::Arc;

/// A write comes just after the mark that its call leaves on the entry.
const MAX_WRITE_DELAY_MS: i64 = 250;
/// As many calls as can run at once may have begun before another and ended after it.
const MAX_OVERLAPPING_ENTRIES: u64 = 512;

impl View {
    /// Entries beyond this view are left to a server that is granted them.
    pub fn recover(&self, history: &Arc<History>) {
        for entry in history.abandoned().filter(|entry| self.holder(&entry.header.path).is_some()) {
            let Some(body) = entry.body().ok().filter(|body| self.covers(&body.steps)) else {
                continue;
            };
            let is_alone = !overlaps_another(history, &entry, &body.steps);
            let last_active = entry.last_active();
            let is_indivisible = entry.header.undoes.is_some() || entry.header.is_script;
            let access = Access::new(self.clone(), u64::MAX, Arc::new(ChangeSet::default()));
            let mut gate = access.gate_even_if_closed();
            gate.state.journal = Some(Journal::resume(history, entry, &body));
            gate.state.steps = body.steps;
            if body.written.is_none() {
                gate.settle(is_indivisible, is_alone.then_some(last_active));
            }
            if let Some(id) = gate.state.journal.take().and_then(Journal::close) {
                tracing::warn!("change {id} was cut off; `enclos history {id}` shows what it did");
            }
        }
    }
}

impl Gate<'_> {
    /// `last_active` is `None` if another call has changed the same files since this one began.
    fn settle(&mut self, is_indivisible: bool, last_active: Option<Time>) {
        if let Some(step) = self.state.steps.last() {
            self.clear_temporary_names(step);
        }
        // Steps are recorded ahead, and land in order.
        let landed = self.state.steps.iter().rposition(|step| self.has_landed(step));
        self.forget(landed.map_or(0, |index| index + 1));

        // Half an undo, script or write in place is taken back unless that would lose later work.
        let is_partial =
            is_indivisible || self.state.steps.iter().any(|step| step.action.is_in_place());
        let Some(last_active) = last_active.filter(|_| is_partial) else { return };
        let is_as_left = |found: &Resolved| {
            let latest = last_active.millis() + MAX_WRITE_DELAY_MS;
            found.stat.is_some_and(|stat| stat.changed.millis() <= latest)
        };
        if self.view.require_unchanged(&Effect::of(&self.state.steps), is_as_left).is_ok() {
            self.roll_back(0);
        }
    }

    fn clear_temporary_names(&self, step: &Step) {
        let name = self.temporary_name();
        let ends = Vec::from_iter(
            step.paths().filter_map(|path| self.view.resolve_plain(path.into()).ok()),
        );
        let [leaving, arriving] = [LEAVING, ARRIVING].map(|end| format!("{name}{end}"));
        if let [from, to] = &ends[..] {
            // The source had made way, but the copy had not yet arrived.
            let is_stranded =
                from.parent.stat(&leaving).is_ok() && to.parent.stat(&arriving).is_ok();
            if is_stranded
                && from.parent.rename(&leaving, &from.parent, from.name(), Rename::New).is_err()
            {
                return;
            }
        }
        // A file whose folders were still to be made was staged in the nearest one that existed.
        let ancestors = step.paths().flat_map(paths::ancestors);
        for found in ancestors.filter_map(|path| self.view.resolve_plain(path.into()).ok()) {
            for name in [&name, &leaving, &arriving] {
                let _ = tree::discard(&found.parent, name.as_ref());
            }
        }
    }

    fn has_landed(&self, Step { path, action }: &Step) -> bool {
        let present = self.view.resolve_plain(path.clone()).ok().and_then(|found| found.stat);
        match (action, action.before()) {
            (Action::Move { .. }, _) => present.is_none(),
            (Action::SetTimes { before }, _) => {
                present.is_none_or(|stat| stat.modified != before.attributes.modified)
            }
            (_, Some(before)) => present.is_none_or(|stat| !before.is(&stat)),
            (_, None) => present.is_some(),
        }
    }
}

fn overlaps_another(history: &History, entry: &Entry, steps: &[Step]) -> bool {
    let paths: std::collections::HashSet<&str> = steps.iter().flat_map(Step::paths).collect();
    let recent =
        history.entries().take_while(|other| other.id + MAX_OVERLAPPING_ENTRIES > entry.id);
    let bodies = recent
        .filter(|other| other.last_active() > entry.header.time)
        .filter_map(|other| other.body().ok());
    bodies.flat_map(|body| body.steps).any(|step| step.paths().any(|path| paths.contains(path)))
}
