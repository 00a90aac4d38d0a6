//! `export_query`, and what it writes.

use super::*;

const ODD: &str = "select 1 as n, 0.1 as x, 9007199254740993 as big, null as none, '' as empty, \
    'é,\"a\"' || char(10) || '<b>' as text, '=1+1' as \"@f\", '-5' as n";

fn counting_to(rows: u32) -> String {
    format!(
        "with recursive up(n) as (select 1 union all select n + 1 from up limit {rows}) select n from up"
    )
}

#[test]
fn each_format_reads_back_as_it_was() {
    let mut desk = Desk::new();
    desk.scratch.write("sales.csv", SALES);
    for extension in ["csv", "tsv", "xlsx", "json", "JSONL"] {
        let name = format!("new/copy.{extension}");
        let answer = desk.export("select * from 'sales.csv'", &name).json();
        assert_eq!(answer, json!({ "path": desk.scratch.path(&name), "rows": 3 }));
        assert_eq!(desk.all(&name).json(), sales(), "{name}");
    }
}

#[test]
fn csv_opens_safely_in_a_spreadsheet() {
    let mut desk = Desk::new();
    assert_has(desk.export(ODD, "a.csv").ok(), &["leading '", "2 of them"]);
    let expected = "\u{FEFF}n,x,big,none,empty,text,'@f,n\r\n1,0.1,9007199254740993,,\"\",\"é,\"\"a\"\"\n<b>\",'=1+1,-5\r\n";
    assert_eq!(desk.scratch.text("a.csv"), expected);

    desk.export(
        "values ('+a'), ('-1+1'), (' =a'), (char(9) || 'a'), ('a;=b'), (-1), (null)",
        "a.tsv",
    )
    .ok();
    let expected =
        "\u{FEFF}column1\r\n'+a\r\n'-1+1\r\n\"' =a\"\r\n\"'\ta\"\r\n\"a;=b\"\r\n-1\r\n\"\"\r\n";
    assert_eq!(desk.scratch.text("a.tsv"), expected);
}

#[test]
fn json_is_exact() {
    let mut desk = Desk::new();
    let object = r#"{"n":1,"x":0.1,"big":9007199254740993,"none":null,"empty":"","text":"é,\"a\"\n<b>","@f":"=1+1","n_2":"-5"}"#;
    assert_lacks(desk.export(ODD, "a.jsonl").ok() + &desk.export(ODD, "a.json").ok(), &["notice"]);
    assert_eq!(desk.scratch.text("a.jsonl"), format!("{object}\n"));
    assert_eq!(desk.scratch.text("a.json"), format!("[\n{object}\n]\n"));
    desk.export("select 1 where false", "none.json").ok();
    assert_eq!(desk.scratch.text("none.json"), "[]\n");
}

#[test]
fn a_sheet_keeps_text_and_long_numbers() {
    let mut desk = Desk::new();
    let sql = "select '=1+1' a, 'x' || char(1) || '&<_x0041_' b, 1234567890123456789 c";
    assert_has(desk.export(sql, "a.xlsx").ok(), &["15 digits"]);
    assert_eq!(
        desk.all("a.xlsx").json()["rows"],
        json!([["=1+1", "x\u{1}&<_x0041_", "1234567890123456789"]])
    );
}

#[test]
fn any_number_of_rows_is_written_but_a_sheet_has_an_end() {
    let mut desk = Desk::with(&["--timeout", "5m"]);
    assert_eq!(desk.export(&counting_to(100_000), "a.csv").json()["rows"], 100_000);
    assert!(desk.scratch.text("a.csv").lines().skip(1).eq((1..=100_000).map(|n| n.to_string())));
    assert_has(desk.export(&counting_to(1_048_576), "a.xlsx").error(), &["1048575 rows", ".csv"]);
    assert_has(desk.export("select printf('%.40000c', 'x') a", "a.xlsx").error(), &["A2", "32767"]);
    assert_eq!(desk.scratch.names(""), ["a.csv"]);
}

#[test]
fn nothing_is_replaced_unasked_or_by_half_and_undo_brings_it_back() {
    let mut desk = Desk::new();
    desk.scratch.write("sales.csv", SALES);
    assert_has(desk.export("select 1", "sales.csv").error(), &["exists", "overwrite"]);
    assert_has(desk.export("select 1", "sales.parquet").error(), &["must end in"]);
    let mut replace = |sql: &str| {
        desk.server
            .call("export_query", json!({ "query": sql, "path": "sales.csv", "overwrite": true }))
    };
    let fails_late =
        format!("select iif(n < 9000, n, json('{{' || n)) from ({})", counting_to(9000));
    assert_has(replace(&fails_late).error(), &["malformed JSON"]);
    assert_eq!(desk.scratch.text("sales.csv"), SALES);
    replace("select id from 'sales.csv' where paid").ok();
    assert_eq!(desk.scratch.text("sales.csv"), "\u{FEFF}id\r\n1\r\n3\r\n");
    desk.server.call("undo_change", json!({})).ok();
    assert_eq!((desk.scratch.text("sales.csv"), desk.scratch.names("").len()), (SALES.into(), 1));
}
