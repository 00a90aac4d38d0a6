//! Between the protocol and the dispatcher: who calls, cancellation, progress and logs.

use super::error::Error;
use super::handler::Handler;
use super::http::{Format, Token};
use super::stdio::Backlog;
use crate::dispatch::{self, Caller};
use crate::sandbox::{self, Event, Level};
use futures::FutureExt;
use rmcp::model::{
    ContentBlock, LoggingLevel, LoggingMessageNotificationParam, ProgressNotificationParam,
    ProgressToken, ProtocolVersion,
};
use rmcp::{RoleServer, service::RequestContext};
use serde_json::Value;
use std::{panic::AssertUnwindSafe, sync::Arc};
use tokio::sync::{mpsc, oneshot};

/// More than a call can log, so that only progress is ever dropped for a slow client.
const QUEUED_EVENTS: usize = 256;
const MAX_CLIENT_NAME_BYTES: usize = 100;

pub type Context = RequestContext<RoleServer>;

pub fn is_stateless(context: &Context) -> bool {
    context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
}

/// What the HTTP transport attached to the request.
pub fn from_http<T: Send + Sync + 'static>(context: &Context) -> Option<&T> {
    context.extensions.get::<http::request::Parts>()?.extensions.get()
}

/// The name of the client's token, or else the one that it gives itself.
pub fn client_name(context: &Context) -> Option<Arc<str>> {
    let named = from_http::<Token>(context).and_then(|token| token.name.clone());
    named.or_else(|| {
        let name = context.client_info()?.name;
        Some(name[..name.floor_char_boundary(MAX_CLIENT_NAME_BYTES)].into())
    })
}

/// Whether a question can reach the client. In a session it travels on the request's own stream.
pub fn can_be_asked(context: &Context) -> bool {
    is_stateless(context) || from_http(context) != Some(&Format::Json)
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

/// Runs one request's attempts, and passes on the events that the client asked for.
pub struct Relay<'a> {
    context: &'a Context,
    token: Option<ProgressToken>,
    min_level: Option<LoggingLevel>,
    /// Progress must grow, though each attempt starts again.
    done: f64,
}

impl Handler {
    /// Counts the request as in flight, and answers it even if the work panics, which rmcp would not.
    pub fn guard<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> impl Future<Output = Result<T, Error>> {
        let busy = self.server.busy.token();
        // Boxed, as rmcp copies a handler's whole future several times.
        AssertUnwindSafe(Box::pin(work)).catch_unwind().map(|finished| {
            drop(busy);
            finished.unwrap_or_else(|_| Err(Error::Call(sandbox::Error::in_host())))
        })
    }

    pub fn relay<'a>(&self, context: &'a Context) -> Relay<'a> {
        let min_level =
            if is_stateless(context) { context.meta.log_level() } else { *self.log_level.lock() };
        Relay { context, token: context.meta.get_progress_token(), min_level, done: f64::MIN }
    }
}

impl Relay<'_> {
    /// Every event goes out before the result. `caller` need only say what the request may see and ask.
    pub async fn run<F>(
        &mut self,
        caller: Caller,
        request: impl FnOnce(Caller) -> F,
    ) -> Result<Value, Error>
    where
        F: Future<Output = Result<Value, dispatch::Error>>,
    {
        let context = self.context;
        let wants_events = self.token.is_some() || self.min_level.is_some();
        let (sender, receiver) = wants_events.then(|| mpsc::channel(QUEUED_EVENTS)).unzip();
        let mut call = std::pin::pin!(request(Caller {
            client: client_name(context),
            cancel: context.ct.clone(),
            events: sender,
            ticket: context.extensions.get().cloned(),
            is_backed_up: context.extensions.get().map(|Backlog(is_full)| is_full.clone()),
            ..caller
        }));
        let Some(mut events) = receiver else { return Ok(call.await?) };

        // Side by side, so that a client that is slow to read cannot put off the deadline.
        let (finished, mut has_finished) = oneshot::channel::<()>();
        let forwarding = async {
            while let Some(event) = tokio::select! { biased; event = events.recv() => event, _ = &mut has_finished => None }
            {
                self.forward(event).await;
            }
        };
        Ok(tokio::join!(call.as_mut().inspect(|_| drop(finished)), forwarding).0?)
    }

    async fn forward(&mut self, event: Event) {
        let peer = &self.context.peer;
        // Sending fails only when the client has gone or has cancelled.
        match (event, &self.token, self.min_level) {
            (Event::Progress { done, total, message }, Some(token), _) if done > self.done => {
                self.done = done;
                let mut progress = ProgressNotificationParam::new(token.clone(), done);
                (progress.total, progress.message) = (total, message);
                let _ = peer.notify_progress(progress).await;
            }
            (Event::Log { level, plugin, message }, _, Some(min_level)) => {
                let level = match level {
                    Level::Debug => LoggingLevel::Debug,
                    Level::Info => LoggingLevel::Info,
                    Level::Warning => LoggingLevel::Warning,
                    Level::Error => LoggingLevel::Error,
                };
                if level as u8 >= min_level as u8 {
                    let line = LoggingMessageNotificationParam::new(level, message.into())
                        .with_logger(&*plugin);
                    let _ = peer.notify_logging_message(line).await;
                }
            }
            _ => {}
        }
    }
}
