//! The driver buffers each message whole, and one row can be a gigabyte. So the socket itself
//! fails when too much has arrived since a row was last taken.

use crate::database::MAX_ROW_BYTES;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, ready};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

/// The largest row in hexadecimal, and some room for what follows it.
const MAX_UNREAD_BYTES: usize = 2 * MAX_ROW_BYTES + (8 << 20);

#[derive(Clone, Default)]
pub struct Meter(Arc<AtomicUsize>);

impl Meter {
    pub fn reset(&self) {
        let _ = self.0.fetch_update(Relaxed, Relaxed, |bytes| (!is_over(bytes)).then_some(0));
    }

    pub fn has_tripped(&self) -> bool {
        is_over(self.0.load(Relaxed))
    }
}

fn is_over(bytes: usize) -> bool {
    bytes > MAX_UNREAD_BYTES
}

pub trait Socket: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Socket for T {}

pub struct Metered {
    pub socket: Box<dyn Socket>,
    pub meter: Meter,
}

impl AsyncRead for Metered {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.meter.has_tripped() {
            return Poll::Ready(Err(io::Error::other("the server sent too much at once")));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.socket).poll_read(context, buffer))?;
        self.meter.0.fetch_add(buffer.filled().len() - before, Relaxed);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Metered {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
