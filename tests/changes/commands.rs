//! `enclos history` and `enclos audit`, as a person reads them.

use super::*;

#[cfg(unix)]
#[test]
fn the_history_lists_newest_first_and_shows_any_entrys_diff() {
    let site = Site::new();
    let (file, mut server) = (site.write("a\nb.md", "one\ntwo\n"), site.serve(&[]));
    site.write("photo", [0, 1, 2]);
    server.allows(&["host-write", &file, "one\n\u{1b}[2J\n"]);
    server.allows(&["append", &file, "three\n"]);
    play(&mut server, json!([["remove", file], ["write", "photo", "text"]])).ok();
    site.run(&["undo"]).ok();

    let list = site.run(&["history"]).ok();
    let headings = Vec::from_iter(
        list.lines()
            .filter(|line| !line.starts_with(' '))
            .map(|line| format!("{}{}", &line[..2], &line[29..])),
    );
    assert_eq!(
        headings,
        [
            "4  undo  by enclos undo  (undoes 3)",
            "3  as_writer  by test  (undone by 4)",
            "2  as_writer  by test",
            "1  as_writer  by test"
        ]
    );
    assert_has(&list, &[&format!("     removed {}\n", site.path("a\\nb.md"))]);
    assert_eq!(Finished::of(&mut site.bare(&["history"])).ok(), list);
    assert_has(site.run(&["history", "2"]).ok(), &["(from byte 9)", "\n+three\n"]);
    assert_has(
        site.run(&["history", "3"]).ok(),
        &["\n-three\n", "(not text: 3 bytes before, 4 after)"],
    );
    assert_has(site.run(&["history", "1"]).ok(), &[" one\n-two\n+\\u{1b}[2J\n"]);
    assert_has(site.run(&["history", "9"]).refused(), &["no change 9"]);
}

#[cfg(unix)]
#[test]
fn the_audit_log_reads_as_a_table_with_lines_of_every_release() {
    let site = Site::new();
    let log = site.scratch.copy(&format!("{ROOT}/tests/fixtures/audit-v1.jsonl"), "audit.jsonl");
    site.scratch.write("audit.jsonl", site.scratch.text("audit.jsonl") + "{\"v\":1,\"to");
    site.serve(&["--audit", &log]).allows(&["write", "line\u{2028}end", "x"]);
    assert_lacks(site.scratch.text("audit.jsonl"), &["\u{2028}"]);

    let table = |flags: &[&str]| run(&[&["audit", &log], flags].concat());
    let tools = |flags: &[&str]| {
        let text = table(flags).ok();
        let calls = text.lines().skip(1).filter(|line| !line.starts_with(' '));
        Vec::from_iter(calls.map(|line| line.split_whitespace().nth(3).unwrap())).join(" ")
    };
    assert_eq!(tools(&[]), "read_query read_text_file list_directory as_writer");
    assert_eq!(tools(&["--denied"]), "read_text_file list_directory");
    assert_eq!(tools(&["--tool", "read_*", "--denied"]), "read_text_file");
    assert_eq!(tools(&["--since", "5m"]), "as_writer");
    let all = table(&[]);
    assert_has(&all.stderr, &["audit.jsonl:4: skipped"]);
    assert_has(
        all.ok(),
        &["    denied: cannot read /srv/docs/../.env", "line\\u{2028}end (change 1)", "  test  "],
    );
    assert_has(run(&["audit", &site.path("none")]).refused(), &["cannot read the audit log"]);
}

#[test]
fn a_shell_with_nobody_at_it_cannot_confirm() {
    let site = Site::new();
    let refused = site.run(&["call", "write_file", "path=new/file", "content=x", "--confirm"]);
    assert_has(refused.stderr, &["--confirm", "Nothing was changed"]);
    assert_eq!((refused.code, site.tree(), site.history()), (Some(1), Tree::new(), Vec::new()));
}
