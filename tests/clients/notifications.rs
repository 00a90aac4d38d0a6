//! Logs and progress reach a client that asks for them, before the result, and no other.

use super::{column, fixtures};
use crate::support::*;

/// The parameters of the notifications that came before the call's result.
fn heard_during(server: &mut Server, tool: &str, meta: Value) -> Value {
    server.result("tools/call", json!({ "name": tool, "_meta": meta }));
    column(&server.take_unclaimed().into(), "params")
}

fn levels_heard(server: &mut Server, least: &str) -> Value {
    let mut meta = json!({});
    match server.era {
        Era::Handshake => drop(server.result("logging/setLevel", json!({ "level": least }))),
        Era::Stateless => meta["io.modelcontextprotocol/logLevel"] = least.into(),
    }
    column(&heard_during(server, "test_logging_tool", meta), "level")
}

#[test]
fn logs_come_from_the_level_asked_for() {
    for era in BOTH_ERAS {
        let mut server = fixtures(era, &[]);
        assert_eq!(heard_during(&mut server, "test_logging_tool", json!({})), json!([]));
        assert_eq!(
            levels_heard(&mut server, "debug"),
            json!(["debug", "info", "warning", "error"])
        );
        assert_eq!(levels_heard(&mut server, "notice"), json!(["warning", "error"]));
        assert_eq!(levels_heard(&mut server, "critical"), json!([]));
    }
}

#[test]
fn without_a_handshake_a_level_holds_for_one_request() {
    let mut server = fixtures(Era::Stateless, &[]);
    assert_eq!(levels_heard(&mut server, "error"), json!(["error"]));
    assert_eq!(heard_during(&mut server, "test_logging_tool", json!({})), json!([]));
}

#[test]
fn progress_comes_in_order_with_the_requests_token() {
    for era in BOTH_ERAS {
        let mut server = fixtures(era, &[]);
        assert_eq!(heard_during(&mut server, "test_tool_with_progress", json!({})), json!([]));
        let heard =
            heard_during(&mut server, "test_tool_with_progress", json!({ "progressToken": "t" }));
        assert_eq!(column(&heard, "progress"), json!([0.0, 50.0, 100.0]));
        assert_eq!(column(&heard, "progressToken"), json!(["t", "t", "t"]));
    }
}
