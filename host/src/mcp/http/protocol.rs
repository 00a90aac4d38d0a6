//! A request to `/mcp`. rmcp speaks the protocol strictly, and this fits it to real clients.

use super::accept::{self, Format};
use super::replies::{self, EVENTS, JSON, Reply, plain};
use super::sessions::{Session, Sessions};
use super::{Token, connections::Slot};
use crate::mcp::wire::{self, INVALID_REQUEST};
use crate::mcp::{MAX_REQUEST_BYTES, Server, handler::Handler};
use bytes::Bytes;
use futures::stream::{self, BoxStream, StreamExt};
use http::header::{self, HeaderValue};
use http::{Method, Request, StatusCode, request::Parts};
use http_body_util::{BodyExt, Full};
use rmcp::model::{ProtocolVersion, RequestId};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::Value;
use std::{future::ready, sync::Arc, time::Instant};
use tokio_util::sync::CancellationToken;

const SESSION_ID: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";

pub struct Protocol {
    service: StreamableHttpService<Handler, LocalSessionManager>,
    sessions: Sessions,
    closing: CancellationToken,
}

/// What a body holds, as far as it matters here.
enum Kind {
    Initialize(ProtocolVersion),
    Listen,
    Batch(Vec<Value>),
    Other,
}

impl Protocol {
    pub fn new(server: Server) -> Self {
        // The routes have checked Host and Origin.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_max_request_body_bytes(MAX_REQUEST_BYTES);
        let (sessions, closing) = (Sessions::new(), server.closing.clone());
        let handler = move || Ok(Handler::new(server.clone()));
        let service = StreamableHttpService::new(handler, sessions.manager.clone(), config);
        Self { service, sessions, closing }
    }

    pub async fn answer(self: &Arc<Self>, mut head: Parts, mut body: Bytes, slot: &Slot) -> Reply {
        let kind = inspect(&mut body);
        let listens = head.method == Method::GET || matches!(kind, Kind::Listen);
        let format = match accept::choose(&head.headers, listens) {
            Some(format) => format,
            None if head.method == Method::DELETE => Format::Json,
            None => {
                let forms = if listens { EVENTS.into() } else { format!("{JSON} or {EVENTS}") };
                return plain(StatusCode::NOT_ACCEPTABLE, &format!("accept {forms}"));
            }
        };
        let both = HeaderValue::from_static("application/json, text/event-stream");
        head.headers.insert(header::ACCEPT, both);
        head.extensions.insert(format);

        if let Kind::Initialize(version) = kind {
            return self.initialize(head, body, version, format).await;
        }
        let stateless = ProtocolVersion::V_2026_07_28;
        if head.headers.get(VERSION).is_some_and(|version| version == stateless.as_str()) {
            head.headers.remove(SESSION_ID);
        }
        let id = head.headers.get(SESSION_ID).map(|id| id.to_str().unwrap_or_default());
        let session = id.and_then(|id| self.sessions.find(id, head.extensions.get()));
        if id.is_some() && session.is_none() {
            return plain(StatusCode::NOT_FOUND, "no such session: send `initialize` again");
        }
        match kind {
            Kind::Batch(messages) => self.batch(head, messages, session, format).await,
            _ if listens => self.listen(head, body, session, slot).await,
            _ => present(self.forward(head, body).await, session, format).await,
        }
    }

    async fn initialize(
        &self,
        mut head: Parts,
        body: Bytes,
        version: ProtocolVersion,
        format: Format,
    ) -> Reply {
        // Clients that start again often still send the id of their last session.
        head.headers.remove(SESSION_ID);
        if !self.sessions.make_space(Instant::now()).await {
            return plain(StatusCode::SERVICE_UNAVAILABLE, "too many sessions");
        }
        let owner = head.extensions.get::<Token>().cloned();
        let reply = self.forward(head, body).await;
        let Some(id) = reply.headers().get(SESSION_ID).cloned() else {
            return present(reply, None, format).await;
        };
        let session = self.sessions.insert(id.to_str().unwrap_or_default(), version, owner);
        let mut reply = present(reply, Some(session), format).await;
        reply.headers_mut().insert(SESSION_ID, id);
        reply
    }

    async fn listen(
        &self,
        head: Parts,
        body: Bytes,
        session: Option<Arc<Session>>,
        slot: &Slot,
    ) -> Reply {
        if !slot.become_listener() {
            return plain(StatusCode::SERVICE_UNAVAILABLE, "too many event streams");
        }
        let never_ends = head.method == Method::GET;
        let reply = self.forward(head, body).await;
        let mut reply = if never_ends && replies::has_type(&reply, EVENTS) {
            // A stop waits for every reply to end.
            let closing = self.closing.clone().cancelled_owned();
            replies::event_stream(events_for(reply, session).take_until(closing))
        } else {
            present(reply, session, Format::Events).await
        };
        // The connection no longer has a slot for requests.
        reply.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        reply
    }

