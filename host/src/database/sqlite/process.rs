//! The host's end of one worker. Dropping it ends the worker.

use super::spin::Spinner;
use super::wire::{self, HEADER_BYTES, READ_BYTES, Reply, Request};
use crate::database::error::until;
use crate::database::{Batch, Error, MAX_ROW_BYTES, engine};
use crate::os::worker::{Launcher, Worker};
use async_trait::async_trait;
use parking_lot::Mutex;
use std::io::{self, ErrorKind::WouldBlock};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A burst of calls must not leave a crowd of processes behind.
pub const MAX_IDLE_WORKERS: usize = 8;

/// How long the calling thread itself waits for a reply. Lookups by key take a tenth of it.
const SHORT_WAIT: Duration = Duration::from_micros(500);

/// More than any batch, in case a damaged file has made the worker misbehave.
const MAX_REPLY_BYTES: usize = 2 * MAX_ROW_BYTES;

pub type Idle = Arc<Mutex<Vec<Process>>>;

pub struct Process {
    worker: Worker,
    buffer: Vec<u8>,
    spinner: Spinner,
}

impl Process {
    pub fn launch(launcher: &Launcher) -> Result<Self, Error> {
        let worker = launcher.launch().map_err(|error| {
            Error::Unavailable(format!("cannot start a SQLite worker: {error}"))
        })?;
        Ok(Self { worker, buffer: Vec::new(), spinner: Spinner::default() })
    }

    pub async fn send(&mut self, mut bytes: &[u8], deadline: Instant) -> Result<(), Error> {
        while !bytes.is_empty() {
            match self.worker.try_write(bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(error) if error.kind() == WouldBlock => {
                    wait(deadline, self.worker.writable()).await?;
                }
                Err(_) => return Err(stopped()),
            }
        }
        Ok(())
    }

    pub fn send_at_once(&mut self, bytes: &[u8]) -> bool {
        self.worker.try_write(bytes).is_ok_and(|written| written == bytes.len())
    }

    pub(in crate::database) async fn receive(&mut self, deadline: Instant) -> Result<Reply, Error> {
        self.buffer.clear();
        self.buffer.reserve(READ_BYTES);
        let mut expected = HEADER_BYTES;
        while self.buffer.len() < expected {
            if !self.spinner.catches(|| self.worker.is_readable_within(Duration::ZERO))
                && !self.worker.is_readable_within(SHORT_WAIT)
            {
                wait(deadline, self.worker.readable()).await?;
            }
            match self.worker.try_read(&mut self.buffer) {
                Ok(1..) => {}
                Err(error) if error.kind() == WouldBlock => {}
                Ok(0) | Err(_) => return Err(stopped()),
            }
            if let Some(header) = self.buffer.first_chunk() {
                expected = HEADER_BYTES + wire::body_length(*header);
                if expected > MAX_REPLY_BYTES {
                    return Err(Error::row_too_large());
                }
                self.buffer.reserve(expected.saturating_sub(self.buffer.len()));
            }
        }
        let reply = postcard::from_bytes(&self.buffer[HEADER_BYTES..]).map_err(|_| stopped());
        self.buffer.clear();
        self.buffer.shrink_to(READ_BYTES);
        reply
    }
}

async fn wait(deadline: Instant, ready: impl Future<Output = io::Result<()>>) -> Result<(), Error> {
    until(deadline, async { ready.await.map_err(|_| stopped()) }).await
}

fn stopped() -> Error {
    Error::Unavailable(
        "the SQLite worker stopped unexpectedly; the next query gets a new one".into(),
    )
}

/// A worker on loan from the idle ones.
pub struct Cursor {
    /// Here only while it waits for a request. A busy one belongs to a future, and dies with it.
    process: Option<Process>,
    /// Whether the worker is in the middle of a statement.
    open: bool,
    idle: Idle,
    deadline: Instant,
}

impl Cursor {
    pub fn new(idle: Idle, deadline: Instant) -> Self {
        Self { process: None, open: false, idle, deadline }
    }

    pub(in crate::database) async fn receive(
        &mut self,
        mut process: Process,
    ) -> Result<Reply, Error> {
        let reply = process.receive(self.deadline).await?;
        self.open = matches!(&reply, Reply::Rows { batch, .. } if !batch.last);
        // One that met a limit may be sitting on a swollen heap.
        let is_spent = matches!(reply, Reply::Error(Error::Limit(_)) | Reply::Stale);
        self.process = (!is_spent).then_some(process);
        Ok(reply)
    }
}

#[async_trait]
impl engine::Cursor for Cursor {
    async fn fetch(&mut self) -> Result<Batch, Error> {
        let mut process = self.process.take().ok_or_else(Error::timed_out)?;
        // A worker that has given way to a writer is gone, but has left word of it.
        process.send_at_once(&wire::frame(&Request::Fetch));
        match self.receive(process).await? {
            Reply::Rows { batch, .. } => Ok(batch),
            other => Err(other.into_error()),
        }
    }
}

impl Drop for Cursor {
    fn drop(&mut self) {
        let Some(mut process) = self.process.take() else { return };
        if self.open && !process.send_at_once(&wire::frame(&Request::Close)) {
            return;
        }
        let mut idle = self.idle.lock();
        if idle.len() < MAX_IDLE_WORKERS {
            idle.push(process);
        }
    }
}
