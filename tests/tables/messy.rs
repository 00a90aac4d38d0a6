//! Files as people save them.

use super::*;

const GERMAN: &str = "id;name;day;amount;zip;paid
1;Zoé;15.01.2026;1.234,5;01234;TRUE
2;Lee, Ann;03.02.2026;-20,25;75001;FALSE
3;Bob;30.11.2026;;10115;TRUE
";

#[test]
fn the_way_a_file_is_saved_does_not_change_the_answer() {
    let mut desk = Desk::new();
    let utf_16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let variants: [Vec<u8>; 14] = [
        format!("\u{FEFF}{}", SALES.replace('\n', "\r\n")).into(),
        SALES.replace('\n', "\r").into(),
        SALES.trim_end().into(),
        SALES.replace('\n', "\n\n  \n,,,,,\n").into(),
        SALES.replace('\n', ",\n").into(),
        SALES.replace(',', ", ").replace(",  ", ", ").into(),
        SALES.replace('é', "e\u{301}").into(),
        SALES.replace("1234.5", "\"1,234.50\"").replace("-20.25", "(20.25)").into(),
        SALES.replace("2026-01-15", "1/15/2026").replace("2026-02-03", "2/3/2026").into(),
        GERMAN.into(),
        GERMAN.chars().map(|letter| letter as u8).collect(),
        format!("sep=;\n{GERMAN}").into(),
        GERMAN.replace(';', "|").replace("1.234", "1\u{A0}234").into(),
        utf_16(&format!("\u{FEFF}{}", GERMAN.replace(';', "\t"))),
    ];
    for (index, variant) in variants.into_iter().enumerate() {
        assert_eq!(desk.read(&format!("{index}.csv"), variant).json(), sales(), "variant {index}");
    }
    let description = desk.describe("9.csv").ok();
    assert_has(description, &["has the day first", "has decimal commas"]);
}

#[test]
fn what_is_left_out_above_and_below_is_named() {
    let mut desk = Desk::new();
    let mut answer =
        desk.read("a.csv", format!("Sales, 2026\nBy:,Ann\n\n{SALES}\n(3 rows)\n")).json();
    assert_has(
        take_notice(&mut answer),
        &["starts on line 4", "\"Sales\"", "before line 9", "(3 rows)"],
    );
    assert_eq!(answer, sales());
}

#[test]
fn every_column_gets_a_name() {
    let mut desk = Desk::new();
    let answer = desk.read("a.csv", ",a,A,\"x \"\"y\"\"\nz\"\n1,2,3,4\n").json();
    assert_eq!(answer["columns"], json!(["column_1", "a", "A_2", "x \"y\" z"]));
    let mut answer = desk.read("b.csv", "Ann,5\nBob,7\n").json();
    assert_has(take_notice(&mut answer), &["no header"]);
    assert_eq!(answer["rows"], json!([["Ann", 5], ["Bob", 7]]));
    assert_eq!(
        desk.read("c.csv", "a,b\n").json(),
        json!({ "columns": ["a", "b"], "rows": [], "truncated": false })
    );
    assert_eq!(desk.read("d.csv", "price\n1,5\n2,25\n").json()["rows"], json!([[1.5], [2.25]]));
    assert_eq!(
        desk.read("e.csv", "name\nLee, Ann\nBob\n").json()["rows"],
        json!([["Lee, Ann"], ["Bob"]])
    );
}

