//! Statements that must run, and values that must come out exact.

use super::fixture::*;
use crate::support::*;

on_every_engine!(
    every_form_of_read_runs,
    columns_keep_their_order_and_duplicates,
    rows_are_capped_and_flagged,
    long_values_are_cut_inside_valid_json,
    a_plugin_reads_a_million_rows,
    batches_of_any_size_lose_no_row,
    working_ahead_loses_no_row_and_no_error,
    parameters_of_every_kind_are_bound,
    mistakes_are_named,
);

fn every_form_of_read_runs(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve(&[]);
    for (sql, rows) in [
        ("-- note\nWITH x AS (SELECT 1) SELECT * FROM x", json!([[1]])),
        (if shop.dialect() == "MySQL" { "VALUES ROW(1)" } else { "VALUES (1)" }, json!([[1]])),
        ("select 1; -- done", json!([[1]])),
        ("/* why */ ; select 1;;", json!([[1]])),
        ("select 'a; delete'", json!([["a; delete"]])),
        ("select rank() over (order by total) from orders order by id", json!([[3], [1], [2]])),
        ("select name from customers where name like 'Z%'", json!([["Zoé"]])),
    ] {
        assert_eq!(server.rows(sql), rows, "{sql}");
    }
    let explain = if engine == Engine::Sqlite { "EXPLAIN QUERY PLAN" } else { "EXPLAIN" };
    assert_has(server.query(&format!("{explain} select * from orders")).ok(), &["orders"]);
}

