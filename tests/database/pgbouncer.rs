//! Through PgBouncer in transaction mode, which shares two connections among all of a role's clients.

use super::fixture::*;
use crate::support::*;
use std::process::Command;
use std::time::Duration;

fn pooled(more: &str) -> Shop {
    let mut shop = Shop::new(Engine::Postgres, more);
    let [direct, pooled] =
        ["PGPORT", "ENCLOS_PGBOUNCER_PORT"].map(|port| format!(":{}/", variable(port)));
    shop.location = shop.location.replace(&direct, &pooled);
    shop
}

#[test]
#[ignore = "needs PgBouncer: run `just test-postgres`"]
fn each_of_many_calls_on_two_servers_gets_its_own_columns_and_types() {
    let shop = pooled("CREATE TYPE mood AS ENUM ('calm'); CREATE TYPE size AS ENUM ('large')");
    let mut servers = [(); 2].map(|()| shop.serve_with_guest(&["--timeout", "2m"]));
    let cells = [
        ("7", json!(7)),
        ("'7'", json!("7")),
        ("true", json!(true)),
        ("'calm'::mood", json!("calm")),
        ("array['large'::size]", json!("{large}")),
    ];
    for round in 0..3 {
        let calls = (0..60).map(|at| {
            let sql = format!("select {} as c{round}_{at} from pg_sleep(0.002)", cells[at % 5].0);
            servers[at % 2].begin("read_query", json!({ "query": sql }))
        });
        for (at, call) in Vec::from_iter(calls).into_iter().enumerate() {
            let reply = servers[at % 2].reply(call).json();
            assert_eq!(reply["columns"], json!([format!("c{round}_{at}")]));
            assert_eq!(reply["rows"], json!([[cells[at % 5].1]]));
        }
    }
    let [server, _] = &mut servers;
    let batches = json!({ "sql": "select n from numbers", "batch_rows": 7 });
    assert_eq!(server.call("raw_sum", batches).ok(), "1000 rows, sum 500500");
    assert_has(server.query("select * from ordrs").error(), &["did you mean orders?"]);
    assert_eq!(server.describe("orders").json()["primary_key"], json!(["id"]));
}

#[test]
#[ignore = "needs PgBouncer: run `just test-postgres`"]
fn nothing_stays_on_a_pooled_connection() {
    let shop = pooled("CREATE TYPE mood AS ENUM ('calm')");
    let state = || {
        let sql = "SELECT (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_cursors),
            (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
            string_agg(name || '=' || setting, ' ' ORDER BY name) FROM pg_settings";
        Finished::of(Command::new("psql").args(["-XAt", "--command", sql, &shop.location])).ok()
    };
    let before = state();
    let mut server = Server::start(&["--db", &format!("{}?schema=public", shop.location)]);
    let query = json!({ "query": "select 'calm'::mood, set_config('work_mem', '77MB', false),
        pg_advisory_lock_shared(1), pg_sleep(0.002) from numbers" });
    let calls = [(); 6].map(|()| server.begin("read_query", query.clone()));
    calls.into_iter().for_each(|call| drop(server.reply(call).ok()));
    // The pooler takes its connections in rotation.
    for _ in 0..4 {
        assert_eq!(state(), before);
    }
}

#[test]
#[ignore = "needs PgBouncer: run `just test-postgres`"]
fn a_cancelled_query_stops_behind_the_pooler() {
    let shop = pooled("");
    let mut server = shop.serve(&["--timeout", "5m"]);
    // Only a cancellation can stop this: it does not notice that its client has gone.
    let sql = "select set_config('client_connection_check_interval', '0', true), pg_sleep(600)";
    let call = server.begin("read_query", json!({ "query": sql }));
    let sleepers = || shop.sessions("wait_event = 'PgSleep'", "");
    eventually(Duration::from_secs(120), "the query runs", || sleepers() == "1");
    server.cancel(call);
    eventually(Duration::from_secs(10), "it stops", || sleepers() == "0");
    assert_eq!(server.rows("select 1"), json!([[1]]));
}

#[test]
#[ignore = "needs PgBouncer: run `just test-postgres`"]
fn the_poolers_refusals_and_the_role_check_stop_the_start() {
    let shop = pooled("");
    let check = |url: &str| run(&["check", "--db", url]).refused();
    assert_has(check(&shop.location.replace("p%40ss", "wrong")), &["authentication failed"]);
    shop.administer("GRANT pg_signal_backend TO READER");
    assert_has(check(&shop.location), &["sessions", "allow-privileged"]);
}
