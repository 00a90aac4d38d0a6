//! Start, garbage and the end of input.

use crate::support::*;
use std::io::{BufRead, BufReader, Write};
#[cfg(unix)]
use std::os::{fd::OwnedFd, unix::net::UnixStream};
use std::process::Stdio;
use std::time::{Duration, Instant};

#[test]
fn every_version_with_a_handshake_is_spoken() {
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut server = Server::spawn(&mut hazards_command(&[]), Era::Handshake, json!({}));
        let greeting = server.initialize(version);
        assert_eq!(
            (&greeting["protocolVersion"], &greeting["serverInfo"]["name"]),
            (&json!(version), &json!("enclos"))
        );
        assert_eq!(server.call("text", json!({ "piece": "a", "times": 1 })).ok(), "a");
    }
}

#[test]
fn a_stateless_client_needs_no_greeting_and_gets_progress() {
    let mut server = Server::spawn(&mut hazards_command(&[]), Era::Stateless, json!({}));
    let call = server.begin_and_see_running("sleep", json!({ "amount": 1 }));
    assert_eq!(server.reply(call).0["resultType"], "complete");
}

#[test]
fn garbage_is_answered_and_the_server_goes_on() {
    let mut server = Server::spawn(&mut hazards_command(&[]), Era::Handshake, json!({}));
    server.write(b"\n\r\n{\"jsonrpc\":\"2.0\",\"id\":900,\"result\":{}}\n\xef\xbb\xbf");
    server.initialize("2025-11-25");
    for (garbage, code) in [
        (&b"hello"[..], -32700),
        (b"\xff\xfe\0", -32700),
        (b"{\"jsonrpc\":", -32700),
        (b"[]", -32600),
        (b"42", -32600),
        (b"{}", -32600),
    ] {
        server.write(&[garbage, b"\r\n"].concat());
        assert_eq!(
            server.message(|sent| sent["id"].is_null())["error"]["code"],
            code,
            "{garbage:?}"
        );
    }
    assert_eq!(server.request("no/such/method", json!({}))["error"]["code"], -32601);
    assert_eq!(server.request("tools/call", json!({ "arguments": 7 }))["error"]["code"], -32602);
    server.call("remember", json!({})).ok();
}

#[test]
fn a_request_that_is_too_deep_or_too_large_fails_under_its_own_id() {
    let mut server = hazards(&[]);
    let (deep, large) =
        ("[".repeat(100_000) + &"]".repeat(100_000), format!("\"{}\"", "x".repeat(17 << 20)));
    for (value, cause) in [(deep, "recursion"), (large, "16 MiB")] {
        let call = format!(
            r#""jsonrpc":"2.0","method":"tools/call","params":{{"name":"text","arguments":{{"id":5,"piece":{value}}}}}"#
        );
        server.write(format!("{{\"id\":901,{call}}}\n{{{call},\"id\":902}}\n").as_bytes());
        for id in [901, 902] {
            assert_has(server.response(id)["error"]["message"].as_str().unwrap(), &[cause]);
        }
    }
    server.call("remember", json!({})).ok();
}

#[test]
fn at_the_end_of_input_quick_calls_are_answered_and_the_rest_stopped() {
    for era in BOTH_ERAS {
        let mut server = Server::launch(&mut hazards_command(&["--timeout", "1m"]), era, json!({}));
        let (endless, quick) =
            (server.begin("spin", json!({})), server.begin("sleep", json!({ "amount": 300 })));
        let start = Instant::now();
        assert!(server.close().success());
        assert!(start.elapsed() < Duration::from_secs(2), "{:?}", start.elapsed());
        assert_eq!(server.reply(quick).ok(), "slept");
        assert_has(server.reply(endless).error(), &["stopping"]);
    }
}

#[test]
fn an_idle_server_exits_at_once_even_with_a_listener() {
    assert_eq!(Finished::of(&mut hazards_command(&[])).ok(), "");
    let mut server = Server::launch(&mut hazards_command(&["--watch"]), Era::Stateless, json!({}));
    server.send("subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } }));
    server.message(|sent| sent["method"] == "notifications/subscriptions/acknowledged");
    let start = Instant::now();
    assert!(server.close().success());
    assert!(start.elapsed() < Duration::from_secs(1), "{:?}", start.elapsed());
}

const PING: &str = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}";
const PONG: &str = "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n";

#[cfg(unix)]
#[test]
fn stdio_may_be_a_socket_or_a_file() {
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let end = || Stdio::from(OwnedFd::from(theirs.try_clone().unwrap()));
    let mut child =
        enclos(&["serve"]).stdin(end()).stdout(end()).stderr(Stdio::null()).spawn().unwrap();
    writeln!(ours, "{PING}").unwrap();
    let mut line = String::new();
    BufReader::new(&ours).read_line(&mut line).unwrap();
    assert_eq!(line, PONG);
    drop(ours);
    assert!(child.wait().unwrap().success());

    let scratch = Scratch::new();
    let input = std::fs::File::open(scratch.write("in", PING)).unwrap();
    let output = std::fs::File::create(scratch.path("out")).unwrap();
    assert!(
        enclos(&["serve"])
            .stdin(input)
            .stdout(output)
            .stderr(Stdio::null())
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(scratch.text("out"), PONG);
}

#[test]
fn a_client_that_never_reads_the_log_does_not_stall_the_server() {
    let mut child = hazards_command(&[])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    let params = json!({ "name": "print", "arguments": { "line": "x".repeat(900), "times": 100 }, "_meta": meta });
    writeln!(
        child.stdin.as_ref().unwrap(),
        "{}",
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })
    )
    .unwrap();
    let reply = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert_has(reply, &["printed"]);
    assert!(child.wait().unwrap().success());
}
