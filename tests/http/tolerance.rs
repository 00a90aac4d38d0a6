//! Requests that MCP would let a server refuse, as real clients send them.

use super::wire::{Request, Site};
use crate::support::*;

fn call(id: u64, tool: &str, arguments: Value) -> Value {
    let params = json!({ "name": tool, "arguments": arguments, "_meta": { "progressToken": id } });
    json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params })
}

#[test]
fn a_client_is_answered_in_a_form_that_it_accepts() {
    let site = Site::start(&[]);
    let session = site.open_session();
    let waiting =
        json!({ "name": "wait", "arguments": { "ms": 1 }, "_meta": { "progressToken": 1 } });
    for request in [
        Request::initialize(),
        Request::stateless("tools/call", waiting),
        Request::in_session(&session, call(2, "wait", json!({ "ms": 1 }))),
    ] {
        for (request, form) in [
            (request.clone().with("Accept", "application/json"), "application/json"),
            (request.clone().with("Accept", "*/*"), "application/json"),
            (request.clone().without("Accept"), "application/json"),
            (request.clone().with("Accept", "text/event-stream"), "text/event-stream"),
        ] {
            let mut response = site.send(&request);
            assert_eq!((response.status, response.header("content-type")), (200, Some(form)));
            assert!(
                std::iter::from_fn(|| response.message()).any(|sent| sent["result"].is_object())
            );
        }
        assert_eq!(site.send(&request.with("Accept", "text/html")).status, 406);
    }
    let listen = Request::get("/mcp").with("Mcp-Session-Id", &session).without("Accept");
    assert_eq!(site.send(&listen).header("content-type"), Some("text/event-stream"));
}

#[test]
fn only_a_session_of_2025_11_25_gets_an_empty_event() {
    let site = Site::start(&[]);
    for (version, empty_events) in [("2025-03-26", 0), ("2025-06-18", 0), ("2025-11-25", 1)] {
        let opening = Request::initialize_as(version, json!({}));
        let session = site.open(&opening);
        let ping = Request::in_session(&session, json!({ "id": 2, "method": "ping" }));
        let listening = site.send(&Request::get("/mcp").with("Mcp-Session-Id", &session));
        let responses =
            [site.send(&opening), site.send(&ping.without("Mcp-Protocol-Version")), listening];
        site.send(&Request::bare("DELETE", "/mcp").with("Mcp-Session-Id", &session));
        for mut response in responses {
            let body = response.events();
            assert_eq!(
                body.lines().filter(|line| line.trim() == "data:").count(),
                empty_events,
                "{body}"
            );
        }
    }
}

#[test]
fn a_trailing_slash_a_stale_session_and_empty_lists_are_served() {
    let site = Site::start(&[]);
    assert_has(site.send(&Request::simple_call().at("/mcp/")).ok(), &["simple"]);
    assert_has(
        site.send(&Request::simple_call().with("Mcp-Session-Id", "stale")).ok(),
        &["simple"],
    );
    let session =
        site.open(&Request::initialize_as("2025-11-25", json!([])).with("Mcp-Session-Id", "stale"));
    let send = |message| site.send(&Request::in_session(&session, message));
    assert!(
        send(json!({ "id": 2, "method": "tools/list", "params": [] })).result()["tools"].is_array()
    );
    let params = json!({ "name": "test_simple_text", "arguments": null });
    assert_has(
        send(json!({ "id": 3, "method": "tools/call", "params": params })).ok(),
        &["simple"],
    );
}

#[test]
fn a_batch_is_answered_in_a_session_of_2025_03_26() {
    let site = Site::start(&[]);
    let session = site.open(&Request::initialize_as("2025-03-26", json!({})));
    let post = |session: &str, batch: Value| {
        Request::post(batch.to_string()).with("Mcp-Session-Id", session)
    };
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/roots/list_changed" });
    let batch = json!([
        call(2, "wait", json!({ "ms": 50 })),
        notification,
        call(3, "test_simple_text", json!(null)),
        7
    ]);

    let mut streamed = site.send(&post(&session, batch.clone()));
    let streamed =
        std::iter::from_fn(|| streamed.message()).filter(|sent| sent["method"].is_null());
    let streamed = Vec::from_iter(streamed);
    let whole =
        site.send(&post(&session, batch.clone()).with("Accept", "application/json")).message();
    for replies in [streamed, whole.unwrap().as_array().unwrap().clone()] {
        let reply = |id: Value| replies.iter().find(|reply| reply["id"] == id).unwrap();
        assert_eq!(replies.len(), 3);
        assert_eq!(Reply(reply(json!(2))["result"].clone()).ok(), "Waited.");
        assert_has(Reply(reply(json!(3))["result"].clone()).ok(), &["simple"]);
        assert_eq!(reply(Value::Null)["error"]["code"], -32600);
    }
    assert_eq!(site.send(&post(&session, json!([notification]))).status, 202);
    assert_eq!(site.send(&post(&session, json!([]))).status, 400);
    assert_has(site.send(&post(&site.open_session(), batch)).text(), &["2025-03-26"]);
}

#[test]
fn unicode_line_breaks_are_escaped_in_both_forms() {
    let site = Site::start(&[]);
    let arguments = json!({ "arg1": "a\u{2028}b\u{2029}c\u{85}", "arg2": "é" });
    let get = Request::stateless(
        "prompts/get",
        json!({ "name": "test_prompt_with_arguments", "arguments": arguments }),
    );
    for body in [site.send(&get).events(), site.send(&get.without("Accept")).text()] {
        assert_has(body, &[r"a\u2028b\u2029c\u0085", "é"]);
    }
}
