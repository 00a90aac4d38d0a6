//! Writes whole lines to stdout, in order: at once if it has room, otherwise from a queue.

use super::streams::Writer;
use bytes::{Buf, BufMut, BytesMut};
use parking_lot::Mutex;
use std::task::{Context, Poll, Waker, ready};
use std::{future::poll_fn, io, pin::Pin, sync::Arc};
use tokio::{io::AsyncWrite, sync::Notify};
use tokio_util::sync::CancellationToken;

/// Above this no request is read. It is generous because a simple client writes all of its
/// requests before it reads any reply.
const MOST_QUEUED_BYTES: usize = 128 << 20;
const KEPT_BYTES: usize = 256 << 10;

#[derive(Clone)]
pub struct Output(Arc<Shared>);

struct Shared {
    queue: Mutex<Queue>,
    shrunk: Notify,
    /// Cancelled when the client has gone.
    closing: CancellationToken,
}

struct Queue {
    writer: Writer,
    bytes: BytesMut,
    /// A task is waiting for stdout to take the rest.
    is_flushing: bool,
}

impl Output {
    pub fn new(writer: Writer, closing: CancellationToken) -> Self {
        let queue = Mutex::new(Queue { writer, bytes: BytesMut::new(), is_flushing: false });
        Self(Arc::new(Shared { queue, shrunk: Notify::new(), closing }))
    }

    pub fn send(&self, message: &impl serde::Serialize) {
        let mut queue = self.0.queue.lock();
        let before = queue.bytes.len();
        match serde_json::to_writer((&mut queue.bytes).writer(), message) {
            Ok(()) => queue.bytes.put_u8(b'\n'),
            Err(_) => queue.bytes.truncate(before),
        }
        if !queue.is_flushing
            && self.0.flush(&mut queue, &mut Context::from_waker(Waker::noop())).is_pending()
        {
            let shared = self.0.clone();
            tokio::spawn(poll_fn(move |context| shared.flush(&mut shared.queue.lock(), context)));
        }
    }

    pub async fn wait_for_room(&self) {
        if self.0.queue.lock().bytes.len() > MOST_QUEUED_BYTES {
            self.drain_to(MOST_QUEUED_BYTES).await;
        }
    }

    pub async fn drain_to(&self, bytes: usize) {
        let is_drained =
            |queue: &Queue| !queue.is_flushing || (bytes > 0 && queue.bytes.len() <= bytes);
        loop {
            let shrunk = self.0.shrunk.notified();
            if is_drained(&self.0.queue.lock()) {
                return;
            }
            shrunk.await;
        }
    }
}

impl Shared {
    fn flush(&self, queue: &mut Queue, context: &mut Context) -> Poll<()> {
        let large = queue.bytes.capacity() > KEPT_BYTES;
        let written = queue.write(context);
        if let Poll::Ready(Err(_)) = written {
            self.closing.cancel();
        }
        if written.is_ready() && (large || !queue.bytes.is_empty()) {
            queue.bytes = BytesMut::new();
        }
        if std::mem::replace(&mut queue.is_flushing, written.is_pending()) {
            self.shrunk.notify_waiters();
        }
        written.map(drop)
    }
}

impl Queue {
    fn write(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        while !self.bytes.is_empty() {
            match ready!(Pin::new(&mut self.writer).poll_write(context, &self.bytes))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                written => self.bytes.advance(written),
            }
        }
        Pin::new(&mut self.writer).poll_flush(context)
    }
}
