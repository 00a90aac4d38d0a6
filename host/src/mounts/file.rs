//! An open file, and the allowances that bound what one call does with files.

use super::{Access, Denial, error::Result, resolve::Resolved};
use crate::os::fs::{self as os, Kind, Stat};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Keeps one call from using up the process's descriptors.
const MAX_DESCRIPTORS: u64 = 128;
/// Empty files cost no quota, but a disk has only so many inodes.
const MAX_NEW_NAMES: u64 = 10_000;
const TOO_MANY_NAMES: Denial = Denial::TooMany("create 10,000 files and directories");
/// Bounds what one host call allocates.
const MAX_BYTES_PER_READ: usize = 16 << 20;

pub struct Allowance {
    quota: u64,
    written: AtomicU64,
    descriptors: AtomicU64,
    new_names: AtomicU64,
    /// That of the script that made the call, which is charged too.
    shared: Option<Arc<Allowance>>,
}

/// One of a call's descriptors, given back when dropped.
pub struct Slot(Arc<Allowance>);

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.descriptors.fetch_sub(1, Relaxed);
    }
}

impl Allowance {
    pub fn new(quota: u64, shared: Option<Arc<Self>>) -> Arc<Self> {
        let (written, descriptors, new_names) = Default::default();
        Arc::new(Self { quota, written, descriptors, new_names, shared })
    }

    /// For a script that starts again.
    pub fn refill(&self) {
        self.written.store(0, Relaxed);
        self.new_names.store(0, Relaxed);
    }

    pub fn take_descriptor(self: &Arc<Self>) -> Result<Slot> {
        spend(&self.descriptors, 1, MAX_DESCRIPTORS, Denial::TooMany("hold 128 open files"))?;
        Ok(Slot(self.clone()))
    }

    pub fn count_new_name(&self) -> Result<()> {
        spend(&self.shared.as_deref().unwrap_or(self).new_names, 1, MAX_NEW_NAMES, TOO_MANY_NAMES)
    }

    pub fn names_left(&self) -> usize {
        (MAX_NEW_NAMES - self.shared.as_deref().unwrap_or(self).new_names.load(Relaxed)) as usize
    }

    pub fn require_names(&self, count: usize) -> Result<()> {
        if count > self.names_left() { Err(TOO_MANY_NAMES.into()) } else { Ok(()) }
    }

    pub fn charge(&self, bytes: u64) -> Result<()> {
        spend(&self.written, bytes, self.quota, Denial::Quota(bytesize::ByteSize(self.quota)))?;
        self.shared.as_ref().map_or(Ok(()), |shared| shared.charge(bytes))
    }
}

fn spend(counter: &AtomicU64, amount: u64, limit: u64, denial: Denial) -> Result<()> {
    let within = |spent: u64| spent.checked_add(amount).filter(|total| *total <= limit);
    counter.fetch_update(Relaxed, Relaxed, within).map(drop).map_err(|_| denial.into())
}

/// Only the gate writes to it.
pub struct OpenFile {
    pub handle: std::fs::File,
    /// Where it was when opened.
    pub path: String,
    pub readable: bool,
    pub writable: bool,
    pub at_open: Stat,
    /// How many steps the call had made by then. Any later one may have moved the file.
    pub steps_at_open: usize,
    pub has_written: AtomicBool,
    pub _slot: Slot,
}

impl OpenFile {
    /// `found` has been judged.
    pub fn open(access: &Access, found: Resolved, readable: bool, writable: bool) -> Result<Self> {
        match found.visible()? {
            Kind::File => {}
            Kind::Directory => return Err(os::Error::IS_A_DIRECTORY.into()),
            Kind::Symlink => return Err(os::Error::LINK_LOOP.into()),
            _ => return Err(Denial::Special.into()),
        }
        let _slot = access.allowance.take_descriptor()?;
        let handle = found.parent.open_file(found.name(), readable, writable)?;
        let at_open = Stat::of(&handle)?;
        if at_open.kind != Kind::File {
            return Err(Denial::Special.into());
        }
        let (path, has_written) = (found.path, false.into());
        Ok(Self { handle, path, readable, writable, at_open, steps_at_open: 0, has_written, _slot })
    }

    pub fn require_writable(&self) -> Result<()> {
        if self.writable { Ok(()) } else { Err(os::Error::BAD_DESCRIPTOR.into()) }
    }

    /// One read: empty only at the end of the file.
    pub fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        Ok(os::read_at(&self.handle, offset, length.min(MAX_BYTES_PER_READ))?)
    }

    /// Reads no further than the size seen at opening, which saves the read that finds the end.
    pub fn read_known(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let left = usize::try_from(self.at_open.size.saturating_sub(offset)).unwrap_or(usize::MAX);
        let length = length.min(left).min(MAX_BYTES_PER_READ);
        read_fully(offset, length, |offset, length| self.read(offset, length))
    }
}

/// A remote file system may give fewer bytes than it has.
fn read_fully(
    offset: u64,
    length: usize,
    mut read: impl FnMut(u64, usize) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let mut bytes = read(offset, length)?;
    while bytes.len() < length {
        match read(offset + bytes.len() as u64, length - bytes.len())? {
            end if end.is_empty() => break,
            more => bytes.extend(more),
        }
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_reads_are_joined_up_to_the_length_or_the_end() {
        let read = |offset: u64, length: usize| {
            assert_ne!(length, 0);
            Ok(b"abcdefghi"[offset as usize..].iter().copied().take(length.min(2)).collect())
        };
        assert_eq!(read_fully(3, 5, read), Ok(b"defgh".into()));
        assert_eq!(read_fully(3, 99, read), Ok(b"defghi".into()));
        let one_at_first = |offset, length| read(offset, if offset == 0 { 1 } else { length });
        assert_eq!(read_fully(0, 2, one_at_first), Ok(b"ab".into()));
    }

    #[test]
    fn each_allowance_reaches_its_limit_and_no_further() {
        let allowance = Allowance::new(10, None);
        assert!(allowance.charge(4).is_ok() && allowance.charge(6).is_ok());
        assert!(allowance.charge(1).is_err() && allowance.charge(u64::MAX).is_err());

        let mut slots =
            Vec::from_iter(std::iter::from_fn(|| allowance.take_descriptor().ok()).take(999));
        assert_eq!(slots.len(), 128);
        slots.pop();
        assert!(allowance.take_descriptor().is_ok());

        allowance.count_new_name().unwrap();
        assert!(allowance.require_names(9999).is_ok() && allowance.require_names(10_000).is_err());
        assert_eq!((0..20_000).take_while(|_| allowance.count_new_name().is_ok()).count(), 9999);
        allowance.refill();
        assert!(allowance.charge(10).is_ok() && allowance.require_names(10_000).is_ok());
    }
}
