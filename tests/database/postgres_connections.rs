//! Logging in, TLS, restarts, and what a call leaves behind on the server.

use super::fixture::*;
use crate::support::*;
use std::process::Command;
use std::sync::PoisonError;
use std::time::Duration;

const USES_TLS: &str = "query=select ssl from pg_stat_ssl where pid = pg_backend_pid()";

fn in_server_folder(name: &str) -> String {
    format!("{}/{name}", variable("ENCLOS_POSTGRES_DIR"))
}

fn control(action: &str) {
    Finished::of(Command::new(in_server_folder("ctl")).arg(action)).ok();
}

fn ask_about_tls(shop: &Shop, url: &str) -> Finished {
    // The home folder may hold a root certificate.
    Finished::of(
        enclos(&["call", "read_query", USES_TLS, "--db", url]).env("HOME", &shop.scratch.root),
    )
}

fn sessions(shop: &Shop, condition: &str) -> String {
    shop.sessions(condition, "")
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn sslmode_means_what_it_does_in_libpq() {
    let shop = Shop::new(Engine::Postgres, "");
    let (ca, other) = (in_server_folder("ca.crt"), in_server_folder("other-ca.crt"));
    let ask = |host: &str, options: &str| {
        let url = shop.location.replace("127.0.0.1", host);
        ask_about_tls(&shop, &format!("{url}?hostaddr=127.0.0.1&{options}"))
    };
    for (host, options, encrypted) in [
        ("localhost", "", true),
        ("localhost", "sslmode=disable", false),
        ("localhost", "sslmode=allow", false),
        ("localhost", "sslmode=require&channel_binding=require", true),
        ("localhost", &format!("sslmode=prefer&sslrootcert={other}"), false),
        ("127.0.0.1", &format!("sslmode=verify-ca&sslrootcert={ca}"), true),
        ("localhost", &format!("sslmode=verify-full&sslrootcert={ca}"), true),
    ] {
        assert_has(ask(host, options).ok(), &[&format!("[[{encrypted}]]")]);
    }
    for (host, options) in [
        ("127.0.0.1", format!("sslmode=verify-full&sslrootcert={ca}")),
        ("localhost", format!("sslmode=verify-ca&sslrootcert={other}")),
        ("localhost", format!("sslmode=require&sslrootcert={other}")),
        ("localhost", "sslmode=verify-full".into()),
        ("localhost", "sslmode=verify-ca".into()),
    ] {
        assert_has(ask(host, &options).refused(), &["certificate"]);
    }
    shop.administer("GRANT tls_only TO READER");
    assert_has(ask("localhost", "sslmode=allow").ok(), &["[[true]]"]);
    assert_has(ask("localhost", "sslmode=disable").refused(), &["pg_hba.conf"]);
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn a_self_signed_certificate_can_be_its_own_root() {
    let _alone = POSTGRES_IS_UP.write().unwrap_or_else(PoisonError::into_inner);
    let shop = Shop::without_lock(Engine::Postgres, "");
    let present = |name: &str| {
        shop.administer(&format!("ALTER SYSTEM SET ssl_cert_file = '../{name}.crt'"));
        shop.administer(&format!("ALTER SYSTEM SET ssl_key_file = '../{name}.key'"));
        control("restart");
    };
    present("other-ca");
    let [own, other] = ["other-ca.crt", "ca.crt"].map(|root| {
        let root = in_server_folder(root);
        ask_about_tls(&shop, &format!("{}?sslmode=verify-ca&sslrootcert={root}", shop.location))
    });
    present("localhost");
    assert_has(own.ok(), &["[[true]]"]);
    assert_has(other.refused(), &["certificate"]);
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn every_way_to_log_in_works_and_a_wrong_one_stops_the_start() {
    let shop = Shop::new(Engine::Postgres, "CREATE ROLE certified LOGIN IN ROLE by_certificate");
    let (name, port) = (&shop.name, variable("PGPORT"));
    let (certificate, key) = (in_server_folder("certified.crt"), in_server_folder("certified.key"));
    let url =
        format!("postgres://certified@localhost:{port}/{name}?sslcert={certificate}&sslkey={key}");
    assert_has(ask_about_tls(&shop, &url).ok(), &["[[true]]"]);
    let folder = in_server_folder("");
    let url =
        format!("postgres:///{name}?host={folder}&port={port}&user={name}&password=p@ss/word");
    assert_has(ask_about_tls(&shop, &url).ok(), &["[[false]]"]);

    let url = format!("{}?host={folder}", shop.location);
    assert_has(ask_about_tls(&shop, &url).ok(), &["[[false]]"]);
    let pairs =
        format!("host=localhost port={port} user={name} password='p@ss/word' sslmode=require");
    assert_has(ask_about_tls(&shop, &pairs).ok(), &["[[true]]"]);
    assert_has(ask_about_tls(&shop, &format!("shop={pairs}")).ok(), &["[[true]]"]);

    let wrong = shop.location.replace("p%40ss%2Fword", "hunter2");
    let message = ask_about_tls(&shop, &wrong).refused();
    assert_has(&message, &["password authentication failed"]);
    assert_lacks(&message, &["hunter2"]);
    assert_has(ask_about_tls(&shop, &format!("{}x", shop.location)).refused(), &["does not exist"]);
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn the_first_call_after_a_restart_works() {
    let _alone = POSTGRES_IS_UP.write().unwrap_or_else(PoisonError::into_inner);
    let shop = Shop::without_lock(Engine::Postgres, "");
    let query = "[queries.one]\ndatabase = 'shop'\ndescription = 'One'\nsql = 'select 1'";

    control("stop");
    let mut server = Server::start(&["--config", &shop.config(query)]);
    let while_down = server.query("select 1");
    control("start");
    assert_has(while_down.error(), &["unavailable"]);
    assert_eq!(server.call("one", json!({})).json()["rows"], json!([[1]]));
    control("restart");
    assert_eq!(server.rows("select 2"), json!([[2]]));
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn no_setting_or_lock_survives_a_call() {
    let shop = Shop::new(Engine::Postgres, "");
    let mut server = shop.serve(&[]);
    let change =
        "select pg_backend_pid(), set_config('work_mem', '77MB', false), pg_advisory_lock(1)";
    for ending in ["", "from numbers"] {
        let backend = server.rows(&format!("{change} {ending}"))[0][0].take();
        eventually(Duration::from_secs(10), "the connection is reset", || {
            sessions(&shop, "(state <> 'idle' OR pid IN (SELECT pid FROM pg_locks))") == "0"
        });
        let after = server.rows("select pg_backend_pid(), current_setting('work_mem')");
        assert_eq!(after, json!([[backend, "4MB"]]));
        eventually(Duration::from_secs(10), "it is idle", || {
            sessions(&shop, "state <> 'idle'") == "0"
        });
    }
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn the_server_stops_working_when_the_call_ends() {
    let shop = Shop::new(Engine::Postgres, "");
    let sql = "select set_config('statement_timeout', '0', false), pg_sleep(600)";
    for ending in ["cancel", "deadline", "kill"] {
        let mut server = shop.serve(&["--timeout", if ending == "deadline" { "3s" } else { "5m" }]);
        let call = server.begin("read_query", json!({ "query": sql }));
        let sleepers = || sessions(&shop, "wait_event = 'PgSleep'");
        eventually(Duration::from_secs(120), "the query runs", || sleepers() == "1");
        match ending {
            "cancel" => server.cancel(call),
            "deadline" => assert_has(server.reply(call).error(), &["time"]),
            _ => server.kill(),
        }
        eventually(Duration::from_secs(1), ending, || sleepers() == "0");
    }
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn a_prisma_url_chooses_its_schema() {
    let mut shop = Shop::new(
        Engine::Postgres,
        r#"CREATE SCHEMA "My shop"; GRANT USAGE ON SCHEMA "My shop" TO READER;
        CREATE TABLE "My shop".orders AS SELECT 'é' AS note"#,
    );
    shop.location += "?schema=My%20shop&pgbouncer=true&client_encoding=LATIN1&gssencmode=disable";
    let mut server = shop.serve(&[]);
    assert_eq!(server.rows("select * from orders"), json!([["é"]]));
    assert_has(server.call("list_tables", json!({})).ok(), &["\norders (note", "public.orders"]);
}
