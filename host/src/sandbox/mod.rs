//! Runs one request in a fresh instance of a plugin, holding only its grant, within its limits.

mod bindings;
mod cache;
mod code;
mod engine;
mod failure;
mod imports;
mod limits;
mod plain;
mod printed;
mod program;
mod schedule;
mod state;

pub use bindings::{Body, Content, Level, Media, Message, ResourceContents, Role};
pub use cache::Cache;
pub use code::Code;
pub use failure::{Failure, FailureKind};
pub use limits::{Limits, MOST_REPLY_BYTES};
pub use printed::one_line;
pub use program::{Answer, Definitions, Program, Request};

use crate::database::Database;
use crate::mounts::{Denied, View};
use anyhow::{Result, anyhow};
use futures::FutureExt;
use schedule::Scheduler;
use state::State;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use tokio::sync::{Mutex, OwnedMutexGuard, OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use wasmtime::{Engine, component::Linker};

/// How long a stopped call gets to report what it was denied. Only a hung system call takes it.
const STOP_GRACE: Duration = Duration::from_millis(100);

/// All that one call may use.
#[derive(Clone)]
pub struct Grant {
    /// The plugin's name, for the log.
    pub plugin: Arc<str>,
    pub view: View,
    pub databases: Arc<[Arc<Database>]>,
    pub settings: Arc<str>,
    pub limits: Limits,
    pub takes_turns: bool,
}

/// The call's line to whoever asked for it.
#[derive(Clone, Default)]
pub struct Caller {
    pub cancel: CancellationToken,
    pub events: Option<mpsc::Sender<Event>>,
}

pub enum Event {
    Progress { done: f64, total: Option<f64>, message: Option<String> },
    Log { level: Level, plugin: Arc<str>, message: String },
}

pub struct Outcome {
    pub answer: Result<Answer, Failure>,
    pub denied: Vec<Denied>,
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        Self { answer: Err(failure), denied: Vec::new() }
    }
}

/// Leave to run one call.
pub struct Admission {
    turn: Option<OwnedMutexGuard<()>>,
    seat: Option<OwnedSemaphorePermit>,
}

pub struct Sandbox {
    engine: Engine,
    linker: OnceLock<wasmtime::Result<Linker<State>>>,
    cache: Cache,
    scheduler: Arc<Scheduler>,
    seats: Arc<Semaphore>,
    turn: Arc<Mutex<()>>,
}

impl Sandbox {
    /// Starts no thread, so that the process can still be confined as a whole afterwards.
    pub fn new(max_calls: u32, cache: Cache) -> Result<Self> {
        let engine = engine::new(max_calls)?;
        Ok(Self {
            linker: OnceLock::new(),
            cache,
            scheduler: Scheduler::new(engine.clone()),
            seats: Arc::new(Semaphore::new(max_calls as usize)),
            turn: Arc::default(),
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

    pub async fn run(
        &self,
        Admission { turn, seat }: Admission,
        program: Arc<Program>,
        request: Request,
        grant: Grant,
        caller: Caller,
    ) -> Outcome {
        let (limits, may_block) = (grant.limits, grant.view.may_block());
        let deadline = Instant::now() + limits.timeout;
        let mut store = State::new(grant, deadline, caller.events).into_store(&self.engine);
        let slow = store.data().slow.clone();
        // Dropping `stop` stops the call, also if this future is dropped.
        let (stop, stopped) = oneshot::channel::<()>();

        let call = Box::pin(async move {
            let answer = tokio::select! {
                biased;
                _ = stopped => Err(Failure::cancelled()),
                result = AssertUnwindSafe(program.invoke(&mut store, request)).catch_unwind() => {
                    result.map_err(|_| Failure::host_fault()).and_then(|result| Failure::sort(result, store.data()))
                }
            };
            let denied = store.data_mut().release();
            drop(turn);
            // Wiping the instance's memory can wait until the reply is on its way.
            tokio::spawn(async move { drop((store, seat)) });
            Outcome { answer, denied }
        });
        let mut running = std::pin::pin!(self.scheduler.run(call, &slow, may_block));

        let failure = tokio::select! {
            biased;
            outcome = &mut running => return outcome.unwrap_or_else(|| Failure::host_fault().into()),
            () = caller.cancel.cancelled() => Failure::cancelled(),
            () = tokio::time::sleep_until(deadline.into()) => Failure::timed_out(&limits),
        };
        drop(stop);
        match tokio::time::timeout(STOP_GRACE, running).await {
            // It finished in the last instant, and may have changed a file.
            Ok(Some(finished @ Outcome { answer: Ok(_), .. })) => finished,
            Ok(Some(Outcome { denied, .. })) => Outcome { answer: Err(failure), denied },
            _ => failure.into(),
        }
    }

    /// The turn comes first, so that calls waiting for it keep no seat from others.
    pub async fn admit(&self, takes_turns: bool) -> Admission {
        let turn = if takes_turns { Some(self.turn.clone().lock_owned().await) } else { None };
        Admission { turn, seat: self.seats.clone().acquire_owned().await.ok() }
    }
}