#[test]
fn a_column_is_read_by_all_its_values() {
    let mut desk = Desk::new();
    for (index, (values, expected, notice)) in [
        ("1|2.5", json!([1.0, 2.5]), ""),
        ("12|007", json!(["12", "007"]), ""),
        ("1|12345678901234567890", json!(["1", "12345678901234567890"]), ""),
        ("0.5|9007199254740993", json!([0.5, "9007199254740993"]), ""),
        ("1,200|3,5", json!([1.2, 3.5]), ""),
        ("1,200|1,200,000", json!([1200, 1_200_000]), ""),
        ("1.200|3.450", json!([1.2, 3.45]), ""),
        ("1,200|5", json!(["1,200", "5"]), "\"1,200\" is ambiguous"),
        ("03/04/2026|13/04/2026", json!(["2026-04-03", "2026-04-13"]), ""),
        (
            "03/04/2026|05/06/2026",
            json!(["03/04/2026", "05/06/2026"]),
            "\"03/04/2026\" is ambiguous",
        ),
        (
            "03/04/2026|13/04/2026|04/13/2026",
            json!(["03/04/2026", "13/04/2026", "04/13/2026"]),
            "ambiguous",
        ),
        ("03.04.2026|05.06.2026", json!(["2026-04-03", "2026-06-05"]), "day first"),
        ("5|n/a|n/a|7", json!([5, "n/a", "n/a", 7]), "(2, such as \"n/a\")"),
        ("2026-01-15|2026-02-31", json!(["2026-01-15", "2026-02-31"]), "not date"),
        ("$1,200.50|-$3|4", json!([1200.5, -3.0, 4.0]), "without its unit \"$\""),
        ("$5|5 €", json!(["$5", "5 €"]), "is text"),
        ("12|14|12 B", json!([12, 14, "12 B"]), "\"12 B\""),
    ]
    .into_iter()
    .enumerate()
    {
        let lines = String::from_iter(values.split('|').map(|value| format!("x\t{value}\n")));
        let answer = desk.read(&format!("{index}.tsv"), format!("key\tvalue\n{lines}")).json();
        let read =
            Value::from_iter(answer["rows"].as_array().unwrap().iter().map(|row| row[1].clone()));
        assert_eq!(read, expected, "{values}");
        match answer["notice"].as_str() {
            Some(given) if !notice.is_empty() => assert_has(given, &["Column \"value\"", notice]),
            given => assert_eq!(given.unwrap_or_default(), notice, "{values}"),
        }
    }
    let mut answer = desk.read("semicolons.csv", "a;b\nx;1.200\n").json();
    assert_has(take_notice(&mut answer), &["\"1.200\" is ambiguous"]);
}

#[test]
fn dates_that_were_saved_as_numbers_are_pointed_out() {
    let mut desk = Desk::new();
    let notice = take_notice(&mut desk.read("a.csv", "due date,pay,day\n46037,46037,5\n").json());
    assert_has(&notice, &["\"due date\"", "date(x + 2415018.5)"]);
    assert_lacks(&notice, &["\"pay\"", "\"day\""]);
    assert_eq!(
        desk.rows("select date([due date] + 2415018.5) from 'a.csv'"),
        json!([["2026-01-15"]])
    );
}

#[test]
fn a_notice_is_about_the_columns_that_are_used() {
    let mut desk = Desk::new();
    desk.scratch.write("a.csv", "n,day,paid\n1,03/04/2026,true\n");
    assert_lacks(desk.query("select count(*), sum(n) from 'a.csv' where paid").ok(), &["notice"]);
    assert_has(desk.query("select max(DAY) from 'a.csv'").ok(), &["ambiguous"]);
    assert_has(desk.query("select n from 'a.csv' where paid = 'true'").ok(), &["holds 1 and 0"]);
}

#[test]
fn a_last_row_of_totals_is_kept_and_pointed_out() {
    let mut desk = Desk::new();
    for (index, (last, is_total)) in [
        ("Grand Total:,99", true),
        (",10.5", true),
        ("d,10.5", false),
        (",4", false),
        ("Totalis,1", false),
    ]
    .into_iter()
    .enumerate()
    {
        let answer =
            desk.read(&format!("{index}.csv"), format!("who,n\na,1.5\nb,2\nc,7\n{last}\n")).json();
        assert_eq!(answer["rows"].as_array().unwrap().len(), 4);
        assert_eq!(answer.to_string().contains("looks like a total"), is_total, "{last}");
    }
}
