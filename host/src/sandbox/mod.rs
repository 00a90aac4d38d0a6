//! Runs one request in a fresh instance of a plugin, holding only its grant, within its limits.

mod about;
mod bindings;
mod bundled;
mod cache;
mod code;
mod engine;
mod error;
mod helpers;
mod imports;
mod limits;
mod output;
mod plain;
mod printed;
mod program;
mod questions;
mod schedule;
mod scope;
mod secrets;
mod slots;
mod state;
mod toolbox;
mod wasip1;

pub use about::About;
pub use bindings::{Body, Content, Level, Media, Message, ResourceContents, Role};
pub use cache::Cache;
pub use code::{Code, MAX_CODE_BYTES};
pub use engine::precompile;
pub use error::{Error, ErrorKind};
pub use limits::{Limits, MAX_REPLY_BYTES, MAX_WHOLE_BYTES};
pub use program::{Answer, Definitions, Program, Request};
pub use questions::{APPROVE_FIELD, Answers, Dialogue, PLUGIN_KEY_PREFIX, Question, Questions};
pub use scope::Scope;
pub use secrets::Secrets;
pub use toolbox::{Outer, Reach, Toolbox, Whole};

use crate::database::{Database, store::Store};
use crate::mounts::{ChangeSet, Denied, View};
use crate::os::cores;
use anyhow::{Result, anyhow};
use futures::FutureExt;
use helpers::{Origin, Team};
use schedule::Scheduler;
use slots::Slots;
use state::State;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use wasmtime::{Engine, component::Linker};

/// How long a stopped call gets to report what it was denied. Only a hung system call takes it.
const STOP_GRACE: Duration = Duration::from_millis(100);

/// How long a call whose last change landed at its deadline gets to say so.
const ANSWER_GRACE: Duration = Duration::from_millis(200);

/// All that one call may use.
#[derive(Clone)]
pub struct Grant {
    /// The plugin's name, for the log.
    pub plugin: Arc<str>,
    pub view: View,
    /// The mounts whose changes it may list and undo.
    pub history: Option<View>,
    pub databases: Arc<[Arc<Database>]>,
    pub store: Option<StoreGrant>,
    /// A tool that has this may call others, and is a script.
    pub reach: Option<Reach>,
    pub settings: Arc<str>,
    pub secrets: Secrets,
    pub limits: Limits,
    /// It never runs at the same time as another call that is exclusive.
    pub is_exclusive: bool,
    pub may_ask: bool,
    pub may_sample: bool,
}

#[derive(Clone)]
pub struct StoreGrant {
    pub store: Arc<Store>,
    /// Whose caches it reaches.
    pub plugin_digest: Arc<str>,
}

impl Grant {
    pub fn may_write(&self) -> bool {
        self.view.may_write() || self.reach.as_ref().is_some_and(|reach| reach.may_write)
    }

    pub fn may_block(&self) -> bool {
        let calls_may_block = self.reach.as_ref().is_some_and(|reach| reach.may_block);
        self.view.may_block() || self.history.is_some() || self.store.is_some() || calls_may_block
    }

    /// `None` leaves the mounts whole.
    pub fn within(mut self, roots: Option<&[PathBuf]>) -> Self {
        if let Some(roots) = roots {
            let reached = self.reach.as_mut().map(|reach| &mut reach.view);
            for view in [Some(&mut self.view), self.history.as_mut(), reached].into_iter().flatten()
            {
                *view = view.within(roots);
            }
        }
        self
    }
}

/// One run of a plugin.
#[derive(Clone)]
pub struct Call {
    pub request: Request,
    pub grant: Grant,
    pub cancel: CancellationToken,
    pub events: Option<mpsc::Sender<Event>>,
    pub dialogue: Dialogue,
    pub toolbox: Option<Arc<dyn Toolbox>>,
}

impl Call {
    /// With no client to tell or to ask.
    pub fn unattended(grant: Grant, request: Request) -> Self {
        let (cancel, events, dialogue, toolbox) = Default::default();
        Self { request, grant, cancel, events, dialogue, toolbox }
    }
}

pub enum Event {
    Progress { done: f64, total: Option<f64>, message: Option<String> },
    Log { level: Level, plugin: Arc<str>, message: String },
}

pub struct Outcome {
    pub answer: Result<Answer, Error>,
    pub denied: Vec<Denied>,
    pub questions: Questions,
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        Self { answer: Err(error), denied: Vec::new(), questions: Questions::new() }
    }
}

pub struct Sandbox {
    linker: OnceLock<wasmtime::Result<Linker<State>>>,
    cache: Cache,
    scheduler: Arc<Scheduler>,
    slots: Arc<Slots>,
}

