//! The history on disk: what each call changed, with what undoing it needs. `mounts/changes/`
//! decides what goes in, and does the undoing.
//!
//! | In the history's folder | Is |
//! | --- | --- |
//! | `12.log` | entry 12, in the [`format`] |
//! | `12/` | its saved files, if any was too large to go in the entry itself |
//! | `open/13.log` | an entry whose call is running, if it is locked, or else was killed |
//! | `ledger` | the next id and the size, which can always be worked out again |

mod effect;
mod entry;
mod format;
mod journal;
mod ledger;

pub use effect::{Changed, Effect, Present, take_below};
pub use entry::{Body, Entry, Summary};
pub use format::{Action, Fingerprint, Header, Node, Saved, Step};
pub use journal::{Journal, Original};

use crate::os;
use bytesize::ByteSize;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

const DEFAULT_MAX_BYTES: u64 = 2 << 30;
const DEFAULT_MAX_AGE: Duration = Duration::from_secs(14 * 24 * 3600);

/// The limits are `None` unless the operator gave them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spec {
    pub max_bytes: Option<u64>,
    pub max_age: Option<Duration>,
}

impl Spec {
    pub fn max_bytes(&self) -> u64 {
        self.max_bytes.unwrap_or(DEFAULT_MAX_BYTES)
    }

    pub fn max_age(&self) -> Duration {
        self.max_age.unwrap_or(DEFAULT_MAX_AGE)
    }
}

pub struct History {
    pub folder: PathBuf,
    pub spec: Spec,
    /// This server's writable mounts.
    mounts: Vec<String>,
    /// Why the folder cannot be used, if it cannot.
    pub unusable: Option<String>,
    /// The size of the entries that this server may not prune, as of its last look at them all.
    foreign_bytes: parking_lot::Mutex<Option<u64>>,
    /// Entries that are about to be undone, and so must not make room for the undos before them.
    pub spared: parking_lot::Mutex<BTreeSet<u64>>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the history holds at most {}; raise --history-size", ByteSize(*.0))]
    Full(u64),
    #[error("{0}; make room for the history, or move it with XDG_STATE_HOME")]
    Io(#[from] io::Error),
}

impl From<os::fs::Error> for Error {
    fn from(error: os::fs::Error) -> Self {
        Self::Io(error.into())
    }
}

impl History {
    /// The folder in use, then the one that a server without `XDG_STATE_HOME` uses.
    pub fn locations() -> Vec<PathBuf> {
        os::folders::state().into_iter().map(|base| base.join("enclos/history")).collect()
    }

    /// Creates the folder if need be. If that fails, so will every change.
    pub fn open(spec: Spec, mounts: Vec<String>) -> Arc<Self> {
        let folder = Self::locations().into_iter().next();
        let created = folder.as_ref().ok_or_else(|| "there is no home folder".to_owned()).and_then(
            |folder| {
                let both = [folder.clone(), folder.join("open")];
                let created =
                    both.iter().try_for_each(|path| os::fs::create_private_directory(path));
                created.map_err(|error| format!("{}: {error}", folder.display()))
            },
        );
        let (folder, unusable) = (folder.unwrap_or_default(), created.err());
        Arc::new(Self {
            folder,
            spec,
            mounts,
            unusable,
            foreign_bytes: None.into(),
            spared: Default::default(),
        })
    }

    /// The finished entries that have not expired, newest first.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let mut undone_by = HashMap::new();
        let entries = ids(&self.folder).into_iter().filter_map(|id| self.read(id, false).ok());
        entries.filter(|entry| !self.has_expired(&entry.header)).map(move |mut entry| {
            entry.undone_by = undone_by.remove(&entry.id);
            if let (None, Some(target)) = (entry.undone_by, entry.header.undoes) {
                undone_by.entry(target).or_insert(entry.id);
            }
            entry
        })
    }

    pub fn entry(&self, id: u64) -> Option<Entry> {
        self.read(id, false).ok()
    }

    /// The entries of calls that were killed, newest first. Nobody else gets one while it is held.
    pub fn abandoned(&self) -> impl Iterator<Item = Entry> {
        let open = ids(&self.folder.join("open")).into_iter();
        let unlocked = open.filter_map(|id| self.read(id, true).ok()).filter(Entry::try_lock);
        // Its call may have ended between the listing and the lock.
        unlocked.filter(|entry| self.log(entry.id, true).exists())
    }

    fn log(&self, id: u64, is_open: bool) -> PathBuf {
        self.folder.join(format!("{}{id}.log", if is_open { "open/" } else { "" }))
    }

    fn saved_files(&self, id: u64) -> PathBuf {
        self.folder.join(id.to_string())
    }

    fn erase(&self, id: u64, is_open: bool) {
        // The entry goes last, so that a kill leaves no file that nothing would prune.
        let _ = fs::remove_dir_all(self.saved_files(id));
        let _ = fs::remove_file(self.log(id, is_open));
    }
}

/// Of the entries in `folder`, highest first.
fn ids(folder: &Path) -> Vec<u64> {
    let id = |entry: fs::DirEntry| entry.file_name().to_str()?.strip_suffix(".log")?.parse().ok();
    let mut ids =
        Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().filter_map(id));
    ids.sort_unstable_by(|left: &u64, right| right.cmp(left));
    ids
}
