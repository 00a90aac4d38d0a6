//! What one client on stdio can make the server hold.
#![cfg(target_os = "linux")]

use crate::support::*;
use std::io::{BufRead, BufReader, Write};
use std::{process::Stdio, time::Duration};

fn peak_mib(pid: u32) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.split_whitespace().next().unwrap().parse::<usize>().unwrap() >> 10
}

#[test]
fn refusing_a_large_argument_costs_little_more_than_parsing_it() {
    let mut server = hazards(&[]);
    server.call("remember", json!({})).ok();
    let before = peak_mib(server.pid());
    // Each of a million items is wrong, and takes 72 bytes once parsed.
    let error = server.call("as_nobody", json!({ "steps": vec![12_345_678; 1_000_000] })).error();
    assert_has(error, &["argument `steps.0`"]);
    let growth = peak_mib(server.pid()) - before;
    assert!(growth < 200, "{growth} MiB");
}

#[test]
fn calls_pause_while_the_client_does_not_read() {
    const CALLS: usize = 60;
    let scratch = Scratch::new();
    let audit = scratch.path("audit.jsonl");
    let mut command = hazards_command(&[
        "--max-calls",
        "2",
        "--max-chars",
        "1000000",
        "--timeout",
        "5m",
        "--audit",
        &audit,
    ]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    let arguments = json!({ "piece": "🌻".repeat(10), "times": 100_000 });
    let params = json!({ "name": "text", "arguments": arguments, "_meta": meta });
    for id in 0..CALLS {
        let call = json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params });
        writeln!(child.stdin.as_ref().unwrap(), "{call}").unwrap();
    }
    // 34 replies of 4 MB pass 128 MiB.
    let finished = || std::fs::read_to_string(&audit).unwrap_or_default().lines().count();
    eventually(Duration::from_secs(300), "the queue fills", || finished() >= 34);
    std::thread::sleep(Duration::from_secs(2));
    assert!(finished() <= 42, "{}", finished());
    assert_eq!(
        BufReader::new(child.stdout.take().unwrap()).split(b'\n').take(CALLS).count(),
        CALLS
    );
    assert!(child.wait().unwrap().success());
}
