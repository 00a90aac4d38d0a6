//! Every change to a mount. Each becomes a [`gate::Change`] and passes [`gate::Gate::apply`],
//! whether it comes by `wasi:filesystem`, by `enclos:plugin/files` or from an undo.

mod confirm;
mod conflict;
mod copy;
mod finish;
mod gate;
mod in_place;
mod land;
mod moves;
mod operations;
mod plan;
mod recover;
mod rehearse;
mod revert;
mod save;
mod staged;
mod tree;
mod undo;

pub use confirm::Confirm;
pub use finish::Report;
pub use in_place::Writers;
pub use operations::Removal;
pub use staged::{NAME_PREFIX, StagedFile};

use super::file::Allowance;
use crate::history::{Entry, History, Journal, Step};
use crate::os::fs::FileId;
use parking_lot::Mutex;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use tokio::sync::watch;

/// How one call's changes are let through and recorded.
#[derive(Default)]
pub struct Policy {
    pub history: Option<Arc<History>>,
    /// `None` lets changes through unasked.
    pub confirm: Option<Confirm>,
    pub tool: String,
    pub client: Option<Arc<str>>,
    /// `None` unless the call is a script that may write.
    pub script: Option<ScriptPolicy>,
}

/// A script's changes are taken back if it fails, with a history or without.
#[derive(Clone, Copy)]
pub struct ScriptPolicy {
    /// For all its calls together.
    pub max_write: u64,
    pub is_dry_run: bool,
}

/// All that one call changes.
#[derive(Default)]
pub struct ChangeSet {
    policy: Policy,
    pub(super) shared_allowance: Option<Arc<Allowance>>,
    /// Changes are judged and noted, and none is made.
    is_rehearsing: bool,
    /// Held for as long as a change is landing.
    state: Mutex<State>,
    /// Set as the first change starts to land.
    has_begun: AtomicBool,
    is_closed: AtomicBool,
    was_too_late: AtomicBool,
    halt: watch::Sender<Option<Halt>>,
}

/// Why the gate ended a call before its first change.
#[derive(Debug, Clone)]
pub enum Halt {
    /// Put this to the person, and run the call again with the answer under `key`.
    Ask {
        key: String,
        message: String,
    },
    Refused(String),
    /// This file has changed since the call read it. Run the call again.
    Conflict(String),
}

#[derive(Default)]
struct State {
    /// Those that have landed, and any that are landing.
    steps: Vec<Step>,
    /// What they take of the host's memory.
    steps_bytes: usize,
    journal: Option<Journal>,
    /// Without a history, a nameless file holds what a script would need to take its changes back.
    saved: Option<StagedFile>,
    rehearsed: rehearse::Rehearsed,
    undoes: Option<u64>,
    undone: Option<Entry>,
    is_approved: bool,
    /// The files that the call has read, as they were then.
    seen: BTreeMap<String, conflict::Seen>,
    /// On the files that it is editing in place.
    locks: Vec<conflict::Lock>,
    written: HashMap<FileId, in_place::Written>,
    /// Files that it has removed or replaced, and may still hold open.
    unlinked: HashSet<FileId>,
    /// A write in place failed midway.
    is_torn: bool,
    has_unsynced_files: bool,
}

impl ChangeSet {
    pub fn new(policy: Policy) -> Self {
        // The person is asked once about a script, and a rehearsal finds what to ask.
        let is_approved =
            policy.script.is_some() && policy.confirm.as_ref().is_some_and(Confirm::has_yes);
        let must_ask = policy.confirm.is_some() && !is_approved;
        Self {
            shared_allowance: policy.script.map(|script| Allowance::new(script.max_write, None)),
            is_rehearsing: policy.script.is_some_and(|script| script.is_dry_run || must_ask),
            state: Mutex::new(State { is_approved, ..State::default() }),
            policy,
            ..Self::default()
        }
    }

    pub fn is_script(&self) -> bool {
        self.policy.script.is_some()
    }

    pub fn is_rehearsing(&self) -> bool {
        self.is_rehearsing
    }

    pub fn history(&self) -> Option<&Arc<History>> {
        self.policy.history.as_ref()
    }

    /// Whether a change has landed or is landing.
    pub fn has_begun(&self) -> bool {
        self.has_begun.load(SeqCst)
    }

    pub(super) fn step_count(&self) -> usize {
        self.state.lock().steps.len()
    }

    /// From now on no change begins. One that is landing goes on to its end.
    pub fn close(&self) {
        self.is_closed.store(true, SeqCst);
    }

    /// Blocks until no change is landing.
    pub fn wait(&self) {
        drop(self.state.lock());
    }

    /// Whether a change was refused because the call had been closed.
    pub fn was_too_late(&self) -> bool {
        self.was_too_late.load(SeqCst)
    }

    pub fn is_halted(&self) -> bool {
        self.halt.borrow().is_some()
    }

    pub async fn halted(&self) {
        let _ = self.halt.subscribe().wait_for(Option::is_some).await;
    }

    /// Gives the reason for a halt, and lets the call run again.
    pub fn take_halt(&self) -> Option<Halt> {
        let halt = self.is_halted().then(|| self.halt.send_replace(None))??;
        let mut state = self.state.lock();
        (state.seen, state.rehearsed) = Default::default();
        self.shared_allowance.iter().for_each(|allowance| allowance.refill());
        Some(halt)
    }
}