fn columns_keep_their_order_and_duplicates(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve(&[]);
    let sql = "select a.id, b.id, total from orders a join customers b on b.id = customer_id
        where a.id = 105";
    let expected = r#"{"columns":["id","id","total"],"rows":[[105,7,49.9]],"truncated":false}"#;
    assert_eq!(server.query(sql).ok(), expected);
    assert_eq!(
        server.query(r#"select 1 as "2026", 2 as "2025" where 1 = 0"#).ok(),
        r#"{"columns":["2026","2025"],"rows":[],"truncated":false}"#
    );
}

fn rows_are_capped_and_flagged(engine: Engine) {
    const RECURSION: &str =
        "with recursive up(n) as (select 1 union all select n + 1 from up) select * from up";
    let shop = Shop::new(engine, "");
    let mut server = shop.serve(&["--max-rows", "5"]);
    // MySQL takes only a number as a limit, and finishes a recursion before it sends a row.
    let (computed, no_limit, endless) = match engine {
        Engine::Sqlite => ("20*20", "-1", RECURSION),
        Engine::Postgres => ("20*20", "ALL", RECURSION),
        Engine::Mysql => {
            ("400", "18446744073709551615", "select a.n from numbers a, numbers b, numbers c")
        }
    };
    for (sql, truncated) in [
        (&format!("select n from numbers limit {computed}")[..], true),
        (&format!("select n from numbers limit {no_limit}"), true),
        ("select id from orders union all select id from orders", true),
        (endless, true),
        ("select n from numbers limit 5", false),
    ] {
        let reply = server.query(sql).json();
        assert_eq!(reply["rows"].as_array().unwrap().len(), 5, "{sql}");
        assert_eq!(reply["truncated"], truncated, "{sql}");
        assert_eq!(reply["notice"].is_string(), truncated, "{sql}");
    }
}

fn long_values_are_cut_inside_valid_json(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve(&["--max-chars", "1000"]);
    let (blob, text) = match engine {
        Engine::Sqlite => ("zeroblob(1000000)", "replace(hex(zeroblob(50000)), '00', 'é\"')"),
        Engine::Mysql => ("unhex(repeat('00', 1000000))", "repeat('é\"', 50000)"),
        Engine::Postgres => ("decode(repeat('00', 1000000), 'hex')", "repeat('é\"', 50000)"),
    };
    let reply = server.query(&format!("select {blob}, {text}")).json();
    assert_eq!(reply["rows"][0][0], json!({ "bytes": 1000000, "base64": "A".repeat(1000) }));
    assert_has(reply["rows"][0][1].as_str().unwrap(), &["é\"é\"", "cut: 100000 characters"]);
    assert_eq!(reply["truncated"], true);

    let wide = server.query(&format!("select {} from numbers", [text; 12].join(", ")));
    assert!(wide.ok().chars().count() <= 5000);
    assert_eq!(wide.json()["rows"][0].as_array().unwrap().len(), 12);
    assert_has(wide.ok(), &["Only the first", "values are cut"]);
}

fn a_plugin_reads_a_million_rows(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve_with_guest(&["--max-rows", "5", "--timeout", "5m"]);
    let reply = server.call("raw_sum", json!({ "sql": "select a.n from numbers a, numbers b" }));
    assert_eq!(reply.ok(), "1000000 rows, sum 500500000");
}

fn batches_of_any_size_lose_no_row(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve_with_guest(&["--timeout", "1m"]);
    let large =
        if engine == Engine::Sqlite { "hex(zeroblob(300000))" } else { "repeat('0', 600000)" };
    for batch_rows in [0, 1, 2, 4, 5, 12, u32::MAX] {
        for cell in ["1", large] {
            let sql = format!("select n, {cell} from numbers where n <= 12");
            let reply = server.call("raw_sum", json!({ "sql": sql, "batch_rows": batch_rows }));
            assert_eq!(reply.ok(), "12 rows, sum 78", "{batch_rows}: {cell}");
        }
    }
}

fn working_ahead_loses_no_row_and_no_error(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve_with_guest(&["--timeout", "1m"]);
    let large =
        if engine == Engine::Sqlite { "hex(zeroblob(300000))" } else { "repeat('0', 600000)" };
    let mut sum =
        |sql: &str, rows| server.call("raw_sum", json!({ "sql": sql, "batch_rows": rows }));
    for (batch_rows, cell) in [(1, "1"), (2, "1"), (3, "1"), (3, large)] {
        let reply = sum(&format!("select n, {cell} from numbers where n <= 70"), batch_rows);
        assert_eq!(reply.ok(), "70 rows, sum 2485", "{batch_rows}: {cell}");
    }
    let failing = "select abs(-9223372036854775308 - n) * 0 from numbers where n <= 500 order by n";
    assert_has(sum(failing, 10).error(), &["Invalid: "]);
    assert_eq!(sum("select 5", 1).ok(), "1 rows, sum 5");
}

fn parameters_of_every_kind_are_bound(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve_with_guest(&[]);
    let (truth, decimal) = match engine {
        Engine::Sqlite => ("Integer(1)", "Real(2.5)"),
        Engine::Mysql => ("Integer(1)", "Decimal(\"2.5\")"),
        Engine::Postgres => ("Boolean(true)", "Decimal(\"2.5\")"),
    };
    assert_eq!(
        server.call("raw_bound", json!({ "sql": "select $6, $5, $4, $3, $2, $1, $2" })).ok(),
        format!(
            "[[Blob([0, 255]), Text(\"l'été\"), {decimal}, Real(0.1), Integer(7), {truth}, Integer(7)]]"
        )
    );
    assert_has(server.raw("select 1 + $1").error(), &["Invalid: ", "parameters"]);
}

fn mistakes_are_named(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve_with_guest(&[]);
    for (sql, part) in [
        ("selct 1", "selct"),
        ("  -- nothing", "no statement"),
        ("select 1\0; select 2", "NUL"),
        ("select * from ordrs", "did you mean orders?"),
        ("select o.totl from orders o", "total"),
        (&shop.quoted("select \"totl\" from orders"), "total"),
        ("select zzz from orders", "the columns are customer_id, id, status, total"),
    ] {
        assert_has(server.raw(sql).error(), &["Invalid: ", part]);
    }
}

#[test]
fn sqlite_values_are_exact() {
    let shop = Shop::new(Engine::Sqlite, "");
    let sql = "select 9007199254740992, 9007199254740993, -9223372036854775808, 1e999, -1e999, 0.1,
        null, cast(x'64e96ae0' as text), 'a' || char(0) || 'b', x''";
    let expected = json!([[
        9007199254740992_i64, "9007199254740993", "-9223372036854775808", "Infinity", "-Infinity",
        0.1, null, { "bytes": 4, "base64": "ZOlq4A==" }, "a\0b", { "bytes": 0, "base64": "" },
    ]]);
    assert_eq!(shop.serve(&[]).rows(sql), expected);
}

#[test]
fn sqlite_virtual_tables_and_reading_pragmas_run() {
    let shop = Shop::new(
        Engine::Sqlite,
        "CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('late parcel');
        CREATE VIRTUAL TABLE old USING fts4(body); INSERT INTO old VALUES ('late parcel');
        CREATE VIRTUAL TABLE areas USING rtree(id, low, high); INSERT INTO areas VALUES (3, 0, 9);
        CREATE VIEW found AS SELECT body FROM notes('late');
        CREATE VIEW matched AS SELECT body FROM notes WHERE notes MATCH 'late';
        CREATE VIEW sent AS SELECT id FROM orders WHERE status = \"sent\";",
    );
    let mut server = shop.serve(&[]);
    for (sql, value) in [
        ("select highlight(notes, 0, '<', '>') from notes('late')", json!("<late> parcel")),
        ("select body from old where old match 'parcel'", json!("late parcel")),
        ("select body from notes where notes MATCH 'late'", json!("late parcel")),
        ("select * from found", json!("late parcel")),
        ("select * from sent", json!(105)),
        ("select id from areas where low < 5", json!(3)),
        ("select sum(value) from json_each('[1, 2]')", json!(3)),
        ("select count(*) from pragma_table_info('orders')", json!(4)),
        ("select name from sqlite_master where name = 'orders'", json!("orders")),
        ("PRAGMA user_version", json!(0)),
        ("select sqrt(16) + pow(2, 3) + floor(-1.5) + log(100)", json!(12.0)),
        ("select median(total) from orders where status regexp '^n.w$'", json!(15.5)),
        ("select id from customers where unaccent(name) = 'Zoe'", json!(7)),
        ("select ceil(3) || coalesce(sqrt(-1), ln(0), mod(1, 0), exp(null), '?')", json!("3?")),
    ] {
        assert_eq!(server.rows(sql), json!([[value]]), "{sql}");
    }
    assert_has(server.query("select * from matched").error(), &["MATCH", "in the query itself"]);
    assert_has(server.query("PRAGMA table_info(orders)").ok(), &["customer_id"]);
}

#[test]
#[ignore = "needs PostgreSQL: run `just test-postgres`"]
fn postgres_values_read_as_people_write_them() {
    let shop = Shop::new(
        Engine::Postgres,
        "CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN age AS integer;
        ALTER ROLE READER SET DateStyle = German; ALTER ROLE READER SET bytea_output = escape;",
    );
    let mut server = shop.serve(&[]);
    let uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    for (expression, value) in [
        ("9007199254740993", json!("9007199254740993")),
        ("12345678901234567890.10", json!("12345678901234567890.10")),
        ("'NaN'::numeric", json!("NaN")),
        ("'-Infinity'::float8", json!("-Infinity")),
        ("0.1::float4", json!(0.1)),
        ("true", json!(true)),
        ("null::date", json!(null)),
        (&format!("'{uuid}'::uuid"), json!(uuid)),
        ("date '2026-03-01'", json!("2026-03-01")),
        ("timestamptz '2026-03-01 10:00+01'", json!("2026-03-01 09:00:00+00")),
        ("interval '90 minutes'", json!("01:30:00")),
        ("'{\"a\":1}'::jsonb", json!("{\"a\": 1}")),
        ("array[1, 2]", json!("{1,2}")),
        ("'\\x00ff'::bytea", json!({ "bytes": 2, "base64": "AP8=" })),
        ("'calm'::mood", json!("calm")),
        ("41::age", json!(41)),
        ("c from customers c where id = 7", json!("(7,Zoé)")),
        ("int4range(1, 5)", json!("[1,5)")),
        ("percentile_cont(0.5) WITHIN GROUP (ORDER BY total) from orders", json!(20.5)),
    ] {
        assert_eq!(server.rows(&format!("select {expression}")), json!([[value]]), "{expression}");
    }
    assert_eq!(server.rows("-- note\rselect 1"), json!([[1]]));
    assert_eq!(server.rows("show transaction_read_only"), json!([["on"]]));
    assert_has(server.query("explain (analyze, format json) table orders").ok(), &["Actual Rows"]);
    assert_has(server.query("explain (select * from orders)").ok(), &["Seq Scan"]);
}
