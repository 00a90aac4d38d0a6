//! Between the protocol and the catalog: cancellation, progress, logs and errors.

use super::handler::Handler;
use crate::dispatch::{self, Caller};
use crate::sandbox::{Error, ErrorKind, Event, Level};
use futures::FutureExt;
use rmcp::model::{
    ContentBlock, InputRequiredResult, LoggingLevel, LoggingMessageNotificationParam,
    ProgressNotificationParam, ProgressToken, ProtocolVersion,
};
use rmcp::{ErrorData, RoleServer, service::RequestContext};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::{panic::AssertUnwindSafe, path::PathBuf, sync::Arc};
use tokio::sync::mpsc;

/// More than a call can log, so that only progress is ever dropped for a slow client.
const QUEUED_EVENTS: usize = 256;

pub type Context = RequestContext<RoleServer>;

pub enum Failed {
    /// The client must first give its roots, and ask again.
    NeedsInput(Box<InputRequiredResult>),
    Unknown(String),
    Call(Error),
}

impl Failed {
    pub fn cancelled() -> Self {
        Self::Call(Error::cancelled())
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::Call(Error::new(ErrorKind::Refused, message))
    }

    pub fn about_resource(self, uri: &str) -> ErrorData {
        match self {
            Self::Unknown(message) | Self::Call(Error { kind: ErrorKind::Plugin, message }) => {
                ErrorData::resource_not_found(
                    message,
                    Some(json!({ "uri": &uri[..uri.floor_char_boundary(4096)] })),
                )
            }
            other => other.into(),
        }
    }
}

impl From<Failed> for ErrorData {
    fn from(failed: Failed) -> Self {
        match failed {
            Failed::Unknown(message)
            | Failed::Call(Error { kind: ErrorKind::Refused | ErrorKind::Plugin, message }) => {
                Self::invalid_params(message, None)
            }
            Failed::Call(failure) => Self::internal_error(failure.message, None),
            Failed::NeedsInput(_) => {
                Self::invalid_request("The client's roots are needed first.", None)
            }
        }
    }
}

/// Only what is valid MCP reaches a client, whatever a plugin sent.
pub fn typed<T: DeserializeOwned>(json: Value) -> Result<T, Failed> {
    let malformed = |error| format!("The plugin gave a malformed answer: {error}");
    serde_json::from_value(json)
        .map_err(|error| Failed::Call(Error::new(ErrorKind::Trap, malformed(error))))
}

pub fn is_stateless(context: &Context) -> bool {
    context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
}

/// An older client rejects a whole reply for one kind of block that it does not know.
pub fn fit_to_version(block: &mut ContentBlock, context: &Context) {
    let is_before = |version| context.protocol_version().is_some_and(|spoken| spoken < version);
    match block {
        ContentBlock::Audio(audio) if is_before(ProtocolVersion::V_2025_03_26) => {
            *block = ContentBlock::text(format!(
                "[{} audio, which this version of MCP cannot carry]",
                audio.mime_type
            ));
        }
        ContentBlock::ResourceLink(link) if is_before(ProtocolVersion::V_2025_06_18) => {
            *block = ContentBlock::text(format!("{}: {}", link.name, link.uri));
        }
        _ => {}
    }
}

impl Handler {
    /// Counts the request as in flight, and answers it even if the work panics, which rmcp would not.
    pub fn guard<T>(
        &self,
        work: impl Future<Output = Result<T, Failed>>,
    ) -> impl Future<Output = Result<T, Failed>> {
        let busy = self.server.busy.token();
        // Boxed, as rmcp copies a handler's whole future several times.
        AssertUnwindSafe(Box::pin(work)).catch_unwind().map(|finished| {
            drop(busy);
            finished.unwrap_or_else(|_| Err(Failed::Call(Error::in_host())))
        })
    }

    /// Runs `request`, passing on the events that the client asked for, all before the result.
    pub async fn relay<F>(
        &self,
        context: &Context,
        roots: Option<Arc<[PathBuf]>>,
        request: impl FnOnce(Caller) -> F,
    ) -> Result<Value, Failed>
    where
        F: Future<Output = Result<Value, dispatch::Error>>,
    {
        let token = context.meta.get_progress_token();
        let level =
            if is_stateless(context) { context.meta.log_level() } else { *self.log_level.lock() };
        let (sender, receiver) =
            (token.is_some() || level.is_some()).then(|| mpsc::channel(QUEUED_EVENTS)).unzip();
        let caller = Caller {
            cancel: context.ct.clone(),
            events: sender,
            roots,
            ticket: context.extensions.get().cloned(),
            ..Caller::default()
        };
        let mut call = std::pin::pin!(request(caller));

        let result = match receiver {
            None => call.await,
            Some(mut events) => {
                // Side by side, so that a client that is slow to read cannot put off the deadline.
                let (finished, mut has_finished) = tokio::sync::oneshot::channel::<()>();
                let forwarding = async {
                    while let Some(event) = tokio::select! { biased; event = events.recv() => event, _ = &mut has_finished => None }
                    {
                        forward(event, context, token.as_ref(), level).await;
                    }
                };
                tokio::join!(call.as_mut().inspect(|_| drop(finished)), forwarding).0
            }
        };
        result.map_err(|refusal| match refusal {
            dispatch::Error::Unknown(message) => Failed::Unknown(message),
            dispatch::Error::Call(failure) => Failed::Call(failure),
            dispatch::Error::NeedsInput(_) => Failed::refused("The client cannot be asked."),
        })
    }
}

async fn forward(
    event: Event,
    context: &Context,
    token: Option<&ProgressToken>,
    least: Option<LoggingLevel>,
) {
    // Sending fails only when the client has gone or has cancelled.
    match (event, token, least) {
        (Event::Progress { done, total, message }, Some(token), _) => {
            let mut progress = ProgressNotificationParam::new(token.clone(), done);
            (progress.total, progress.message) = (total, message);
            let _ = context.peer.notify_progress(progress).await;
        }
        (Event::Log { level, plugin, message }, _, Some(least)) => {
            let level = match level {
                Level::Debug => LoggingLevel::Debug,
                Level::Info => LoggingLevel::Info,
                Level::Warning => LoggingLevel::Warning,
                Level::Error => LoggingLevel::Error,
            };
            if level as u8 >= least as u8 {
                let line = LoggingMessageNotificationParam::new(level, message.into())
                    .with_logger(&*plugin);
                let _ = context.peer.notify_logging_message(line).await;
            }
        }
        _ => {}
    }
}
