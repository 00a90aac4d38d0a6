//! Messages that MCP would let a server refuse, as real clients send them.

use crate::support::*;
use std::{io::Write, process::Stdio};

fn call(id: u64, tool: &str, arguments: Value) -> Value {
    let params = json!({ "name": tool, "arguments": arguments });
    json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params })
}

fn speaking(version: &str) -> Server {
    let mut server =
        Server::spawn(&mut hazards_command(&["--timeout", "5m"]), Era::Handshake, json!({}));
    server.initialize(version);
    server
}

#[test]
fn null_and_an_empty_list_stand_for_an_empty_object() {
    for era in BOTH_ERAS {
        let mut server = Server::launch(&mut hazards_command(&[]), era, json!([]));
        for arguments in [json!(null), json!([]), json!({})] {
            server.call("remember", arguments).ok();
        }
    }
    let mut server =
        Server::launch(&mut hazards_command(&[]), Era::Handshake, json!({ "sampling": [] }));
    for params in [json!([]), json!(null), json!({ "_meta": [] })] {
        assert!(server.result("tools/list", params)["tools"].is_array());
    }
    assert_eq!(
        server.request("tools/call", json!({ "name": "remember", "arguments": [1] }))["error"]["code"],
        -32602
    );
}

#[test]
fn a_batch_from_a_client_of_2025_03_26_is_answered_with_one_array() {
    let mut server = speaking("2025-03-26");
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/roots/list_changed" });
    let text = |id| call(id, "text", json!({ "piece": "a", "times": 2 }));
    let batch = json!([
        call(90, "sleep", json!({ "amount": 50 })),
        notification,
        text(91),
        text(91),
        7,
        []
    ]);
    server.write(format!("{}\n{batch}\n", json!([notification])).as_bytes());
    let replies = server.message(Value::is_array);
    let summary = |reply: &Value| {
        format!(
            "{} {} {}",
            reply["id"], reply["result"]["content"][0]["text"], reply["error"]["code"]
        )
    };
    let mut replies = Vec::from_iter(replies.as_array().unwrap().iter().map(summary));
    replies.sort();
    let invalid = "null null -32600";
    assert_eq!(
        replies,
        ["90 \"slept\" null", "91 \"aa\" null", "91 null -32600", invalid, invalid]
    );

    server.write(
        format!("{}\n", json!([call(92, "sleep", json!({ "amount": 240_000 })), text(93)]))
            .as_bytes(),
    );
    server.cancel(92);
    assert_eq!(server.message(Value::is_array)[0]["id"], 93);
    assert!(server.take_unclaimed().is_empty());
}

#[test]
fn a_batch_is_refused_in_later_versions_and_over_its_limit() {
    for (version, count, reason) in [("2025-06-18", 1, "2025-03-26"), ("2025-03-26", 257, "256")] {
        let mut server = speaking(version);
        let batch = Value::from_iter((0..count).map(|id| call(100 + id, "remember", json!({}))));
        server.write(format!("{batch}\n").as_bytes());
        assert_has(server.message(|_| true)["error"]["message"].as_str().unwrap(), &[reason]);
    }
}

#[test]
fn unicode_line_breaks_are_escaped() {
    let mut command = hazards_command(&[]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut request = call(1, "text", json!({ "piece": "é\u{2028}\u{2029}\u{85}", "times": 2 }));
    request["params"]["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    writeln!(child.stdin.as_ref().unwrap(), "{request}").unwrap();
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(child.stdout.take().unwrap()));
    assert_has(lines.next().unwrap().unwrap(), &[&r"é\u2028\u2029\u0085".repeat(2)]);
    assert!(child.wait().unwrap().success());
}
