//! Stdin and stdout. A client's pipes cannot be polled here, so tokio's threads serve them.

use std::io;
use tokio::io::{AsyncRead, AsyncWrite};

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

pub struct Flags;

pub fn open() -> io::Result<(Reader, Writer, Flags)> {
    Ok((Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()), Flags))
}
