//! Why a call gave no answer, in words from which a model can do better.

use super::state::{MOST_BYTES_PER_HOST_CALL, MOST_HANDLES, State};
use super::{Answer, Limits, one_line};
use bytesize::ByteSize;
use wasmtime::component::ResourceTableError;
use wasmtime::{Trap, WasmBacktrace};

#[derive(Debug, Clone)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

/// Also the `outcome` in the audit log.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    /// The plugin itself reported an error.
    Error,
    /// No guest ran: the tool is not offered, or the arguments do not fit.
    Refused,
    Timeout,
    Cancelled,
    /// Memory, handles or the size of the reply.
    Limit,
    Trap,
}

#[derive(Debug, thiserror::Error)]
#[error("over the memory limit")]
pub struct OverMemory;

#[derive(Debug, thiserror::Error)]
#[error("plugins have no network")]
pub struct NoNetwork;

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn cancelled() -> Self {
        Self::new(FailureKind::Cancelled, "The call was cancelled, or the server is stopping.")
    }

    pub fn host_fault() -> Self {
        Self::new(
            FailureKind::Trap,
            "The server failed while running the call; its log has the cause.",
        )
    }

    pub(super) fn timed_out(limits: &Limits) -> Self {
        let limit = humantime::format_duration(limits.timeout);
        let message = format!(
            "The call was stopped at its time limit of {limit} (--timeout). Ask for less at a time."
        );
        Self::new(FailureKind::Timeout, message)
    }

    /// Tells an answer from the plugin's own error, and from each way in which it can be stopped.
    pub(super) fn sort(
        result: wasmtime::Result<Result<Answer, String>>,
        state: &State,
    ) -> Result<Answer, Self> {
        match result {
            Ok(answer) => answer.map_err(|message| Self::new(FailureKind::Error, message)),
            Err(error) => {
                Err(Self::over_limit(&error, state).unwrap_or_else(|| Self::trapped(&error, state)))
            }
        }
    }

    fn over_limit(error: &wasmtime::Error, state: &State) -> Option<Self> {
        let message = if error.is::<OverMemory>() {
            let limit = ByteSize(state.grant.limits.max_memory);
            format!(
                "The call was stopped at its memory limit of {limit} (--max-memory). Ask for less at a time."
            )
        } else if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) {
            format!("The call was stopped at its limit of {MOST_HANDLES} open handles.")
        } else if error.root_cause().to_string().contains("hostcall") {
            let limit = ByteSize(MOST_BYTES_PER_HOST_CALL as u64);
            format!(
                "The call was stopped for handing over more than {limit} at once. Ask for less at a time."
            )
        } else if error.is::<NoNetwork>() {
            return Some(Self::new(
                FailureKind::Error,
                "The tool tried to use the network, but plugins have no network.",
            ));
        } else {
            return None;
        };
        Some(Self::new(FailureKind::Limit, message))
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
        Self::new(FailureKind::Trap, message)
    }
}
