//! What holds alike for PostgreSQL, MySQL and MariaDB.

use super::fixture::*;
use crate::support::*;
use std::process::Command;
use std::time::Duration;

on_servers!(
    calls_wait_for_one_of_an_accounts_connections,
    the_urls_connection_limit_holds,
    an_accounts_lower_time_limit_holds,
    check_names_the_account_and_counts_its_tables,
    names_are_looked_up_in_files_that_were_replaced,
);

fn sleep(engine: Engine, seconds: f32) -> String {
    format!("{}sleep({seconds})", if engine == Engine::Postgres { "pg_" } else { "" })
}

/// Ten slow calls at once. Gives how many sessions served them.
fn burst(engine: Engine, server: &mut Server) -> usize {
    let session = if engine == Engine::Postgres { "pg_backend_pid()" } else { "connection_id()" };
    let query = json!({ "query": format!("select {session}, {}", sleep(engine, 0.2)) });
    let calls = [(); 10].map(|()| server.begin("read_query", query.clone()));
    let sessions = calls.map(|call| server.reply(call).json()["rows"][0][0].as_u64().unwrap());
    std::collections::HashSet::from(sessions).len()
}

fn calls_wait_for_one_of_an_accounts_connections(engine: Engine) {
    let limit = match engine {
        Engine::Postgres => "ALTER ROLE READER CONNECTION LIMIT 3",
        _ => "ALTER USER READER WITH MAX_USER_CONNECTIONS 3",
    };
    let shop = Shop::new(engine, limit);
    let mut first = shop.serve(&["--timeout", "1m"]);
    burst(engine, &mut first);
    // The first server must let go of what it does not use.
    let mut second = shop.serve(&["--timeout", "1m"]);
    burst(engine, &mut second);

    second.kill();
    let query = json!({ "query": format!("select {}", sleep(engine, 50.0)) });
    let calls = [(); 3].map(|()| first.begin("read_query", query.clone()));
    eventually(Duration::from_secs(30), "all are taken", || {
        shop.sessions("wait_event = 'PgSleep'", "state = 'User sleep'") == "3"
    });
    let mut late = shop.serve(&["--timeout", "2s"]);
    assert_has(late.query("select 1").error(), &["no connection came free", "connections"]);
    calls.into_iter().for_each(|call| first.cancel(call));
}

fn the_urls_connection_limit_holds(engine: Engine) {
    let mut shop = Shop::new(engine, "");
    shop.location += "?connection_limit=1";
    assert_eq!(burst(engine, &mut shop.serve(&["--timeout", "1m"])), 1);
}

fn an_accounts_lower_time_limit_holds(engine: Engine) {
    let shop = Shop::new(engine, "");
    let (limit, setting, value) = match shop.dialect() {
        "PostgreSQL" => (
            "ALTER ROLE READER SET statement_timeout = '300ms'",
            "current_setting('statement_timeout')",
            json!("300ms"),
        ),
        "MariaDB" => {
            ("ALTER USER READER WITH MAX_STATEMENT_TIME 0.3", "@@max_statement_time", json!(0.3))
        }
        // MySQL has no such limit for one account.
        _ => (
            "SET GLOBAL init_connect = 'SET max_execution_time = IF(USER() LIKE ''READER@%'', 300, 0)'",
            "@@max_execution_time",
            json!(300),
        ),
    };
    shop.administer(limit);
    let mut server = shop.serve(&["--timeout", "10m"]);
    for _ in 0..3 {
        assert_eq!(server.rows(&format!("select {setting}")), json!([[value]]));
    }
    assert_has(server.query(ENDLESS).error(), &["time limit"]);
}

fn check_names_the_account_and_counts_its_tables(engine: Engine) {
    let narrow = match engine {
        Engine::Postgres => "REVOKE ALL ON numbers FROM READER",
        _ => {
            "REVOKE ALL ON READER.* FROM READER; GRANT INSERT ON numbers TO READER;
            GRANT SELECT ON orders TO READER; GRANT SELECT (id) ON customers TO READER"
        }
    };
    let shop = Shop::new(engine, narrow);
    let account = format!("{}{}", shop.name, if engine == Engine::Mysql { "@%" } else { "" });
    let report: Value =
        serde_json::from_str(&run(&["check", "--json", "--db", &shop.location]).ok()).unwrap();
    let database = &report["databases"][0];
    assert_eq!(
        [&database["engine"], &database["account"], &database["tables"]],
        [&json!(shop.dialect()), &json!(account), &json!(2)]
    );
    let screen = run(&["check", "--db", &shop.location]).ok();
    assert_has(screen, &[&format!("connected as {account}"), "can read 2 tables"]);
}

/// In a mount namespace of its own, where `/etc` is a scratch folder and DNS is off.
fn names_are_looked_up_in_files_that_were_replaced(engine: Engine) {
    let shop = Shop::new(engine, "");
    let replace = |name: &str, text: &str| {
        std::fs::rename(shop.scratch.write("new", text), shop.scratch.path(name)).unwrap();
    };
    shop.scratch.write("etc/nsswitch.conf", "hosts: files\n");
    replace("etc/hosts", "");

    let url = shop.location.replace("127.0.0.1", "shop.test");
    let serve = enclos(&["serve", "--db", &url]);
    let mut command = Command::new("unshare");
    command.args([
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        r#"mount --bind "$0" /etc && exec "$@""#,
    ]);
    command.arg(shop.scratch.path("etc")).arg(serve.get_program()).args(serve.get_args());
    command.envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));

    assert_has(server.query("select 1").error(), &["unavailable", "shop.test"]);
    replace("etc/hosts", "127.0.0.1 shop.test\n");
    assert_eq!(server.rows("select 1"), json!([[1]]));
}
