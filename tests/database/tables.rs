//! Joins of files to databases, and exports from them.

use super::fixture::{Engine, Shop};
use crate::support::*;

on_every_engine!(
    a_file_is_joined_to_tables_and_inputs,
    an_export_is_run_by_the_engine,
    a_table_too_large_to_copy_points_to_inputs,
);

mod servers {
    use super::*;

    on_servers!(exact_numbers_are_exported_exactly, a_role_limits_what_is_copied);
}

fn serve(shop: &Shop) -> Server {
    shop.scratch.write("files/targets.csv", "customer;target\n7;50,5\n8;20\n");
    shop.serve(&["--rw", &shop.scratch.path("files"), "--timeout", "2m"])
}

fn query(server: &mut Server, sql: &str) -> Reply {
    server.call("query_data", json!({ "query": sql }))
}

fn a_file_is_joined_to_tables_and_inputs(engine: Engine) {
    let odd =
        r#"CREATE TABLE "Odd name" ("order" decimal(5, 2)); INSERT INTO "Odd name" VALUES (2.50)"#;
    let shop = Shop::new(engine, odd);
    let mut server = serve(&shop);
    let expected = json!([["Ana", -9.5], ["Zoé", 19.9]]);
    let sql = "select name, round(sum(total) - target, 1) from shop.orders o join SHOP.customers c on c.id = customer_id \
        join 'targets.csv' on customer = c.id group by name order by name";
    assert_eq!(query(&mut server, sql).json()["rows"], expected);

    let sums = "select name, c.id, sum(total) as sold from orders o, customers c where c.id = customer_id group by name, c.id";
    let sql = "select name, round(sold - target, 1) from \"by name\" join 'targets.csv' on customer = id order by name";
    let arguments = json!({ "query": sql, "inputs": [{ "name": "by name", "database": "shop", "query": sums }] });
    assert_eq!(server.call("query_data", arguments).json()["rows"], expected);

    assert_eq!(
        query(&mut server, "select \"order\" / 2 from shop.\"Odd name\"").json()["rows"],
        json!([[1.25]])
    );
    assert_eq!(
        query(&mut server, "select count(*) from shop.numbers").json()["rows"],
        json!([[1000]])
    );
    assert_eq!(
        query(&mut server, "select * from shop.customers where id = '7'").json()["rows"],
        json!([[7, "Zoé"]])
    );
    assert_has(query(&mut server, "select * from shop.oders").error(), &["did you mean orders"]);
    assert_has(query(&mut server, "select * from orders").error(), &["\"shop\".orders"]);

    let inputs = json!([{ "name": "i", "database": "shop", "query": "delete from orders" }]);
    assert_has(
        server.call("query_data", json!({ "query": "select 1", "inputs": inputs })).error(),
        &["input \"i\"", "refused"],
    );
}

fn an_export_is_run_by_the_engine(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = serve(&shop);
    let sql = "select a.n, b.n as m from numbers a, numbers b where b.n <= 20 order by 1, 2";
    let answer =
        server.call("export_query", json!({ "query": sql, "database": "shop", "path": "a.csv" }));
    assert_eq!(answer.json()["rows"], 20_000);
    let lines =
        String::from_iter((1..=1000).flat_map(|n| (1..=20).map(move |m| format!("{n},{m}\r\n"))));
    assert!(shop.scratch.text("files/a.csv") == format!("\u{FEFF}n,m\r\n{lines}"));

    let sql =
        "select name, target from shop.customers join 'targets.csv' on id = customer where id = 7";
    server.call("export_query", json!({ "query": sql, "path": "b.jsonl" })).ok();
    assert_eq!(shop.scratch.text("files/b.jsonl"), "{\"name\":\"Zoé\",\"target\":50.5}\n");
}

fn a_table_too_large_to_copy_points_to_inputs(engine: Engine) {
    let shop =
        Shop::new(engine, "CREATE VIEW many AS SELECT a.n FROM numbers a, numbers b, customers");
    assert_has(
        query(&mut serve(&shop), "select n from shop.many").error(),
        &["shop.many", "1000000 rows", "`inputs`"],
    );
}

fn exact_numbers_are_exported_exactly(engine: Engine) {
    let shop = Shop::new(engine, "");
    let sql = "select cast('12345678901234567890.10' as decimal(30, 2)) as d, cast('2026-01-15' as date) as day";
    serve(&shop)
        .call("export_query", json!({ "query": sql, "database": "shop", "path": "a.jsonl" }))
        .ok();
    assert_eq!(
        shop.scratch.text("files/a.jsonl"),
        "{\"d\":12345678901234567890.10,\"day\":\"2026-01-15\"}\n"
    );
}

fn a_role_limits_what_is_copied(engine: Engine) {
    let narrow = match engine {
        Engine::Postgres => "REVOKE SELECT ON orders, customers FROM READER;",
        _ => "REVOKE ALL ON READER.* FROM READER;",
    };
    let shop = Shop::new(engine, &format!("{narrow} GRANT SELECT (id) ON customers TO READER"));
    let mut server = serve(&shop);
    assert_eq!(
        query(&mut server, "select * from shop.customers order by 1").json()["rows"],
        json!([[7], [8]])
    );
    assert_has(query(&mut server, "select name from shop.customers").error(), &["no such column"]);
    assert_has(query(&mut server, "select * from shop.orders").error(), &["no such table"]);
}

#[test]
fn what_is_hidden_is_not_copied() {
    let shop = Shop::new(Engine::Sqlite, "");
    let config = shop.config("hide = ['orders', 'customers.name']");
    let mut server = Server::start(&["--config", &config]);
    assert_eq!(
        query(&mut server, "select * from shop.customers").json()["rows"],
        json!([[7], [8]])
    );
    assert_has(query(&mut server, "select name from shop.customers").error(), &["no such column"]);
    assert_has(query(&mut server, "select * from shop.orders").error(), &["no such table"]);
}

#[test]
fn databases_are_joined_to_each_other_whatever_their_names() {
    let shop = Shop::new(Engine::Sqlite, "");
    let other =
        shop.scratch.sqlite("data/main.db", "create table t(v); insert into t values (7), ('007')");
    let sql =
        "select v, name from main.t left join shop.customers on typeof(v) = 'integer' and id = v";
    assert_eq!(
        query(&mut shop.serve(&["--db", &other]), sql).json()["rows"],
        json!([[7, "Zoé"], ["007", null]])
    );
}
