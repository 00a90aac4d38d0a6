use super::wire::{Request, Site};
use crate::support::*;

const LONG: u64 = 240_000;

#[test]
fn a_stateless_request_needs_no_earlier_one() {
    let (first, second) = (Site::start(&[]), Site::start(&[]));
    let mut listing = first.send(&Request::stateless("tools/list", json!({})));
    assert_eq!(listing.header("mcp-session-id"), None);
    assert_eq!(listing.result()["tools"][0]["name"], "test_simple_text");

    let mut call = second.send(&Request::simple_call());
    assert_eq!(call.header("mcp-session-id"), None);
    assert_eq!(call.ok(), "This is a simple text response for testing.");
}

#[test]
fn a_stateless_calls_logs_come_on_its_own_stream() {
    let site = Site::start(&[]);
    let meta = json!({ "io.modelcontextprotocol/logLevel": "error" });
    let mut response = site.send(&Request::stateless(
        "tools/call",
        json!({ "name": "test_logging_tool", "_meta": meta }),
    ));
    assert_eq!(response.message().unwrap()["params"]["level"], "error");
    assert_eq!(response.ok(), "Logged.");
}

#[test]
fn a_session_has_its_own_log_level_and_ends_on_delete() {
    let site = Site::start(&[]);
    let (verbose, quiet) = (site.open_session(), site.open_session());
    let send = |session: &str, method: &str, params: Value| {
        site.send(&Request::in_session(
            session,
            json!({ "id": 2, "method": method, "params": params }),
        ))
    };
    send(&verbose, "logging/setLevel", json!({ "level": "error" })).result();
    let call = |session| send(session, "tools/call", json!({ "name": "test_logging_tool" }));
    let mut events = [&verbose, &quiet]
        .map(|session| site.send(&Request::get("/mcp").with("Mcp-Session-Id", session)));
    assert_eq!(call(&quiet).ok(), call(&verbose).ok());
    assert_eq!(events[0].message().unwrap()["params"]["level"], "error");

    site.send(&Request::bare("DELETE", "/mcp").with("Mcp-Session-Id", &quiet));
    assert_eq!(events[1].message(), None);
    assert_eq!(call(&quiet).status, 404);
}

/// With one slot, the next runs only if the first has really stopped.
fn assert_cancels(cancel: impl FnOnce(&Site)) {
    let scratch = Scratch::new();
    let site = Site::start(&["--max-calls", "1", "--audit", &scratch.path("audit.jsonl")]);
    cancel(&site);
    assert_has(site.send(&Request::simple_call()).ok(), &["simple"]);
    let is_recorded = || scratch.text("audit.jsonl").contains(r#""outcome":"cancelled""#);
    eventually(std::time::Duration::from_secs(10), "the audit log has it", is_recorded);
}

#[test]
fn closing_the_connection_cancels_a_stateless_call() {
    assert_cancels(|site| drop(site.begin_waiting(None, LONG)));
}

#[test]
fn closing_the_connection_cancels_a_call_that_has_sent_nothing_yet() {
    assert_cancels(|site| {
        site.send(&Request::simple_call()).ok();
        let call = Request::stateless(
            "tools/call",
            json!({ "name": "wait", "arguments": { "ms": LONG } }),
        );
        let mut stream = site.connect();
        std::io::Write::write_all(&mut stream, &call.bytes()).unwrap();
        std::thread::sleep(std::time::Duration::from_secs(1));
    });
}

#[test]
fn a_notification_cancels_a_call_in_a_session() {
    assert_cancels(|site| {
        let session = site.open_session();
        let _running = site.begin_waiting(Some(&session), LONG);
        let cancel = json!({ "method": "notifications/cancelled", "params": { "requestId": 7 } });
        assert_eq!(site.send(&Request::in_session(&session, cancel)).status, 202);
    });
}

#[test]
fn ending_a_session_cancels_its_calls() {
    assert_cancels(|site| {
        let session = site.open_session();
        let _running = site.begin_waiting(Some(&session), LONG);
        site.send(&Request::bare("DELETE", "/mcp").with("Mcp-Session-Id", &session));
    });
}

#[test]
fn a_malformed_request_is_refused_and_the_server_goes_on() {
    let site = Site::start(&[]);
    for (request, status) in [
        (Request::get("/"), 404),
        (Request::bare("PUT", "/mcp"), 405),
        (Request::simple_call().with("Content-Type", "text/plain"), 415),
        (Request::simple_call().with("Mcp-Name", "wait"), 400),
        (Request::post("{".into()), 400),
        (Request::post("[".repeat(100_000)), 400),
    ] {
        assert_eq!(
            site.send(&request).status,
            status,
            "{:.300}",
            String::from_utf8_lossy(&request.bytes())
        );
    }
    assert_has(site.send(&Request::simple_call()).ok(), &["simple"]);
}
