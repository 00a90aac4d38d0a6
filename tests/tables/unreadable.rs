//! Broken files, and those past a limit.

use super::*;

#[test]
fn a_broken_line_is_named_by_its_number() {
    let mut desk = Desk::new();
    for (name, text, parts) in [
        ("long.csv", "a,b\n\"x\ny\",1\n2,3,4\n5,6\n", ["line 4", "3 fields"]),
        ("short.csv", "a,b,c\r\n1,2,3\r\n\r\n4,5\r\n", ["line 4", "2 fields"]),
        ("single.csv", "a,b\n1,2\n3\n4,5\n", ["line 3", "1 field,"]),
        ("open.csv", "a,b\n1,2\n3,\"x\n4,y\n", ["line 3", "never closed"]),
        ("stray.csv", "a,b\n1,\"x\n2,\"y\"\n", ["line 2", "never closed"]),
        ("bad.jsonl", "{\"a\":1}\n\n{\"a\":}\n", ["line 3", "not valid JSON"]),
        ("cut.jsonl", "{\"a\":1}\n{\"a\":\"x\n{\"a\":3}\n", ["line 2", "not valid JSON"]),
        ("nan.json", "[{\n\"a\": NaN}]", ["line 2", "at \"NaN"]),
        ("cut.json", "[\n{\"a\":1},\n{\"a\":2}", ["line 3", "cut short"]),
        ("two.json", "[{\"a\":1}]\n[{\"a\":2}]", ["line 2", "more after"]),
        ("page.xls", "<html><table></table></html>", ["HTML", "save it"]),
        ("paper.csv", "%PDF-1.7\n", ["a PDF document", "not CSV"]),
        ("empty.csv", "", ["is empty", "no rows"]),
    ] {
        let error = desk.read(name, text).error();
        assert_has(&error, &parts);
        assert_has(&error, &[name]);
        assert_eq!(desk.all(name).error(), error, "a second try finds no half table");
    }
    let far = format!("a,b\n{}1,2,3\n", "some text,12345\n".repeat(100_000));
    assert_has(desk.read("far.csv", far).error(), &["line 100002"]);
}

#[test]
fn a_file_that_is_cut_short_is_an_error() {
    let mut desk = Desk::new();
    for name in
        ["openpyxl.xlsx", "libreoffice.xls", "libreoffice.ods", "polars.parquet", "polars.csv.gz"]
    {
        desk.add_fixture(name);
        let bytes = desk.scratch.bytes(name);
        assert_has(desk.read(name, &bytes[..bytes.len() / 2]).error(), &["cannot read", name]);
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let mut desk = Desk::new();
    for name in ["bomb.xlsx", "bomb.csv.gz", "pyarrow-brotli.parquet"] {
        desk.add_fixture(name);
    }
    assert_has(desk.all("bomb.xlsx").error(), &["more than 250 times"]);
    let members = desk.scratch.bytes("bomb.csv.gz").repeat(70);
    assert_has(desk.read("bomb.csv.gz", members).error(), &["more than 250 times"]);
    assert_has(desk.all("pyarrow-brotli.parquet").error(), &["BROTLI", "snappy"]);
    assert_has(
        desk.read("row.csv", format!("a\n{}", "x".repeat(9 << 20))).error(),
        &["line 2", "8 MiB"],
    );
    assert_has(desk.read("wide.csv", ["a"; 2000].join(",")).error(), &["1999 columns"]);
}
