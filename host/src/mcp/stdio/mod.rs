//! MCP on stdin and stdout, one JSON message to a line.

mod input;
mod output;
mod parse;
mod streams;

use super::{Server, handler::Handler, roots::Roots};
use crate::dispatch;
use anyhow::Result;
use input::{Input, Line};
use output::Output;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, GetExtensions, JsonRpcMessage,
    ServerJsonRpcMessage,
};
use rmcp::service::ServerInitializeError;
use rmcp::{RoleServer, ServiceExt, transport::Transport};
use std::{convert::Infallible, sync::Arc, time::Duration};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

// Once stdin ends, these three add up to under two seconds.
const TIME_TO_FINISH: Duration = Duration::from_millis(1200);
const TIME_TO_STOP: Duration = Duration::from_millis(200);
const TIME_TO_FLUSH: Duration = Duration::from_millis(300);

/// Reading pauses while the requests in flight weigh this much. Each weighs at least
/// `LEAST_REQUEST_KIB`, so there are at most 16,384.
const MOST_PENDING_KIB: usize = 256 << 10;
const LEAST_REQUEST_KIB: usize = 16;

pub async fn serve(server: Server) -> Result<()> {
    let (reader, writer, _restores_blocking) = streams::open()?;
    let (closing, handler) = (server.closing.clone(), Handler::new(server));
    let output = Output::new(writer, closing.clone());
    let transport = Stdio {
        input: Input::new(reader),
        output: output.clone(),
        pending: Arc::new(Semaphore::new(MOST_PENDING_KIB)),
        waiting: None,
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
    let _ = tokio::time::timeout(TIME_TO_FLUSH, output.drain_to(0)).await;
    result
}

struct Stdio {
    input: Input,
    output: Output,
    pending: Arc<Semaphore>,
    /// Read, but not yet admitted. It is kept here because `receive` may be dropped at any wait.
    waiting: Option<(ClientJsonRpcMessage, u32)>,
    calls: dispatch::Queue,
    roots: Arc<Roots>,
    closing: CancellationToken,
    has_asked: bool,
}

impl Stdio {
    async fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some((_, weight)) = &self.waiting {
                let permit = self.pending.clone().acquire_many_owned(*weight).await.ok()?;
                let (mut message, _) = self.waiting.take()?;
                if let JsonRpcMessage::Request(request) = &mut message {
                    // Given back when the handler is done with the request.
                    request.request.extensions_mut().insert(Arc::new(permit));
                    if let ClientRequest::CallToolRequest(call) = &mut request.request {
                        call.extensions.insert(self.calls.join());
                    }
                }
                return Some(message);
            }
            self.output.wait_for_room().await;
            let (parsed, bytes) = match self.input.next_line().await? {
                Line::Whole(line) => (parse::message(line), line.len()),
                Line::TooLong { start, end } => (Err(parse::too_long(start, end)), 0),
            };
            match parsed {
                Err(complaint) => self.output.send(&complaint),
                Ok(None) => {}
                Ok(Some(request @ JsonRpcMessage::Request(_))) => {
                    self.waiting = Some((request, (bytes >> 10).max(LEAST_REQUEST_KIB) as u32));
                }
                Ok(Some(JsonRpcMessage::Notification(sent))) => {
                    if let ClientNotification::RootsListChangedNotification(_) = sent.notification {
                        self.roots.changed();
                    }
                    return Some(JsonRpcMessage::Notification(sent));
                }
                // rmcp gives up on a connection that starts with a response.
                Ok(Some(_)) if !self.has_asked => {}
                Ok(Some(response)) => return Some(response),
            }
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
        self.output.send(&message);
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
