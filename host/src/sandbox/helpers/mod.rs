//! Further instances of a call that only reads, which do its jobs on idle cores.
//! `wit/helpers.wit` has the contract.

mod jobs;

pub use jobs::{Claim, Jobs};

use super::schedule::Scheduler;
use super::slots::Slots;
use super::state::State;
use super::{Error, Grant, Program, Request};
use crate::os::cores;
use std::sync::Arc;
use tokio_util::sync::{CancellationToken, DropGuard};

/// What it takes to run a call again in another instance.
pub struct Origin {
    pub program: Arc<Program>,
    pub request: Arc<Request>,
    pub scheduler: Arc<Scheduler>,
    pub slots: Arc<Slots>,
}

/// One instance's part in its call's jobs.
#[derive(Default)]
pub struct Team {
    /// `None` in a helper.
    pub origin: Option<Origin>,
    pub jobs: Arc<Jobs>,
    pub claim: Option<Claim>,
    /// Dropping one stops its helper. One that has failed still counts.
    started: Vec<DropGuard>,
}

impl Team {
    pub fn led_from(origin: Origin) -> Self {
        Self { origin: Some(origin), ..Self::default() }
    }

    pub fn dismiss(&mut self) {
        self.started.clear();
    }
}

impl State {
    /// Does nothing unless a core and a slot are to spare.
    pub(super) fn start_helper(&mut self) -> Option<()> {
        let Origin { program, request, scheduler, slots } = self.team.origin.as_ref()?;
        // Under a script, `access` may write where this call's own grant does not.
        let may_write = self.grant.may_write() || self.access.may_write();
        if may_write || self.team.started.len() == cores::spare() {
            return None;
        }
        let held = (cores::take_idle()?, slots.spare(&self.grant)?);
        let grant = Grant {
            history: None,
            databases: Arc::default(),
            store: None,
            reach: None,
            may_ask: false,
            may_sample: false,
            ..self.grant.clone()
        };
        let surroundings = program.surroundings(grant.limits.max_memory);
        let mut state =
            Self::new(grant, surroundings, self.scope.clone(), None, Default::default());
        // Its refusals and its open files count as the call's.
        (state.access, state.deadline) = (self.access.clone(), self.deadline);
        state.team.jobs = self.team.jobs.clone();

        let (program, request, stop) = (program.clone(), request.clone(), CancellationToken::new());
        let (engine, scope, stopped) = (scheduler.engine.clone(), self.scope.clone(), stop.clone());
        scheduler.run_apart(async move {
            let mut store = state.into_store(&engine);
            tokio::select! {
                biased;
                () = stopped.cancelled() => {}
                // The first instance may hang in a system call, and so never stop it.
                () = scope.expired() => {}
                // This logs a crash.
                result = program.invoke(&mut store, &request) => drop(Error::classify(result, store.data())),
            }
            drop((store, held));
        });
        self.team.started.push(stop.drop_guard());
        Some(())
    }
}
