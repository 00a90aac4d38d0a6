//! An open file, and the allowances that bound what one call does with files.

use super::{Denial, error::Result};
use rustix::fs::OFlags;
use rustix::io::Errno;
use std::os::{fd::OwnedFd, unix::fs::FileExt};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// Keeps one call from using up the process's descriptors.
const MAX_DESCRIPTORS: u64 = 128;
/// Empty files cost no quota, but a disk has only so many inodes.
const MAX_NEW_NAMES: u64 = 10_000;
/// Bounds what one host call allocates.
const MAX_BYTES_PER_READ: usize = 16 << 20;

pub struct Allowance {
    quota: u64,
    written: AtomicU64,
    descriptors: AtomicU64,
    new_names: AtomicU64,
    /// The first file whose write was over the quota, and that denial. A stream has no other way to
    /// the audit log.
    pub overdrawn: OnceLock<(String, Denial)>,
}

/// One of a call's descriptors, given back when dropped.
pub struct Slot(Arc<Allowance>);

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.descriptors.fetch_sub(1, Relaxed);
    }
}

impl Allowance {
    pub fn new(quota: u64) -> Arc<Self> {
        Arc::new(Self {
            quota,
            written: 0.into(),
            descriptors: 0.into(),
            new_names: 0.into(),
            overdrawn: OnceLock::new(),
        })
    }

    pub fn is_used(&self) -> bool {
        self.written.load(Relaxed) + self.new_names.load(Relaxed) > 0
    }

    pub fn take_descriptor(self: &Arc<Self>) -> Result<Slot> {
        spend(&self.descriptors, 1, MAX_DESCRIPTORS, Denial::TooMany("hold 128 open files"))?;
        Ok(Slot(self.clone()))
    }

    pub fn count_new_name(&self) -> Result<()> {
        spend(
            &self.new_names,
            1,
            MAX_NEW_NAMES,
            Denial::TooMany("create 10,000 files and directories"),
        )
    }

    fn charge(&self, bytes: u64, path: &str) -> Result<()> {
        let denial = Denial::Quota(bytesize::ByteSize(self.quota));
        spend(&self.written, bytes, self.quota, denial.clone()).inspect_err(|_| {
            self.overdrawn.get_or_init(|| (path.into(), denial));
        })
    }
}

fn spend(counter: &AtomicU64, amount: u64, limit: u64, denial: Denial) -> Result<()> {
    let within = |spent: u64| spent.checked_add(amount).filter(|total| *total <= limit);
    counter.fetch_update(Relaxed, Relaxed, within).map(drop).map_err(|_| denial.into())
}

pub struct OpenFile {
    pub handle: std::fs::File,
    /// Where it was when opened.
    pub path: String,
    pub readable: bool,
    pub writable: bool,
    pub size_at_open: u64,
    slot: Slot,
}

impl OpenFile {
    pub fn new(
        handle: OwnedFd,
        path: String,
        flags: OFlags,
        size_at_open: u64,
        slot: Slot,
    ) -> Self {
        let readable = !flags.contains(OFlags::WRONLY);
        let writable = flags.intersects(OFlags::WRONLY | OFlags::RDWR);
        Self { handle: handle.into(), path, readable, writable, size_at_open, slot }
    }

    /// One read: empty only at the end of the file.
    pub fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length.min(MAX_BYTES_PER_READ));
        if length > 0 {
            rustix::io::pread(&self.handle, rustix::buffer::spare_capacity(&mut bytes), offset)?;
        }
        bytes.truncate(length);
        Ok(bytes)
    }

    /// Reads no further than the size seen at opening, which saves the read that finds the end.
    pub fn read_known(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let left = usize::try_from(self.size_at_open.saturating_sub(offset)).unwrap_or(usize::MAX);
        let length = length.min(left).min(MAX_BYTES_PER_READ);
        let mut bytes = self.read(offset, length)?;
        while bytes.len() < length {
            match self.read(offset + bytes.len() as u64, length - bytes.len())? {
                end if end.is_empty() => break,
                more => bytes.extend(more),
            }
        }
        Ok(bytes)
    }

    /// Writes at `offset`, or at the end. The hole that it may leave counts as written.
    pub fn write(&self, offset: Option<u64>, bytes: &[u8]) -> Result<()> {
        let size = self.size_for_writing()?;
        let offset = offset.unwrap_or(size);
        self.slot
            .0
            .charge(offset.saturating_sub(size).saturating_add(bytes.len() as u64), &self.path)?;
        Ok(self.handle.write_all_at(bytes, offset)?)
    }

    pub fn set_size(&self, size: u64) -> Result<()> {
        self.slot.0.charge(size.saturating_sub(self.size_for_writing()?), &self.path)?;
        Ok(self.handle.set_len(size)?)
    }

    fn size_for_writing(&self) -> Result<u64> {
        if !self.writable {
            return Err(Errno::BADF.into());
        }
        Ok(self.handle.metadata()?.len())
    }
}
