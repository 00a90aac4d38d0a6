//! What the database engines ask of the system.

use rustix::process::{Flock, FlockOffsetType, FlockType, fcntl_getlk};
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Differs between a file and one that has taken its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId(u64, u64);

pub fn file_id(file: &Metadata) -> FileId {
    FileId(file.dev(), file.ino())
}

/// Whether another process holds a write lock on that byte.
pub fn is_write_locked(file: &File, byte: u64) -> bool {
    let (typ, offset_type) = (FlockType::ReadLock, FlockOffsetType::Set);
    let wanted = Flock { start: byte, length: 1, pid: None, typ, offset_type };
    fcntl_getlk(file, &wanted).is_ok_and(|holder| holder.is_some())
}

pub type LocalSocket = tokio::net::UnixStream;

/// Connects to a server's socket file.
pub async fn connect_local(path: &Path) -> io::Result<LocalSocket> {
    LocalSocket::connect(path).await
}
