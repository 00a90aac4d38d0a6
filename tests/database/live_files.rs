//! SQLite files that other programs write, lock and replace.

use super::fixture::*;
use crate::support::*;
use rusqlite::Connection;
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
#[cfg(unix)]
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

const COUNT: &str = "select count(*) from orders";

#[test]
fn a_wal_writer_is_seen_once_it_commits() {
    let shop = Shop::new(Engine::Sqlite, "PRAGMA journal_mode = WAL");
    let mut server = shop.serve(&[]);
    let writer = Connection::open(&shop.location).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE; DELETE FROM orders WHERE id = 105").unwrap();
    assert_eq!(server.rows(COUNT), json!([[3]]));
    writer.execute_batch("COMMIT").unwrap();
    assert_eq!(server.rows(COUNT), json!([[2]]));
    writer.execute_batch("CREATE VIRTUAL TABLE areas USING rtree(id, low, high)").unwrap();
    assert_eq!(server.rows("select count(*) from areas"), json!([[0]]));

    eventually(Duration::from_secs(10), "an idle server lets go of the log", || {
        writer.execute_batch("PRAGMA journal_mode = DELETE").is_ok()
    });
    assert_eq!(server.rows(COUNT), json!([[2]]));
}

#[test]
fn a_short_lock_is_waited_for_and_a_long_one_is_named() {
    let shop = Shop::new(Engine::Sqlite, "");
    let writer = Connection::open(&shop.location).unwrap();
    writer.execute_batch("BEGIN EXCLUSIVE; DELETE FROM orders WHERE id = 105").unwrap();
    let mut server = shop.serve(&["--timeout", "3s"]);
    assert!(server.query(COUNT).is_error());
    assert_has(server.stderr(), &["shop", "try again"]);

    let call = server.begin("read_query", json!({ "query": COUNT }));
    std::thread::sleep(Duration::from_millis(300));
    writer.execute_batch("COMMIT").unwrap();
    assert_eq!(server.reply(call).json()["rows"], json!([[2]]));
}

#[test]
fn a_cut_result_leaves_no_lock() {
    let shop = Shop::new(Engine::Sqlite, "");
    let mut server = shop.serve(&[]);
    assert_eq!(server.query("select * from numbers").json()["truncated"], true);
    shop.administer("DELETE FROM numbers");
    assert_eq!(server.rows("select * from numbers"), json!([]));
}

#[cfg(unix)]
#[test]
fn a_replaced_file_is_read_anew() {
    let scratch = Scratch::new();
    // Built alike, so that their sizes and SQLite's change counters are the same.
    let build = |word: &str| scratch.sqlite(word, &format!("CREATE TABLE t AS SELECT '{word}' w"));
    let path = build("one");
    let mut server = Server::start(&["--db", &path]);
    assert_eq!(server.rows("select w from t"), json!([["one"]]));
    fs::rename(build("two"), &path).unwrap();
    assert_eq!(server.rows("select w from t"), json!([["two"]]));
    fs::copy(build("six"), &path).unwrap();
    assert_eq!(server.rows("select w from t"), json!([["six"]]));

    fs::remove_file(&path).unwrap();
    assert_has(server.query("select w from t").error(), &["unavailable", &path]);
    assert!(!scratch.exists("one"));
    fs::rename(build("ten"), &path).unwrap();
    assert_eq!(server.rows("select w from t"), json!([["ten"]]));
}

#[test]
fn a_link_on_the_way_is_followed_anew() {
    let scratch = Scratch::new();
    let release = |name: &str, mode: &str| {
        let sql = format!("PRAGMA journal_mode = {mode}; CREATE TABLE t AS SELECT '{name}' w");
        scratch.sqlite(&format!("{name}/app.db"), &sql);
        fs::rename(scratch.symlink("next", name), scratch.path("current")).unwrap();
    };
    release("one", "DELETE");
    let mut server = Server::start(&["--db", &scratch.path("current/app.db")]);
    assert_eq!(server.rows("select w from t"), json!([["one"]]));
    for (name, mode) in [("two", "WAL"), ("elsewhere/six", "DELETE")] {
        release(name, mode);
        assert_eq!(server.rows("select w from t"), json!([[name]]));
    }
}

#[test]
fn side_files_may_come_and_go() {
    let shop = Shop::new(Engine::Sqlite, "");
    let mut server = shop.serve(&[]);
    for (left, mode) in [(5, "PERSIST"), (4, "WAL"), (3, "DELETE"), (2, "WAL"), (1, "TRUNCATE")] {
        let writer = Connection::open(&shop.location).unwrap();
        eventually(Duration::from_secs(10), "an idle server lets go of the log", || {
            writer.execute_batch(&format!("PRAGMA journal_mode = {mode}")).is_ok()
        });
        writer.execute_batch(&format!("DELETE FROM numbers WHERE n > {left}")).unwrap();
        assert_eq!(server.rows("select count(*) from numbers"), json!([[left]]), "{mode}");
    }
}

#[test]
fn a_log_that_its_last_writer_removed_is_made_again() {
    let shop = Shop::new(Engine::Sqlite, "PRAGMA journal_mode = WAL");
    let mut server = shop.serve(&[]);
    for left in [2, 1] {
        eventually(Duration::from_secs(10), "the log is removed", || {
            shop.administer(&format!("DELETE FROM numbers WHERE n > {left}"));
            shop.scratch.names("data") == ["shop.db"]
        });
        assert_eq!(server.rows("select count(*) from numbers"), json!([[left]]));
    }
}

#[cfg(unix)]
#[test]
fn wal_in_an_unwritable_folder_needs_immutable() {
    const NOBODY: u32 = 65534;
    let shop = Shop::new(Engine::Sqlite, "PRAGMA journal_mode = WAL");
    let set_mode = |path: &str, mode| {
        fs::set_permissions(shop.scratch.path(path), fs::Permissions::from_mode(mode)).unwrap();
    };
    // Root may write anywhere, so it runs a copy as someone else. Another process makes the copy,
    // since a file that a forking thread holds open for writing cannot be run.
    let executable = shop.scratch.path("enclos");
    Finished::of(Command::new("cp").args([env!("CARGO_BIN_EXE_enclos"), &executable])).ok();
    let check = |options: &str| {
        let mut command = Command::new(&executable);
        command.args(["call", "read_query", &format!("query={COUNT}")]);
        command.args(["--config", &shop.config(options)]).current_dir(&shop.scratch.root);
        command.env("XDG_CACHE_HOME", shop.scratch.path("cache"));
        if rustix::process::getuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        Finished::of(&mut command)
    };
    set_mode("", 0o777);
    set_mode("data", 0o555);
    let (plain, immutable) = (check(""), check("immutable = true"));
    set_mode("data", 0o755);
    assert_has(plain.refused(), &["WAL mode", "folder", "immutable = true"]);
    assert_has(immutable.ok(), &["[[3]]"]);
    assert_eq!(shop.scratch.names("data"), ["shop.db"]);
}

#[test]
fn immutable_never_misses_committed_changes() {
    let shop = Shop::new(Engine::Sqlite, "PRAGMA journal_mode = WAL");
    let writer = Connection::open(&shop.location).unwrap();
    writer.execute_batch("DELETE FROM orders").unwrap();
    let config = shop.config("immutable = true");
    assert_has(run(&["check", "--config", &config]).refused(), &["would miss", "shop.db-wal"]);
}
