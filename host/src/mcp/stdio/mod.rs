//! MCP on stdin and stdout, one JSON message to a line.

mod batch;
mod input;
mod output;
mod parse;

pub(super) use output::Backlog;

use super::{Server, handler::Handler, roots::Roots, wire};
use crate::{dispatch, os};
use anyhow::Result;
use batch::{Batch, Batches};
use input::{Input, Line};
use output::Output;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, GetExtensions, JsonRpcMessage,
    ProtocolVersion, ServerJsonRpcMessage, ServerResult,
};
use rmcp::service::ServerInitializeError;
use rmcp::{RoleServer, ServiceExt, transport::Transport};
use serde_json::json;
use std::{collections::VecDeque, convert::Infallible, sync::Arc, time::Duration};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

// Once stdin ends, these three add up to under two seconds.
const TIME_TO_FINISH: Duration = Duration::from_millis(1200);
const TIME_TO_STOP: Duration = Duration::from_millis(200);
const TIME_TO_FLUSH: Duration = Duration::from_millis(300);

/// Reading pauses while the requests in flight weigh this much. Each weighs at least
/// `MIN_REQUEST_KIB`, so there are at most 16,384.
const MAX_PENDING_KIB: usize = 256 << 10;
const MIN_REQUEST_KIB: usize = 16;

pub async fn serve(server: Server) -> Result<()> {
    let (reader, writer, _restores_blocking) = os::stdio::open()?;
    let (closing, handler) = (server.closing.clone(), Handler::new(server));
    let output = Output::new(writer, closing.clone());
    let transport = Stdio {
        input: Input::new(reader),
        output: output.clone(),
        pending: Arc::new(Semaphore::new(MAX_PENDING_KIB)),
        waiting: VecDeque::new(),
        batches: Batches::default(),
        version: None,
        calls: dispatch::Queue::default(),
        roots: handler.roots.clone(),
        closing: closing.clone(),
        has_asked: false,
    };
    let stop = CancellationToken::new();
    let serving = async {
        match handler.serve_with_ct(transport, stop.clone()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(Into::into),
            Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => {
                Ok(())
            }
            Err(error) => Err(error.into()),
        }
    };
    let stopping = async {
        closing.cancelled().await;
        tokio::time::sleep(TIME_TO_FINISH).await;
        stop.cancel();
        tokio::time::sleep(TIME_TO_STOP).await;
    };
    let result = tokio::select! { result = serving => result, () = stopping => Ok(()) };
    let _ = tokio::time::timeout(TIME_TO_FLUSH, output.drain()).await;
    result
}

struct Stdio {
    input: Input,
    output: Output,
    pending: Arc<Semaphore>,
    /// Read, with their sizes, but not yet admitted. They are kept here because `receive` may be dropped at any wait.
    waiting: VecDeque<(ClientJsonRpcMessage, usize)>,
    batches: Batches,
    /// What `initialize` settled on.
    version: Option<ProtocolVersion>,
    calls: dispatch::Queue,
    roots: Arc<Roots>,
    closing: CancellationToken,
    has_asked: bool,
}

impl Stdio {
    async fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let permit = match self.waiting.front() {
                None => {
                    self.read_line().await?;
                    continue;
                }
                Some((JsonRpcMessage::Request(_), bytes)) => {
                    let weight = (bytes >> 10).max(MIN_REQUEST_KIB) as u32;
                    Some(self.pending.clone().acquire_many_owned(weight).await.ok()?)
                }
                Some(_) => None,
            };
            let (mut message, _) = self.waiting.pop_front()?;
            match &mut message {
                JsonRpcMessage::Request(request) => {
                    // Given back when the handler is done with the request.
                    request.request.extensions_mut().insert(Arc::new(permit));
                    request.request.extensions_mut().insert(self.output.backlog());
                    if let ClientRequest::CallToolRequest(call) = &mut request.request {
                        call.extensions.insert(self.calls.join());
                    }
                }
                JsonRpcMessage::Notification(sent) => self.notice(&sent.notification),
                // rmcp gives up on a connection that starts with a response.
                _ if !self.has_asked => continue,
                _ => {}
            }
            return Some(message);
        }
    }

    /// `None` at the end of the input.
    async fn read_line(&mut self) -> Option<()> {
        self.output.wait_while_full().await;
        let line = match self.input.next_line().await? {
            Line::Whole(line) => parse::trim(line),
            Line::TooLong { start, end } => {
                self.output.send(&parse::too_long(start, end));
                return Some(());
            }
        };
        if !line.starts_with(b"[") {
            match parse::message(line) {
                Ok(message) => self.waiting.extend(message.map(|message| (message, line.len()))),
                Err(error) => self.output.send(&error),
            }
            return Some(());
        }
        let members = parse::batch(line, self.version.as_ref());
        let mut batch = Batch::default();
        for member in members.inspect_err(|error| self.output.send(error)).unwrap_or_default() {
            match parse::message(member.get().as_bytes()) {
                Ok(Some(JsonRpcMessage::Request(request)))
                    if self.batches.awaits(&request.id)
                        || !batch.awaited.insert(request.id.clone()) =>
                {
                    let reason = "Another request has this id.";
                    batch.replies.push(wire::error(
                        Some(request.id),
                        wire::INVALID_REQUEST,
                        reason,
                    ));
                }
                Ok(message) => self.waiting.extend(message.map(|one| (one, member.get().len()))),
                Err(error) => batch.replies.push(error),
            }
        }
        self.send_batch(|batches| batches.open(batch));
        Some(())
    }

    fn notice(&mut self, notification: &ClientNotification) {
        match notification {
            ClientNotification::RootsListChangedNotification(_) => self.roots.changed(),
            ClientNotification::CancelledNotification(cancelled) => {
                if let Some(id) = &cancelled.params.request_id {
                    self.send_batch(|batches| batches.settle(id, None));
                }
            }
            _ => {}
        }
    }

    /// Sends the batch that `step` completes, if it does.
    fn send_batch(&mut self, step: impl FnOnce(&mut Batches) -> Option<Vec<serde_json::Value>>) {
        if let Some(replies) = step(&mut self.batches) {
            self.output.send(&replies);
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = Infallible;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        self.has_asked |= matches!(message, JsonRpcMessage::Request(_));
        let answered = match &message {
            JsonRpcMessage::Response(response) => {
                if let ServerResult::InitializeResult(result) = &response.result {
                    self.version = Some(result.protocol_version.clone());
                }
                Some(&response.id)
            }
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        match answered.filter(|id| self.batches.awaits(id)) {
            Some(id) => self.send_batch(|batches| batches.settle(id, Some(json!(message)))),
            None => self.output.send(&message),
        }
        std::future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let closing = self.closing.clone();
        let message = closing.run_until_cancelled(self.next_message()).await.flatten();
        if message.is_none() {
            closing.cancel();
        }
        message
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
