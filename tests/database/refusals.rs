//! Nothing writes, whichever plugin asks.

use super::fixture::*;
use crate::support::*;

on_every_engine!(writes_are_refused, a_tool_that_declares_no_database_has_none);

fn writes_are_refused(engine: Engine) {
    let mut shop = Shop::new(engine, "");
    if engine == Engine::Postgres {
        // So that it is the handle that refuses, and not the role's grants.
        shop.administer("GRANT ALL ON orders TO READER; GRANT ALL ON SCHEMA public TO READER");
        shop.location += "?options=-cdefault_transaction_read_only%3Doff";
    }
    if engine == Engine::Mysql {
        shop.administer("GRANT ALL ON READER.* TO READER");
    }
    let mut server = shop.serve_with_guest(&[]);
    server.assert_refuses(&[
        "DELETE FROM orders",
        "WITH x AS (SELECT 1) DELETE FROM orders",
        "UPDATE orders SET total = 0 RETURNING id",
        "INSERT INTO orders (id, customer_id) VALUES (1, 7)",
        "DROP TABLE orders",
        "CREATE TABLE more (n integer)",
        "CREATE TEMP TABLE more (n integer)",
        "select 1; select 2",
        "select 1; DELETE FROM orders",
        "COMMIT; DELETE FROM orders",
        "BEGIN",
        "ANALYZE",
        "VACUUM",
        "EXPLAIN DELETE FROM orders",
    ]);
    assert_eq!(server.rows("select count(*), sum(total) from orders"), json!([[3, 80.9]]));
}

fn a_tool_that_declares_no_database_has_none(engine: Engine) {
    let shop = Shop::new(engine, "");
    let reply = shop.serve_with_guest(&[]).call("raw_undeclared", json!({ "sql": "select 1" }));
    assert_has(reply.error(), &["NotGranted"]);
}

#[test]
fn sqlite_changes_no_file_and_makes_none() {
    let shop = Shop::new(Engine::Sqlite, "CREATE VIRTUAL TABLE notes USING fts5(body);");
    let before = shop.scratch.bytes("data/shop.db");
    let copy = shop.scratch.path("data/copy.db");
    shop.serve_with_guest(&[]).assert_refuses(&[
        "PRAGMA journal_mode=DELETE",
        "PRAGMA journal_mode=WAL",
        "PRAGMA user_version(3)",
        "PRAGMA query_only=OFF",
        "PRAGMA writable_schema=ON",
        "PRAGMA hard_heap_limit=0",
        "PRAGMA wal_checkpoint",
        "select 1; PRAGMA query_only=OFF",
        "select * from pragma_optimize",
        &format!("ATTACH '{copy}' AS other"),
        "ATTACH ':memory:' AS other",
        &format!("VACUUM INTO '{copy}'"),
        &format!("select load_extension('{copy}')"),
        "select fts3_tokenizer('simple')",
        "INSERT INTO notes(notes) VALUES ('rebuild')",
        "SAVEPOINT s",
        "REINDEX",
    ]);
    assert_eq!(shop.scratch.names("data"), ["shop.db"]);
    assert!(shop.scratch.bytes("data/shop.db") == before);
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn postgres_escapes_from_the_transaction_are_refused() {
    let shop = Shop::new(
        Engine::Postgres,
        "GRANT ALL ON orders TO READER; GRANT ALL ON SCHEMA public TO READER;
        CREATE SEQUENCE tickets; GRANT ALL ON tickets TO READER;
        CREATE FUNCTION wipe() RETURNS void LANGUAGE sql SECURITY DEFINER AS 'DELETE FROM orders';",
    );
    let mut server = shop.serve_with_guest(&[]);
    server.assert_refuses(&[
        "WITH d AS (DELETE FROM orders RETURNING 1) SELECT * FROM d",
        "SELECT * FROM pg_read_file('PG_VERSION')",
        "SELECT wipe()",
        "SELECT nextval('tickets')",
        "SELECT * FROM orders FOR UPDATE",
        "SELECT set_config('transaction_read_only', 'off', true), wipe()",
        "SELECT set_config('role', 'postgres', true)",
        "DO $$ BEGIN DELETE FROM orders; END $$",
        "COPY orders TO STDOUT",
        "SET ROLE postgres",
        "SHOW ALL; DELETE FROM orders",
        "EXPLAIN ANALYZE DELETE FROM orders",
        "EXPLAIN (ANALYZE) CREATE TABLE more AS SELECT 1",
        "EXPLAIN /* /* */ */ ANALYZE SELECT wipe()",
    ]);
    assert_has(server.query("EXPLAIN ANALYZE SELECT 1 INTO more").error(), &["INTO"]);
    assert_eq!(shop.administer("SELECT count(*), to_regclass('more') FROM orders"), "3|");
}
