//! What may stand in `FROM`, and the shape of an answer.

use super::*;

#[test]
fn files_and_sheets_are_joined_by_any_path() {
    let mut desk = Desk::new();
    desk.add_fixture("openpyxl.xlsx");
    let name = legal("it's \"here\" #1?.csv");
    let path = desk.scratch.write(&format!("in/{name}"), SALES);
    for name in [path, format!("in/{name}"), name] {
        let sql = format!(
            "with \"s\" as (select * from '{}') select name, amount - target from \"s\" \
             join [openpyxl.xlsx#Targets 2026] using (name) where id = '1'",
            name.replace('\'', "''")
        );
        assert_eq!(desk.rows(&sql), json!([["Zoé", 234.5]]), "{name}");
    }
}

#[test]
fn a_glob_unites_files_by_column_name() {
    let mut desk = Desk::new();
    desk.scratch.write("logs/a.csv", "Day,n\n03/04/2026,1\n");
    desk.scratch.write("logs/b.csv", "n;extra;day\n2,5;x;13/04/2026\n");
    desk.scratch.write("logs/empty.csv", "");
    desk.scratch.write("logs/old/c.csv", "n\n4\n");
    let expected = json!({
        "columns": ["Day", "n", "extra", "_file"],
        "rows": [["2026-04-03", 1.0, null, "logs/a.csv"], ["2026-04-13", 2.5, "x", "logs/b.csv"]],
        "truncated": false,
    });
    assert_eq!(desk.all("logs/*.csv").json(), expected);
    assert_eq!(desk.rows("select sum(n) from '**/*.csv'"), json!([[7.5]]));
    desk.scratch.write("logs/c.csv", "n\n10\n");
    assert_eq!(desk.rows("select sum(n) from 'logs/*.csv'"), json!([[13.5]]));
    assert_has(desk.all("logs/*.jsonl").error(), &["no file matches"]);
    assert_has(desk.all("logs").error(), &["logs/*.csv"]);
}

#[test]
fn a_query_may_name_more_files_than_sqlite_attaches() {
    let mut desk = Desk::new();
    let selects = (1..=14).map(|number| {
        desk.scratch.write(&format!("{number}.csv"), format!("n\n{number}\n"));
        format!("select n from '{number}.csv'")
    });
    let sql = format!("select sum(n) from ({})", Vec::from_iter(selects).join(" union all "));
    assert_eq!(desk.rows(&sql), json!([[105]]));
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_sqlite_confuses_are_not_confused() {
    let mut desk = Desk::new();
    desk.scratch.write("a.csv", "n\n1\n");
    desk.scratch.write("A.csv", "m\n2\n");
    assert_has(desk.query("select * from 'a.csv', 'A.csv'").error(), &["put ./ before"]);
    assert_eq!(desk.rows("select * from 'a.csv', './A.csv', './/a.csv'"), json!([[1, 2, 1]]));
}

#[test]
fn the_answer_and_its_pages_are_those_of_read_query() {
    let scratch = Scratch::new();
    let database = scratch.sqlite("db/empty.db", "create table t(a)");
    let mut server = Server::start(&["--db", &database, "--max-rows", "2"]);
    let sql = "values (1, x'00'), (2.5, null), (9007199254740993, 'é\n')";
    let mut arguments = json!({ "query": sql });
    for is_cut in [true, false] {
        let answer = server.call("query_data", arguments.clone());
        assert_eq!(answer.ok(), server.call("read_query", arguments.clone()).ok());
        assert_eq!(answer.json()["truncated"], is_cut);
        arguments["cursor"] = answer.json()["cursor"].take();
    }
}

#[test]
fn a_mistake_gets_a_hint() {
    let mut desk = Desk::new();
    desk.scratch.write("sales.csv", SALES);
    assert_has(desk.query("select * from sales.csv").error(), &["in quotes"]);
    assert_has(desk.query("select * from data/sales.csv").error(), &["in quotes"]);
    assert_has(desk.query("select * from 'sale.csv'").error(), &["Near names", "sales.csv"]);
    assert_has(
        desk.query("select \"amont\" from 'sales.csv'").error(),
        &["no such column", "\"amount\""],
    );
}

#[test]
fn a_query_changes_nothing() {
    let mut desk = Desk::new();
    desk.scratch.write("sales.csv", SALES);
    for sql in [
        "delete from _cache0._rows where exists (select 1 from 'sales.csv') returning 1",
        "select 1 from 'sales.csv'; drop table _cache0._rows",
        &format!("attach '{}' as other", desk.scratch.path("other.db")),
    ] {
        assert_has(desk.query(sql).error(), &["refused"]);
    }
    assert_eq!(desk.all("sales.csv").json(), sales());
    assert_eq!(desk.scratch.names(""), ["sales.csv"]);
}
