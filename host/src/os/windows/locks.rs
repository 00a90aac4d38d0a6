//! Locks between servers. They keep no program from reading or writing, and end with their process.

use super::handle::{succeeded, wide};
use crate::os::fs::{Error, FileId, Stat};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::{fs::File, io, ptr};
use windows_sys::Win32::Storage::FileSystem::{
    LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx, UnlockFile,
};
use windows_sys::Win32::System::{IO::OVERLAPPED, Threading::CreateEventW};

/// Nobody else can read a byte that is locked, so this lies past the end of any file.
const LOCKED_BYTE: u64 = 1 << 62;

/// Waits for it. It lasts until the file is closed.
pub fn lock(file: &File) -> io::Result<()> {
    lock_byte(file, LOCKED_BYTE, LOCKFILE_EXCLUSIVE_LOCK)
}

pub fn try_lock(file: &File) -> bool {
    lock_byte(file, LOCKED_BYTE, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY).is_ok()
}

/// Whether another process holds a write lock on that byte.
pub fn is_write_locked(file: &File, byte: u64) -> bool {
    let is_free = lock_byte(file, byte, LOCKFILE_FAIL_IMMEDIATELY).is_ok();
    if is_free {
        unlock_byte(file, byte);
    }
    !is_free
}

/// Keeps other servers' appends out meanwhile, where the file system has locks.
pub(super) fn while_appending<T>(file: &File, append: impl FnOnce() -> T) -> T {
    let _ = lock(file);
    let outcome = append();
    unlock_byte(file, LOCKED_BYTE);
    outcome
}

fn unlock_byte(file: &File, byte: u64) {
    // SAFETY: the handle is open.
    unsafe { UnlockFile(file.as_raw_handle(), byte as u32, (byte >> 32) as u32, 1, 0) };
}

fn lock_byte(file: &File, byte: u64, flags: u32) -> io::Result<()> {
    let mut place = OVERLAPPED::default();
    place.Anonymous.Anonymous.Offset = byte as u32;
    place.Anonymous.Anonymous.OffsetHigh = (byte >> 32) as u32;
    // SAFETY: the handle is open and synchronous, so `place` is not used after the call.
    succeeded(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut place) })
}

/// A lock on a file in a mount. It is an object named after the file, since some file systems
/// replace no file that is open.
pub struct Claim {
    _object: OwnedHandle,
}

impl Claim {
    /// `None` if another has it.
    pub fn take(file: &File) -> io::Result<Option<Self>> {
        let FileId(volume, index) = Stat::of(file)?.id;
        let name = wide(format!(r"Global\enclos-{volume:x}-{index:x}"));
        // SAFETY: the name ends with a NUL.
        let object = unsafe { CreateEventW(ptr::null(), 0, 0, name.as_ptr()) };
        let error = Error::from(io::Error::last_os_error());
        // SAFETY: it is open, and nothing else owns it.
        let object = (!object.is_null()).then(|| unsafe { OwnedHandle::from_raw_handle(object) });
        match (object, error) {
            // The second is for another user's.
            (Some(_), Error::EXISTS) | (None, Error::DENIED) => Ok(None),
            (Some(_object), _) => Ok(Some(Self { _object })),
            (None, error) => Err(error.into()),
        }
    }
}
