//! The temporary folder of one call. It is in memory, so nothing else can see it, no kill leaves
//! it behind, and a call that does not use it pays nothing.

use super::{TEMPORARY_FOLDER, convert};
use crate::mounts::error::Result;
use crate::mounts::{Access, Denial, access::Open, paths};
use crate::os::fs::{self as os, FileId, Kind, NewTime, Stat, Time};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

const MAX_NAME_BYTES: usize = 255;

/// A directory's number, and a name in it.
pub type Key = (u64, String);

pub struct Folder {
    root: Arc<Node>,
    entries: BTreeMap<Key, Arc<Node>>,
    last_number: u64,
    space: Arc<Space>,
}

/// The bytes that all files hold, with a name or without.
struct Space {
    used: AtomicU64,
    limit: u64,
}

pub struct Node {
    number: u64,
    kind: Kind,
    pub bytes: Mutex<Vec<u8>>,
    /// Of access and of modification.
    times: Mutex<[Time; 2]>,
    space: Arc<Space>,
}

pub struct File {
    pub node: Arc<Node>,
    pub path: String,
    pub readable: bool,
    pub writable: bool,
}

impl Folder {
    pub fn new(max_bytes: u64) -> Self {
        let space = Arc::new(Space { used: 0.into(), limit: max_bytes });
        let root = Node::new(0, Kind::Directory, &space);
        Self { root, entries: BTreeMap::new(), last_number: 0, space }
    }

    /// The entries that lead to `path`. Only the last may be missing.
    fn walk(&self, path: &str) -> Result<Vec<Key>> {
        if path.contains('\0') {
            return Err(os::Error::INVALID.into());
        }
        let mut keys = Vec::new();
        for name in paths::names(paths::below(path, TEMPORARY_FOLDER).ok_or(Denial::Outside)?) {
            let directory = self.node(&keys)?.require(Kind::Directory)?;
            match name {
                ".." => drop(keys.pop().ok_or(Denial::Outside)?),
                _ if name.len() > MAX_NAME_BYTES => return Err(os::Error::NAME_TOO_LONG.into()),
                _ => keys.push((directory.number, name.into())),
            }
        }
        if let ("" | ".", Ok(node)) = (paths::last_name(path), self.node(&keys)) {
            node.require(Kind::Directory)?;
        }
        Ok(keys)
    }

    fn node(&self, keys: &[Key]) -> Result<&Arc<Node>> {
        let Some(key) = keys.last() else { return Ok(&self.root) };
        Ok(self.entries.get(key).ok_or(os::Error::NOT_FOUND)?)
    }

    pub fn find(&self, path: &str) -> Result<Arc<Node>> {
        self.node(&self.walk(path)?).cloned()
    }

    pub fn create(&mut self, access: &Access, path: &str, kind: Kind) -> Result<Arc<Node>> {
        let key = self.walk(path)?.pop().filter(|key| !self.entries.contains_key(key));
        let key = key.ok_or(os::Error::EXISTS)?;
        match paths::last_name(path) {
            "." => return Err(os::Error::NOT_FOUND.into()),
            "" if kind == Kind::File => return Err(os::Error::IS_A_DIRECTORY.into()),
            _ => access.allowance.count_new_name()?,
        }
        self.last_number += 1;
        let node = Node::new(self.last_number, kind, &self.space);
        self.entries.insert(key, node.clone());
        Ok(node)
    }

    /// `None` for a directory.
    pub fn open(&mut self, access: &Access, path: &str, how: Open) -> Result<Option<File>> {
        let node = match self.find(path) {
            Ok(node) if !(how.create && how.exclusive) => node,
            Err(error) if !how.create => return Err(error),
            _ => self.create(access, path, Kind::File)?,
        };
        if node.kind == Kind::Directory && !how.changes() {
            return Ok(None);
        }
        node.require(Kind::File)?;
        if how.directory {
            return Err(os::Error::NOT_A_DIRECTORY.into());
        }
        if how.truncate {
            node.resize(access, 0)?;
        }
        let (readable, writable) = (how.read || !how.write, how.write);
        Ok(Some(File { node, path: path.into(), readable, writable }))
    }

