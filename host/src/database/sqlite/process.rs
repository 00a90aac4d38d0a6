//! The host's end of one worker. Dropping it kills the worker.
//!
//! It speaks over two pipes, which unlike a socket do not wake the writer when the reader reads.
//! They join the runtime's poller only for a long wait, so a short query wakes no other thread.

use super::WORKER_COMMAND;
use super::spin::Spinner;
use super::wire::{self, HEADER_BYTES, READ_BYTES, Reply};
use crate::database::error::until;
use crate::database::{Error, MAX_ROW_BYTES};
use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use std::io::{self, PipeReader, PipeWriter};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Instant;
use tokio::net::unix::pipe::{Receiver, Sender};

/// How long the calling thread itself waits for a reply. Lookups by key take a tenth of it.
const SHORT_WAIT: Timespec = Timespec { tv_sec: 0, tv_nsec: 500_000 };

/// More than any batch, in case a damaged file has made the worker misbehave.
const MAX_REPLY_BYTES: usize = 2 * MAX_ROW_BYTES;

pub struct Process {
    child: Option<Child>,
    requests: PipeWriter,
    replies: PipeReader,
    buffer: Vec<u8>,
    spinner: Spinner,
}

impl Process {
    pub fn spawn() -> Result<Self, Error> {
        Self::try_spawn()
            .map_err(|error| Error::Unavailable(format!("cannot start a SQLite worker: {error}")))
    }

    fn try_spawn() -> io::Result<Self> {
        let ((input, requests), (replies, output)) = (io::pipe()?, io::pipe()?);
        rustix::io::ioctl_fionbio(&requests, true)?;
        rustix::io::ioctl_fionbio(&replies, true)?;
        let child = Command::new(this_executable()?)
            .arg0("enclos")
            .arg(WORKER_COMMAND)
            .env_clear()
            .envs(std::env::var_os("TZ").map(|zone| ("TZ", zone)))
            .stdin(input)
            .stdout(output)
            // Ctrl-C is for the host, which may still have calls to finish.
            .process_group(0)
            .spawn()?;
        Ok(Self {
            child: Some(child),
            requests,
            replies,
            buffer: Vec::new(),
            spinner: Spinner::default(),
        })
    }

    pub async fn send(&mut self, mut bytes: &[u8], deadline: Instant) -> Result<(), Error> {
        while !bytes.is_empty() {
            match rustix::io::write(&self.requests, bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(Errno::AGAIN | Errno::INTR) => wait(deadline, writable(&self.requests)).await?,
                Err(_) => return Err(stopped()),
            }
        }
        Ok(())
    }

    pub fn send_at_once(&mut self, bytes: &[u8]) -> bool {
        rustix::io::write(&self.requests, bytes) == Ok(bytes.len())
    }

    pub(in crate::database) async fn receive(&mut self, deadline: Instant) -> Result<Reply, Error> {
        self.buffer.clear();
        self.buffer.reserve(READ_BYTES);
        let mut expected = HEADER_BYTES;
        while self.buffer.len() < expected {
            let mut watched = [PollFd::new(&self.replies, PollFlags::IN)];
            if !self.spinner.catches(&self.replies)
                && poll(&mut watched, Some(&SHORT_WAIT)) != Ok(1)
            {
                wait(deadline, readable(&self.replies)).await?;
            }
            match rustix::io::read(&self.replies, spare_capacity(&mut self.buffer)) {
                Ok(1..) | Err(Errno::AGAIN | Errno::INTR) => {}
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

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            // Freeing a large heap takes a while, and the caller has a reply to give.
            let _ = std::thread::Builder::new().spawn(move || child.wait());
        }
    }
}

async fn wait(deadline: Instant, ready: impl Future<Output = io::Result<()>>) -> Result<(), Error> {
    until(deadline, async { ready.await.map_err(|_| stopped()) }).await
}

async fn readable(pipe: &PipeReader) -> io::Result<()> {
    Receiver::from_owned_fd_unchecked(pipe.try_clone()?.into())?.readable().await
}

async fn writable(pipe: &PipeWriter) -> io::Result<()> {
    Sender::from_owned_fd_unchecked(pipe.try_clone()?.into())?.writable().await
}

fn stopped() -> Error {
    Error::Unavailable(
        "the SQLite worker stopped unexpectedly; the next query gets a new one".into(),
    )
}

fn this_executable() -> io::Result<PathBuf> {
    // Still the running version after an upgrade has replaced the file.
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
