//! Writes the entry of a call that is running.

use super::entry::{self, Body};
use super::format::{Record, VERSION};
use super::{Entry, Error, Fingerprint, Header, History, Node, Saved, Step};
use crate::os::fs::{self as os, Attributes, Directory, Stat, Time};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Take};
use std::sync::Arc;
use std::time::SystemTime;

/// Up to this much goes in the entry itself, which then needs one sync in place of three.
const MAX_INLINE_BYTES: u64 = 16 << 10;

pub struct Journal {
    pub id: u64,
    pub began: Time,
    /// It is an entry even with no step.
    pub is_kept_empty: bool,
    history: Arc<History>,
    /// Locked, which is how others know that the call is alive.
    file: File,
    /// Where the header ends, then where each step does.
    ends: Vec<u64>,
    /// What this entry has taken of the history's size, and how much of that it has used.
    reserved: u64,
    used: u64,
    has_unsynced_files: bool,
}

/// A file whose contents are about to be lost.
pub struct Original<'a> {
    pub file: &'a File,
    /// Its place, if nothing will write to it again. A hard link then serves as the copy.
    pub linkable: Option<(&'a Directory, &'a str)>,
}

impl Journal {
    /// `path` is the first that the call changes.
    pub fn begin(
        history: &Arc<History>,
        tool: &str,
        client: Option<&str>,
        undoes: Option<u64>,
        is_script: bool,
        path: &str,
    ) -> Result<Self, Error> {
        if let Some(reason) = &history.unusable {
            return Err(io::Error::other(reason.clone()).into());
        }
        let now = SystemTime::now();
        let header = Header {
            v: VERSION,
            time: now.into(),
            tool: tool.into(),
            client: client.map(|name| name[..name.floor_char_boundary(200)].into()),
            undoes,
            is_script,
            path: path.into(),
            expires: (now + history.spec.max_age()).into(),
            max_bytes: history.spec.max_bytes(),
        };
        let (id, file) = history.create_entry(header.expires)?;
        let mut journal = Self::new(history, id, header.time, file, Vec::new());
        let written = journal.write(0, &line(&header));
        journal.ends.push(written.inspect_err(|_| history.erase(id, true))?);
        Ok(journal)
    }

    /// Takes over the entry of a call that was killed.
    pub fn resume(history: &Arc<History>, entry: Entry, body: &Body) -> Self {
        let ends = [entry.header_bytes()].into_iter().chain(body.ends.iter().copied()).collect();
        Self::new(history, entry.id, entry.header.time, entry.file, ends)
    }

    fn new(history: &Arc<History>, id: u64, began: Time, file: File, ends: Vec<u64>) -> Self {
        let history = history.clone();
        Self {
            id,
            began,
            is_kept_empty: false,
            history,
            file,
            ends,
            reserved: 0,
            used: 0,
            has_unsynced_files: false,
        }
    }

