//! Locks between servers. They keep no program from reading or writing, and end with their process.

use std::fs::{File, TryLockError};
use std::io;

/// Waits for it. It lasts until the file is closed.
pub fn lock(file: &File) -> io::Result<()> {
    file.lock()
}

pub fn try_lock(file: &File) -> bool {
    file.try_lock().is_ok()
}

/// A lock on a file in a mount, under which the file can still be replaced or removed.
pub struct Claim {
    _file: File,
}

impl Claim {
    /// `None` if another has it. A file system without locks grants every claim.
    pub fn take(file: &File) -> io::Result<Option<Self>> {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            _ => Ok(Some(Self { _file: file.try_clone()? })),
        }
    }
}
