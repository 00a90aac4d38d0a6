//! Start-up: opens all that the configuration names, reserves the server's own files, and confines
//! the process. Only then does the first thread start, since Landlock binds no earlier one.

mod confinement;
mod own_files;

pub use confinement::Confinement;

use crate::audit::Audit;
use crate::catalog::{Catalog, Plugin};
use crate::config::Config;
use crate::database::{self, Database, store::Store};
use crate::dispatch::Dispatcher;
use crate::history::History;
use crate::mounts::Mounts;
use crate::os::{confine, process};
use crate::sandbox::{Cache, Sandbox};
use anyhow::{Context, Result};
use confinement::OwnFolders;
use std::{path::Path, sync::Arc, time::Duration};

/// A spare thread holds a stack and an allocator cache, and a new one is cheap.
const SPARE_THREAD_TIME: Duration = Duration::from_millis(100);

/// Pruning the history can wait until the first calls are answered.
const FIRST_TIDY_DELAY: Duration = Duration::from_secs(1);
const TIDY_INTERVAL: Duration = Duration::from_secs(3600);

/// The parts of a running server.
pub struct Host {
    pub catalog: Arc<Catalog>,
    pub dispatcher: Arc<Dispatcher>,
    /// `None` if it is off, or nothing is writable.
    pub history: Option<Arc<History>>,
    pub confinement: Confinement,
}

impl Host {
    /// The rules and settings that will not do what the operator meant.
    pub async fn warnings(&self) -> Vec<String> {
        let unusable = self.history.iter().filter_map(|history| history.unusable.as_ref()).map(|reason| {
            format!("every change will be refused, as the history cannot be kept: {reason}\n  help: set XDG_STATE_HOME, or pass --no-history")
        });
        unusable.chain(self.catalog.warnings().await).collect()
    }

    /// Before the first call: logs the warnings, and settles what a killed server left half done.
    pub async fn prepare_for_calls(&self) {
        self.warnings().await.iter().for_each(|warning| tracing::warn!("{warning}"));
        if let Some(history) = self.history.clone() {
            self.catalog.mounts.whole().recover(&history);
            tokio::spawn(async move {
                let mut pause = FIRST_TIDY_DELAY;
                loop {
                    tokio::time::sleep(std::mem::replace(&mut pause, TIDY_INTERVAL)).await;
                    let history = history.clone();
                    let _ = tokio::task::spawn_blocking(move || history.tidy()).await;
                }
            });
        }
    }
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
    if host.catalog.config.is_serving {
        host.catalog.load_ahead();
    }
    block_on(threads, async {
        process::survive_file_size_limit()?;
        host.catalog.check_databases().await?;
        let databases = host.catalog.databases.clone();
        let dispatcher = host.dispatcher.clone();
        let outcome = work(host).await;
        dispatcher.wait_for_scripts().await;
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
    let history = open_history(&config);
    let cache = Cache::open();
    let cache_directory = cache.directory().map(ToOwned::to_owned);
    let store = open_store(&config, cache.directory())?;
    Sandbox::open_own_files();

    let own_folders = OwnFolders {
        cache: cache_directory.as_deref(),
        history: history
            .as_ref()
            .filter(|history| history.unusable.is_none())
            .map(|history| &*history.folder),
        scratch,
    };
    let confinement = confinement::confine(&config, &databases, own_folders);
    if !confinement.in_force && confine::EXISTS {
        tracing::info!("Landlock is not in force: {}", confinement.status);
    }
    let sandbox = Arc::new(Sandbox::new(config.max_calls, cache)?);
    Ok(Host {
        dispatcher: Arc::new(Dispatcher::new(
            sandbox.clone(),
            audit,
            history.clone(),
            config.confirm,
        )),
        catalog: Arc::new(Catalog::new(config, mounts, databases, store, plugins, sandbox)),
        history,
        confinement,
    })
}

fn open_history(config: &Config) -> Option<Arc<History>> {
    let writable = config.mounts.iter().filter(|mount| mount.writable);
    let mounts = Vec::from_iter(writable.map(|mount| mount.path.clone()));
    Some(History::open(config.history.filter(|_| !mounts.is_empty())?, mounts))
}

fn open_store(config: &Config, cache: Option<&Path>) -> Result<Option<Arc<Store>>> {
    let is_granted = config.plugins.iter().any(|plugin| plugin.store);
    let store = is_granted.then(|| Store::new(config.store, cache, !config.no_landlock));
    Ok(store.transpose().context("cannot open the store")?.map(Arc::new))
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