    pub fn remove(&mut self, path: &str, kind: Kind) -> Result<()> {
        let keys = self.walk(path)?;
        self.require_removable(self.node(&keys)?, kind)?;
        self.entries.remove(keys.last().ok_or(Denial::Pinned)?);
        Ok(())
    }

    pub fn rename(&mut self, source: &str, destination: &str) -> Result<()> {
        let (from, to) = (self.walk(source)?, self.walk(destination)?);
        let node = self.node(&from)?.clone();
        let (old, new) = from.last().zip(to.last()).ok_or(Denial::Pinned)?;
        if old == new {
            return Ok(());
        }
        if to.starts_with(&from) {
            return Err(os::Error::INVALID.into());
        }
        if let Ok(present) = self.node(&to) {
            self.require_removable(present, node.kind)?;
        }
        self.entries.remove(old);
        self.entries.insert(new.clone(), node);
        Ok(())
    }

    fn require_removable(&self, node: &Node, kind: Kind) -> Result<()> {
        let mut start = (node.require(kind)?.number, String::new());
        self.next_entry(&mut start).map_or(Ok(()), |_| Err(os::Error::NOT_EMPTY.into()))
    }

    /// A cursor before a directory's first entry.
    pub fn list(&self, path: &str) -> Result<Key> {
        Ok((self.find(path)?.require(Kind::Directory)?.number, String::new()))
    }

    pub fn next_entry(&self, cursor: &mut Key) -> Option<(String, Kind)> {
        let mut rest = self.entries.range((Bound::Excluded(&*cursor), Bound::Unbounded));
        let (key, node) = rest.next().filter(|(key, _)| key.0 == cursor.0)?;
        cursor.clone_from(key);
        Some((key.1.clone(), node.kind))
    }
}

impl Node {
    fn new(number: u64, kind: Kind, space: &Arc<Space>) -> Arc<Self> {
        let (bytes, times) = (Mutex::default(), Mutex::new([SystemTime::now().into(); 2]));
        Arc::new(Self { number, kind, bytes, times, space: space.clone() })
    }

    fn require(&self, kind: Kind) -> Result<&Self> {
        match self.kind {
            own if own == kind => Ok(self),
            Kind::Directory => Err(os::Error::IS_A_DIRECTORY.into()),
            _ => Err(os::Error::NOT_A_DIRECTORY.into()),
        }
    }

    pub fn stat(&self) -> Stat {
        let (id, size) = (FileId(u64::MAX, self.number), self.bytes.lock().len() as u64);
        convert::made_up_stat(id, self.kind, size, *self.times.lock())
    }

    pub fn set_times(&self, new: [NewTime; 2]) {
        for (time, new) in self.times.lock().iter_mut().zip(new) {
            match new {
                NewTime::Unchanged => {}
                NewTime::Now => *time = SystemTime::now().into(),
                NewTime::At(new) => *time = new,
            }
        }
    }

    /// At `offset`, or at the end.
    pub fn write(&self, access: &Access, offset: Option<u64>, new: &[u8]) -> Result<()> {
        let (size, length) = (self.bytes.lock().len() as u64, new.len() as u64);
        let start = offset.unwrap_or(size);
        if length > 0 {
            // What lies beyond the present end is charged as growth.
            access.allowance.charge(size.saturating_sub(start).min(length))?;
            self.resize(access, start.saturating_add(length).max(size))?;
            self.bytes.lock()[start as usize..][..new.len()].copy_from_slice(new);
        }
        Ok(())
    }

    pub fn resize(&self, access: &Access, size: u64) -> Result<()> {
        let mut bytes = self.bytes.lock();
        let old = bytes.len() as u64;
        let used = (self.space.used.load(Relaxed) - old).saturating_add(size);
        if used > self.space.limit {
            return Err(Denial::TemporarySpace(bytesize::ByteSize(self.space.limit)).into());
        }
        access.allowance.charge(size.saturating_sub(old))?;
        self.space.used.store(used, Relaxed);
        bytes.resize(size as usize, 0);
        if size < old {
            bytes.shrink_to_fit();
        }
        self.set_times([NewTime::Unchanged, NewTime::Now]);
        Ok(())
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.space.used.fetch_sub(self.bytes.get_mut().len() as u64, Relaxed);
    }
}
