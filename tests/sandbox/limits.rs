//! Time, memory, handles and concurrent calls.

use crate::support::*;
use std::time::{Duration, Instant};

const PROMPTLY: Duration = Duration::from_millis(200);

fn endless_calls() -> [(&'static str, Value); 2] {
    [("spin", json!({})), ("sleep", json!({ "amount": 3_600_000 }))]
}

/// With one seat, a second call is answered only once the first is really gone.
fn await_free_seat(server: &mut Server) {
    server.call("sleep", json!({ "amount": 0 })).ok();
}

#[test]
fn a_spinning_or_sleeping_call_is_gone_promptly_at_its_deadline() {
    let timeout = Duration::from_millis(400);
    let mut server = hazards(&["--timeout", "400ms", "--max-calls", "1"]);
    assert_eq!(server.call("sleep", json!({ "amount": 100 })).ok(), "slept");
    for (tool, arguments) in endless_calls() {
        let start = Instant::now();
        assert_has(server.call(tool, arguments).error(), &["time limit of 400ms"]);
        await_free_seat(&mut server);
        assert!(
            (timeout..timeout + PROMPTLY).contains(&start.elapsed()),
            "{tool}: {:?}",
            start.elapsed()
        );
    }
}

#[test]
fn a_cancelled_call_is_gone_promptly_and_gets_no_reply() {
    for era in BOTH_ERAS {
        let mut server =
            Server::launch(&mut hazards_command(&["--max-calls", "1"]), era, json!({}));
        for (tool, arguments) in endless_calls() {
            let running = server.begin_and_see_running(tool, arguments.clone());
            let waiting = server.begin(tool, arguments);
            let start = Instant::now();
            server.cancel(waiting);
            server.cancel(running);
            await_free_seat(&mut server);
            assert!(start.elapsed() < PROMPTLY, "{tool}: {:?}", start.elapsed());
            assert_eq!(server.take_unclaimed(), Vec::<Value>::new());
        }
    }
}

#[test]
fn four_spinning_calls_do_not_hold_up_a_fifth() {
    let mut server = hazards(&["--timeout", "1m"]);
    for _ in 0..4 {
        server.begin_and_see_running("spin", json!({}));
    }
    for _ in 0..10 {
        let start = Instant::now();
        server.call("sleep", json!({ "amount": 0 })).ok();
        assert!(start.elapsed() < PROMPTLY, "{:?}", start.elapsed());
    }
}

#[test]
fn calls_beyond_the_limit_wait_and_their_wait_is_not_timed() {
    let mut server = hazards(&["--max-calls", "2", "--timeout", "500ms"]);
    let start = Instant::now();
    for call in [(); 8].map(|()| server.begin("sleep", json!({ "amount": 200 }))) {
        assert_eq!(server.reply(call).ok(), "slept");
    }
    assert!(start.elapsed() >= Duration::from_millis(800), "{:?}", start.elapsed());
}

#[test]
fn five_thousand_calls_at_once_are_each_answered_rightly() {
    let mut server = hazards(&[]);
    let calls =
        Vec::from_iter((0..5000).map(|number| {
            server.begin("text", json!({ "piece": number.to_string(), "times": 2 }))
        }));
    for (number, call) in calls.into_iter().enumerate() {
        assert_eq!(server.reply(call).ok(), format!("{number}{number}"));
    }
}

#[test]
fn memory_is_limited() {
    let mut server = hazards(&["--max-memory", "32MiB"]);
    assert_eq!(server.call("allocate", json!({ "amount": 20 })).ok(), "20");
    assert_has(
        server.call("allocate", json!({ "amount": 40 })).error(),
        &["memory limit of 32.0 MiB"],
    );
    assert_eq!(server.call("allocate", json!({ "amount": 20 })).ok(), "20");
}

#[test]
fn the_memory_limit_is_on_the_sum_of_a_components_memories() {
    let scratch = Scratch::new();
    let component = r#"(component
        (core module $twenty-mib (memory 320) (func (export "run") (result i32) i32.const 7))
        (core instance $first (instantiate $twenty-mib))
        (core instance $second (instantiate $twenty-mib))
        (func (export "run") (result u32) (canon lift (core func $second "run"))))"#;
    let plugin = scratch.write("two.wasm", wat::parse_str(component).unwrap());
    let call =
        |limit| Server::start(&["--plugin", &plugin, "--max-memory", limit]).call("run", json!({}));
    assert_eq!(call("48MiB").ok(), "7");
    assert_has(call("32MiB").error(), &["memory limit"]);
}

#[test]
fn the_stack_is_limited() {
    let mut server = hazards(&[]);
    assert_has(
        server.call("recurse", json!({ "amount": 100_000_000 })).error(),
        &["stack overflowed"],
    );
    server.call("recurse", json!({ "amount": 1000 })).ok();
}

#[test]
fn descriptors_handles_and_host_allocations_are_limited() {
    let scratch = Scratch::new();
    scratch.write("file", "");
    let mut server = hazards(&["--dir", &scratch.root]);
    for (kind, limit) in
        [("files", "128 open files"), ("listings", "128 open files"), ("pollables", "handles")]
    {
        assert_has(
            server.call("hoard", json!({ "kind": kind, "count": 100_000 })).error(),
            &[limit],
        );
        server.call("hoard", json!({ "kind": kind, "count": 100 })).ok();
    }
    #[cfg(target_os = "linux")]
    assert!(std::fs::read_dir(format!("/proc/{}/fd", server.pid())).unwrap().count() < 40);
    assert_eq!(server.call("random", json!({ "amount": 1000 })).ok(), "1000");
    server.call("random", json!({ "amount": 50_000_000 })).error();
}

#[test]
fn progress_and_logs_are_thinned_and_come_before_the_result() {
    let mut server = hazards(&["--timeout", "2m"]);
    server.result("logging/setLevel", json!({ "level": "info" }));
    server.result("tools/call", json!({ "name": "report", "arguments": { "amount": 20_000 }, "_meta": { "progressToken": "job" } }));
    let (progress, logs): (Vec<_>, Vec<_>) = server
        .take_unclaimed()
        .into_iter()
        .partition(|sent| sent["method"] == "notifications/progress");
    assert_eq!(
        progress[0]["params"],
        json!({ "progressToken": "job", "progress": 1.0, "total": 20_000.0, "message": "working" })
    );
    assert_eq!(progress.last().unwrap()["params"]["progress"], 20_000.0);
    assert!(progress.len() < 500 && logs.len() == 200, "{} and {}", progress.len(), logs.len());
}

#[test]
fn an_oversized_plugin_file_is_refused_unread() {
    let scratch = Scratch::new();
    let plugin = scratch.write("huge.wasm", b"\0asm\x0d\0\x01\0");
    std::fs::File::options().write(true).open(&plugin).unwrap().set_len(1 << 40).unwrap();
    assert_has(run(&["check", "--plugin", &plugin]).refused(), &["larger than the 128.0 MiB"]);
}
