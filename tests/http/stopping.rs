//! SIGTERM: no new connection, and no request lost.

use super::wire::{Request, Response, Site, TIMEOUT};
use crate::support::*;
use rustix::process::{Pid, Signal, kill_process};
use std::time::{Duration, Instant};
use std::{io::Write, net::TcpStream};

fn terminate(site: &Site) {
    kill_process(Pid::from_raw(site.process.pid() as i32).unwrap(), Signal::TERM).unwrap();
    eventually(TIMEOUT, "the port closes", || TcpStream::connect(&site.address).is_err());
}

#[track_caller]
fn assert_exits_soon(mut site: Site, code: i32) {
    let start = Instant::now();
    assert_eq!(site.process.close().code(), Some(code));
    assert!(start.elapsed() < Duration::from_secs(5), "{:?}", start.elapsed());
}

#[test]
fn running_and_queued_calls_finish() {
    let site = Site::start(&["--max-calls", "2"]);
    let session = site.open_session();
    let mut running = [site.begin_waiting(None, 2500), site.begin_waiting(Some(&session), 2500)];
    let mut queued = site.connect();
    queued.write_all(&Request::simple_call().bytes()).unwrap();
    terminate(&site);
    for response in &mut running {
        assert_eq!(response.ok(), "Waited.");
    }
    assert_has(Response::from(queued).ok(), &["simple"]);
    assert_exits_soon(site, 0);
}

#[test]
fn a_request_that_is_still_arriving_is_answered() {
    let site = Site::start(&[]);
    let bytes = Request::simple_call().bytes();
    let (start, end) = bytes.split_at(bytes.len() - 10);
    let (mut just_connected, mut slow) = (site.connect(), site.connect());
    slow.write_all(start).unwrap();
    terminate(&site);

    just_connected.write_all(&bytes).unwrap();
    let mut response = Response::from(just_connected);
    assert_eq!(response.header("connection"), Some("close"));
    assert_has(response.ok(), &["simple"]);

    std::thread::sleep(Duration::from_secs(2));
    slow.write_all(end).unwrap();
    assert_has(Response::from(slow).ok(), &["simple"]);
    assert_exits_soon(site, 0);
}

#[test]
fn idle_connections_and_event_streams_do_not_hold_it_up() {
    let site = Site::start(&[]);
    let _idle = (site.connect(), site.send(&Request::get("/healthz")));
    let mut events = site.send(&Request::get("/mcp").with("Mcp-Session-Id", &site.open_session()));
    let filter =
        json!({ "notifications": { "resourceSubscriptions": ["test://watched-resource"] } });
    let mut listening = site.send(&Request::stateless("subscriptions/listen", filter));
    assert_eq!(listening.message().unwrap()["method"], "notifications/subscriptions/acknowledged");
    terminate(&site);
    assert_exits_soon(site, 0);
    assert_eq!(events.message(), None);
    assert_eq!(listening.result()["resultType"], "complete");
}

#[test]
fn a_second_signal_stops_it_at_once() {
    let site = Site::start(&[]);
    let _running = site.begin_waiting(None, 240_000);
    terminate(&site);
    terminate(&site);
    assert_exits_soon(site, 130);
}
