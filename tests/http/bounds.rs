//! What one client can make the server hold.

use super::wire::{Request, Response, Site, TIMEOUT};
use crate::support::*;
use std::{io::Write, time::Duration};

const MAX_BODY: usize = 16 << 20;

#[test]
fn a_body_is_taken_up_to_the_limit() {
    let site = Site::start(&[]);
    let mut call = Request::simple_call().with("Content-Length", &MAX_BODY.to_string());
    call.body += &" ".repeat(MAX_BODY - call.body.len());
    assert_has(site.send(&call).ok(), &["simple"]);

    let announced = Request::simple_call().with("Content-Length", &(MAX_BODY + 1).to_string());
    let mut response = site.send(&announced);
    assert_eq!(response.status, 413);
    assert_has(response.text(), &["16 MiB"]);

    let mut unannounced =
        Request::simple_call().without("Content-Length").with("Transfer-Encoding", "chunked");
    unannounced.body = format!("{:x}\r\n{}", MAX_BODY + 1, " ".repeat(MAX_BODY + 1));
    assert_eq!(site.send(&unannounced).status, 413);
}

#[test]
fn a_client_that_stalls_loses_its_connection() {
    let site = Site::start(&[]);
    let mut silent = site.connect();
    let stalled = site.send(&Request::simple_call().with("Content-Length", "9999"));
    assert_eq!(stalled.status, 408);
    assert_eq!(std::io::read_to_string(&mut silent).unwrap(), "");
}

#[test]
fn connections_over_the_limit_wait() {
    let site = Site::start(&[]);
    let health = Request::get("/healthz");
    let mut held = Vec::from_iter((0..256).map(|_| site.send(&health)));
    let mut waiting = site.connect();
    waiting.write_all(&health.bytes()).unwrap();
    waiting.set_read_timeout(Some(Duration::from_millis(300))).unwrap();
    assert!(waiting.peek(&mut [0]).is_err());

    held.pop();
    waiting.set_read_timeout(Some(TIMEOUT)).unwrap();
    assert_eq!(Response::from(waiting).status, 200);
}

#[test]
fn sessions_are_bounded_and_do_not_hold_up_stateless_clients() {
    let site = Site::start(&[]);
    let first = site.open_session();
    for _ in 1..1024 {
        assert_eq!(site.send(&Request::initialize()).status, 200);
    }
    assert_eq!(site.send(&Request::initialize()).status, 503);
    for (header, value) in [("Mcp-Protocol-Version", "2026-07-28"), ("Mcp-Session-Id", "unknown")] {
        let response = site.send(&Request::initialize().with(header, value));
        assert_eq!(response.header("mcp-session-id"), None, "{header}");
    }
    assert_has(site.send(&Request::simple_call()).ok(), &["simple"]);

    site.send(&Request::bare("DELETE", "/mcp").with("Mcp-Session-Id", &first));
    assert_eq!(site.send(&Request::initialize()).status, 200);
}

#[test]
fn idle_event_streams_do_not_hold_up_requests() {
    let site = Site::start(&[]);
    let in_session =
        |_| site.send(&Request::get("/mcp").with("Mcp-Session-Id", &site.open_session()));
    let filter = json!({ "notifications": { "toolsListChanged": true } });
    let stateless = |_| site.send(&Request::stateless("subscriptions/listen", filter.clone()));
    let streams = Vec::from_iter((0..150).map(in_session).chain((0..150).map(stateless)));
    assert!(streams.iter().all(|stream| stream.status == 200));
    assert_has(site.send(&Request::simple_call()).ok(), &["simple"]);
}
