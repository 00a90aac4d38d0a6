//! The cursors of `read_query` and of declared queries.

use super::*;

const NUMBERS: &str = "create table numbers as
    with recursive up(n) as (select 1 union all select n + 1 from up limit 120) select n from up";

#[test]
fn wide_rows_move_whole_to_the_next_page() {
    let scratch = Scratch::new();
    let mut pager = Pager::start(DEFAULT_PAGE, &["--db", &scratch.sqlite("a.db", NUMBERS)]);
    let cell = "語\"".repeat(300);
    let query = format!("select n, '{cell}', '{cell}', '{cell}' from numbers order by n");
    let expected = Vec::from_iter((1..=120).map(|n| json!([n, cell, cell, cell])));
    assert!(pager.items("read_query", json!({ "query": query }), "rows") == expected);
}

#[test]
fn a_row_longer_than_the_page_loses_only_the_ends_of_its_long_values() {
    let scratch = Scratch::new();
    let mut pager = Pager::start(2000, &["--db", &scratch.sqlite("a.db", NUMBERS)]);
    let query = json!({ "query": "select n, 'short', hex(zeroblob(4000)) from numbers limit 3" });
    let rows = pager.items("read_query", query, "rows");
    assert_eq!(rows.len(), 3);
    for (n, row) in (1..).zip(rows) {
        assert_eq!((&row[0], &row[1]), (&json!(n), &json!("short")));
        assert_has(row[2].as_str().unwrap(), &[&"0".repeat(1400), "cut: 8000 characters"]);
    }
}

#[test]
fn a_cursor_is_refused_for_another_query_or_once_rows_have_shifted() {
    let scratch = Scratch::new();
    let mut pager = Pager::start(DEFAULT_PAGE, &["--db", &scratch.sqlite("a.db", NUMBERS)]);
    let query = "select n from numbers order by n";
    let cursor = pager.call("read_query", &json!({ "query": query })).json()["cursor"].take();
    let mut go_on = |query| pager.call("read_query", &json!({ "query": query, "cursor": cursor }));

    assert_has(go_on("select 1").error(), &["`cursor` is not one"]);
    scratch.sqlite("a.db", "insert into numbers values (500)");
    let second = go_on(query).json();
    assert_eq!(second["rows"][0], json!([51]));
    assert_has(second["notice"].as_str().unwrap(), &["rows 51 to 100"]);
    scratch.sqlite("a.db", "delete from numbers where n = 3");
    assert_has(go_on(query).error(), &["have changed"]);
}

#[test]
fn a_declared_query_pages_even_with_a_parameter_called_cursor() {
    let scratch = Scratch::new();
    let declare = |name: &str, param: &str| {
        format!(
            "[queries.{name}]\ndatabase = 'a'\ndescription = 'Numbers'
            sql = 'select n from numbers where n > $1 order by n'
            params = [{{ name = '{param}', type = 'integer' }}]\n"
        )
    };
    let database = scratch.sqlite("data/a.db", NUMBERS);
    let queries = declare("above", "least") + &declare("after", "cursor");
    let config = format!("version = 1\n[databases.a]\nurl = '{database}'\n{queries}");
    let mut pager =
        Pager::start(DEFAULT_PAGE, &["--config", &scratch.write("enclos.toml", config)]);

    let expected = Vec::from_iter((6..=120).map(|n| json!([n])));
    assert_eq!(pager.items("above", json!({ "least": 5 }), "rows"), expected);
    let first = pager.call("after", &json!({ "cursor": 5 })).json();
    assert_eq!((&first["rows"][0], first.get("cursor")), (&json!([6]), None));
    let arguments = json!({ "cursor": 5, "page_cursor": first["page_cursor"] });
    assert_eq!(pager.call("after", &arguments).json()["rows"][0], json!([56]));
}
