//! Environment, network, state and standard streams.

use crate::support::*;
use std::net::{TcpListener, UdpSocket};
use std::time::Duration;

#[test]
fn a_call_has_none_of_the_servers_environment_arguments_or_input() {
    let scratch = Scratch::new();
    let mut command = hazards_command(&[
        "--rw",
        &scratch.root,
        "--db",
        &scratch.sqlite("shop.db", "create table t (x)"),
    ]);
    let mut server = Server::launch(command.env("API_KEY", "SECRET"), Era::Handshake, json!({}));
    assert_eq!(
        server.call("surroundings", json!({})).json(),
        json!({ "environment": [["TMPDIR", "/.enclos-tmp"]], "arguments": [], "stdin": "", "preopens": 1, "mounts": 0, "home": null, "databases": [], "settings": {} })
    );
}

#[test]
fn a_call_has_no_network() {
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (tcp_port, udp_port) = (tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port());
    let mut server = hazards(&[]);
    for (how, port) in [("tcp", tcp_port), ("udp", udp_port), ("listen", 0), ("resolve", tcp_port)]
    {
        assert_has(
            server.call("connect", json!({ "how": how, "port": port })).error(),
            &["plugins have no network"],
        );
    }
    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    assert!(tcp.accept().is_err() && udp.recv(&mut [0; 8]).is_err());
    std::net::TcpStream::connect(tcp.local_addr().unwrap())
        .expect("the listener itself can be reached");
}

#[test]
fn nothing_survives_from_one_call_to_the_next() {
    let mut server = hazards(&["--max-calls", "1"]);
    for _ in 0..5 {
        assert_eq!(server.call("remember", json!({})).ok(), "0 earlier calls, 0 words left behind");
    }
}

#[test]
fn what_a_guest_prints_goes_to_the_log_as_text_and_never_to_the_client() {
    let mut server = hazards(&[]);
    let forged = "{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{}}\u{1b}[2J\r";
    assert_eq!(
        server.call("print", json!({ "line": format!("{forged}end"), "times": 1 })).ok(),
        "printed"
    );
    assert!(server.take_unclaimed().is_empty());
    eventually(Duration::from_secs(5), "both lines are logged", || {
        server.stderr().matches("[2J\\rend").count() == 2
    });
    assert_lacks(server.stderr(), &["\u{1b}", "\r"]);
}

#[test]
fn a_flood_of_output_is_capped() {
    let mut server = hazards(&["--timeout", "2m"]);
    server.call("print", json!({ "line": "x".repeat(5000), "times": 2000 })).ok();
    eventually(Duration::from_secs(5), "the cut is logged", || {
        server.stderr().contains("left out of the log")
    });
    assert!(server.stderr().len() < 250_000, "{}", server.stderr().len());
}

#[test]
fn only_a_trap_quotes_output_and_only_its_end() {
    let mut server = hazards(&[]);
    let error = server.call("crash", json!({ "amount": 500 })).error();
    assert_has(&error, &["crashed", "line 500.", "the sky fell"]);
    assert_lacks(&error, &["line 1.", "RUST_BACKTRACE"]);
    eventually(Duration::from_secs(5), "a backtrace with names", || {
        server.stderr().contains("guest_hazards::excess::crash")
    });
    server.call("remember", json!({})).ok();
}
