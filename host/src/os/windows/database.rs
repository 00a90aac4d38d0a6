//! What the database engines ask of the system.

pub use super::locks::is_write_locked;

use std::{io, path::Path};

pub const DEFAULT_SOCKET_FOLDERS: &[&str] = &[];

/// There is never one.
pub type LocalSocket = tokio::net::TcpStream;

pub async fn connect_local(_: &Path) -> io::Result<LocalSocket> {
    Err(io::Error::other("a socket file cannot be used on Windows; name a host"))
}
