//! A script's way to the other tools. Its calls run on its own thread, while it waits.

use super::state::State;
use super::{Content, Error, ErrorKind, Grant, Outcome, Program, Request, Sandbox, Scope};
use crate::database::Database;
use crate::mounts::View;
use futures::future::BoxFuture;
use serde_json::Value;
use std::{sync::Arc, time::Instant};

/// The most that a script's calls may reach: what the operator granted to its plugin. Each call
/// has the part of its own tool's grant that lies within this.
#[derive(Clone)]
pub struct Reach {
    pub view: View,
    pub databases: Arc<[Arc<Database>]>,
    /// These two are true if they are of any tool that it can call.
    pub may_write: bool,
    pub may_block: bool,
}

impl Reach {
    pub fn narrow(&self, grant: &Grant) -> Grant {
        let is_granted = |database: &&Arc<Database>| {
            self.databases.iter().any(|granted| Arc::ptr_eq(granted, database))
        };
        Grant {
            view: grant.view.limited_to(&self.view),
            history: grant.history.as_ref().map(|view| view.limited_to(&self.view)),
            databases: grant.databases.iter().filter(is_granted).cloned().collect(),
            ..grant.clone()
        }
    }
}

/// Dispatch implements this, since only it knows the tools.
pub trait Toolbox: Send + Sync {
    fn names(&self) -> Vec<String>;

    fn definition(&self, name: &str) -> Option<Value>;

    fn call<'a>(
        &'a self,
        name: &'a str,
        arguments: &'a str,
        outer: Outer,
    ) -> BoxFuture<'a, Result<Whole, String>>;
}

/// What a script shares with one of its calls.
pub struct Outer {
    pub scope: Arc<Scope>,
    pub memory_left: u64,
}

/// A tool's answer to a script.
pub struct Whole {
    pub content: Vec<Content>,
    pub structured: Option<String>,
}

impl Sandbox {
    /// The tool's own limits hold too. Whatever stops the script drops this future.
    pub async fn run_inside(
        &self,
        outer: &Outer,
        program: &Arc<Program>,
        mut grant: Grant,
        request: Request,
    ) -> Outcome {
        grant.limits.max_memory = grant.limits.max_memory.min(outer.memory_left);
        let limits = grant.limits;
        let deadline = outer.scope.deadline().min(Instant::now() + limits.timeout);
        let surroundings = program.surroundings(limits.max_memory);
        let mut state =
            State::new(grant, surroundings, outer.scope.clone(), None, Default::default());
        let request = Arc::new(request);
        (state.deadline, state.team) = (deadline, self.team(program, &request));
        let mut store = state.into_store(self.engine());
        let invoked =
            tokio::time::timeout_at(deadline.into(), program.invoke(&mut store, &request));
        let answer = match invoked.await {
            Ok(result) => Error::classify(result, store.data()),
            Err(_) => Err(Error::timed_out(&limits)),
        };
        // Running out of time or memory may be the script's doing, and is not held against a file.
        if answer.as_ref().is_err_and(|error| error.kind == ErrorKind::Trap) {
            store.data_mut().note_crash(ErrorKind::Trap).await;
        }
        store.data_mut().finish(answer)
    }
}
