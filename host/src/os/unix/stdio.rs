//! Stdin and stdout without tokio's blocking threads, for sockets (Node's clients) as well as pipes.

use rustix::fs::{FileType, OFlags};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::unix::pipe;

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// Other processes may share the streams, so their flags are put back on drop.
#[derive(Default)]
pub struct Flags(Vec<(BorrowedFd<'static>, OFlags)>);

pub fn open() -> io::Result<(Reader, Writer, Flags)> {
    let mut flags = Flags::default();
    let reader: Reader = match flags.unblock(rustix::stdio::stdin())? {
        Some(stream) => Box::new(pipe::Receiver::from_owned_fd_unchecked(stream)?),
        None => Box::new(tokio::io::stdin()),
    };
    let writer: Writer = match flags.unblock(rustix::stdio::stdout())? {
        Some(stream) => Box::new(pipe::Sender::from_owned_fd_unchecked(stream)?),
        None => Box::new(tokio::io::stdout()),
    };
    Ok((reader, writer, flags))
}

impl Flags {
    /// `None` for a terminal or a file.
    fn unblock(&mut self, stream: BorrowedFd<'static>) -> io::Result<Option<OwnedFd>> {
        if !matches!(
            FileType::from_raw_mode(rustix::fs::fstat(stream)?.st_mode),
            FileType::Fifo | FileType::Socket
        ) {
            return Ok(None);
        }
        let before = rustix::fs::fcntl_getfl(stream)?;
        self.0.push((stream, before));
        rustix::fs::fcntl_setfl(stream, before | OFlags::NONBLOCK)?;
        stream.try_clone_to_owned().map(Some)
    }
}

impl Drop for Flags {
    fn drop(&mut self) {
        for (stream, before) in self.0.iter().rev() {
            let _ = rustix::fs::fcntl_setfl(stream, *before);
        }
    }
}
