//! Start-up: opens all that the configuration names, reserves the server's own files, and confines
//! the process. Only then does the first thread start, since Landlock binds no earlier one.

mod landlock;
mod own_files;

pub use landlock::Confinement;

use crate::audit::Audit;
use crate::catalog::{Catalog, Plugin};
use crate::config::Config;
use crate::database::{self, Database};
use crate::dispatch::Dispatcher;
use crate::mounts::Mounts;
use crate::os::process;
use crate::sandbox::{Cache, Sandbox};
use anyhow::{Context, Result};
use std::{path::Path, sync::Arc, time::Duration};

/// A spare thread holds a stack and an allocator cache, and a new one is cheap.
const SPARE_THREAD_TIME: Duration = Duration::from_millis(100);

/// The parts of a running server.
pub struct Host {
    pub catalog: Arc<Catalog>,
    pub dispatcher: Arc<Dispatcher>,
    pub confinement: Confinement,
}

/// Starts up, then runs `work`. The demo's files are gone when it returns.
pub fn run<T>(
    mut config: Config,
    threads: usize,
    work: impl AsyncFnOnce(Host) -> Result<T>,
) -> Result<T> {
    process::allow_many_descriptors();
    // The catalog outlives this function in tasks that are never dropped.
    let demo = config.demo.take();
    let host = open(config, demo.as_ref().map(|demo| demo.folder()))?;
    block_on(threads, async {
        process::survive_file_size_limit()?;
        host.catalog.check_databases().await?;
        let databases = host.catalog.databases.clone();
        let outcome = work(host).await;
        futures::future::join_all(databases.iter().map(|database| database.close())).await;
        outcome
    })
}

/// `scratch` is a folder that the caller will remove at the end.
fn open(config: Config, scratch: Option<&Path>) -> Result<Host> {
    let databases = open_databases(&config)?;
    let plugins = Plugin::read_all(&config)?;
    let mounts = Mounts::open(&config.mounts, own_files::reserve(&config, &databases))?;
    let audit = config.audit.as_deref().map(Audit::open).transpose()?;
    let cache = Cache::open();
    let cache_directory = cache.directory().map(ToOwned::to_owned);
    let sandbox = Arc::new(Sandbox::new(config.max_calls, cache)?);

    let confinement =
        landlock::confine(&config, &databases, cache_directory.as_deref(), scratch, config.watch);
    if !confinement.in_force {
        tracing::info!("Landlock is not in force: {}", confinement.status);
    }
    Ok(Host {
        dispatcher: Arc::new(Dispatcher::new(sandbox.clone(), audit)),
        catalog: Arc::new(Catalog::new(config, mounts, databases, plugins, sandbox)),
        confinement,
    })
}

fn open_databases(config: &Config) -> Result<Vec<Arc<Database>>> {
    let open = |spec: &database::Spec| {
        let opened = Database::new(spec.clone(), !config.no_landlock).map(Arc::new);
        opened.with_context(|| config.database_heading(&spec.name))
    };
    config.databases.iter().map(open).collect()
}

pub fn block_on<T>(threads: usize, work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .thread_keep_alive(SPARE_THREAD_TIME)
        .enable_all()
        .build()?;
    let result = runtime.block_on(work);
    // A compile may still be running, and need not finish.
    runtime.shutdown_background();
    result
}
