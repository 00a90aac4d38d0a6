//! `--audit`.

use crate::support::*;
#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process};
use std::time::Duration;

fn lines(scratch: &Scratch) -> Vec<Value> {
    with_portable_paths(&scratch.text("audit.jsonl"))
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

#[test]
fn each_call_is_one_line_with_its_outcome_and_denials() {
    let scratch = Scratch::new();
    let mut server = hazards(&[
        "--rw",
        &scratch.mkdir("mount"),
        "--audit",
        &scratch.path("audit.jsonl"),
        "--timeout",
        "1s",
        "--max-memory",
        "16MiB",
        "--deny-tools",
        "print",
    ]);
    let arguments = json!({ "steps": [["read", ".env"], ["write", legal("line\nbreak"), "x"]] });
    server.call("as_writer", arguments.clone()).ok();
    server.call("fail", json!({ "amount": 1 })).error();
    server.call("fail", json!({})).error();
    server.request("tools/call", json!({ "name": "print" }));
    server.call("spin", json!({})).error();
    server.call("crash", json!({ "amount": 0 })).error();
    server.call("allocate", json!({ "amount": 1000 })).error();
    let running = server.begin_and_see_running("spin", json!({}));
    server.cancel(running);
    eventually(Duration::from_secs(5), "the cancelled call is logged", || {
        lines(&scratch).len() == 8
    });

    let lines = lines(&scratch);
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| &line["outcome"])),
        ["ok", "error", "refused", "refused", "timeout", "trap", "limit", "cancelled"]
    );
    let first = &lines[0];
    assert_eq!(
        Vec::from_iter(first.as_object().unwrap().keys()),
        [
            "v",
            "time",
            "tool",
            "plugin",
            "sha256",
            "arguments",
            "outcome",
            "ms",
            "denied",
            "client",
            "changed",
            "change"
        ]
    );
    assert_eq!(
        json!([first["v"], first["tool"], first["plugin"], first["arguments"]]),
        json!([1, "as_writer", "guest_hazards", arguments])
    );
    assert_eq!(
        first["denied"],
        json!([format!(
            "cannot read {}: the operator hides this name",
            scratch.path("mount/.env")
        )])
    );
    assert!(
        humantime::parse_rfc3339(first["time"].as_str().unwrap()).is_ok()
            && first["sha256"].as_str().unwrap().len() == 64
    );
    assert!(lines[4]["ms"].as_f64().unwrap() >= 1000.0);
}

#[test]
fn arguments_and_denials_are_capped_and_hold_no_password() {
    let scratch = Scratch::new();
    let mut server =
        hazards(&["--rw", &scratch.mkdir("mount"), "--audit", &scratch.path("audit.jsonl")]);
    server.call("text", json!({ "piece": "é".repeat(100_000), "times": 0 })).ok();
    server.call("as_writer", json!({ "steps": Vec::from_iter((0..500).map(|number| json!(["read", format!("{number}.pem")]))) })).ok();
    server.call("text", json!({ "piece": "postgres://me:hunter2@db/shop", "times": 0 })).ok();
    let lines = lines(&scratch);
    assert_has(lines[0]["arguments"]["piece"].as_str().unwrap(), &["200000 bytes in all"]);
    assert_eq!(lines[1]["denied"].as_array().unwrap().len(), 16);
    assert_eq!(lines[2]["arguments"]["piece"], "postgres://me:***@db/shop");
    assert!(scratch.bytes("audit.jsonl").len() < 10_000);
}

#[test]
fn an_earlier_log_is_kept_even_if_its_last_line_is_torn() {
    let scratch = Scratch::new();
    let earlier = "{\"v\":1,\"tool\":\"old\"}\n{\"v\":1,\"to";
    hazards(&["--audit", &scratch.write("audit.jsonl", earlier)]).call("remember", json!({})).ok();
    assert!(scratch.text("audit.jsonl").starts_with(earlier));
    assert_eq!(
        Vec::from_iter(lines(&scratch).iter().map(|line| &line["tool"])),
        ["old", "remember"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn no_call_runs_while_the_log_cannot_be_written() {
    let scratch = Scratch::new();
    let mount = scratch.mkdir("mount");
    hazards(&["--rw", &mount, "--audit", "/dev/full"])
        .denies(&["write", "new", "x"], "audit log cannot be written");
    let mut server = hazards(&["--rw", &mount, "--audit", &scratch.path("audit.jsonl")]);
    server.allows(&["write", "twin", "x"]);
    std::fs::remove_file(scratch.path("audit.jsonl")).unwrap();
    server.denies(&["write", "new", "x"], "it was deleted");
    assert_eq!(scratch.names("mount"), ["twin"]);
}

#[test]
fn a_waiting_call_does_not_run_once_the_log_has_failed() {
    let scratch = Scratch::new();
    let (mount, log) = (scratch.mkdir("mount"), scratch.path("audit.jsonl"));
    let mut server = hazards(&["--rw", &mount, "--audit", &log, "--max-calls", "1"]);
    let running = server.begin_and_see_running("spin", json!({}));
    let waiting = server.begin("as_writer", json!({ "steps": [["write", "new", "x"]] }));
    server.result("ping", json!({}));
    server.result("ping", json!({}));
    std::fs::remove_file(log).unwrap();
    server.cancel(running);
    assert_has(server.reply(waiting).error(), &["it was deleted"]);
    assert!(scratch.names("mount").is_empty());
}

#[test]
fn masking_takes_passwords_and_nothing_else() {
    let scratch = Scratch::new();
    let mut server = hazards(&["--audit", &scratch.path("audit.jsonl")]);
    let query =
        "select 'http://x:80', salary from staff where mail like '%@%' or 'http://x:80/a@b'";
    let at_the_cut = format!("{}postgres://me:hunter2{}@db", " ".repeat(975), "2".repeat(50));
    let arguments = json!({ "query": query, "cut": at_the_cut, "dbPassword": "hunter2", "many": "password=hunter2 ".repeat(200_000) });
    server.call("remember", arguments);
    assert_eq!(lines(&scratch)[0]["arguments"]["query"], query);
    assert_lacks(scratch.text("audit.jsonl"), &["hunter"]);
}

#[cfg(unix)]
#[test]
fn a_call_from_the_shell_that_is_interrupted_is_logged() {
    let scratch = Scratch::new();
    let (plugin, log) = (guest("guest-hazards"), scratch.path("audit.jsonl"));
    let steps = r#"steps=[["write", "started", ""], ["host-write-and-hang", "/never", ""]]"#
        .replace("/never", &scratch.path("never"));
    let mut command =
        enclos(&["call", "as_writer", &steps, "--no-builtins", "--rw-plugin", &plugin]);
    command.args(["--rw", &scratch.root, "--audit", &log]).stderr(std::process::Stdio::null());
    let mut child = command.spawn().unwrap();
    eventually(Duration::from_secs(60), "the call runs", || scratch.exists("started"));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(lines(&scratch)[0]["outcome"], "cancelled");
}
