//! Names that need quotes, and names that would break a line.

use super::fixture::*;
use crate::support::*;

on_every_engine!(names_are_listed_as_a_query_must_spell_them, no_name_forges_a_line);

fn names_are_listed_as_a_query_must_spell_them(engine: Engine) {
    let shop = Shop::new(
        engine,
        r#"CREATE TABLE "Customer" ("firstName" text, "order" text, "2026" text, "a.b""c" text);
        CREATE TABLE "group" ("unit price" text);
        INSERT INTO "Customer" VALUES ('a', 'b', 'c', 'd'); INSERT INTO "group" VALUES ('e');"#,
    );
    let mut server = shop.serve(&[]);
    let listing = server.call("list_tables", json!({})).ok();
    for (part, rows) in [("Customer", json!([["a", "b", "c", "d"]])), ("group", json!([["e"]]))] {
        let line = listing.lines().find(|line| line.contains(part)).unwrap().to_owned();
        let line = line.replace(" text", "").replace(" TEXT", "");
        let (table, columns) = line.trim_end_matches(')').split_once(" (").unwrap();
        assert_eq!(server.rows(&format!("select {columns} from {table}")), rows, "{line}");
        assert_eq!(server.describe(table).json()["name"], part);
    }
    assert_has(listing, &["\norders (id "]);
}

fn no_name_forges_a_line(engine: Engine) {
    const BREAKS: [&str; 5] = ["\n", "\r", "\u{85}", "\u{2028}", "\u{1b}"];
    let name = format!("stock{}forged", BREAKS.concat());
    let shop = Shop::new(engine, &format!(r#"CREATE TABLE "{name}" ("{name}" integer)"#));
    let mut server = shop.serve_with_guest(&[]);
    for reply in [
        server.raw("select * from zzz"),
        server.raw("select * from stock_forged"),
        server.raw(&shop.quoted(&format!(r#"select zzz from "{name}""#))),
        server.raw(&shop.quoted(&format!(r#"select "{name}" from "{name}" a, "{name}" b"#))),
        server.describe("zzz"),
        server.describe(&format!("{name}x")),
    ] {
        assert_has(reply.error(), &["forged"]);
        assert_lacks(reply.error(), &BREAKS);
    }
}
