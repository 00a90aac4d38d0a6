//! `[queries.NAME]`.

use super::fixture::*;
use crate::support::*;

on_every_engine!(
    a_declared_query_is_a_tool_with_bound_parameters,
    declared_queries_can_be_offered_alone,
    declared_sql_is_checked_at_start_up,
    parameters_can_be_null_and_keep_their_type,
);

const FIND_ORDERS: &str = r#"
    [queries.find_orders]
    database = "shop"
    description = "A customer's orders"
    sql = """select o.id from orders o join customers c on c.id = customer_id
        where status = $2 and name = $1 and total > $3 and $4 limit $5"""
    params = [
        { name = "customer", type = "string", description = "Their name" },
        { name = "status", type = "string", enum = ["new", "sent"], default = "new" },
        { name = "over", type = "number", default = 0.5 },
        { name = "wanted", type = "boolean", default = true },
        { name = "most", type = "integer", default = 10 },
    ]"#;

fn a_declared_query_is_a_tool_with_bound_parameters(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = Server::start(&["--config", &shop.config(FIND_ORDERS)]);
    for (arguments, rows) in [
        (json!({ "customer": "Zoé" }), json!([[107]])),
        (json!({ "customer": "Zoé", "status": "sent", "most": 1.0 }), json!([[105]])),
        (json!({ "customer": "Zoé", "over": 21 }), json!([])),
        (json!({ "customer": "Zoé", "wanted": false }), json!([])),
        (json!({ "customer": "x' or '1' = '1" }), json!([])),
    ] {
        assert_eq!(server.call("find_orders", arguments).json()["rows"], rows);
    }
    for (arguments, part) in [
        (json!({}), "customer"),
        (json!({ "customer": "Zoé", "status": "lost" }), "sent"),
        (json!({ "customer": "Zoé", "most": "many" }), "most"),
        (json!({ "customer": "Zoé", "sql": "select 1" }), "sql"),
    ] {
        assert_has(server.call("find_orders", arguments).error(), &[part]);
    }
    assert!(!server.tool_names().contains(&"declared_query".into()));
}

fn declared_queries_can_be_offered_alone(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = Server::start(&["--config", &shop.config(FIND_ORDERS), "--tools", "find_*"]);
    assert_eq!(server.tool_names(), ["find_orders"]);
    assert_eq!(
        server.call("find_orders", json!({ "customer": "Ana" })).json()["rows"],
        json!([[106]])
    );
    for name in ["read_query", "declared_query"] {
        let call = json!({ "name": name, "arguments": { "query": "select 1" } });
        let response = server.request("tools/call", call);
        assert!(
            response["error"].is_object() || response["result"]["isError"] == true,
            "{response}"
        );
    }
}

fn declared_sql_is_checked_at_start_up(engine: Engine) {
    let shop = Shop::new(engine, "");
    let check = |sql: &str| {
        let query = format!(
            "[queries.one_order]\ndatabase = 'shop'\ndescription = 'One order'\nsql = '{sql}'
            params = [{{ name = 'id', type = 'integer' }}]"
        );
        run(&["check", "--config", &shop.config(&query)])
    };
    for (sql, part) in [
        ("select totl from orders where id = $1", "total"),
        ("delete from orders where id = $1", "read-only"),
        ("select 1 from orders where id in ($1, $2)", "parameter"),
        ("select 1", "parameter"),
    ] {
        assert_has(check(sql).refused(), &["one_order", part]);
    }
    // Checking runs nothing, or this would never end.
    assert_has(check(&format!("{ENDLESS} where a.n > $1 or true")).ok(), &["one_order"]);
}

fn parameters_can_be_null_and_keep_their_type(engine: Engine) {
    let shop = Shop::new(
        engine,
        "ALTER TABLE orders ADD day date; UPDATE orders SET day = '2026-03-01' WHERE id = 106",
    );
    let queries = r#"
        [queries.halve]
        database = "shop"
        description = "Halves"
        sql = "select $1 / 2, coalesce($2, 5.0) / 2"
        params = [{ name = "n", type = "number" }, { name = "m", type = "number", nullable = true }]

        [queries.find]
        database = "shop"
        description = "Orders"
        sql = """select id from orders where ($1 is null or customer_id = $1) and ($2 is null or status = $2)
            and ($3 is null or day = $3) and ($4 is null or $4 = (total > 20)) order by id"""
        params = [
            { name = "customer", type = "integer", nullable = true },
            { name = "status", type = "string", nullable = true, enum = ["new", "sent"], default = "new" },
            { name = "day", type = "string", nullable = true },
            { name = "large", type = "boolean", nullable = true },
        ]"#;
    let mut server = Server::start(&["--config", &shop.config(queries)]);
    for (arguments, rows) in [
        (json!({}), json!([[106], [107]])),
        (json!({ "status": null, "customer": null }), json!([[105], [106], [107]])),
        (json!({ "status": null, "customer": 7.0 }), json!([[105], [107]])),
        (json!({ "customer": 5_000_000_000_i64 }), json!([])),
        (json!({ "day": "2026-03-01" }), json!([[106]])),
        (json!({ "large": true }), json!([[107]])),
    ] {
        assert_eq!(server.call("find", arguments.clone()).json()["rows"], rows, "{arguments}");
    }
    for n in [json!(7), json!(7.0)] {
        assert_eq!(
            server.call("halve", json!({ "n": n, "m": n })).json()["rows"],
            json!([[3.5, 3.5]])
        );
    }
    assert_eq!(server.call("halve", json!({ "n": 7 })).json()["rows"], json!([[3.5, 2.5]]));
    assert_has(server.call("halve", json!({ "n": null })).error(), &["`n`"]);
}
