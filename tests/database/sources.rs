//! What an operator types after `--db`.

use super::fixture::*;
use crate::support::*;
use std::net::TcpListener;

#[cfg(unix)]
#[test]
fn a_wrong_path_stops_the_start_and_creates_nothing() {
    let scratch = Scratch::new();
    for (path, cause) in [
        (scratch.path("shpo.db"), "does not exist"),
        (
            scratch.write("notes.db", "These are notes, and not a database."),
            "not a SQLite database",
        ),
        (scratch.fifo("pipe.db"), "not a file"),
    ] {
        assert_has(run(&["serve", "--db", &path]).refused(), &[&path, cause]);
    }
    assert_eq!(scratch.names(""), ["notes.db", "pipe.db"]);
}

#[test]
fn any_file_name_is_taken_literally() {
    let scratch = Scratch::new();
    let path = scratch.sqlite(&legal("é 100%?mode#/2026 ventes.db"), "CREATE TABLE t AS SELECT 1");
    let mut command = enclos(&["call", "read_query", "query=select * from t"]);
    command.args(["database=db_2026_ventes", "--db", "env:SALES"]).env("SALES", path);
    assert_has(Finished::of(&mut command).ok(), &["[[1]]"]);
}

#[test]
fn one_of_several_databases_must_be_named() {
    let shop = Shop::new(Engine::Sqlite, "");
    let mut server =
        shop.serve(&["--db", &shop.scratch.sqlite("stock.db", "CREATE TABLE bins (n)")]);
    assert_has(server.query("select 1").error(), &["`database`", "shop, stock"]);
    assert_has(server.call("list_tables", json!({ "database": "stock" })).ok(), &["bins"]);
    assert_has(server.call("list_tables", json!({ "database": "stok" })).error(), &["stock"]);
}

#[test]
fn a_bad_address_is_explained_without_its_password() {
    for (address, part) in [
        ("postgres://me:hunter2@localhost/shop?sslmode=on", "verify-full"),
        ("postgres://me:hunter2@localhost/shop?colour=red", "colour"),
        ("postgres://me:hunter2@localhost:port/shop", "port"),
        ("postgres://me:a@hunter2@localhost/shop", "%40"),
        ("postgres://me:a?hunter2@localhost/shop", "%3F"),
        ("oracle://me:hunter2@localhost/shop", "oracle"),
        ("mysql://me:hunter2@localhost/shop?colour=red", "colour"),
        ("user=me password=hunter2 colour=red", "colour"),
        ("user=me password=a hunter2", "postgres://"),
        ("env:ENCLOS_UNSET", "ENCLOS_UNSET"),
    ] {
        let message = run(&["check", "--db", &format!("shop={address}")]).refused();
        assert_has(&message, &[part]);
        assert_lacks(&message, &["hunter2"]);
    }
}

#[test]
fn an_option_of_the_other_engine_stops_the_start() {
    let mut shop = Shop::new(Engine::Sqlite, "");
    let refusal = |shop: &Shop, option| run(&["check", "--config", &shop.config(option)]).refused();
    assert_has(refusal(&shop, "allow-privileged = true"), &["PostgreSQL"]);
    shop.location = format!("postgres://me@/shop?host={}", shop.scratch.root);
    assert_has(refusal(&shop, "hide = ['staff']"), &["GRANT"]);
    assert_has(refusal(&shop, "immutable = true"), &["SQLite"]);
}

#[test]
fn a_silent_server_gives_tool_errors() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    for scheme in ["postgres", "mysql"] {
        let url = format!("{scheme}://me:hunter2@{address}/shop?connect_timeout=1");
        let mut server = Server::start(&["--db", &url]);
        let message = server.query("select 1").error();
        assert_has(&message, &["unavailable", "no answer"]);
        assert_lacks(
            message + &server.stderr() + &run(&["check", "--db", &url]).ok(),
            &["hunter2"],
        );
    }
}

#[test]
fn client_settings_take_a_connection_string_but_never_its_password() {
    let scratch = Scratch::new();
    let pairs = format!("host={} dbname=shop", scratch.root);
    let settings = |address: &str| run(&["client-config", "cursor", "--db", address]);
    assert_has(settings(&pairs).ok(), &[&format!("\"{pairs}\"")]);
    let socket = format!("mysql://me:hunter2@localhost/shop?socket={}", scratch.path("my.sock"));
    for address in [format!("{pairs} password = hunter2"), socket] {
        let message = settings(&address).refused();
        assert_has(&message, &["env:VARIABLE"]);
        assert_lacks(&message, &["hunter2"]);
    }
}
