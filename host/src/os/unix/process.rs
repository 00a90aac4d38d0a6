//! This process: its signals and resource limits.

use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use std::io;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

/// The first signal to stop cancels the token, and a second ends the process at once.
pub fn close_on_signals() -> io::Result<CancellationToken> {
    let closing = CancellationToken::new();
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let for_task = closing.clone();
    tokio::spawn(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        for_task.cancel();
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        std::process::exit(130);
    });
    Ok(closing)
}

/// From now on a write past `ulimit -f` is an error, and does not end the process.
pub fn survive_file_size_limit() -> io::Result<()> {
    // tokio's handler stays in place when the listener is dropped.
    signal(SignalKind::from_raw(Signal::XFSZ.as_raw())).map(drop)
}

/// The usual soft limit of 1,024 is less than the calls running at once may hold together.
pub fn allow_many_descriptors() {
    let limit = getrlimit(Resource::Nofile);
    // macOS reports no maximum, and refuses more than this.
    let current = limit.maximum.or(limit.current.max(Some(10_240)));
    let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
}

/// From now on, a write that would take any file past `bytes` is an error.
pub fn limit_file_size(bytes: u64) -> io::Result<()> {
    tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?
        .block_on(async { survive_file_size_limit() })?;
    let limit = getrlimit(Resource::Fsize);
    let current = Some(limit.current.map_or(bytes, |current| current.min(bytes)));
    Ok(setrlimit(Resource::Fsize, Rlimit { current, ..limit })?)
}

pub const SHELL: &str = "a shell";

/// A command line for that shell.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> anyhow::Result<String> {
    Ok(shlex::try_join(words)?)
}
