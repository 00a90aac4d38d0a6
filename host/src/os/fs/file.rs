//! Open files, and the server's own files, which only its user may touch.

use super::{Error, Result};
use rustix::fs::OFlags;
use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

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
    let reserved: rustix::io::Result<()> = Ok(drop((file, offset, length)));
    reserved.err().map(Error::from).filter(|error| error.is_out_of_space()).map_or(Ok(()), Err)
}

/// Opens for reading. A FIFO in the file's place does not make this hang.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path)
}

/// A file created with these is for its owner alone.
pub fn private_options() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

/// Creates a directory and its parents, or checks the one that is there.
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    require_private(&path.metadata()?)
}

/// Fails if another user could change it.
pub fn require_private(metadata: &Metadata) -> io::Result<()> {
    if metadata.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::other("another user owns it"));
    }
    if metadata.mode() & 0o022 != 0 {
        return Err(io::Error::other("other users may write to it"));
    }
    Ok(())
}
