//! What a model learns about tables.

use super::fixture::*;
use crate::support::*;

on_every_engine!(
    a_table_is_described_in_full,
    views_and_misspellings_are_described,
    rows_are_counted_where_that_is_cheap,
    a_small_schema_is_listed_with_its_columns,
    two_thousand_tables_are_listed_and_searched,
);

/// MariaDB has no index on an expression, and MySQL ignores a reference that is part of a column.
const MYSQL_ITEMS: &str = r#"
    CREATE TABLE "order items" (
        line smallint NOT NULL,
        order_id integer NOT NULL,
        price numeric(8,0) DEFAULT 0 COMMENT 'In cents, with tax',
        "label, long" varchar(9) COMMENT 'As printed',
        PRIMARY KEY (order_id, line),
        FOREIGN KEY (order_id) REFERENCES orders (id)
    ) COMMENT 'What was bought';
    CREATE UNIQUE INDEX by_price ON "order items" (price, line);
    CREATE VIEW sent AS SELECT id FROM orders WHERE status = 'sent';"#;

fn with_items(engine: Engine) -> Shop {
    let tables = r#"
        CREATE TABLE "order items" ( -- What was bought
            line smallint NOT NULL,
            order_id bigint NOT NULL REFERENCES orders (id),
            -- In cents,
            -- with tax
            price numeric(8,0) DEFAULT 0,
            "label, long" varchar, -- As printed
            PRIMARY KEY (order_id, line)
        );
        CREATE UNIQUE INDEX by_price ON "order items" (price, abs(line));
        CREATE VIEW sent AS SELECT id FROM orders WHERE status = 'sent';"#;
    let more = match engine {
        Engine::Sqlite => "ANALYZE;",
        Engine::Mysql => return Shop::new(engine, MYSQL_ITEMS),
        Engine::Postgres => {
            r#"COMMENT ON TABLE "order items" IS 'What was bought';
            COMMENT ON COLUMN "order items".price IS 'In cents, with tax';
            COMMENT ON COLUMN "order items"."label, long" IS 'As printed';"#
        }
    };
    Shop::new(engine, &format!("{tables} {more}"))
}

fn a_table_is_described_in_full(engine: Engine) {
    let shop = with_items(engine);
    let mut server = shop.serve(&[]);
    let (small, big, numeric, varchar) = match shop.dialect() {
        "SQLite" => ("smallint", "bigint", "numeric(8,0)", "varchar"),
        "PostgreSQL" => ("smallint", "bigint", "numeric(8,0)", "character varying"),
        "MariaDB" => ("smallint(6)", "int(11)", "decimal(8,0)", "varchar(9)"),
        _ => ("smallint", "int", "decimal(8,0)", "varchar(9)"),
    };
    let (schema, indexed) = match engine {
        Engine::Sqlite => ("main", "abs(line)"),
        Engine::Postgres => ("public", "abs(line)"),
        Engine::Mysql => (&shop.name[..], "line"),
    };
    let expected = json!({
        "name": "order items",
        "sql_name": shop.quoted("\"order items\""),
        "kind": "table",
        "comment": "What was bought",
        "columns": [
            { "name": "line", "type": small, "nullable": false },
            { "name": "order_id", "type": big, "nullable": false },
            { "name": "price", "type": numeric, "nullable": true, "default": "0",
              "comment": "In cents, with tax" },
            { "name": "label, long", "sql_name": shop.quoted("\"label, long\""), "type": varchar,
              "nullable": true, "comment": "As printed" },
        ],
        "primary_key": ["order_id", "line"],
        "foreign_keys": [{ "columns": ["order_id"], "table": "orders", "references": ["id"] }],
        "indexes": [{ "name": "by_price", "columns": ["price", indexed], "unique": true }],
        "rows": 0,
    });
    let qualified = shop.quoted(&format!("{schema}.\"order items\""));
    for name in ["order items", "\"order items\"", "Order Items", &qualified] {
        assert_eq!(server.describe(name).json(), expected, "{name}");
    }
}

fn views_and_misspellings_are_described(engine: Engine) {
    let shop = with_items(engine);
    let mut server = shop.serve(&[]);
    let view = server.describe("sent").json();
    assert_eq!((&view["kind"], &view["columns"][0]["name"]), (&json!("view"), &json!("id")));
    assert_has(
        server.describe("order_item").error(),
        &[&shop.quoted("did you mean \"order items\"")],
    );
    assert_has(server.describe("orders'); DROP TABLE orders; --").error(), &["no such table"]);
}

