//! How many connections are served at once.

use parking_lot::Mutex;
use std::sync::Arc;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Further ones wait in the kernel's queue.
pub const MAX_CONNECTIONS: usize = 256;
/// A stream of notifications, or one that waits for a person, stays open long and is counted apart.
const MAX_LISTENERS: usize = 1024;

pub struct Slots {
    connections: Arc<Semaphore>,
    listeners: Arc<Semaphore>,
}

/// What one connection holds until it closes.
pub struct Slot {
    permit: Mutex<Option<OwnedSemaphorePermit>>,
    listeners: Arc<Semaphore>,
}

impl Slots {
    pub fn new() -> Self {
        let [connections, listeners] = [MAX_CONNECTIONS, MAX_LISTENERS].map(Semaphore::new);
        Self { connections: connections.into(), listeners: listeners.into() }
    }

    pub async fn acquire(&self) -> Slot {
        let permit = self.connections.clone().acquire_owned().await.ok();
        Slot { permit: permit.into(), ..self.uncounted() }
    }

    pub fn uncounted(&self) -> Slot {
        Slot { permit: Mutex::default(), listeners: self.listeners.clone() }
    }
}

impl Slot {
    /// Frees the connection's slot for requests. False if there are too many listeners.
    pub fn become_listener(&self) -> bool {
        let permit = self.listeners.clone().try_acquire_owned();
        permit.map(|permit| *self.permit.lock() = Some(permit)).is_ok()
    }
}
