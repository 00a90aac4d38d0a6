//! SQLite's worker processes, seen from outside.

use super::fixture::*;
use crate::support::*;
use rustix::process::{Pid, Signal, kill_process};
use std::fs;
use std::time::Duration;

/// Minutes inside one call of `instr`, where SQLite heeds no interrupt.
const ONE_SLOW_FUNCTION: &str =
    "select instr(hex(zeroblob(4000000)), hex(zeroblob(2000000)) || 'x')";

const TIMEOUT: Duration = Duration::from_secs(60);
const PROMPTLY: Duration = Duration::from_secs(1);

fn launcher(server: &Server) -> i32 {
    let mut launchers = children(server.pid() as i32);
    launchers.retain(|pid| {
        fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap().contains("__sqlite")
    });
    let [launcher] = launchers[..] else { panic!("a database has one launcher") };
    launcher
}

fn workers(server: &Server) -> Vec<i32> {
    children(launcher(server))
}

fn children(pid: i32) -> Vec<i32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    let lists =
        threads.filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("children")).ok());
    lists.collect::<String>().split_whitespace().map(|pid| pid.parse().unwrap()).collect()
}

/// The clock ticks that a process has used, while it lives.
fn ticks(pid: i32) -> Option<u64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let fields = Vec::from_iter(stat.rsplit_once(") ")?.1.split(' '));
    (fields[0] != "Z").then(|| fields[11].parse().unwrap())
}

fn kill(pid: i32) {
    kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap();
    let threads = || fs::read_dir(format!("/proc/{pid}/task")).map_or(0, Iterator::count);
    eventually(TIMEOUT, "the process is gone", || ticks(pid).is_none() && threads() <= 1);
}

fn begin_slow(server: &mut Server) -> (u64, i32) {
    begin(server, ONE_SLOW_FUNCTION)
}

/// Gives the call and its worker once that is well under way.
fn begin(server: &mut Server, sql: &str) -> (u64, i32) {
    server.query("select 1").ok();
    let [worker] = workers(server)[..] else { panic!("one worker serves one call at a time") };
    let call = server.begin("read_query", json!({ "query": sql }));
    eventually(TIMEOUT, "the worker is busy", || ticks(worker) > Some(15));
    (call, worker)
}

#[test]
fn one_slow_function_stops_at_the_deadline() {
    let shop = Shop::new(Engine::Sqlite, "");
    let mut server = shop.serve(&["--timeout", "3s"]);
    let (call, worker) = begin_slow(&mut server);
    assert_has(server.reply(call).error(), &["time"]);
    eventually(PROMPTLY, "the worker is gone", || ticks(worker).is_none());
    assert_eq!(server.rows("select 1"), json!([[1]]));
}

#[test]
fn one_slow_function_stops_when_cancelled() {
    let shop = Shop::new(Engine::Sqlite, "");
    let mut server = shop.serve(&["--timeout", "5m"]);
    let (call, worker) = begin_slow(&mut server);
    server.cancel(call);
    eventually(PROMPTLY, "the worker is gone", || ticks(worker).is_none());
    eventually(TIMEOUT, "it is reaped", || workers(&server).is_empty());
}

#[test]
fn a_busy_worker_does_not_outlive_the_server() {
    let shop = Shop::new(Engine::Sqlite, "");
    let mut server = shop.serve(&["--timeout", "5m"]);
    let (_, worker) = begin_slow(&mut server);
    let launcher = launcher(&server);
    server.kill();
    eventually(PROMPTLY, "the launcher is gone", || ticks(launcher).is_none());
    eventually(PROMPTLY, "the worker is gone", || ticks(worker).is_none());
}

#[test]
fn a_killed_worker_costs_at_most_its_own_call() {
    let shop = Shop::new(Engine::Sqlite, "");
    let mut server = shop.serve(&["--timeout", "5m"]);
    let (call, worker) = begin_slow(&mut server);
    kill(worker);
    assert_has(server.reply(call).error(), &["stopped unexpectedly"]);

    server.query("select 1").ok();
    workers(&server).into_iter().for_each(kill);
    assert_eq!(server.rows("select 2"), json!([[2]]));
}

#[test]
fn a_killed_launcher_is_named() {
    let shop = Shop::new(Engine::Sqlite, "");
    let mut server = shop.serve(&[]);
    for pid in [workers(&server)[0], launcher(&server)] {
        kill(pid);
    }
    assert_has(server.query("select 1").error(), &["launcher", "restart"]);
}

#[test]
fn a_slow_query_gives_way_to_a_writer() {
    let shop = Shop::new(Engine::Sqlite, "");
    let mut server = shop.serve(&["--timeout", "5m"]);
    let writer = rusqlite::Connection::open(&shop.location).unwrap();
    writer.busy_timeout(TIMEOUT).unwrap();
    for (sql, left) in [(ONE_SLOW_FUNCTION, 999), (ENDLESS, 998)] {
        let (call, _) = begin(&mut server, sql);
        writer.execute_batch(&format!("DELETE FROM numbers WHERE n > {left}")).unwrap();
        assert_has(server.reply(call).error(), &["waited 2 s to write", "WAL"]);
        assert_eq!(server.rows("select count(*) from numbers"), json!([[left]]));
    }
}

#[test]
fn workers_are_reused_bounded_and_get_no_environment() {
    let shop = Shop::new(Engine::Sqlite, "");
    let mut server = shop.serve(&["--timeout", "1m"]);
    let first = workers(&server);
    for sql in ["select * from numbers", "select nothing", "delete from orders", "select 1"] {
        server.query(sql);
    }
    assert_eq!((workers(&server), first.len()), (first.clone(), 1));
    assert_lacks(fs::read_to_string(format!("/proc/{}/environ", first[0])).unwrap(), &["XDG"]);

    let writer = rusqlite::Connection::open(&shop.location).unwrap();
    writer.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let calls = [(); 12].map(|()| server.begin("read_query", json!({ "query": "select 1" })));
    eventually(TIMEOUT, "each call has a worker", || workers(&server).len() == 12);
    drop(writer);
    calls.into_iter().for_each(|call| drop(server.reply(call).ok()));
    eventually(TIMEOUT, "the spare workers are gone", || workers(&server).len() == 8);
}
