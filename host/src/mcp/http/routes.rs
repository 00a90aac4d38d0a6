//! `/mcp` and `/healthz`. rmcp checks Host and Origin, and speaks the protocol.

use super::TIME_TO_SEND;
use crate::mcp::{MOST_REQUEST_BYTES, Server, handler::Handler};
use bytes::Bytes;
use futures::StreamExt;
use http::header::{self, HeaderValue};
use http::{Method, Request, Response, StatusCode};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, BodyStream, Full, LengthLimitError, Limited, StreamBody};
use hyper::body::{Body, Incoming};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use sha2::{Digest, Sha256};
use std::{convert::Infallible, sync::Arc};
use subtle::ConstantTimeEq;

/// Only clients of the `initialize` era have them. One that is left alone ends after 5 minutes.
const MOST_SESSIONS: usize = 1024;

type Reply = Response<BoxBody<Bytes, Infallible>>;

pub struct Routes {
    mcp: StreamableHttpService<Handler, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    token: Option<String>,
    server: Server,
}

impl Routes {
    pub fn new(server: Server, hosts: Vec<String>, token: Option<String>) -> Self {
        let origins = |host| [format!("http://{host}:*"), format!("https://{host}:*")];
        let config = StreamableHttpServerConfig::default()
            .with_allowed_origins(hosts.iter().flat_map(origins))
            .with_allowed_hosts(hosts.clone())
            .with_max_request_body_bytes(MOST_REQUEST_BYTES);
        let (sessions, for_handlers) = (Arc::<LocalSessionManager>::default(), server.clone());
        let handler = move || Ok(Handler::new(for_handlers.clone()));
        let mcp = StreamableHttpService::new(handler, sessions.clone(), config);
        Self { mcp, sessions, token, server }
    }

    pub async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Reply, Infallible> {
        let mut reply = match request.uri().path() {
            // Probes carry no token, and this tells them nothing else.
            "/healthz" => self.health(),
            _ if !self.is_authorised(&request) => unauthorised(),
            "/mcp" => self.speak_mcp(request).await,
            _ => plain(StatusCode::NOT_FOUND, "MCP is at /mcp"),
        };
        if self.server.closing.is_cancelled() {
            reply.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        Ok(reply)
    }

    fn health(&self) -> Reply {
        match self.server.catalog.loaded_offer() {
            _ if self.server.closing.is_cancelled() => {
                plain(StatusCode::SERVICE_UNAVAILABLE, "stopping")
            }
            None => plain(StatusCode::SERVICE_UNAVAILABLE, "loading plugins"),
            Some(_) => plain(StatusCode::OK, "ok"),
        }
    }

    fn is_authorised(&self, request: &Request<Incoming>) -> bool {
        let Some(token) = &self.token else { return true };
        let credentials = request.headers().get(header::AUTHORIZATION);
        let credentials = credentials.and_then(|value| value.to_str().ok()?.split_once(' '));
        // Digests, so that not even the length shows in the timing.
        credentials.is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer")
                && Sha256::digest(given.trim())[..].ct_eq(&Sha256::digest(token)[..]).into()
        })
    }

    async fn speak_mcp(&self, request: Request<Incoming>) -> Reply {
        let (head, body) = request.into_parts();
        let body = match receive(body).await {
            Ok(body) => body,
            Err((status, reason)) => return plain(status, &reason),
        };
        if self.sessions.sessions.read().await.len() >= MOST_SESSIONS && opens_a_session(&body) {
            return plain(StatusCode::SERVICE_UNAVAILABLE, "too many sessions");
        }
        let is_event_stream = head.method == Method::GET;
        let reply = self.mcp.handle(Request::from_parts(head, Full::new(body))).await;
        if !is_event_stream || !reply.status().is_success() {
            return reply;
        }
        // It would never end by itself, and a stop waits for every reply to end.
        let closing = self.server.closing.clone().cancelled_owned();
        reply.map(|body| BoxBody::new(StreamBody::new(BodyStream::new(body).take_until(closing))))
    }
}

async fn receive(body: Incoming) -> Result<Bytes, (StatusCode, String)> {
    let too_large = || {
        let reason = format!("a request may hold at most {} MiB", MOST_REQUEST_BYTES >> 20);
        (StatusCode::PAYLOAD_TOO_LARGE, reason)
    };
    if body.size_hint().lower() > MOST_REQUEST_BYTES as u64 {
        return Err(too_large());
    }
    let collecting = Limited::new(body, MOST_REQUEST_BYTES).collect();
    match tokio::time::timeout(TIME_TO_SEND, collecting).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => Err((StatusCode::BAD_REQUEST, error.to_string())),
        Err(_) => {
            Err((StatusCode::REQUEST_TIMEOUT, format!("the body took over {TIME_TO_SEND:?}")))
        }
    }
}

fn opens_a_session(body: &[u8]) -> bool {
    let message = serde_json::from_slice::<serde_json::Value>(body);
    message.is_ok_and(|message| message["method"] == "initialize")
}

fn unauthorised() -> Reply {
    let mut reply =
        plain(StatusCode::UNAUTHORIZED, "send the header `Authorization: Bearer TOKEN`");
    reply.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    reply
}

fn plain(status: StatusCode, text: &str) -> Reply {
    let mut reply = Response::new(BoxBody::new(Full::new(Bytes::from(format!("{text}\n")))));
    *reply.status_mut() = status;
    reply.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("text/plain"));
    reply
}
