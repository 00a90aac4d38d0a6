//! Runs one request in a fresh instance of a plugin, holding only its grant, within its limits.

mod bindings;
mod cache;
mod code;
mod engine;
mod error;
mod imports;
mod limits;
mod plain;
mod printed;
mod program;
mod questions;
mod schedule;
mod state;

pub use bindings::{Body, Content, Level, Media, Message, ResourceContents, Role};
pub use cache::Cache;
pub use code::Code;
pub use error::{Error, ErrorKind};
pub use limits::{Limits, MAX_REPLY_BYTES};
pub use program::{Answer, Definitions, Program, Request};
pub use questions::{APPROVE_FIELD, Answers, Dialogue, PLUGIN_KEY_PREFIX, Question, Questions};

use crate::database::{Database, store::Store};
use crate::mounts::{ChangeSet, Denied, View};
use anyhow::{Result, anyhow};
use futures::FutureExt;
use schedule::Scheduler;
use state::State;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock, atomic::AtomicBool};
use std::time::{Duration, Instant};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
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
    pub settings: Arc<str>,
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

/// One run of a plugin.
#[derive(Clone)]
pub struct Call {
    pub request: Request,
    pub grant: Grant,
    pub cancel: CancellationToken,
    pub events: Option<mpsc::Sender<Event>>,
    pub dialogue: Dialogue,
}

impl Call {
    /// With no client to tell or to ask.
    pub fn unattended(grant: Grant, request: Request) -> Self {
        let (cancel, events, dialogue) = Default::default();
        Self { request, grant, cancel, events, dialogue }
    }
}

/// What all the runs behind one request share: a replay, and any call made from inside another.
pub struct Scope {
    pub deadline: Instant,
    pub changes: Arc<ChangeSet>,
    _slot: Option<OwnedSemaphorePermit>,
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
    engine: Engine,
    linker: OnceLock<wasmtime::Result<Linker<State>>>,
    cache: Cache,
    scheduler: Arc<Scheduler>,
    slots: Arc<Semaphore>,
}

impl Sandbox {
    /// Starts no thread, so that the process can still be confined as a whole afterwards.
    pub fn new(max_calls: u32, cache: Cache) -> Result<Self> {
        let engine = engine::new(max_calls)?;
        Ok(Self {
            linker: OnceLock::new(),
            cache,
            scheduler: Scheduler::new(engine.clone()),
            slots: Arc::new(Semaphore::new(max_calls as usize)),
            engine,
        })
    }

    pub fn has_compiled(&self, code: &Code) -> bool {
        self.cache.has(&self.engine, code)
    }

    /// Takes seconds unless the code is in the cache.
    pub fn load(&self, code: &Code) -> Result<Program> {
        let component = self.cache.compile(&self.engine, code)?;
        Program::link(self.linker()?, &component, code)
    }

    /// Does the part of the first [`load`](Self::load) that needs no code.
    pub fn prepare_imports(&self) -> Result<()> {
        self.linker().map(drop)
    }

    fn linker(&self) -> Result<&Linker<State>> {
        let linker = self.linker.get_or_init(|| imports::linker(&self.engine));
        linker.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    /// Waits for one of the `--max-calls` slots. The time limit starts when it has one.
    pub async fn admit(&self, limits: &Limits, changes: ChangeSet) -> Arc<Scope> {
        let _slot = self.slots.clone().acquire_owned().await.ok();
        Arc::new(Scope {
            deadline: Instant::now() + limits.timeout,
            changes: changes.into(),
            _slot,
        })
    }

    pub async fn run(&self, scope: &Arc<Scope>, program: Arc<Program>, call: Call) -> Outcome {
        let Call { request, grant, cancel, events, dialogue } = call;
        let (limits, may_write) = (grant.limits, grant.view.may_write());
        let may_block = grant.view.may_block() || grant.history.is_some() || grant.store.is_some();
        let (changes, slow) = (&scope.changes, Arc::new(AtomicBool::new(false)));
        let (engine, own_scope, own_slow) = (self.engine.clone(), scope.clone(), slow.clone());
        // Dropping `stop` stops the call, also if this future is dropped.
        let (stop, stopped) = oneshot::channel::<()>();

        let call = Box::pin(async move {
            let state = State::new(grant, own_scope.clone(), events, dialogue);
            let mut store = state.into_store(&engine, own_slow);
            let answer = tokio::select! {
                biased;
                _ = stopped => Err(Error::cancelled()),
                result = AssertUnwindSafe(program.invoke(&mut store, request)).catch_unwind() => {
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
        let mut running = std::pin::pin!(self.scheduler.run(call, &slow, may_block));

        let error = tokio::select! {
            biased;
            outcome = &mut running => return outcome.unwrap_or_else(|| Error::in_host().into()),
            () = cancel.cancelled() => Error::cancelled(),
            () = tokio::time::sleep_until(scope.deadline.into()) => Error::timed_out(&limits),
            () = changes.halted(), if may_write => Error::cancelled(),
        };
        let mut last_words = None;
        if !changes.is_halted() {
            changes.close();
        }
        // The reply must tell what really happened, so it waits for a change that is landing.
        if changes.has_begun() {
            let landing = changes.clone();
            let _ = tokio::task::spawn_blocking(move || landing.wait()).await;
            last_words = tokio::time::timeout(ANSWER_GRACE, &mut running).await.ok();
        }
        drop(stop);
        if last_words.is_none() {
            last_words = tokio::time::timeout(STOP_GRACE, running).await.ok();
        }
        match last_words.flatten() {
            Some(finished @ Outcome { answer: Ok(_), .. }) if !changes.was_too_late() => finished,
            Some(Outcome { denied, .. }) => Outcome { denied, ..error.into() },
            None => error.into(),
        }
    }
}