    fn end(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Makes room for `bytes` more, or fails before anything is pruned or copied in vain.
    pub fn reserve(&mut self, bytes: u64) -> Result<(), Error> {
        let (needed, max_bytes) = (self.used.saturating_add(bytes), self.history.spec.max_bytes());
        if needed > max_bytes {
            return Err(Error::Full(max_bytes));
        }
        if needed > self.reserved {
            // A little more spares the next steps a visit to the ledger.
            let wanted = (needed + (max_bytes / 64).min(8 << 10)).min(max_bytes);
            self.history.take_space(wanted - self.reserved, self.reserved - self.used)?;
            self.reserved = wanted;
        }
        Ok(())
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<u64, Error> {
        self.reserve(bytes.len() as u64)?;
        self.used += bytes.len() as u64;
        os::write_at(&self.file, offset, bytes)?;
        Ok(offset + bytes.len() as u64)
    }

    /// Saves the bytes that `node` stands for, and notes where. [`record`](Self::record) must follow,
    /// with the same `pending`.
    pub fn save(
        &mut self,
        node: &mut Node,
        original: Original,
        pending: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let length = node.size - node.from;
        let mut source = original.file;
        source.seek(SeekFrom::Start(node.from))?;
        let copied = if length <= MAX_INLINE_BYTES {
            pending.extend(line(&Record::Data(length)));
            node.saved = Some(Saved::Inline(self.end() + pending.len() as u64));
            source.take(length).read_to_end(pending)? as u64
        } else {
            self.reserve(length)?;
            self.used += length;
            let (folder, name) = (self.history.saved_files(self.id), self.ends.len() as u64);
            os::create_private_directory(&folder)?;
            let path = folder.join(name.to_string());
            (node.saved, self.has_unsynced_files) = (Some(Saved::File(name)), true);
            match original.linkable {
                Some((parent, name)) if parent.link_to(name, &path).is_ok() => {
                    node.is_linked = true;
                    length
                }
                _ => {
                    let mut copy = os::private_options().write(true).create_new(true).open(path)?;
                    // The standard library makes this a reflink where the file system has them.
                    let copied = io::copy(&mut source.take(length), &mut copy)?;
                    copy.sync_data()?;
                    copied
                }
            }
        };
        if copied < length {
            return Err(io::Error::other("the file shrank while it was being saved").into());
        }
        Ok(())
    }

    pub fn record(&mut self, step: &Step, mut pending: Vec<u8>) -> Result<(), Error> {
        pending.extend(line(&Record::Step(step.clone().into())));
        let end = self.write(self.end(), &pending)?;
        self.ends.push(end);
        Ok(())
    }

    /// Puts all that was saved on disk. Syncing a new file also syncs its name, on the file systems
    /// that are in use; a hard link is not new, so its folder is synced.
    pub fn sync(&mut self) -> Result<(), Error> {
        if std::mem::take(&mut self.has_unsynced_files) {
            os::sync_directory(&self.history.saved_files(self.id))?;
            os::sync_directory(&self.history.folder)?;
        }
        Ok(self.file.sync_data()?)
    }

    /// Marks the call as alive, so that a recovery can tell its writes from later ones.
    pub fn touch(&self) {
        let _ = self.file.set_modified(SystemTime::now());
    }

    /// Forgets all but the first `steps`. It needs no space, so it works on a full disk.
    pub fn truncate(&mut self, steps: usize) {
        // One more, for a step whose contents were saved but that was never recorded.
        for name in steps + 1..=self.ends.len() {
            let _ = fs::remove_file(self.history.saved_files(self.id).join(name.to_string()));
        }
        self.ends.truncate(steps + 1);
        let _ = self.file.set_len(self.end());
    }

    pub fn contents(&self, node: &Node) -> io::Result<Take<File>> {
        entry::contents(&self.history.log(self.id, true), &self.history.saved_files(self.id), node)
    }

    /// After this a recovery leaves the call's changes alone, so it is synced.
    pub fn record_end(&mut self, written: BTreeMap<String, Fingerprint>) -> Result<(), Error> {
        self.write(self.end(), &line(&Record::End(written)))?;
        self.sync()
    }

    /// Gives the entry's id, unless it has no step and is dropped.
    pub fn close(self) -> Option<u64> {
        let history = &self.history;
        if self.ends.len() == 1 && !self.is_kept_empty {
            history.erase(self.id, true);
            history.return_space(self.reserved);
            return None;
        }
        history.return_space(self.reserved - self.used);
        // A saved file that was linked here still has the permissions that it had in the mount.
        for saved in fs::read_dir(history.saved_files(self.id)).into_iter().flatten().flatten() {
            let _ = File::open(saved.path()).map(|file| make_private(&file));
        }
        // If this fails, the next recovery does it.
        let _ = fs::rename(history.log(self.id, true), history.log(self.id, false));
        Some(self.id)
    }
}

fn make_private(file: &File) -> os::Result<()> {
    let stat = Stat::of(file)?;
    if stat.links > 1 {
        return Ok(());
    }
    Attributes { mode: 0o600, ..Attributes::from(&stat) }.apply(file)
}

fn line(record: &impl serde::Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(record).unwrap_or_default();
    line.push(b'\n');
    line
}
