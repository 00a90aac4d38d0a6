//! Why a call gave no answer, in words from which a model can do better.

use super::state::{MAX_BYTES_PER_HOST_CALL, MAX_HANDLES, State};
use super::{Answer, Limits};
use crate::text::one_line;
use bytesize::ByteSize;
use regex::Regex;
use wasmtime::component::ResourceTableError;
use wasmtime::{Trap, WasmBacktrace};

pub const MAX_SCRIPT_CALLS: u32 = 10_000;

#[derive(Debug, Clone)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ErrorKind {
    /// The plugin itself reported an error.
    Plugin,
    /// No guest ran: the tool is not offered, or the arguments do not fit.
    Refused,
    Timeout,
    Cancelled,
    /// Memory, handles or the size of the reply.
    Limit,
    Trap,
}

impl ErrorKind {
    /// The `outcome` in the audit log.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plugin => "error",
            Self::Refused => "refused",
            Self::Timeout => "timeout",
            Self::Cancelled => "cancelled",
            Self::Limit => "limit",
            Self::Trap => "trap",
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("over the memory limit")]
pub struct OverMemory;

#[derive(Debug, thiserror::Error)]
#[error("plugins have no network")]
pub struct NoNetwork;

#[derive(Debug, thiserror::Error)]
#[error("too many calls")]
pub struct TooManyCalls;

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "The call was cancelled, or the server is stopping.")
    }

    pub fn in_host() -> Self {
        Self::new(
            ErrorKind::Trap,
            "The server failed while running the call; its log has the cause.",
        )
    }

    pub(super) fn timed_out(limits: &Limits) -> Self {
        let limit = humantime::format_duration(limits.timeout);
        let message = format!(
            "The call was stopped at its time limit of {limit} (--timeout). Ask for less at a time."
        );
        Self::new(ErrorKind::Timeout, message)
    }

    /// Tells an answer from the plugin's own error, and from each way in which it can be stopped.
    pub(super) fn classify(
        result: wasmtime::Result<Result<Answer, String>>,
        state: &State,
    ) -> Result<Answer, Self> {
        match result {
            Ok(answer) => answer.map_err(|message| Self::new(ErrorKind::Plugin, message)),
            Err(error) => {
                Err(Self::over_limit(&error, state).unwrap_or_else(|| Self::trapped(&error, state)))
            }
        }
    }

    fn over_limit(error: &wasmtime::Error, state: &State) -> Option<Self> {
        let message = if error.is::<OverMemory>() {
            let limit = ByteSize(state.grant.limits.max_memory);
            let shared =
                if state.grant.limits.is_for_script { ", less what the script holds" } else { "" };
            format!(
                "The call was stopped at its memory limit of {limit} (--max-memory{shared}). Ask for less at a time."
            )
        } else if error.is::<TooManyCalls>() {
            format!(
                "The script was stopped at its limit of {MAX_SCRIPT_CALLS} calls. Do the job in parts."
            )
        } else if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) {
            format!("The call was stopped at its limit of {MAX_HANDLES} open handles.")
        } else if error.root_cause().to_string().contains("hostcall") {
            let limit = ByteSize(MAX_BYTES_PER_HOST_CALL as u64);
            format!(
                "The call was stopped for handing over more than {limit} at once. Ask for less at a time."
            )
        } else if error.is::<NoNetwork>() {
            return Some(Self::new(
                ErrorKind::Plugin,
                "The tool tried to use the network, but plugins have no network.",
            ));
        } else if error.is::<super::questions::Suspended>() {
            return Some(Self::cancelled());
        } else {
            return None;
        };
        Some(Self::new(ErrorKind::Limit, message))
    }

    fn trapped(error: &wasmtime::Error, state: &State) -> Self {
        let cause = match error.downcast_ref() {
            Some(Trap::UnreachableCodeReached) => "it panicked or aborted".into(),
            Some(Trap::StackOverflow) => "its stack overflowed".into(),
            _ => error.root_cause().to_string(),
        };
        state.printed.flush();
        let frames =
            error.downcast_ref::<WasmBacktrace>().map(ToString::to_string).unwrap_or_default();
        // Rust's newer symbols have a hash after each crate's name.
        let hashes = Regex::new(r"\[[0-9a-f]{8,16}\]").expect("the pattern is valid");
        let frames = hashes.replace_all(&frames, "");
        let shorten =
            |line: &str| format!("\n{}", one_line(&line[..line.floor_char_boundary(300)]));
        let frames: String = frames.lines().skip(1).map(shorten).collect();
        tracing::warn!("{} crashed: {}{frames}", state.grant.plugin, one_line(&cause));

        let mut message = format!("The plugin {} crashed: {cause}.", state.grant.plugin);
        let tail = state.printed.tail();
        // A guest has no environment, so this advice from Rust would mislead.
        let lines = Vec::from_iter(tail.lines().filter(|line| !line.contains("RUST_BACKTRACE")));
        if !lines.is_empty() {
            message += &format!(" Its last output:\n{}", lines.join("\n"));
        }
        Self::new(ErrorKind::Trap, message)
    }
}
