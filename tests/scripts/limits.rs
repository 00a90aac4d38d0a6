//! One deadline, memory limit and write quota cover a script and its calls.

use super::*;

fn amount(tool: &str, amount: u32) -> Value {
    inner(tool, json!({ "amount": amount }))
}

#[test]
fn the_calls_share_the_scripts_time() {
    let site = Site::new();
    let mut server = site.serve_caller(&["--timeout", "1s"]);
    server.call("relay", json!({ "calls": [amount("sleep", 300)] })).ok();
    let reply = server.call("relay", json!({ "calls": [amount("sleep", 300)], "rounds": 4 }));
    assert_has(reply.error(), &["time limit of 1s"]);
    assert_has(server.script("while True: pass").error(), &["time limit of 1s"]);
}

#[test]
fn a_tools_own_limits_hold_within_a_script_that_has_larger_ones() {
    let site = Site::new();
    let keys = "call-tools = true\nwrite = ['site']\n\
        limits = { timeout = '1m', max-memory = '200MiB', max-write = '1MiB' }\n\
        [limits]\ntimeout = '500ms'\nmax-memory = '20MiB'\nmax-write = '100B'";
    let mut server = site.serve_guests(keys, &[]);
    let calls = [
        amount("sleep", 5000),
        amount("allocate", 30),
        steps(&[&["fill", "a", "101"]]),
        amount("allocate", 10),
    ];
    let outcomes = server.call("relay", json!({ "calls": calls })).json();
    for (index, limit) in ["--timeout", "--max-memory", "--max-write"].into_iter().enumerate() {
        assert_has(error_of(&outcomes[index]), &[limit]);
    }
    assert_eq!(outcomes[3]["ok"], "10");
}

#[test]
fn the_calls_share_the_scripts_memory() {
    let site = Site::new();
    let mut server = site.serve_caller(&["--max-memory", "64MiB"]);
    let mut holding = |hold| {
        server
            .call("relay", json!({ "calls": [amount("allocate", 40)], "hold": hold, "rounds": 3 }))
            .json()
    };
    assert_eq!(holding(10)[0]["ok"], "40");
    assert_has(error_of(&holding(40)[0]), &["memory limit", "what the script holds"]);
    assert_has(server.script("'x' * 100_000_000").error(), &["memory limit"]);
}

#[test]
fn the_calls_share_one_write_quota() {
    let site = Site::new();
    let mut server = site.serve_caller(&["--max-write", "1000"]);
    let calls = ["a", "b", "c"]
        .map(|name| inner("write_file", json!({ "path": name, "content": "x".repeat(400) })));
    for _ in 0..2 {
        let outcomes = server.call("relay", json!({ "calls": calls })).json();
        assert_has(error_of(&outcomes[2]), &["--max-write"]);
        assert_eq!(site.names(""), ["a", "b"]);
    }
}

#[test]
fn a_script_is_stopped_after_ten_thousand_calls() {
    let site = Site::new();
    let mut server = site.serve_caller(&["--timeout", "1m"]);
    let mut calling = |rounds| {
        server.call("relay", json!({ "calls": [inner("relay", json!({}))], "rounds": rounds }))
    };
    calling(10_000).ok();
    assert_has(calling(20_000).error(), &["limit of 10000 calls"]);
    assert_eq!(site.audit().len(), 20_002);
}

#[test]
fn scripts_need_one_slot_each() {
    let site = Site::with(&[("a.txt", "text")]);
    let mut server = Server::start(&[&site.mount, "--max-calls", "1"]);
    let code = "[read_text_file(path='a.txt') for _ in range(20)][-1]";
    let ids = [(); 8].map(|()| server.begin("run_script", json!({ "code": code })));
    ids.into_iter().for_each(|id| assert_eq!(server.reply(id).ok(), "text"));
}

#[test]
fn a_first_compile_is_not_counted_in_the_scripts_time() {
    let site = Site::with(&[("a.txt", "text")]);
    let config = site.configure(&format!(
        "[plugins.caller]\npath = '{}'\ncall-tools = true\nread = ['site']",
        guest("guest-caller")
    ));
    let mut command = enclos(&["serve", "--config", &config, "--timeout", "300ms"]);
    command.env("XDG_CACHE_HOME", site.scratch.path("cache"));
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));
    assert_eq!(server.relay("read_text_file", json!({ "path": "a.txt" }))["ok"], "text");
}
