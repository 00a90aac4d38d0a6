//! What the host keeps for one call.

use super::error::OverMemory;
use super::helpers::Team;
use super::printed::Printed;
use super::{Answer, Dialogue, Error, Event, Grant, Outcome, Scope, Toolbox};
use crate::database::{Value, store};
use crate::mounts::wasi::{Layout, Surroundings, TEMPORARY_FOLDER};
use crate::mounts::{Access, Denied, LastDirectory, View};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;
use tokio::sync::mpsc;
use wasmtime::component::ResourceTable;
use wasmtime::{Engine, ResourceLimiter, Store, UpdateDeadline};
use wasmtime_wasi::{WasiCtx, WasiCtxBuilder, WasiCtxView, WasiView};

// Each of these is memory that a guest makes the host allocate, beyond its own limit.
pub const MAX_BYTES_PER_HOST_CALL: usize = 32 << 20;
pub const MAX_HANDLES: usize = 4096;
const MAX_RANDOM_BYTES: u64 = 1 << 20;

pub struct State {
    pub grant: Grant,
    pub deadline: Instant,
    pub scope: Arc<Scope>,
    pub dialogue: Dialogue,
    pub access: Arc<Access>,
    pub last_directory: LastDirectory,
    pub surroundings: Surroundings,
    pub table: ResourceTable,
    pub printed: Printed,
    pub events: Option<mpsc::Sender<Event>>,
    pub progress: Progress,
    pub open_queries: usize,
    pub has_queried_database: bool,
    /// Opened at its first use.
    pub store: Option<store::Connection>,
    pub on_crash: Option<(String, Vec<Value>)>,
    /// Only a script has one.
    pub toolbox: Option<Arc<dyn Toolbox>>,
    pub calls_made: u32,
    pub team: Team,
    pub wasi: WasiCtx,
    memory_used: u64,
}

#[derive(Default)]
pub struct Progress {
    pub reports: u32,
    pub last: Option<(f64, Instant)>,
}

/// None of the server's environment, arguments or stdin. The preopens are `mounts::wasi`'s business.
pub fn wasi_builder(printed: &Printed, layout: Layout, view: &View) -> WasiCtxBuilder {
    let mut wasi = WasiCtx::builder();
    let output = printed.output();
    wasi.stdout(output.clone()).stderr(output).max_random_size(MAX_RANDOM_BYTES);
    wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
    if layout != Layout::MountsOnly {
        wasi.env("TMPDIR", TEMPORARY_FOLDER);
        if let Some(first) = view.places().first() {
            wasi.initial_cwd(&first.root);
        }
    }
    wasi
}

impl State {
    pub fn new(
        grant: Grant,
        surroundings: Surroundings,
        scope: Arc<Scope>,
        events: Option<mpsc::Sender<Event>>,
        dialogue: Dialogue,
    ) -> Self {
        let printed = Printed::new(grant.plugin.clone(), grant.secrets.clone());
        let mut wasi = wasi_builder(&printed, surroundings.layout, &grant.view);
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        Self {
            access: Access::begin(&grant.view, grant.limits.max_write, scope.changes.clone())
                .into(),
            grant,
            deadline: scope.deadline(),
            scope,
            dialogue,
            last_directory: LastDirectory::default(),
            surroundings,
            table,
            printed,
            events,
            progress: Progress::default(),
            open_queries: 0,
            has_queried_database: false,
            store: None,
            on_crash: None,
            toolbox: None,
            calls_made: 0,
            team: Team::default(),
            wasi: wasi.build(),
            memory_used: 0,
        }
    }

    pub fn into_store(self, engine: &Engine) -> Store<Self> {
        let mut store = Store::new(engine, self);
        store.limiter(|state| state);
        store.set_hostcall_fuel(MAX_BYTES_PER_HOST_CALL);
        store.set_max_component_handles(MAX_HANDLES);
        // Yielding is what lets the call be moved to another thread, or dropped.
        store.epoch_deadline_callback(|store| {
            store.data().scope.is_slow.store(true, Ordering::SeqCst);
            Ok(UpdateDeadline::Yield(1))
        });
        // The first tick may be just about to come.
        store.set_epoch_deadline(2);
        store
    }

    /// Closes files, discards staged ones and stops queries and helpers, ahead of the reply.
    pub fn finish(&mut self, answer: Result<Answer, Error>) -> Outcome {
        self.table = ResourceTable::new();
        self.store = None;
        self.events = None;
        self.team.dismiss();
        self.printed.flush();
        let questions = std::mem::take(&mut self.dialogue.unanswered);
        let mut denied = self.access.take_denied();
        for Denied { message, for_model, .. } in &mut denied {
            for text in for_model.iter_mut().chain([message]) {
                *text = self.grant.secrets.mask_text(text);
            }
        }
        Outcome { answer, denied, questions }
    }

    pub fn memory_left(&self) -> u64 {
        self.grant.limits.max_memory.saturating_sub(self.memory_used)
    }

    /// The limit is on the sum, since a component can have several memories and tables.
    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.memory_used = self.memory_used.saturating_add(bytes as u64);
        if self.memory_used > self.grant.limits.max_memory {
            Err(OverMemory.into())
        } else {
            Ok(true)
        }
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

impl ResourceLimiter for State {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current))
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }
}