fn rows_are_counted_where_that_is_cheap(engine: Engine) {
    let shop = Shop::new(
        engine,
        &format!(
            "CREATE VIEW endless AS {ENDLESS};
            CREATE TABLE large AS SELECT a.n FROM numbers a, numbers b WHERE b.n <= 150; ANALYZE {} large",
            if engine == Engine::Mysql { "TABLE" } else { "" }
        ),
    );
    let mut server = shop.serve(&[]);
    let mut counts = |table| {
        let description = server.describe(table).json();
        (description["rows"].as_u64(), description["estimated_rows"].as_u64())
    };
    assert_eq!((counts("numbers"), counts("endless")), ((Some(1000), None), (None, None)));
    match counts("large") {
        exact if engine == Engine::Sqlite => assert_eq!(exact, (Some(150_000), None)),
        other => assert!(matches!(other, (None, Some(120_000..180_000))), "{other:?}"),
    }
}

fn a_small_schema_is_listed_with_its_columns(engine: Engine) {
    let shop = with_items(engine);
    let mut server = shop.serve(&[]);
    let listing = server.call("list_tables", json!({})).ok();
    assert_has(&listing, &[shop.dialect(), "views: 5.", "sent [view] (id ", "-- What was bought"]);
    assert_eq!(listing.lines().count(), 6);

    let found = server.call("search_schema", json!({ "pattern": "CENTS*tax" })).ok();
    let numeric = if engine == Engine::Mysql { "decimal" } else { "numeric" };
    let line = shop.quoted(&format!("\"order items\".price {numeric}(8,0) -- In cents, with tax"));
    assert_eq!(found, format!("Matching tables: 0. Columns: 1.\n{line}"));
}

fn two_thousand_tables_are_listed_and_searched(engine: Engine) {
    let table = |n| format!("CREATE TABLE ledger_part_{n:04} (id bigint, amount_{n} bigint);");
    let shop =
        Shop::new(engine, &format!("BEGIN; {} COMMIT;", String::from_iter((0..2000).map(table))));
    let mut server = shop.serve(&["--timeout", "1m"]);

    let (mut names, mut arguments) = (Vec::new(), json!({}));
    loop {
        let page = server.call("list_tables", arguments).ok();
        names.extend(page.lines().filter(|line| line.starts_with("ledger")).map(String::from));
        let Some((_, cursor)) = page.rsplit_once("pass cursor \"") else { break };
        arguments = json!({ "cursor": cursor.split('"').next() });
    }
    assert_eq!(names, Vec::from_iter((0..2000).map(|n| format!("ledger_part_{n:04}"))));
    assert_has(server.call("list_tables", json!({ "cursor": "x" })).error(), &["cursor"]);

    let found = server.call("search_schema", json!({ "pattern": "amount_1999" })).ok();
    assert_has(found, &["Columns: 1.", "ledger_part_1999.amount_1999 bigint"]);
    assert_has(server.query("select * from ledgerpart_1999").error(), &["mean ledger_part_1999"]);
}

#[test]
fn sqlite_lists_no_internals_and_survives_a_broken_view() {
    let shop = Shop::new(
        Engine::Sqlite,
        "CREATE VIRTUAL TABLE notes USING fts5(body); CREATE TABLE notes_archive (body);
        CREATE TABLE gone (n); CREATE VIEW broken AS SELECT n FROM gone; DROP TABLE gone;",
    );
    let mut server = shop.serve(&[]);
    let listing = server.call("list_tables", json!({})).ok();
    assert_has(&listing, &["views: 6.", "notes (body)", "notes_archive", "broken [view]"]);
    assert_has(server.describe("broken").error(), &["gone"]);
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn postgres_shows_only_what_the_role_may_read() {
    let shop = Shop::new(
        Engine::Postgres,
        r#"REVOKE ALL ON customers, orders FROM READER; GRANT SELECT (id, customer_id) ON orders TO READER;
        CREATE SCHEMA sales; GRANT USAGE ON SCHEMA sales TO READER; CREATE TABLE sales."Goals" (n int);
        CREATE SCHEMA closed; CREATE TABLE closed.plans (n int);"#,
    );
    let mut server = shop.serve(&[]);
    let listing = server.call("list_tables", json!({})).ok();
    assert_has(
        &listing,
        &["views: 3.", "orders (id integer, customer_id integer)", "sales.\"Goals\""],
    );
    assert_eq!(server.describe("orders").json()["foreign_keys"], json!([]));
    assert_eq!(server.describe("sales.Goals").json()["columns"][0]["name"], "n");
    assert_has(server.query("select * from goals").error(), &["did you mean sales.\"Goals\"?"]);
    assert_has(server.query("select * from customers").error(), &["refused"]);
}
