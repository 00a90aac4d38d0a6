//! Logging in, TLS, and what a call leaves behind on the server.

use super::fixture::*;
use crate::support::*;
use std::process::Stdio;
use std::time::Duration;

fn in_server_folder(name: &str) -> String {
    format!("{}/{name}", variable("ENCLOS_MYSQL_DIR"))
}

fn ask_about_tls(url: &str) -> Finished {
    run(&["call", "read_query", "query=show session status like 'Ssl_version'", "--db", url])
}

#[test]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn ssl_mode_decides_what_is_encrypted_and_checked() {
    let shop = Shop::new(Engine::Mysql, "");
    let (ca, other) = (in_server_folder("ca.crt"), in_server_folder("other-ca.crt"));
    let ask = |host: &str, options: &str| {
        ask_about_tls(&format!("{}?{options}", shop.location.replace("127.0.0.1", host)))
    };
    for (host, options, encrypted) in [
        ("127.0.0.1", "ssl-mode=DISABLED", false),
        ("127.0.0.1", "", true),
        ("127.0.0.1", "ssl-mode=REQUIRED", true),
        ("127.0.0.1", &format!("ssl-mode=VERIFY_CA&ssl-ca={ca}"), true),
        ("localhost", &format!("ssl-mode=VERIFY_IDENTITY&ssl-ca={ca}"), true),
    ] {
        assert_eq!(ask(host, options).ok().contains("TLSv1"), encrypted, "{options}");
    }
    for (host, options) in [
        ("127.0.0.1", format!("ssl-mode=VERIFY_IDENTITY&ssl-ca={ca}")),
        ("localhost", format!("ssl-mode=VERIFY_CA&ssl-ca={other}")),
        ("localhost", format!("ssl-ca={other}")),
        ("localhost", "ssl-mode=VERIFY_IDENTITY".into()),
        ("localhost", "ssl-mode=VERIFY_CA".into()),
    ] {
        assert_has(ask(host, &options).refused(), &["certificate"]);
    }
    shop.administer("ALTER USER READER REQUIRE X509");
    let (certificate, key) = (in_server_folder("certified.crt"), in_server_folder("certified.key"));
    assert_has(ask("localhost", &format!("ssl-cert={certificate}&ssl-key={key}")).ok(), &["TLSv1"]);
    assert_has(ask("localhost", "").refused(), &["denied"]);
}

#[test]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn a_socket_works_and_a_wrong_login_stops_the_start() {
    let shop = Shop::new(Engine::Mysql, "");
    let (name, socket) = (&shop.name, in_server_folder("mysql.sock"));
    let url = format!("mariadb://{name}:p%40ss%2Fword@localhost?socket={socket}");
    let mut server = Server::start(&["--db", &url]);
    assert_eq!(server.rows(&format!("select count(*) from {name}.orders")), json!([[3]]));
    assert_has(
        server.call("list_tables", json!({})).ok(),
        &[shop.dialect(), &format!("{name}.orders")],
    );

    let message = ask_about_tls(&shop.location.replace("p%40ss%2Fword", "hunter2")).refused();
    assert_has(&message, &["Access denied"]);
    assert_lacks(&message, &["hunter2"]);
    assert_has(ask_about_tls(&format!("{}x", shop.location)).refused(), &[&format!("{name}x")]);
}

#[test]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn no_variable_or_lock_survives_a_call() {
    let mut shop = Shop::new(Engine::Mysql, "");
    shop.location += "?connection_limit=1";
    let mut server = shop.serve(&[]);
    let change = format!("select connection_id(), @kept := 1, get_lock('{}', 0)", shop.name);
    let row = server.rows(&change)[0].take();
    assert_eq!(row[2], 1);
    assert_eq!(server.rows("select connection_id(), @kept"), json!([[row[0], null]]));
    for ending in ["", "from numbers", "from numbers a, numbers b, numbers c"] {
        server.query(&format!("{change} {ending}")).ok();
        eventually(Duration::from_secs(10), "the lock is released", || {
            shop.administer("SELECT is_free_lock('READER')") == "1"
        });
    }
}

#[test]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn the_server_stops_working_when_the_call_ends() {
    let shop = Shop::new(Engine::Mysql, "");
    let sql = "select /*+ MAX_EXECUTION_TIME(600000) */ benchmark(1e12, md5(rand()))";
    for ending in ["cancel", "deadline", "kill"] {
        let mut server = shop.serve(&["--timeout", if ending == "cancel" { "5m" } else { "3s" }]);
        let call = server.begin("read_query", json!({ "query": sql }));
        let running = || shop.sessions("", "info LIKE '%benchmark%'");
        eventually(Duration::from_secs(120), "the query runs", || running() == "1");
        match ending {
            "cancel" => server.cancel(call),
            "deadline" => assert_has(server.reply(call).error(), &["time"]),
            _ => server.kill(),
        }
        // With the host gone, it is the session's own timeout that ends it.
        let seconds = if ending == "kill" { 10 } else { 2 };
        eventually(Duration::from_secs(seconds), ending, || running() == "0");
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn an_interrupted_command_stops_its_query_before_it_exits() {
    use rustix::process::{Pid, Signal, kill_process};
    let shop = Shop::new(Engine::Mysql, "");
    let mut command = enclos(&["call", "read_query", "query=select benchmark(1e12, md5(rand()))"]);
    let mut child = command
        .args(["--db", &shop.location, "--timeout", "5m"])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let running = || shop.sessions("", "info LIKE '%benchmark%'");
    eventually(Duration::from_secs(120), "the query runs", || running() == "1");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    child.wait().unwrap();
    eventually(Duration::from_secs(10), "it stops", || running() == "0");
}
