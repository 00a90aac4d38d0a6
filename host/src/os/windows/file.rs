//! Open files. `unix/file.rs` says what each function is for.

use super::{handle, locks};
use crate::os::fs::Result;
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::windows::fs::FileExt;
use std::{path::Path, time::SystemTime};
use windows_sys::Win32::Foundation::GENERIC_WRITE;
use windows_sys::Win32::Storage::FileSystem::FILE_WRITE_ATTRIBUTES;

/// As an offset, it has the system find the end as it writes.
const AT_THE_END: u64 = u64::MAX;

pub fn read_at(file: &File, offset: u64, length: usize) -> Result<Vec<u8>> {
    // As an offset that Windows takes for negative would mean something else.
    let left = file.metadata()?.len().saturating_sub(offset);
    let mut bytes = vec![0; length.min(left.try_into().unwrap_or(usize::MAX))];
    if !bytes.is_empty() {
        let count = keeping_position(file, || file.seek_read(&mut bytes, offset))?;
        bytes.truncate(count);
    }
    Ok(bytes)
}

pub fn write_at(file: &File, mut offset: u64, mut bytes: &[u8]) -> Result<()> {
    keeping_position(file, || {
        while !bytes.is_empty() {
            match file.seek_write(bytes, offset)? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                count => (bytes, offset) = (&bytes[count..], offset.saturating_add(count as u64)),
            }
        }
        Ok(())
    })
}

pub fn append(file: &File, bytes: &[u8]) -> Result<()> {
    // A share may find the end and write in two steps.
    locks::while_appending(file, || write_at(file, AT_THE_END, bytes))
}

/// Here reading or writing at an offset moves the position too.
fn keeping_position<T>(mut file: &File, work: impl FnOnce() -> io::Result<T>) -> Result<T> {
    let position = file.stream_position()?;
    let outcome = work();
    file.seek(SeekFrom::Start(position))?;
    Ok(outcome?)
}

/// Windows gives up reserved space when the file is closed, and cannot add to it in passing.
pub fn reserve_space(_: &File, _: u64, _: u64) -> Result<()> {
    Ok(())
}

pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn touch(path: &Path) -> io::Result<()> {
    handle::options(FILE_WRITE_ATTRIBUTES).open(path)?.set_modified(SystemTime::now())
}

pub fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
}

/// Only some file systems can, and NTFS keeps a journal of its names.
pub fn sync_directory(path: &Path) -> io::Result<()> {
    let _ = handle::options(GENERIC_WRITE).open(path).map(|directory| directory.sync_all());
    Ok(())
}
