//! Worker processes: this executable run again, and spoken to over two pipes.
//!
//! Such pipes cannot be polled, so a thread serves each. A worker's own thread is always reading,
//! and so sees at once that the host has gone. `unix/worker.rs` says what each function is for.

use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::{io::AsHandle, process::CommandExt};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock, mpsc};
use std::{path::PathBuf, thread, time::Duration};
use tokio::sync::Notify;
use windows_sys::Win32::System::Threading::DETACHED_PROCESS;

pub const LAUNCHER_COMMAND: &str = "__launcher";

/// What the system needs for sockets, temporary files and local time. The others may be secrets.
const INHERITED_VARIABLES: [&str; 4] = ["SystemRoot", "TMP", "TEMP", "TZ"];
const CHUNK_BYTES: usize = 64 << 10;
/// More than any request or reply. A sender of more is cut off.
const MAX_UNREAD_BYTES: usize = 256 << 20;

/// Nothing confines the host here, so it starts its workers itself.
pub struct Launcher {
    executable: PathBuf,
    arguments: Vec<OsString>,
}

impl Launcher {
    pub fn start(worker_arguments: &[&OsStr]) -> io::Result<Self> {
        let arguments = worker_arguments.iter().map(Into::into).collect();
        Ok(Self { executable: std::env::current_exe()?, arguments })
    }

    pub fn launch(&self) -> io::Result<Worker> {
        let ((input, mut pipe), (replies, output)) = (io::pipe()?, io::pipe()?);
        let inherited = |name| Some((name, std::env::var_os(name)?));
        let child = Command::new(&self.executable)
            .args(&self.arguments)
            .env_clear()
            .envs(INHERITED_VARIABLES.into_iter().filter_map(inherited))
            .stdin(input)
            .stdout(output)
            .stderr(Stdio::null())
            // Ctrl-C is for the host, and no window may open.
            .creation_flags(DETACHED_PROCESS)
            .spawn()?;
        let (requests, queue) = mpsc::channel::<Vec<u8>>();
        thread::Builder::new()
            .spawn(move || queue.iter().try_for_each(|bytes| pipe.write_all(&bytes)))?;
        Ok(Worker { child, requests, replies: Inbox::fill_from(replies) })
    }
}

pub fn run_launcher(_: &[OsString]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub struct Worker {
    child: Child,
    requests: mpsc::Sender<Vec<u8>>,
    replies: Arc<Inbox>,
}

impl Worker {
    pub fn try_write(&self, bytes: &[u8]) -> io::Result<usize> {
        let is_sent =
            !self.replies.state.lock().is_closed && self.requests.send(bytes.into()).is_ok();
        if is_sent { Ok(bytes.len()) } else { Err(io::ErrorKind::BrokenPipe.into()) }
    }

    pub fn try_read(&self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let mut state = self.replies.state.lock();
        if state.is_waiting() {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let count = state.unread.len().min(buffer.capacity() - buffer.len());
        buffer.extend(state.unread.drain(..count));
        Ok(count)
    }

    pub fn is_readable_within(&self, time: Duration) -> bool {
        self.replies.is_readable_within(time)
    }

    pub async fn readable(&self) -> io::Result<()> {
        while self.replies.state.lock().is_waiting() {
            self.replies.for_task.notified().await;
        }
        Ok(())
    }

    pub async fn writable(&self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

/// What has come down a pipe.
#[derive(Default)]
struct Inbox {
    state: Mutex<State>,
    for_threads: Condvar,
    for_task: Notify,
}

#[derive(Default)]
struct State {
    unread: VecDeque<u8>,
    is_closed: bool,
}

impl State {
    fn is_waiting(&self) -> bool {
        self.unread.is_empty() && !self.is_closed
    }
}

impl Inbox {
    fn fill_from(mut pipe: impl Read + Send + 'static) -> Arc<Self> {
        let inbox = Arc::new(Self::default());
        let (shared, mut chunk) = (inbox.clone(), vec![0; CHUNK_BYTES]);
        thread::spawn(move || {
            while !shared.state.lock().is_closed {
                let count = pipe.read(&mut chunk).unwrap_or(0);
                let mut state = shared.state.lock();
                state.unread.extend(&chunk[..count]);
                state.is_closed = count == 0 || state.unread.len() > MAX_UNREAD_BYTES;
                shared.for_threads.notify_all();
                shared.for_task.notify_one();
            }
        });
        inbox
    }

    fn is_readable_within(&self, time: Duration) -> bool {
        let mut state = self.state.lock();
        self.for_threads.wait_while_for(&mut state, |state| state.is_waiting(), time);
        !state.is_waiting()
    }
}

static REQUESTS: LazyLock<Arc<Inbox>> = LazyLock::new(|| Inbox::fill_from(io::stdin()));

pub struct Requests;

impl Read for Requests {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut state = REQUESTS.state.lock();
        REQUESTS.for_threads.wait_while(&mut state, |state| state.is_waiting());
        state.unread.read(buffer)
    }
}

pub fn streams() -> io::Result<(Requests, File)> {
    Ok((Requests, io::stdout().as_handle().try_clone_to_owned()?.into()))
}

pub fn has_request_within(time: Duration) -> bool {
    REQUESTS.is_readable_within(time)
}

pub fn wait_until_dropped() {
    REQUESTS.for_threads.wait_while(&mut REQUESTS.state.lock(), |state| !state.is_closed);
}
