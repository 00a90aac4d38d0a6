//! The login role is the boundary, so one that can do more than read is refused.

use super::fixture::*;
use crate::support::*;

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn a_privileged_role_stops_the_start() {
    for (grant, power) in [
        ("ALTER ROLE READER SUPERUSER", "superuser"),
        ("CREATE ROLE READER_up SUPERUSER ROLE READER; ALTER ROLE READER NOINHERIT", "superuser"),
        ("ALTER ROLE READER REPLICATION", "replicate"),
        ("GRANT pg_read_server_files TO READER", "files"),
        ("GRANT pg_write_server_files TO READER", "files"),
        ("GRANT EXECUTE ON FUNCTION pg_read_file(text) TO READER", "files"),
        ("GRANT pg_execute_server_program TO READER", "programs"),
        ("GRANT pg_signal_backend TO READER", "sessions"),
        ("GRANT EXECUTE ON FUNCTION pg_reload_conf() TO READER", "administer"),
        ("CREATE EXTENSION dblink", "dblink"),
    ] {
        let shop = Shop::new(Engine::Postgres, grant);
        let message = run(&["check", "--db", &shop.location]).refused();
        assert_has(message, &[power, "CREATE ROLE", "allow-privileged = true"]);
    }
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn the_suggested_sql_makes_a_role_that_is_accepted() {
    let shop = Shop::new(
        Engine::Postgres,
        "ALTER ROLE READER SUPERUSER; CREATE SCHEMA closed; CREATE EXTENSION dblink SCHEMA closed",
    );
    let message = run(&["check", "--db", &shop.location]).refused();
    let sql = message[message.find("CREATE ROLE").unwrap()..].replace("enclos_reader", "READER_2");
    shop.administer(&sql);
    let url = shop.location.replace(":p%40ss%2Fword", "_2:choose%20one");
    assert_eq!(Server::start(&["--db", &url]).rows("select count(*) from orders"), json!([[3]]));
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn allow_privileged_admits_the_role_and_still_only_reads() {
    let shop = Shop::new(Engine::Postgres, "ALTER ROLE READER SUPERUSER");
    let mut server = Server::start(&["--config", &shop.config("allow-privileged = true")]);
    assert_eq!(server.rows("select count(*) from orders"), json!([[3]]));
    assert_has(server.query("delete from orders").error(), &["refused"]);
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn each_new_connection_checks_the_role_again() {
    let shop = Shop::new(Engine::Postgres, "");
    let mut server = shop.serve(&[]);
    shop.administer(
        "ALTER ROLE READER SUPERUSER;
        SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'READER'",
    );
    assert_has(server.query("select 1").error(), &["superuser"]);
    shop.administer("ALTER ROLE READER NOSUPERUSER");
    assert_eq!(server.rows("select 1"), json!([[1]]));
}
