//! Writes whole lines to stdout, in order: at once if it has room, otherwise from a queue.

use crate::{mcp::wire, os::stdio::Writer};
use bytes::{Buf, BufMut, BytesMut};
use parking_lot::Mutex;
use std::task::{Context, Poll, Waker, ready};
use std::{future::poll_fn, io, pin::Pin, sync::Arc};
use tokio::io::AsyncWrite;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

/// Above this no request is read and no call starts. It is generous because a simple client writes
/// all of its requests before it reads any reply.
const MAX_QUEUED_BYTES: usize = 128 << 20;
const KEPT_BYTES: usize = 256 << 10;

#[derive(Clone)]
pub struct Output(Arc<Shared>);

/// True while stdout's queue is over its limit.
#[derive(Clone)]
pub struct Backlog(pub watch::Receiver<bool>);

struct Shared {
    queue: Mutex<Queue>,
    is_full: watch::Sender<bool>,
    flushed: Notify,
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
        Self(Arc::new(Shared {
            queue,
            is_full: watch::Sender::new(false),
            flushed: Notify::new(),
            closing,
        }))
    }

    pub fn send(&self, message: &impl serde::Serialize) {
        let mut queue = self.0.queue.lock();
        let before = queue.bytes.len();
        match serde_json::to_writer((&mut queue.bytes).writer(), message) {
            Ok(()) => {
                if let Some(escaped) = wire::escape_line_breaks(&queue.bytes[before..]) {
                    queue.bytes.truncate(before);
                    queue.bytes.put_slice(escaped.as_bytes());
                }
                queue.bytes.put_u8(b'\n');
            }
            Err(_) => queue.bytes.truncate(before),
        }
        if !queue.is_flushing
            && self.0.flush(&mut queue, &mut Context::from_waker(Waker::noop())).is_pending()
        {
            let shared = self.0.clone();
            tokio::spawn(poll_fn(move |context| shared.flush(&mut shared.queue.lock(), context)));
        }
        self.0.note_size(&queue);
    }

    pub fn backlog(&self) -> Backlog {
        Backlog(self.0.is_full.subscribe())
    }

    pub async fn wait_while_full(&self) {
        if *self.0.is_full.borrow() {
            let _ = self.backlog().0.wait_for(|is_full| !is_full).await;
        }
    }

    pub async fn drain(&self) {
        loop {
            let flushed = self.0.flushed.notified();
            if !self.0.queue.lock().is_flushing {
                return;
            }
            flushed.await;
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
            self.flushed.notify_waiters();
        }
        self.note_size(queue);
        written.map(drop)
    }

    fn note_size(&self, queue: &Queue) {
        let is_full = queue.bytes.len() > MAX_QUEUED_BYTES;
        self.is_full.send_if_modified(|was_full| std::mem::replace(was_full, is_full) != is_full);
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
