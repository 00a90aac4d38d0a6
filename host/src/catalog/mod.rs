//! What the server offers: the plugins, and their tools, resources and prompts with their grants.

mod definitions;
mod describing;
mod instructions;
mod loading;
mod offer;
mod plugin;
pub mod schema;
mod settings;
mod template;
mod watch;

pub use definitions::{Needs, object};
pub use describing::Inspection;
pub use offer::{Item, Offer, Prompt, Resource, Tool};
pub use plugin::Plugin;

use crate::config::Config;
use crate::database::{Database, store::Store};
use crate::mounts::Mounts;
use crate::sandbox::Sandbox;
use std::sync::{Arc, OnceLock};
use tokio::sync::watch::{Receiver, Sender};

pub struct Catalog {
    pub config: Config,
    pub mounts: Arc<Mounts>,
    pub databases: Vec<Arc<Database>>,
    /// `None` if no plugin is granted it.
    pub store: Option<Arc<Store>>,
    sandbox: Arc<Sandbox>,
    /// As read at start-up, in the configuration's order.
    first_plugins: Vec<Arc<Plugin>>,
    /// `None` until every plugin has described itself.
    offer: Sender<Option<Arc<Offer>>>,
    instructions: OnceLock<String>,
}

impl Catalog {
    /// It offers nothing before [`load`](Self::load).
    pub fn new(
        config: Config,
        mounts: Arc<Mounts>,
        databases: Vec<Arc<Database>>,
        store: Option<Arc<Store>>,
        first_plugins: Vec<Arc<Plugin>>,
        sandbox: Arc<Sandbox>,
    ) -> Self {
        let (offer, instructions) = (Sender::new(None), OnceLock::new());
        Self { config, mounts, databases, store, sandbox, first_plugins, offer, instructions }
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
