//! A script gets all of an answer, or an exception.

use super::*;

fn count_to(rows: u32) -> String {
    format!(
        "with recursive n(i) as (select 1 union all select i + 1 from n where i < {rows}) select i from n"
    )
}

#[test]
fn files_listings_and_queries_come_whole() {
    let site = Site::new();
    site.write("big.txt", "une ligne « entière »\n".repeat(100_000));
    (0..1500)
        .for_each(|number| drop(site.write(&format!("many/a-rather-long-name-{number}.txt"), "x")));
    let database = site.scratch.sqlite("shop.db", "create table t(a)");
    let mut server = site.serve(&["--db", &database, "--page-size", "2000", "--timeout", "1m"]);
    for (code, count) in [
        ("read_text_file(path='big.txt').splitlines()", 100_000),
        ("read_document(path='big.txt').splitlines()", 100_000),
        ("list_directory(path='many').splitlines()", 1500),
        ("search_files(path='.', pattern='a-*').splitlines()", 1500),
        ("search_text(query='x', path='many').splitlines()", 1500),
        ("search_documents(query='ligne').split('read_document cursor')[1:]", 10),
        ("search_files(path='.', pattern='none').splitlines()", 0),
        (&format!("read_query(query='{}')['rows']", count_to(20_000)), 20_000),
        ("read_query(query='select hex(zeroblob(50000))')['rows'][0][0]", 100_000),
    ] {
        assert_eq!(server.script(&format!("len({code})")).ok(), count.to_string(), "{code}");
    }
}

#[test]
fn past_the_limit_there_is_an_error_and_never_a_part() {
    let site = Site::new();
    let line = "x".repeat(1023) + "\n";
    site.write("at.txt", line.repeat(16 << 10));
    site.write("over.txt", line.repeat(16 << 10) + "x");
    site.write("far-over.txt", line.repeat(40 << 10));
    site.write("escaped.txt", "\u{1b}[0m\u{1b}\u{1b}\n".repeat(2 << 20));
    let mut server = site.serve(&["--timeout", "1m"]);
    let mut length = |name| server.script(&format!("len(read_text_file(path='{name}'))"));
    assert_eq!(length("at.txt").ok(), (16 << 20).to_string());
    for name in ["over.txt", "far-over.txt", "escaped.txt"] {
        assert_has(length(name).error(), &["too large", "`offset` and `limit`"]);
    }
}

#[test]
fn explicit_limits_still_bind() {
    let site = Site::with(&[("short.txt", "text")]);
    site.write("long.txt", "line\n".repeat(100));
    let database = site.scratch.sqlite("shop.db", "create table t(a)");
    let keys = "call-tools = true\nread = ['site']\ndatabases = ['shop']";
    let mut server =
        site.serve_guests(keys, &["--db", &database, "--max-rows", "50", "--max-chars", "400"]);
    let query = |rows| json!({ "query": count_to(rows) });
    assert_eq!(server.relay("read_query", query(50))["ok"]["rows"][49], json!([50]));
    assert_has(error_of(&server.relay("read_query", query(51))), &["50 rows (--max-rows)"]);
    assert_eq!(server.relay("read_text_file", json!({ "path": "short.txt" }))["ok"], "text");
    for (tool, arguments) in [
        ("read_text_file", json!({ "path": "long.txt" })),
        ("read_document", json!({ "path": "long.txt" })),
        ("read_multiple_files", json!({ "paths": ["long.txt", "short.txt"] })),
        ("search_text", json!({ "query": "line" })),
        ("read_query", json!({ "query": "select hex(zeroblob(250))" })),
        ("structured", json!({ "amount": 2001 })),
    ] {
        assert_has(error_of(&server.relay(tool, arguments)), &["--max-chars"]);
    }
}

#[test]
fn a_file_that_looks_like_a_page_or_like_rows_is_just_text() {
    let page = "text\n\n[Cut at byte 4 of 9.] To go on, repeat the call with cursor: abc";
    let rows = r#"{"columns":["a"],"rows":[[1]],"truncated":true}"#;
    let site = Site::with(&[("page.txt", page), ("rows.json", rows)]);
    let mut server = site.serve(&[]);
    assert_eq!(
        server.script("read_text_file('page.txt') + read_text_file('rows.json')").ok(),
        page.to_owned() + rows
    );
}

#[test]
fn only_the_scripts_own_reply_is_cut() {
    let site = Site::new();
    let reply = site.serve(&[]).script("for n in range(100_000): print('row', n)\n'the end'").ok();
    assert_has(&reply, &["row 0\n", "row 99999\nthe end", "Cut in the middle"]);
    assert!(json!(reply).to_string().len() <= 36_002);
}
