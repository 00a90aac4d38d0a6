//! Each format, as the usual programs write it.

use super::*;

#[test]
fn every_format_gives_the_same_answer() {
    let mut desk = Desk::new();
    assert_eq!(desk.read("sales.csv", SALES).json(), sales());
    for name in [
        "openpyxl.xlsx#Sales",
        "libreoffice.xls#Sales",
        "libreoffice.ods#sales",
        "minimal.xlsb",
        "pandas.parquet",
        "polars.parquet",
        "duckdb.parquet",
        "polars-lz4.parquet",
        "pyarrow-gzip.parquet",
        "polars.csv.gz",
        "polars.jsonl.gz",
    ] {
        desk.add_fixture(name.split('#').next().unwrap());
        assert_eq!(desk.all(name).json(), sales(), "{name}");
    }
}

#[test]
fn the_contents_tell_the_format() {
    let mut desk = Desk::new();
    desk.scratch.copy(&format!("{ROOT}/tests/tables/fixtures/duckdb.parquet"), "part-0");
    assert_eq!(desk.all("part-0").json(), sales());
    assert_eq!(desk.read("report.xls", SALES).json(), sales());
    assert_eq!(desk.read("app.log", "{\"a\":1}\n{\"a\":2}\n").json()["rows"], json!([[1], [2]]));
}

#[test]
fn a_sheet_is_read_as_a_person_reads_it() {
    let mut desk = Desk::new();
    for name in ["openpyxl.xlsx", "libreoffice.xls", "libreoffice.ods"] {
        desk.add_fixture(name);
        let mut answer =
            desk.query(&format!("select name, target, due, at from '{name}#Targets 2026'")).json();
        assert_has(
            take_notice(&mut answer),
            &["row 3", "Targets for the year", "looks like a total"],
        );
        let expected = json!([
            ["Zoé", 1000, "2026-03-04 09:30:00", "09:30:00"],
            ["Bob", 2500, "2026-03-05 00:00:00", null],
            ["Total", 3500, null, null]
        ]);
        assert_eq!(answer["rows"], expected, "{name}");

        let mut first = desk.all(name).json();
        assert_has(take_notice(&mut first), &["\"Sales\"", "\"Targets 2026\""]);
        assert_eq!(first, sales());
        assert_has(
            desk.all(&format!("{name}#Budget")).error(),
            &["no part \"Budget\"", "\"Targets 2026\""],
        );
        assert_has(desk.all(&format!("{name}#Empty")).error(), &["is empty"]);
    }
    let postcodes = desk.rows("select postcode from 'openpyxl.xlsx#Targets 2026'");
    assert_eq!(postcodes, json!([["01234"], ["75001"], [null]]));
}

#[test]
fn a_description_has_each_sheet_with_its_types() {
    let mut desk = Desk::new();
    desk.add_fixture("openpyxl.xlsx");
    let tables = desk.describe("openpyxl.xlsx").json()["tables"].take();
    let types = [
        ("id", "integer"),
        ("name", "text"),
        ("day", "date"),
        ("amount", "real"),
        ("zip", "text"),
        ("paid", "boolean"),
    ];
    let columns = types.map(|(name, kind)| json!({ "name": name, "type": kind }));
    assert_eq!(
        tables[0],
        json!({ "name": "openpyxl.xlsx#Sales", "rows": 3, "columns": columns, "sample": sales()["rows"] })
    );
    assert_has(tables[1]["notice"].as_str().unwrap(), &["row 3", "total"]);
    assert_eq!(
        (&tables[2]["name"], &tables[2]["rows"]),
        (&json!("openpyxl.xlsx#Empty"), &json!(0))
    );
}

#[test]
fn a_description_of_very_many_columns_fits_the_page() {
    let mut desk = Desk::with(&["--page-size", "4000"]);
    let names = Vec::from_iter((0..300).map(|number| format!("question {number}")));
    desk.scratch.write("survey.csv", format!("{}\n{}\n", names.join(","), ["5"; 300].join(",")));
    let reply = desk.describe("survey.csv");
    assert!(reply.ok().len() <= 4000);
    assert_eq!(
        (&reply.json()["tables"][0]["rows"], &reply.json()["truncated"]),
        (&json!(1), &json!(true))
    );
}

#[test]
fn parquet_types_keep_their_meaning() {
    let mut desk = Desk::new();
    desk.add_fixture("duckdb-types.parquet");
    let rows = desk.all("duckdb-types.parquet").json()["rows"].take();
    let first = json!([
        12.5, "-123456789012345678901234", "18446744073709551615", 0.1, "NaN",
        "1969-12-31 23:59:59.123456789", "2026-01-15 09:00:00Z", "09:30:00",
        "00112233-4455-6677-8899-aabbccddeeff", "P1M2DT3.000S", { "bytes": 2, "base64": "YWI=" },
        "[[1,null],[],null]", r#"{"city":"Lyon","tags":["a","b"]}"#, r#"{"1":"x"}"#,
    ]);
    assert_eq!(rows[0], first);
    assert_eq!(
        rows[1].as_array().unwrap()[10..],
        [json!(null), json!("[]"), json!(r#"{"city":null,"tags":null}"#), json!(null)]
    );
}

#[test]
fn json_keeps_its_strings_and_what_is_nested() {
    let mut desk = Desk::new();
    let objects = [
        r#"{"id": 1, "code": "12", "user": {"name": "Zoé", "big": 123456789012345678901}}"#,
        r#"{"code": " x ", "id": 2, "ID": 123456789012345678901}"#,
    ];
    let expected = json!([
        [1, "12", r#"{"name":"Zoé","big":123456789012345678901}"#, null],
        [2, " x ", null, "123456789012345678901"],
    ]);
    for (name, text) in [
        ("a.jsonl", objects.join("\r\n\r\n")),
        ("list.jsonl", format!("[{}]", objects.join(","))),
        ("b.json", objects.join("\n")),
        ("c.json", format!("\u{FEFF}[\n{},\n]\n", objects.join(",\n"))),
        ("d.json", format!(r#"{{"count": 2, "tags": ["a"], "items": [{}]}}"#, objects.join(","))),
    ] {
        let answer = desk.read(name, text).json();
        assert_eq!(
            (&answer["columns"], &answer["rows"]),
            (&json!(["id", "code", "user", "ID_2"]), &expected),
            "{name}"
        );
    }
    assert_eq!(desk.rows("select user ->> 'name' from 'c.json' where id = 1"), json!([["Zoé"]]));
    desk.scratch.write("e.json", r#"{"users": [{"a": 1}], "teams": [{"b": 2}]}"#);
    assert_eq!(desk.rows("select a, b from 'e.json', 'e.json#teams'"), json!([[1, 2]]));
    assert_eq!(desk.read("f.json", "[1, 2]").json()["columns"], json!(["value"]));
}
