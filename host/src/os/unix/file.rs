//! Open files.

use crate::os::fs::{Error, Result};
use rustix::fs::OFlags;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::{path::Path, time::SystemTime};

/// One read, into memory that need not be cleared first. It is empty only at the end of the file.
pub fn read_at(file: &File, offset: u64, length: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    if length > 0 {
        rustix::io::pread(file, rustix::buffer::spare_capacity(&mut bytes), offset)?;
    }
    bytes.truncate(length);
    Ok(bytes)
}

pub fn write_at(file: &File, offset: u64, bytes: &[u8]) -> Result<()> {
    Ok(file.write_all_at(bytes, offset)?)
}

/// The system finds the end as it writes, so appends from several writers never overlap.
pub fn append(mut file: &File, bytes: &[u8]) -> Result<()> {
    rustix::fs::fcntl_setfl(file, OFlags::APPEND)?;
    let written = file.write_all(bytes);
    rustix::fs::fcntl_setfl(file, OFlags::empty())?;
    Ok(written?)
}

/// Fails if the disk lacks the space for `length` bytes at `offset`, where the system can tell.
pub fn reserve_space(file: &File, offset: u64, length: u64) -> Result<()> {
    #[cfg(target_os = "linux")]
    let reserved =
        rustix::fs::fallocate(file, rustix::fs::FallocateFlags::KEEP_SIZE, offset, length);
    #[cfg(not(target_os = "linux"))]
    let (reserved, _) = (rustix::io::Result::Ok(()), (file, offset, length));
    reserved.err().map(Error::from).filter(|error| error.is_out_of_space()).map_or(Ok(()), Err)
}

/// Opens for reading. A FIFO in the file's place does not make this hang.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path)
}

/// Marks a file as modified now.
pub fn touch(path: &Path) -> io::Result<()> {
    open_without_waiting(path)?.set_modified(SystemTime::now())
}

/// Puts a file on disk. On macOS that is `F_FULLFSYNC`, which a share does not have.
pub fn sync(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|error| match error.raw_os_error() {
        Some(libc::ENOTSUP | libc::EINVAL | libc::ENOTTY) => Ok(rustix::fs::fsync(file)?),
        _ => Err(error),
    })
}

/// Puts a directory's names on disk.
pub fn sync_directory(path: &Path) -> io::Result<()> {
    sync(&File::open(path)?)
}
