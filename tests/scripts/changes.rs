//! A script's changes are one entry, and are all taken back if it fails.

use super::*;
use std::time::Duration;

pub fn furnished() -> Site {
    let site = Site::with(&[
        ("a", "first"),
        ("b", "second"),
        ("log", "one\n"),
        ("empty", ""),
        ("dir/c", "third"),
    ]);
    site.write("large", "0123456789".repeat(10_000));
    site
}

/// Every kind of change, by WASI and by the host's interface, some of them on top of others.
pub fn every_change() -> Vec<Value> {
    vec![
        steps(&[&["host-write", "a", "new"], &["append", "log", "two\n"], &["write", "made", "x"]]),
        steps(&[&["host-write", "empty", "full"], &["patch", "large", "50000", "x"]]),
        inner("write_file", json!({ "path": "log", "content": "three\n", "append": true })),
        inner("write_file", json!({ "path": "new/deep/d", "content": "fourth" })),
        inner("move_file", json!({ "source": "b", "destination": "new/b" })),
        inner("copy_file", json!({ "source": "dir", "destination": "copy" })),
        inner("write_file", json!({ "path": "large", "content": "small" })),
        steps(&[&["host-remove-tree", "dir"], &["write", "a", "newer"]]),
    ]
}

pub fn anchored(site: &Site, calls: Vec<Value>) -> Vec<Value> {
    let anchor = |mut call: Value| {
        for step in
            call["arguments"].get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten()
        {
            step[1] = format!("{}/{}", site.mount, step[1].as_str().unwrap()).into();
        }
        call
    };
    calls.into_iter().map(anchor).collect()
}

impl Server {
    /// Starts a script, and waits until it has made its calls.
    fn begin_until_spinning(&mut self, plan: Value) -> u64 {
        let call = json!({ "name": "relay", "arguments": plan, "_meta": { "progressToken": 1 } });
        let id = self.send("tools/call", call);
        self.message(|message| message["params"]["message"] == "spinning");
        id
    }
}

#[test]
fn the_changes_are_one_entry_that_one_undo_takes_back() {
    let site = furnished();
    let (before, mut server) = (site.tree(), site.serve_caller(&[]));
    let calls = anchored(&site, every_change());
    assert_lacks(server.call("relay", json!({ "calls": calls })).ok(), &["error"]);
    assert_eq!(
        [site.text("a"), site.text("log"), site.text("new/b")],
        ["newer", "one\ntwo\nthree\n", "second"]
    );
    let history = site.history();
    assert_eq!((history.len(), &history[0]["tool"]), (1, &json!("relay")));
    server.call("undo_change", json!({})).ok();
    assert!(site.tree() == before);
}

#[test]
fn whatever_stops_it_takes_all_back_with_a_history_or_without() {
    for flags in [&["--timeout", "2s"][..], &["--timeout", "2s", "--no-history"]] {
        let site = furnished();
        let (before, mut server) = (site.tree(), site.serve_caller(flags));
        for (then, cause) in [("fail", "gives up"), ("crash", "sky fell"), ("spin", "time limit")] {
            let plan = json!({ "calls": anchored(&site, every_change()), "then": then });
            assert_has(
                server.call("relay", plan).error(),
                &[cause, "13 changes were all taken back"],
            );
            assert!(site.tree() == before, "{then} {flags:?}");
        }
        assert!(site.history().is_empty());
        assert!(site.audit().iter().all(|line| line.get("changed").is_none()));
    }
}

#[test]
fn a_cancelled_script_is_taken_back() {
    let site = furnished();
    let (before, mut server) = (site.tree(), site.serve_caller(&[]));
    let plan = json!({ "calls": anchored(&site, every_change()), "then": "spin" });
    let id = server.begin_until_spinning(plan);
    assert_eq!(site.text("a"), "newer");
    server.cancel(id);
    eventually(Duration::from_secs(10), "the end of the script", || {
        site.scratch.text("audit.jsonl").contains("cancelled")
    });
    assert!(site.tree() == before && site.history().is_empty());
}

#[test]
fn a_script_is_taken_back_when_the_server_stops_or_after_it_is_killed() {
    for is_killed in [false, true] {
        let site = Site::new();
        let replace = |number: u32| {
            let path = site.write(&number.to_string(), "old");
            inner("write_file", json!({ "path": path, "content": "new" }))
        };
        let plan = json!({ "calls": Vec::from_iter((0..500).map(replace)), "then": "spin" });
        let (before, mut server) = (site.tree(), site.serve_caller(&["--timeout", "2m"]));
        server.begin_until_spinning(plan);
        if is_killed {
            server.kill();
            assert!(site.history().is_empty());
        } else {
            assert!(server.close().success());
        }
        assert!(site.tree() == before);
    }
}

#[test]
fn a_rollback_never_loses_what_somebody_has_saved_meanwhile() {
    let site = furnished();
    let mut server = site.serve_caller(&["--timeout", "2s"]);
    let plan = json!({ "calls": [inner("write_file", json!({ "path": "a", "content": "new" }))], "then": "spin" });
    let id = server.begin_until_spinning(plan);
    site.write("a", "the person's");
    assert_has(
        server.reply(id).error(),
        &["not taken back", "has changed since", "change 1 in the history"],
    );
    assert_eq!(site.text("a"), "the person's");
}

#[test]
fn a_file_that_changes_between_the_scripts_read_and_its_write_is_not_overwritten() {
    for (first, expected) in [("", "edited!"), ("write_file(path='other', content='')", "edited")] {
        let site = Site::with(&[("a", "old")]);
        let mut server = site.serve(&[]);
        let code = format!(
            "{first}\ntext = read_text_file(path='a')\n\
             while 'go' not in list_directory(path='.'): pass\n\
             write_file(path='a', content=text + '!')"
        );
        let id = server.begin("run_script", json!({ "code": code }));
        eventually(Duration::from_secs(300), "the read", || {
            site.scratch.text("audit.jsonl").contains("read_text_file")
        });
        site.write("a", "edited");
        site.write("go", "");
        // Before its first change it is run again. After it, it fails.
        assert_eq!(server.reply(id).is_error(), !first.is_empty());
        assert_eq!(
            (site.text("a"), site.names("")),
            (expected.into(), vec!["a".into(), "go".into()])
        );
    }
}

#[test]
fn an_error_that_the_script_catches_takes_nothing_back() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    let code = "write_file(path='a', content='x')\ntry:\n  read_text_file(path='b')\nexcept Exception as e:\n  print(e)";
    assert_has(server.script(code).ok(), &["read_text_file: "]);
    assert_has(
        server.script("write_file(path='b', content='')\n1/0").error(),
        &["line 2", "one change was taken back"],
    );
    assert_has(server.script("1/0").error(), &["Nothing was changed."]);
    assert_eq!(site.names(""), ["a"]);
}

#[test]
fn a_script_can_undo_but_then_changes_nothing_else() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    server.script("write_file(path='a', content='x')").ok();
    let reply = server.script("undo_change()\nwrite_file(path='b', content='')");
    assert_has(reply.error(), &["can make no other", "taken back"]);
    assert_has(server.dry_run("undo_change()").ok(), &["removed"]);
    assert_eq!(site.names(""), ["a"]);
    server.script("undo_change()").ok();
    assert!(site.names("").is_empty());
}
