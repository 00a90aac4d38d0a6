//! Files far larger than a call's memory, and work longer than its time.

use super::*;
use crate::support::*;
use std::io::Write;

/// A log of `megabytes` times 10,000 lines. The last line of each megabyte has its number.
fn write_log(scratch: &Scratch, megabytes: usize) -> String {
    let path = scratch.path("big.log");
    let mut file = std::fs::File::create(&path).unwrap();
    let filler = format!("{:99}\n", "é and so on").repeat(9_999);
    for index in 1..=megabytes {
        file.write_all(filler.as_bytes()).unwrap();
        writeln!(file, "mark {}", index * 10_000).unwrap();
    }
    path
}

#[test]
fn any_line_of_a_200_mb_log_is_reached_in_flat_memory() {
    let scratch = Scratch::new();
    let path = write_log(&scratch, 200);
    let mut server = serve(&scratch, &["--max-memory", "8MiB", "--timeout", "2m"]);

    let first = server.call("read_text_file", json!({ "path": path })).ok();
    assert!(first.chars().count() < 21_000 && split_cursor(&first).1.is_some());
    let middle = json!({ "path": path, "offset": 1_990_000, "limit": 1 });
    assert_eq!(server.call("read_text_file", middle).ok(), "mark 1990000");
    assert_eq!(
        server.call("read_text_file", json!({ "path": path, "tail": 1 })).ok(),
        "mark 2000000"
    );
    let far_tail = server.call("read_text_file", json!({ "path": path, "tail": 10_001 })).ok();
    assert!(far_tail.starts_with("mark 1990000\n"));
    let found = server.call("search_text", json!({ "query": "mark 1990000" })).ok();
    assert_eq!(found, format!("{path}:1990000:mark 1990000"));
    assert_has(
        server.call("edit_file", json!({ "path": path, "edits": [] })).error(),
        &["too large"],
    );
}

#[test]
fn one_line_of_5_mb_is_read_to_its_end() {
    let scratch = Scratch::new();
    let line = String::from_iter((0..600_000).map(|number| format!("{number}é,")));
    let path = scratch.write("one.json", format!("{line}\nnext"));
    let mut server = serve(&scratch, &["--max-memory", "8MiB"]);
    assert_has(
        server.call("read_text_file", json!({ "path": path })).ok(),
        &["[Cut within line 1,"],
    );
    assert!(
        pages(&mut server, "read_text_file", json!({ "path": path, "head": 1 })).concat() == line
    );
    assert_eq!(server.call("read_text_file", json!({ "path": path, "offset": 2 })).ok(), "next");
}

#[test]
fn a_search_short_of_time_gives_what_it_has_and_a_cursor() {
    let scratch = Scratch::new();
    let path = write_log(&scratch, 200);
    let mut server = serve(&scratch, &["--timeout", "6s"]);
    // A word boundary in text that is not ASCII takes the slowest of the regex engines.
    let mut arguments = json!({ "query": r"\b\w{4}\s\d+\b", "regex": true });
    let mut found = Vec::new();
    let mut calls = 0;
    while calls < 2 || found.len() < 2 {
        let reply = server.call("search_text", arguments.clone()).ok();
        assert_has(&reply, &["time ran short"]);
        let (page, cursor) = split_cursor(&reply);
        found.extend(page.lines().filter(|row| row.starts_with(&path)).map(str::to_owned));
        assert_ne!(arguments["cursor"], cursor.unwrap());
        arguments["cursor"] = cursor.into();
        calls += 1;
    }
    let expected = (1..=found.len()).map(|index| format!("{path}:{index}0000:mark {index}0000"));
    assert_eq!(found, Vec::from_iter(expected));
}

#[test]
fn the_largest_editable_file_fits_the_default_memory() {
    let scratch = Scratch::new();
    let text = ["first\r\n", &format!("{FRENCH}\r\n").repeat(1_450_000), "last\r\n"].concat();
    let before = saved(&text, encoding_rs::WINDOWS_1252);
    let path = scratch.write("big.csv", &before);
    let edits = json!([{ "oldText": "first", "newText": "the first" }, { "oldText": "last", "newText": "last of all" }]);
    let mut server = serve(&scratch, &["--timeout", "2m"]);
    assert_has(
        server.call("edit_file", json!({ "path": path, "edits": edits })).ok(),
        &["too far apart"],
    );
    assert!(
        scratch.bytes("big.csv") == [b"the ", &before[..before.len() - 2], b" of all\r\n"].concat()
    );
}
