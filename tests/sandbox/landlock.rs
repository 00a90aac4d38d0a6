//! Landlock. Where the kernel lacks it, these tests check that the server says so and still works.

use crate::support::*;
use std::time::Duration;

#[test]
fn check_prints_the_rules_that_are_in_force() {
    let scratch = Scratch::new();
    let (input, output) = (scratch.mkdir("in"), scratch.mkdir("out"));
    let report: Value = serde_json::from_str(
        &run(&["check", "--json", "--no-builtins", "--dir", &input, "--rw", &output]).ok(),
    )
    .unwrap();
    let landlock = &report["landlock"];
    if !kernel_has_landlock() {
        return assert_eq!(
            (&landlock["in_force"], &landlock["rules"]),
            (&json!(false), &json!([]))
        );
    }
    assert_eq!(landlock["in_force"], true, "{landlock}");
    let rules = landlock["rules"].as_array().unwrap();
    assert!(rules.contains(&json!({ "right": "read", "path": input, "why": "mount" })));
    assert!(rules.contains(&json!({ "right": "write", "path": output, "why": "mount" })));
    assert_eq!(rules.len(), 4, "only the cache and the history besides: {landlock}");
}

/// A watched plugin is the one file that the host opens by a path that others can redirect.
#[test]
fn the_host_itself_cannot_read_beyond_the_grants() {
    let scratch = Scratch::new();
    let answering = |number| constant_component("answer", number);
    let plugin = scratch.write("plugins/answer.wasm", answering(1));
    let mut server = Server::start(&["--watch", "--plugin", &plugin]);

    std::fs::remove_file(&plugin).unwrap();
    scratch.symlink("plugins/answer.wasm", &scratch.write("elsewhere/answer.wasm", answering(2)));
    let (logged, answer) =
        if kernel_has_landlock() { ("Permission denied", "1") } else { ("reloaded", "2") };
    eventually(Duration::from_secs(10), logged, || server.stderr().contains(logged));
    assert_eq!(server.call("answer", json!({})).ok(), answer);

    std::fs::remove_file(&plugin).unwrap();
    scratch.write("plugins/answer.wasm", answering(3));
    eventually(Duration::from_secs(10), "the twin loads", || {
        server.call("answer", json!({})).ok() == "3"
    });
}

#[test]
fn a_sqlite_file_opens_nothing_beside_it() {
    let home = Scratch::new();
    let (shop, plugin) = (home.sqlite("shop.db", "CREATE TABLE t (n)"), "plugins/answer.wasm");
    let report: Value =
        serde_json::from_str(&run(&["check", "--json", "--db", &shop]).ok()).unwrap();
    assert_eq!(report["databases"][0]["tables"], 1);
    let landlock = &report["landlock"];
    if !kernel_has_landlock() {
        return assert_eq!(landlock["workers"], json!({}));
    }
    assert_eq!(landlock["rules"].as_array().unwrap().len(), 1, "only the cache: {landlock}");
    let in_home = landlock["workers"]["shop"].as_array().unwrap().iter().filter_map(|rule| {
        Some(format!(
            "{} {}",
            rule["right"].as_str()?,
            rule["path"].as_str()?.strip_prefix(&home.root)?
        ))
    });
    assert_eq!(
        Vec::from_iter(in_home),
        ["read /shop.db", "read /shop.db-journal", "read /shop.db-wal", "write /shop.db-shm"]
    );
    assert_has(run(&["check", "--db", &shop]).ok(), &["workers of shop", "shop.db-shm"]);

    let watched = home.write(plugin, constant_component("answer", 1));
    let mut server = Server::start(&["--watch", "--plugin", &watched, "--db", &shop]);
    std::fs::remove_file(&watched).unwrap();
    home.symlink(plugin, &home.write("beside.wasm", constant_component("answer", 2)));
    eventually(Duration::from_secs(10), "denied", || server.stderr().contains("Permission denied"));
    assert_eq!(
        server.call("read_query", json!({ "query": "select * from t" })).json()["rows"],
        json!([])
    );
}

/// A confined worker cannot open the journal that appears beside its database, and is replaced.
#[test]
fn a_sqlite_worker_is_confined_to_the_files_that_it_found() {
    for (flags, is_confined) in [(&[][..], kernel_has_landlock()), (&["--no-landlock"], false)] {
        let scratch = Scratch::new();
        let shop = scratch.sqlite("shop.db", "CREATE TABLE t (n)");
        let mut server = Server::start(&[&["--db", &shop], flags].concat());
        let before = worker_of(&shop);
        scratch.sqlite("shop.db", "PRAGMA journal_mode = PERSIST; INSERT INTO t VALUES (7)");
        let reply = server.call("read_query", json!({ "query": "select * from t" }));
        assert_eq!(reply.json()["rows"], json!([[7]]));
        eventually(Duration::from_secs(10), "one worker", || worker_of(&shop).len() == 1);
        assert_eq!((before.len(), worker_of(&shop) != before), (1, is_confined));
    }
}

/// Speaks to a worker as a server would whose code had been taken over.
#[test]
fn a_store_worker_writes_only_in_the_cache_whatever_folder_it_is_told() {
    use std::io::{Read, Write};
    use std::process::Stdio;
    let frame = |parts: &[&[u8]]| {
        let body = parts.concat();
        [&(body.len() as u32).to_le_bytes()[..], &body].concat()
    };
    let text = |text: &str| postcard::to_stdvec(text).unwrap();
    let scratch = Scratch::new();
    for (folder, is_written) in [("cache/own", true), ("elsewhere", !kernel_has_landlock())] {
        let file = scratch.write(&format!("{folder}/rows.db"), "");
        let mut command = enclos(&["__store-worker", "1000000", &scratch.path("cache")]);
        let mut worker = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (begin, attach, execute, some, no_params) = ([0, 10, 0], [4], [6], [1], [0]);
        let requests = [
            frame(&[&some, &text(&scratch.path(folder))]),
            frame(&[&begin]),
            frame(&[&attach, &text("c"), &some, &text(&file)]),
            frame(&[&execute, &text("create table c.t(n)"), &no_params]),
        ];
        worker.stdin.as_mut().unwrap().write_all(&requests.concat()).unwrap();
        let (replies, mut length) = (worker.stdout.as_mut().unwrap(), [0; 4]);
        for _ in 0..2 {
            let body = replies.read_exact(&mut length).map_or(0, |()| u32::from_le_bytes(length));
            replies.read_exact(&mut vec![0; body as usize]).unwrap();
        }
        worker.wait().unwrap();
        assert_eq!(std::fs::metadata(&file).unwrap().len() > 0, is_written, "{folder}");
    }
}

fn worker_of(database: &str) -> Vec<std::path::PathBuf> {
    let start = format!("enclos\0__sqlite-worker\0{database}\0");
    let processes = std::fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().path());
    let is_worker = |process: &std::path::PathBuf| {
        std::fs::read(process.join("cmdline")).is_ok_and(|line| line.starts_with(start.as_bytes()))
    };
    processes.filter(is_worker).collect()
}

fn kernel_has_landlock() -> bool {
    use landlock::{AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr};
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::Refer)
        .is_ok()
}
