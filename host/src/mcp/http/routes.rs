//! `/mcp` and `/healthz`, and who gets in.

use super::connections::Slot;
use super::protocol::Protocol;
use super::replies::{self, Reply, plain};
use super::{SEND_TIMEOUT, origins::Origins, tokens::Tokens};
use crate::mcp::{MAX_REQUEST_BYTES, Server};
use bytes::Bytes;
use http::header::{self, HeaderValue};
use http::{Method, Request, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use std::sync::Arc;

pub struct Routes {
    protocol: Arc<Protocol>,
    origins: Origins,
    tokens: Tokens,
    server: Server,
}

impl Routes {
    pub fn new(server: Server, origins: Origins, tokens: Tokens) -> Self {
        Self { protocol: Arc::new(Protocol::new(server.clone())), origins, tokens, server }
    }

    pub async fn answer(&self, request: Request<Incoming>, slot: &Arc<Slot>) -> Reply {
        let cors = self.origins.cors(request.headers());
        let mut reply = self.route(request, slot).await;
        reply.headers_mut().extend(cors);
        if self.server.closing.is_cancelled() {
            reply.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        reply
    }

    async fn route(&self, request: Request<Incoming>, slot: &Arc<Slot>) -> Reply {
        let (mut head, body) = request.into_parts();
        let path = head.uri.path().trim_end_matches('/');
        // Probes carry no token, and this tells them nothing else.
        if path == "/healthz" {
            return self.health();
        }
        if let Err(reason) = self.origins.check(&head.headers) {
            return plain(StatusCode::FORBIDDEN, reason);
        }
        // A browser's preflight carries no token either.
        if head.method == Method::OPTIONS && head.headers.contains_key(header::ORIGIN) {
            return replies::empty(StatusCode::NO_CONTENT);
        }
        match self.tokens.find(&head.headers) {
            Some(token) => drop(head.extensions.insert(token.clone())),
            None if self.tokens.are_required() => return unauthorized(),
            None => {}
        }
        if path != "/mcp" {
            return plain(StatusCode::NOT_FOUND, "MCP is at /mcp");
        }
        head.extensions.insert(Arc::downgrade(slot));
        match receive(body).await {
            Ok(body) => self.protocol.answer(head, body, slot).await,
            Err((status, reason)) => plain(status, &reason),
        }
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
}

async fn receive(body: Incoming) -> Result<Bytes, (StatusCode, String)> {
    let too_large = || {
        let reason = format!("a request may hold at most {} MiB", MAX_REQUEST_BYTES >> 20);
        (StatusCode::PAYLOAD_TOO_LARGE, reason)
    };
    if body.size_hint().lower() > MAX_REQUEST_BYTES as u64 {
        return Err(too_large());
    }
    let collecting = Limited::new(body, MAX_REQUEST_BYTES).collect();
    match tokio::time::timeout(SEND_TIMEOUT, collecting).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => Err((StatusCode::BAD_REQUEST, error.to_string())),
        Err(_) => {
            Err((StatusCode::REQUEST_TIMEOUT, format!("the body took over {SEND_TIMEOUT:?}")))
        }
    }
}

fn unauthorized() -> Reply {
    let mut reply =
        plain(StatusCode::UNAUTHORIZED, "send the header `Authorization: Bearer TOKEN`");
    reply.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    reply
}
