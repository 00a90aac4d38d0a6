//! Builds replies, and puts rmcp's in the form that the client takes.

use crate::mcp::wire;
use bytes::Bytes;
use futures::stream::{BoxStream, Stream, StreamExt};
use http::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderValue};
use http::{Response, StatusCode};
use http_body_util::{BodyExt, Full, StreamBody, combinators::UnsyncBoxBody};
use hyper::body::Frame;
use serde::de::IgnoredAny;
use std::{convert::Infallible, future::ready};

pub const JSON: &str = "application/json";
pub const EVENTS: &str = "text/event-stream";

pub type Body = UnsyncBoxBody<Bytes, Infallible>;
pub type Reply = Response<Body>;

pub fn plain(status: StatusCode, text: &str) -> Reply {
    whole(status, "text/plain", format!("{text}\n").into())
}

pub fn json(status: StatusCode, json: Bytes) -> Reply {
    whole(status, JSON, escaped(json))
}

pub fn empty(status: StatusCode) -> Reply {
    let mut reply = Reply::default();
    *reply.status_mut() = status;
    reply
}

pub fn event_stream(events: impl Stream<Item = Bytes> + Send + 'static) -> Reply {
    let body = StreamBody::new(events.map(|event| Ok(Frame::data(escaped(event)))));
    let mut reply = Response::new(body.boxed_unsync());
    let headers = reply.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(EVENTS));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    reply
}

pub fn has_type(reply: &Reply, media_type: &str) -> bool {
    reply.headers().get(CONTENT_TYPE).is_some_and(|given| given == media_type)
}

pub async fn collect(reply: Reply) -> Bytes {
    let Ok(body) = reply.into_body().collect().await;
    body.to_bytes()
}

/// rmcp makes one frame of each event.
pub fn events(reply: Reply) -> BoxStream<'static, Bytes> {
    reply.into_body().into_data_stream().filter_map(|frame| ready(frame.ok())).boxed()
}

/// `None` for a comment. The data is empty in the event that only says where a stream resumes.
pub fn data(event: &Bytes) -> Option<Bytes> {
    let mut lines = event.split(|byte| *byte == b'\n');
    lines
        .find_map(|line| line.strip_prefix(b"data:"))
        .map(|data| event.slice_ref(data.trim_ascii()))
}

/// The results and errors among `events`.
pub fn responses(events: impl Stream<Item = Bytes>) -> impl Stream<Item = Bytes> {
    #[derive(serde::Deserialize)]
    struct Message {
        method: Option<IgnoredAny>,
    }
    let is_response =
        |data: &Bytes| matches!(serde_json::from_slice(data), Ok(Message { method: None }));
    events.filter_map(move |event| ready(data(&event).filter(is_response)))
}

fn whole(status: StatusCode, media_type: &'static str, body: Bytes) -> Reply {
    let mut reply = empty(status).map(|_| Full::new(body).boxed_unsync());
    reply.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    reply
}

fn escaped(json: Bytes) -> Bytes {
    wire::escape_line_breaks(&json).map_or(json, Into::into)
}