    async fn batch(
        self: &Arc<Self>,
        head: Parts,
        messages: Vec<Value>,
        session: Option<Arc<Session>>,
        format: Format,
    ) -> Reply {
        let version = session.as_ref().map(|session| &session.version);
        if let Err(reason) = wire::check_batch(messages.len(), version) {
            let error = wire::error(None, INVALID_REQUEST, &reason);
            return replies::json(StatusCode::BAD_REQUEST, error.to_string().into());
        }
        let has_requests = messages.iter().any(expects_reply);
        let protocol = self.clone();
        let each = stream::iter(messages).then(move |message| {
            protocol.clone().batch_member(head.clone(), message, session.clone())
        });
        let events = each.flatten_unordered(None);
        if has_requests && format == Format::Events {
            return replies::event_stream(events);
        }
        let responses: Vec<Bytes> = replies::responses(events).collect().await;
        if responses.is_empty() {
            return replies::empty(StatusCode::ACCEPTED);
        }
        replies::json(StatusCode::OK, [b"[", &responses.join(&b',')[..], b"]"].concat().into())
    }

    async fn batch_member(
        self: Arc<Self>,
        head: Parts,
        mut message: Value,
        session: Option<Arc<Session>>,
    ) -> BoxStream<'static, Bytes> {
        wire::normalize(&mut message);
        let reply = self.forward(head, message.to_string().into()).await;
        if replies::has_type(&reply, EVENTS) {
            return events_for(reply, session);
        }
        if !expects_reply(&message) {
            return stream::empty().boxed();
        }
        let id = RequestId::deserialize(&message["id"]).ok();
        let reason = replies::collect(reply).await;
        let error = wire::error(id, INVALID_REQUEST, &String::from_utf8_lossy(&reason));
        stream::once(ready(format!("data: {error}\n\n").into())).boxed()
    }

    async fn forward(&self, head: Parts, body: Bytes) -> Reply {
        let reply = self.service.handle(Request::from_parts(head, Full::new(body))).await;
        reply.map(BodyExt::boxed_unsync)
    }
}

/// What is not JSON is left for rmcp to refuse.
fn inspect(body: &mut Bytes) -> Kind {
    let mut message = match serde_json::from_slice(body) {
        Ok(Value::Array(messages)) => return Kind::Batch(messages),
        Ok(message) => message,
        Err(_) => return Kind::Other,
    };
    if wire::normalize(&mut message) {
        *body = message.to_string().into();
    }
    match message["method"].as_str() {
        Some("initialize") => {
            let mut known = ProtocolVersion::KNOWN_VERSIONS.iter();
            let asked = known.find(|known| message["params"]["protocolVersion"] == known.as_str());
            Kind::Initialize(asked.cloned().unwrap_or(ProtocolVersion::V_2025_11_25))
        }
        Some("subscriptions/listen") => Kind::Listen,
        _ => Kind::Other,
    }
}

/// True unless it is a notification or a response.
fn expects_reply(message: &Value) -> bool {
    message.get("id").is_some() == message.get("method").is_some()
}

async fn present(reply: Reply, session: Option<Arc<Session>>, format: Format) -> Reply {
    if replies::has_type(&reply, JSON) {
        return replies::json(reply.status(), replies::collect(reply).await);
    }
    if !replies::has_type(&reply, EVENTS) {
        return reply;
    }
    let events = events_for(reply, session);
    match format {
        Format::Events => replies::event_stream(events),
        Format::Json => match replies::responses(events).boxed().next().await {
            Some(response) => replies::json(StatusCode::OK, response),
            // The request was cancelled.
            None => replies::empty(StatusCode::NO_CONTENT),
        },
    }
}

/// The stream holds the session, which keeps it from being evicted.
fn events_for(reply: Reply, session: Option<Arc<Session>>) -> BoxStream<'static, Bytes> {
    let keeps = move |event: &Bytes| {
        // Older clients parse every event as JSON, and fail on an empty one.
        let is_old = |session: &Arc<Session>| session.version < ProtocolVersion::V_2025_11_25;
        let is_empty = || replies::data(event).is_some_and(|data| data.is_empty());
        ready(!(session.as_ref().is_some_and(is_old) && is_empty()))
    };
    replies::events(reply).filter(keeps).boxed()
}
