//! What the database engines ask of the system.

use rustix::process::{Flock, FlockOffsetType, FlockType, fcntl_getlk};
use std::fs::File;
use std::io;
use std::path::Path;

/// Where PostgreSQL listens when an address names no host.
pub const DEFAULT_SOCKET_FOLDERS: &[&str] = &["/var/run/postgresql", "/tmp"];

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