impl Sandbox {
    /// Call this before the process confines itself.
    pub fn open_own_files() {
        engine::has_page_map();
        cores::spare();
    }

    pub fn new(max_calls: u32, cache: Cache) -> Result<Self> {
        Ok(Self {
            linker: OnceLock::new(),
            cache,
            scheduler: Scheduler::new(engine::new(max_calls)?),
            slots: Slots::new(max_calls as usize).into(),
        })
    }

    fn engine(&self) -> &Engine {
        &self.scheduler.engine
    }

    pub fn has_compiled(&self, code: &Code) -> bool {
        self.cache.has(self.engine(), code)
    }

    /// Takes seconds unless the code is in the cache.
    pub fn load(&self, code: &Code) -> Result<Program> {
        let component = self.cache.compile(self.engine(), code)?;
        Program::link(self.linker()?, &component, code)
    }

    fn linker(&self) -> Result<&Linker<State>> {
        let linker = self.linker.get_or_init(|| imports::linker(self.engine()));
        linker.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    /// Waits for one of the `--max-calls` slots. The time limit starts when it has one.
    pub async fn admit(&self, grant: &Grant, changes: ChangeSet) -> Arc<Scope> {
        let slot = self.slots.acquire(grant).await;
        Arc::new(Scope::new(grant.limits.timeout, changes, slot))
    }

    fn team(&self, program: &Arc<Program>, request: &Arc<Request>) -> Team {
        let (scheduler, slots) = (self.scheduler.clone(), self.slots.clone());
        Team::led_from(Origin {
            program: program.clone(),
            request: request.clone(),
            scheduler,
            slots,
        })
    }

    pub async fn run(&self, scope: &Arc<Scope>, program: Arc<Program>, call: Call) -> Outcome {
        let Call { request, grant, cancel, events, dialogue, toolbox } = call;
        let (limits, may_write, may_block) = (grant.limits, grant.may_write(), grant.may_block());
        let (changes, is_script) = (&scope.changes, toolbox.is_some());
        let (engine, own_scope) = (self.engine().clone(), scope.clone());
        let request = Arc::new(request);
        let team = self.team(&program, &request);
        // Dropping `stop` stops the call, also if this future is dropped.
        let (stop, stopped) = oneshot::channel::<()>();

        let call = Box::pin(async move {
            let surroundings = program.surroundings(limits.max_memory);
            let mut state = State::new(grant, surroundings, own_scope.clone(), events, dialogue);
            (state.toolbox, state.team) = (toolbox, team);
            let mut store = state.into_store(&engine);
            let answer = tokio::select! {
                biased;
                _ = stopped => Err(Error::cancelled()),
                result = AssertUnwindSafe(program.invoke(&mut store, &request)).catch_unwind() => {
                    result.map_err(|_| Error::in_host()).and_then(|result| Error::classify(result, store.data()))
                }
            };
            if let Err(error) = &answer {
                store.data_mut().note_crash(error.kind).await;
            }
            let outcome = store.data_mut().finish(answer);
            // Wiping the instance's memory can wait until the reply is on its way. The slot stands
            // for a place in wasmtime's pool, so it is held until then.
            // A call that is run again needs that place at once.
            if !own_scope.changes.is_halted() {
                tokio::spawn(async move { drop((store, own_scope)) });
            }
            outcome
        });
        let mut running = std::pin::pin!(self.scheduler.run(call, &scope.is_slow, may_block));

        let error = tokio::select! {
            biased;
            outcome = &mut running => return outcome.unwrap_or_else(|| Error::in_host().into()),
            () = cancel.cancelled() => Error::cancelled(),
            () = scope.expired() => Error::timed_out(&limits),
            () = changes.halted(), if may_write => Error::cancelled(),
        };
        let mut last_words = None;
        if !changes.is_halted() {
            changes.close();
        }
        // The reply must tell what really happened, so it waits for a change that is landing.
        // A script that is stopped has failed, and taking its changes back does that waiting.
        if changes.has_begun() && !is_script {
            let landing = changes.clone();
            let _ = tokio::task::spawn_blocking(move || landing.wait()).await;
            last_words = tokio::time::timeout(ANSWER_GRACE, &mut running).await.ok();
        }
        drop(stop);
        if last_words.is_none() {
            last_words = tokio::time::timeout(STOP_GRACE, running).await.ok();
        }
        match last_words.flatten() {
            Some(finished @ Outcome { answer: Ok(_), .. })
                if !changes.was_too_late() && !is_script =>
            {
                finished
            }
            Some(Outcome { denied, .. }) => Outcome { denied, ..error.into() },
            None => error.into(),
        }
    }
}
