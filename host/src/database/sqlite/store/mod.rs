//! The store: SQLite files in which plugins keep what they can make again. `wit/store.wit` has the
//! contract.
//!
//! `Store`, `connection` and `folder` run in the host. `worker`, `session` and `packed` run in the
//! workers.

mod connection;
mod folder;
mod packed;
mod session;
mod worker;

pub use connection::Connection;
pub use folder::CacheName;
pub(in crate::database) use worker::{WORKER_COMMAND, run_worker};

use super::process::{MAX_IDLE_WORKERS, Process};
use crate::database::{Value, workers};
use crate::os::fs::FileId;
use crate::os::worker::Launcher;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Duration;

const DEFAULT_MAX_BYTES: u64 = 2 << 30;

#[derive(Debug, Clone, Copy)]
pub struct Spec {
    /// False under `--no-store`.
    pub keeps: bool,
    pub max_bytes: u64,
}

impl Spec {
    pub fn new(keeps: bool, max_bytes: Option<u64>) -> Self {
        Self { keeps, max_bytes: max_bytes.unwrap_or(DEFAULT_MAX_BYTES) }
    }
}

pub struct Store {
    pub spec: Spec,
    /// `None` if there is no cache folder. Calls then work in memory.
    pub root: Option<PathBuf>,
    launcher: Launcher,
    /// Each with the folder that it has confined itself to. The latest is last.
    idle: Mutex<Vec<(Option<FileId>, Process)>>,
}

impl Store {
    /// Call it before the process confines itself. It creates nothing.
    pub fn new(spec: Spec, cache: Option<&Path>, landlock: bool) -> anyhow::Result<Self> {
        let max_bytes = spec.max_bytes.to_string();
        let subjects = [max_bytes.as_ref(), cache.map(Path::as_os_str).unwrap_or_default()];
        Ok(Self {
            spec,
            root: cache.map(|cache| cache.join("store")),
            launcher: workers::launcher(WORKER_COMMAND, &subjects, landlock)?,
            idle: Mutex::default(),
        })
    }

    fn take_idle(&self, folder: Option<FileId>) -> Option<Process> {
        let mut idle = self.idle.lock();
        let index = idle.iter().rposition(|(confined_to, _)| *confined_to == folder)?;
        Some(idle.remove(index).1)
    }

    fn put_idle(&self, folder: Option<FileId>, process: Process) {
        let mut idle = self.idle.lock();
        if idle.len() == MAX_IDLE_WORKERS {
            idle.remove(0);
        }
        idle.push((folder, process));
    }
}

/// What the host says to a worker, after the path of its folder.
#[derive(Serialize, Deserialize)]
enum Request {
    /// Opens the connection of a call that has this much time left. It has no reply.
    Begin(Duration),
    /// Makes the caches read-only for the rest of the call. It has no reply.
    Freeze,
    /// Rolls back, and allows this much more time. It has no reply.
    Recover(Duration),
    /// Closes the connection. It has no reply.
    End,
    Attach {
        schema: String,
        file: Option<PathBuf>,
    },
    Detach(String),
    Execute {
        sql: String,
        params: Vec<Value>,
    },
    /// The packed values follow as they are, which spares encoding each byte.
    ExecuteMany {
        sql: String,
        packed_bytes: usize,
    },
    Query {
        sql: String,
        params: Vec<Value>,
        batch_rows: u32,
    },
    Fetch,
}
