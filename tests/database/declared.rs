//! `[queries.NAME]`.

use super::fixture::*;
use crate::support::*;

on_every_engine!(
    a_declared_query_is_a_tool_with_bound_parameters,
    declared_queries_can_be_offered_alone,
    declared_sql_is_checked_at_start_up,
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
