//! What the server offers, and the way from a client's request to the sandbox and back.

mod arguments;
mod definitions;
mod dispatch;
mod instructions;
mod line;
mod loading;
mod offer;
mod plugin;
mod reply;
mod schema;
mod template;
mod watch;

pub use definitions::Needs;
pub use dispatch::{Asker, Refusal};
pub use line::{Line, PlaceInLine};
pub use loading::describe_file;
pub use offer::{Item, Offer, Resource, Tool};
pub use plugin::Plugin;

use crate::audit::Audit;
use crate::config::{self, Config, Source};
use crate::confine::{self, Wall};
use crate::database::Database;
use crate::mounts::{Mounts, Reserved};
use crate::sandbox::{Cache, Sandbox};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use tokio::sync::watch::{Receiver, Sender};

pub struct Catalog {
    pub config: Config,
    pub databases: Vec<Arc<Database>>,
    pub wall: Wall,
    pub watches: bool,
    mounts: Arc<Mounts>,
    sandbox: Arc<Sandbox>,
    audit: Option<Audit>,
    /// As read at start-up, in the configuration's order.
    first_plugins: Vec<Arc<Plugin>>,
    /// `None` until every plugin has described itself.
    offer: Sender<Option<Arc<Offer>>>,
    instructions: OnceLock<String>,
}

impl Catalog {
    /// Opens everything that the configuration names, then confines the process to that. It must
    /// run before any thread starts. [`load`](Self::load) does the rest. `scratch` is a folder
    /// that the caller will remove at the end.
    pub fn open(config: Config, watches: bool, scratch: Option<&Path>) -> Result<Arc<Self>> {
        let open = |spec: &crate::database::Spec| {
            Database::new(spec.clone())
                .map(Arc::new)
                .with_context(|| config.database_heading(&spec.name))
        };
        let databases = config.databases.iter().map(open).collect::<Result<Vec<_>>>()?;
        let for_queries =
            (!config.queries.is_empty()).then(|| config::Plugin::for_queries(config.limits));
        let plugins = config.plugins.iter().chain(&for_queries);
        let first_plugins =
            plugins.map(|plugin| Plugin::read(plugin).map(Arc::new)).collect::<Result<_>>()?;
        let mounts = Mounts::open(&config.mounts, own_files(&config, &databases))?;

        let audit = config.audit.as_deref().map(Audit::open).transpose()?;
        let cache = Cache::open();
        let cache_directory = cache.directory().map(ToOwned::to_owned);
        let sandbox = Arc::new(Sandbox::new(config.max_calls, cache)?);
        let wall =
            confine::raise(&config, &databases, cache_directory.as_deref(), scratch, watches);
        if !wall.in_force {
            tracing::info!("Landlock is not in force: {}", wall.status);
        }
        let (offer, instructions) = (Sender::new(None), OnceLock::new());
        Ok(Arc::new(Self {
            config,
            databases,
            wall,
            watches,
            mounts,
            sandbox,
            audit,
            first_plugins,
            offer,
            instructions,
        }))
    }

    /// Waits until the plugins have loaded.
    pub async fn offer(&self) -> Arc<Offer> {
        loop {
            if let Some(offer) = self.loaded_offer() {
                return offer;
            }
            let _ = self.offer.subscribe().wait_for(Option::is_some).await;
        }
    }

    pub fn loaded_offer(&self) -> Option<Arc<Offer>> {
        self.offer.borrow().clone()
    }

    /// Changes when a watched plugin is reloaded.
    pub async fn reloads(&self) -> Receiver<Option<Arc<Offer>>> {
        self.offer().await;
        self.offer.subscribe()
    }
}

fn own_files(config: &Config, databases: &[Arc<Database>]) -> Reserved {
    let mut reserved = Reserved::default();
    let plugins = config.plugins.iter().filter_map(|plugin| match &plugin.source {
        Source::File { path, .. } => Some(path.clone()),
        Source::BuiltIn(_) => None,
    });
    let databases = databases.iter().flat_map(|database| database.footprint().own_files);
    // /proc shows this process's environment, arguments and memory.
    let others =
        [config.file.clone(), config.audit.clone(), Cache::location(), Some("/proc".into())];
    for path in plugins
        .chain(config.disabled_plugins.clone())
        .chain(databases)
        .chain(others.into_iter().flatten())
    {
        reserved.hide(&path);
    }
    for path in std::env::current_exe().into_iter().chain(started_as()) {
        reserved.protect(&path);
    }
    reserved
}

/// Where the next start may look for the executable. Any of these can be a link, or not exist yet.
fn started_as() -> Vec<PathBuf> {
    let Some(name) = std::env::args_os().next().map(PathBuf::from) else { return Vec::new() };
    match (name.components().count(), std::env::var_os("PATH")) {
        (0, _) => Vec::new(),
        (1, Some(path)) => std::env::split_paths(&path).map(|folder| folder.join(&name)).collect(),
        _ => vec![name],
    }
}
