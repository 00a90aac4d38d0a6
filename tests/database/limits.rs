//! Time, memory and open statements.

use super::fixture::*;
use crate::support::*;
use std::time::{Duration, Instant};

on_every_engine!(
    a_cartesian_product_ends_at_the_deadline,
    a_slow_query_blocks_no_other,
    a_huge_row_is_an_error,
    open_statements_are_counted,
    a_failure_in_a_later_batch_is_not_an_end,
);

fn a_cartesian_product_ends_at_the_deadline(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve(&["--timeout", "1s"]);
    assert_eq!(server.rows("select 1"), json!([[1]]));
    let start = Instant::now();
    assert_has(server.query(ENDLESS).error(), &["time"]);
    assert!(start.elapsed() < Duration::from_secs(2), "{:?}", start.elapsed());
    assert_eq!(server.rows("select 2"), json!([[2]]));
}

fn a_slow_query_blocks_no_other(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve(&["--timeout", "5m"]);
    let slow = [(); 3].map(|()| server.begin("read_query", json!({ "query": ENDLESS })));
    assert_eq!(server.rows("select 1"), json!([[1]]));
    assert_eq!(server.take_unclaimed(), [] as [Value; 0]);
    slow.into_iter().for_each(|id| server.cancel(id));
    assert_eq!(server.rows("select 2"), json!([[2]]));
}

fn a_huge_row_is_an_error(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve_with_guest(&["--timeout", "1m"]);
    for bytes in [40_000_000, 150_000_000] {
        let sql = match engine {
            Engine::Sqlite => format!("select zeroblob({bytes})"),
            _ => format!("select repeat(repeat('x', 1000), {bytes} / 1000)"),
        };
        assert_has(server.raw(&sql).error(), &["Limit: ", "32 MiB", "substr"]);
    }
    assert_eq!(server.rows("select 1"), json!([[1]]));
}

fn open_statements_are_counted(engine: Engine) {
    let shop = Shop::new(engine, "");
    let mut server = shop.serve_with_guest(&[]);
    let reply = server.call("raw_hoard", json!({ "sql": "select * from numbers" }));
    assert_has(reply.error(), &["Limit: "]);
    // This waits for every lock that the call held.
    shop.administer("DROP TABLE numbers");
}

fn a_failure_in_a_later_batch_is_not_an_end(engine: Engine) {
    let shop = Shop::new(engine, "");
    let sql = "select abs(-9223372036854775308 - n) from numbers where n in (1, 500) order by n";
    let reply = shop.serve_with_guest(&[]).call("raw_sum", json!({ "sql": sql, "batch_rows": 1 }));
    assert_has(reply.error(), &["Invalid: "]);
}

#[test]
fn sqlite_memory_is_capped() {
    let shop = Shop::new(Engine::Sqlite, "");
    let mut server = shop.serve_with_guest(&["--timeout", "2m"]);
    for sql in [
        "select length(randomblob(900000000))",
        "select n, zeroblob(1000000) || n from numbers order by random()",
    ] {
        assert_has(server.raw(sql).error(), &["Limit: ", "256 MiB"]);
    }
    assert_eq!(server.rows("select 1"), json!([[1]]));
    assert_eq!(shop.scratch.names("data"), ["shop.db"]);
}
