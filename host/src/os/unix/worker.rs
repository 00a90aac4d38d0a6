//! Worker processes: this executable run again, and spoken to over two pipes.
//!
//! A confined process passes its confinement on to its children. So workers are started by a
//! launcher that predates it, and which can be asked for nothing but one more of the same worker.

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, FdFlags, fcntl_setfd, ioctl_fionbio};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, PipeReader, PipeWriter};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;
use tokio::net::unix::pipe::{Receiver, Sender};

/// The first argument that makes the executable a launcher. The rest are its workers'.
pub const LAUNCHER_COMMAND: &str = "__launcher";

/// What the C library needs for local time and for looking up names. The others may be secrets.
const INHERITED_VARIABLES: [&str; 4] = ["TZ", "HOSTALIASES", "LOCALDOMAIN", "RES_OPTIONS"];

const TWO_PIPES_BYTES: usize = rustix::cmsg_space!(ScmRights(2));

/// Dropping it ends the launcher.
pub struct Launcher(UnixStream);

impl Launcher {
    /// Call this before the process confines itself.
    pub fn start(worker_arguments: &[&OsStr]) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let mut command = this_executable()?;
        #[cfg(target_os = "linux")]
        hold_until_asked(&mut command);
        command
            .arg(LAUNCHER_COMMAND)
            .args(worker_arguments)
            .env_clear()
            .envs(
                INHERITED_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))),
            )
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            // Ctrl-C is for the host, which may still have calls to finish.
            .process_group(0)
            .spawn()?;
        Ok(Self(ours))
    }

    /// Does not wait. A worker that fails to start looks like one that has stopped.
    pub fn launch(&self) -> io::Result<Worker> {
        let ((input, requests), (replies, output)) = (io::pipe()?, io::pipe()?);
        ioctl_fionbio(&requests, true)?;
        ioctl_fionbio(&replies, true)?;
        let pipes = [input.as_fd(), output.as_fd()];
        let mut space = [MaybeUninit::uninit(); TWO_PIPES_BYTES];
        let mut enclosed = SendAncillaryBuffer::new(&mut space);
        enclosed.push(SendAncillaryMessage::ScmRights(&pipes));
        match sendmsg(&self.0, &[IoSlice::new(&[0])], &mut enclosed, SendFlags::empty()) {
            Ok(_) => Ok(Worker { requests, replies }),
            Err(Errno::PIPE) => Err(io::Error::other("its launcher was killed; restart enclos")),
            Err(error) => Err(error.into()),
        }
    }
}

/// Keeps the child between `fork` and `exec` until its first request. Loading the executable again
/// would cost every start some milliseconds and megabytes, for workers that it may never need.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn hold_until_asked(command: &mut Command) {
    let hold = || {
        // The host waits until these close, as they would on `exec`. An old kernel goes straight there.
        // SAFETY: the child uses none of them again, unless `exec` fails, and then it only aborts.
        if unsafe { libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, 0) } == 0 {
            let socket = rustix::stdio::stdin();
            let peek = || rustix::net::recv(socket, &mut [0; 1], RecvFlags::PEEK);
            if !matches!(rustix::io::retry_on_intr(peek), Ok((_, 1..))) {
                // SAFETY: it has no precondition.
                unsafe { libc::_exit(0) };
            }
        }
        Ok(())
    };
    // SAFETY: `hold` makes only system calls, and so takes no lock and allocates nothing.
    unsafe { command.pre_exec(hold) };
}

/// The launcher's side. It returns when the host has gone.
pub fn run_launcher(worker_arguments: &[OsString]) -> io::Result<()> {
    loop {
        let mut space = [MaybeUninit::uninit(); TWO_PIPES_BYTES];
        let mut enclosed = RecvAncillaryBuffer::new(&mut space);
        let mut byte = [0];
        let message = &mut [IoSliceMut::new(&mut byte)];
        match recvmsg(io::stdin(), message, &mut enclosed, RecvFlags::empty()) {
            Ok(received) if received.bytes == 0 => return Ok(()),
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        if let Some(RecvAncillaryMessage::ScmRights(mut pipes)) = enclosed.drain().next()
            && let (Some(input), Some(output)) = (pipes.next(), pipes.next())
            && let Err(error) = spawn(worker_arguments, input, output)
        {
            eprintln!("cannot start a worker: {error}");
        }
    }
}

fn spawn(arguments: &[OsString], input: OwnedFd, output: OwnedFd) -> io::Result<()> {
    fcntl_setfd(&input, FdFlags::CLOEXEC)?;
    fcntl_setfd(&output, FdFlags::CLOEXEC)?;
    let mut child = this_executable()?.args(arguments).stdin(input).stdout(output).spawn()?;
    std::thread::Builder::new().spawn(move || child.wait()).map(drop)
}

fn this_executable() -> io::Result<Command> {
    // Still the running version after an upgrade has replaced the file.
    let path =
        if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    let mut command = Command::new(path);
    command.arg0("enclos");
    Ok(command)
}

/// The host's end of a worker. Dropping it ends the worker: see [`wait_until_dropped`].
///
/// Unlike a socket, a pipe does not wake the writer when the reader reads. These join the runtime's
/// poller only for a long wait, so a short exchange wakes no other thread.
pub struct Worker {
    requests: PipeWriter,
    replies: PipeReader,
}

impl Worker {
    /// Fails with `WouldBlock` in place of waiting.
    pub fn try_write(&self, bytes: &[u8]) -> io::Result<usize> {
        Ok(rustix::io::retry_on_intr(|| rustix::io::write(&self.requests, bytes))?)
    }

    /// Fills the spare capacity of `buffer`. Fails with `WouldBlock` in place of waiting.
    pub fn try_read(&self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        Ok(rustix::io::retry_on_intr(|| rustix::io::read(&self.replies, spare_capacity(buffer)))?)
    }

    /// Blocks the thread for at most `time`.
    pub fn is_readable_within(&self, time: Duration) -> bool {
        is_readable(&self.replies, time)
    }

    pub async fn readable(&self) -> io::Result<()> {
        Receiver::from_owned_fd_unchecked(self.replies.try_clone()?.into())?.readable().await
    }

    pub async fn writable(&self) -> io::Result<()> {
        Sender::from_owned_fd_unchecked(self.requests.try_clone()?.into())?.writable().await
    }
}

pub type Requests = File;

/// In a worker: its requests and its replies, without the standard streams' buffers.
pub fn streams() -> io::Result<(Requests, File)> {
    let requests = io::stdin().as_fd().try_clone_to_owned()?;
    Ok((requests.into(), io::stdout().as_fd().try_clone_to_owned()?.into()))
}

/// In a worker: blocks for at most `time`.
pub fn has_request_within(time: Duration) -> bool {
    is_readable(&io::stdin(), time)
}

/// In a worker: blocks until the host drops its [`Worker`], or dies.
pub fn wait_until_dropped() {
    let input = io::stdin();
    // macOS stops watching the pipe once a request has come down it, so there it asks again.
    let time = cfg!(target_os = "macos").then_some(Timespec { tv_sec: 0, tv_nsec: 100_000_000 });
    let watch = || poll(&mut [PollFd::new(&input, PollFlags::HUP)], time.as_ref());
    while matches!(watch(), Ok(0) | Err(Errno::INTR)) {}
}

fn is_readable(pipe: &impl AsFd, time: Duration) -> bool {
    let time = Timespec::try_from(time).ok();
    poll(&mut [PollFd::new(pipe, PollFlags::IN)], time.as_ref()) == Ok(1)
}
