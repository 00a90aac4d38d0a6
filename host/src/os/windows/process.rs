//! This process. Windows has none of the limits that `unix/process.rs` deals with.

use crate::os::windows_paths::quote;
use std::io;
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use tokio_util::sync::CancellationToken;

/// The first signal to stop cancels the token, and a second ends the process at once.
pub fn close_on_signals() -> io::Result<CancellationToken> {
    let closing = CancellationToken::new();
    let (mut c, mut pause, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    let for_task = closing.clone();
    tokio::spawn(async move {
        tokio::select! { _ = c.recv() => {}, _ = pause.recv() => {}, _ = close.recv() => {} }
        for_task.cancel();
        tokio::select! { _ = c.recv() => {}, _ = pause.recv() => {} }
        std::process::exit(130);
    });
    Ok(closing)
}

pub fn survive_file_size_limit() -> io::Result<()> {
    Ok(())
}

pub fn allow_many_descriptors() {}

pub fn limit_file_size(_: u64) -> io::Result<()> {
    Ok(())
}

/// Earlier ones drop the double quotes in an argument.
pub const SHELL: &str = "PowerShell 7.3 or later";

pub fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> anyhow::Result<String> {
    let line = Vec::from_iter(words.into_iter().map(quote)).join(" ");
    // A quoted word at the start is only a string.
    Ok(if line.starts_with('\'') { format!("& {line}") } else { line })
}
