//! The cache, and loads that take more than one batch or one call.

use super::*;

/// `n` counts from 1. The text has quotes, line ends and accents, to fall across every boundary.
fn long_csv(rows: u64) -> String {
    "n,text\n".to_owned()
        + &String::from_iter((1..=rows).map(|n| format!("{n},\"é \"\"{n}\"\"\r\n.\"\r\n")))
}

fn long_json(rows: u64, separator: &str) -> String {
    let row = |n| format!(r#"{{"n":{n},"text":"é \"{n}\"\r\n.","x":-1.5e3}}"#);
    Vec::from_iter((1..=rows).map(row)).join(separator)
}

/// Gives true only if each row is there once, in its place and whole.
fn check(name: &str, rows: u64) -> Value {
    let sql = format!(
        "select count(*) = {rows} and sum(n) = {rows} * ({rows} + 1) / 2 \
         and min(text = 'é \"' || n || '\"' || char(13, 10) || '.') from '{name}'"
    );
    json!({ "query": sql })
}

#[test]
fn a_changed_or_deleted_file_leaves_no_old_rows() {
    let mut desk = Desk::new();
    for number in 1..=3 {
        assert_eq!(desk.read("a.csv", format!("n\n{number}\n")).json()["rows"], json!([[number]]));
    }
    std::fs::remove_file(desk.scratch.path("a.csv")).unwrap();
    assert_has(desk.all("a.csv").error(), &["a.csv"]);
    assert_has(desk.query("select * from _cache0._rows").error(), &["no such table"]);
}

#[test]
fn a_late_value_changes_how_the_early_ones_are_read() {
    let mut desk = Desk::new();
    let early = "7,03/04/2026,1,\n".repeat(60_000);
    desk.scratch.write("a.csv", format!("code,day,n,late\n{early}007,04/13/2026,2.5,5\n"));
    let sql = "select code, day, n / 2, late, count(*) from 'a.csv' group by 1, 2, 3, 4";
    assert_eq!(
        desk.rows(sql),
        json!([["007", "2026-04-13", 1.25, 5, 1], ["7", "2026-03-04", 0.5, null, 60_000]])
    );
}

#[test]
fn a_load_that_meets_the_deadline_goes_on_in_the_next_call() {
    // Enough for several calls on any machine, since the files double until they are.
    let mut desk = Desk::with(&["--timeout", "1s"]);
    for name in ["a.csv", "a.jsonl", "a.json"] {
        let (mut rows, mut stops) = (50_000, Vec::new());
        while stops.is_empty() {
            rows *= 2;
            desk.scratch.write(
                name,
                match name {
                    "a.csv" => long_csv(rows),
                    "a.jsonl" => long_json(rows, "\n"),
                    _ => format!("[{}]", long_json(rows, ",")),
                },
            );
            let reply = loop {
                let reply = desk.server.call("describe_data", json!({ "path": name }));
                if !reply.is_error() {
                    break reply;
                }
                assert!(stops.len() < 100, "{stops:?}");
                stops.push(reply.text());
            };
            assert_eq!(reply.json()["tables"][0]["rows"], rows);
        }
        assert_has(stops.concat(), &["time ran out while loading", "Repeat the call"]);
        let mut patient = Server::start(&["--rw", &desk.scratch.root, "--timeout", "2m"]);
        assert_eq!(
            patient.call("query_data", check(name, rows)).json()["rows"],
            json!([[1]]),
            "{name}"
        );
    }
}

#[test]
fn calls_that_load_one_file_at_once_all_get_it_right() {
    let mut desk = Desk::with(&["--timeout", "2m"]);
    desk.scratch.write("a.csv", long_csv(100_000));
    let calls = [(); 4].map(|()| desk.server.begin("query_data", check("a.csv", 100_000)));
    for call in calls {
        assert_eq!(desk.server.reply(call).json()["rows"], json!([[1]]));
    }
}

#[test]
fn a_long_load_reports_progress() {
    let mut desk = Desk::with(&["--timeout", "2m"]);
    let (mut rows, mut reports) = (100_000, Vec::new());
    while reports.is_empty() {
        rows *= 2;
        assert!(rows < 10_000_000);
        desk.scratch.write("a.csv", long_csv(rows));
        let arguments = json!({ "path": "a.csv" });
        desk.server.result("tools/call", json!({ "name": "describe_data", "arguments": arguments, "_meta": { "progressToken": 1 } }));
        reports = desk.server.take_unclaimed();
    }
    assert_has(reports[0]["params"]["message"].as_str().unwrap(), &["Loading \"a.csv\"", "rows"]);
}

#[test]
fn it_works_with_nothing_kept() {
    let mut desk = Desk::with(&["--no-store"]);
    assert_eq!(desk.read("sales.csv", SALES).json(), sales());
}
