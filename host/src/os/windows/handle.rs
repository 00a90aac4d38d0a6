//! Opening by path, and what every call of Win32 needs.

use crate::os::fs::{Error, Result, Stat};
use std::ffi::{OsStr, OsString};
use std::fs::{File, OpenOptions};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::{io, path::PathBuf};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES,
    GetFinalPathNameByHandleW,
};

const MAX_PATH_UNITS: usize = 1 << 15;

/// These open a directory too, and a link itself.
pub fn options(access: u32) -> OpenOptions {
    let mut options = File::options();
    options.access_mode(access | FILE_READ_ATTRIBUTES);
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
    options
}

/// The same file with other rights, since a handle has only those that it was opened with.
pub fn reopen(file: &File, access: u32) -> Result<File> {
    let again = options(access).open(path_of(file)?)?;
    if Stat::of(&again)?.id == Stat::of(file)?.id { Ok(again) } else { Err(Error::NOT_FOUND) }
}

pub fn path_of(file: &File) -> io::Result<PathBuf> {
    let mut path = vec![0; MAX_PATH_UNITS];
    // SAFETY: the handle is open, and the buffer has the length that is given.
    let length = unsafe {
        GetFinalPathNameByHandleW(file.as_raw_handle(), path.as_mut_ptr(), path.len() as u32, 0)
    };
    succeeded(length as i32)?;
    Ok(from_wide(&path).into())
}

pub fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

pub fn from_wide(buffer: &[u16]) -> OsString {
    OsString::from_wide(buffer.split(|unit| *unit == 0).next().unwrap_or_default())
}
