use super::*;
use crate::support::*;
use encoding_rs::{SHIFT_JIS, WINDOWS_1252};

fn edit(server: &mut Server, path: &str, old: &str, new: &str) -> Reply {
    server.call("edit_file", json!({ "path": path, "edits": [{ "oldText": old, "newText": new }] }))
}

#[test]
fn an_edit_keeps_the_encoding_the_mark_and_the_line_ends() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for (mark, encoding) in
        [("", UTF_8), ("\u{FEFF}", UTF_8), ("", WINDOWS_1252), ("\u{FEFF}", UTF_16LE)]
    {
        let file = |middle| saved(&format!("{mark}{FRENCH}\r\n{middle}\r\nfin"), encoding);
        scratch.write("a.txt", file("un\r\ndeux"));
        assert_has(
            edit(&mut server, "a.txt", "un\ndeux\n", "un\nœuf\nà part\n").ok(),
            &["-deux\n+œuf\n+à part\n"],
        );
        assert_eq!(scratch.bytes("a.txt"), file("un\r\nœuf\r\nà part"), "{}", encoding.name());
    }
}

#[test]
fn a_character_that_the_encoding_lacks_is_an_error() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for (text, encoding, old, lacking) in
        [(FRENCH, WINDOWS_1252, "€", "→"), (JAPANESE, SHIFT_JIS, "世界", "¥")]
    {
        scratch.write("a.txt", saved(text, encoding));
        assert_has(edit(&mut server, "a.txt", old, lacking).error(), &[lacking, encoding.name()]);
        assert_eq!(scratch.bytes("a.txt"), saved(text, encoding));
    }
}

#[test]
fn damaged_bytes_outside_the_match_survive() {
    let scratch = Scratch::new();
    let file = |word: &str| {
        ["déjà là".as_bytes(), b"\xFF\xE2\x82", word.as_bytes(), b"\xC3 \xC3\xA9\xC3\xA9\n"]
            .concat()
    };
    scratch.write("a.txt", file("old"));
    edit(&mut serve(&scratch, &[]), "a.txt", "old", "new").ok();
    assert_eq!(scratch.bytes("a.txt"), file("new"));
}

#[test]
fn an_edit_that_is_not_clear_changes_nothing() {
    let scratch = Scratch::new();
    let text = "one\ntwo\naaa\ntwo\n";
    scratch.write("a.txt", text);
    let mut server = serve(&scratch, &[]);
    for (old, cause) in [
        ("", "is empty"),
        ("two", "lines 2, 4"),
        ("  two  ", "lines 2, 4"),
        ("aa", "more than once"),
        ("three", "not found"),
        ("aaa\ntoo", r#"line 3, where the file has "aaa\ntwo\n""#),
        (&format!("{text}and more\n"), "not found"),
    ] {
        let edits =
            json!([{ "oldText": "ne", "newText": "NE" }, { "oldText": old, "newText": "x" }]);
        let error = server.call("edit_file", json!({ "path": "a.txt", "edits": edits })).error();
        assert_has(error, &["edit 2 of 2", "`oldText`", cause]);
        assert_eq!(scratch.text("a.txt"), text);
    }
}

#[test]
fn the_files_own_indentation_is_kept() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    let python = "def f():\n    if x:\n        y = 1\n    return y\n";
    let make = "all:\n\tcc a.c\n\tcc b.c\n";
    for (name, before, old, new, after) in [
        (
            "Makefile",
            make,
            "all:\n    cc a.c",
            "all:\n    cc z.c\n    ls",
            Some("all:\n\tcc z.c\n\tls\n\tcc b.c\n"),
        ),
        ("Makefile", make, "    cc b.c\n", "    cc c.c\n", Some("all:\n\tcc a.c\n\tcc c.c\n")),
        ("Makefile", make, "    cc b.c", "    cc b.c \\\n        -o b", None),
        ("Makefile", make, "cc b.c", "cc b.c\n    ls", None),
        (
            "a.py",
            python,
            "if x:\n    y = 1",
            "if z:\n    for i in z:\n        y = i\n\nprint(y)",
            Some(
                "def f():\n    if z:\n        for i in z:\n            y = i\n\n    print(y)\n    return y\n",
            ),
        ),
        ("a.py", python, "if x:\ny = 1", "if z:\ny = 2", None),
        ("a.py", python, "y = 1", "y = 1\nz = 2", None),
        (
            "a.py",
            python,
            "y = 1",
            "y = 1\n        z = 2",
            Some("def f():\n    if x:\n        y = 1\n        z = 2\n    return y\n"),
        ),
    ] {
        scratch.write(name, before);
        let reply = edit(&mut server, name, old, new);
        assert_eq!(scratch.text(name), after.unwrap_or(before), "{old:?} to {new:?}");
        if after.is_none() {
            assert_has(reply.error(), &["indent"]);
        }
    }
}

#[cfg(unix)]
#[test]
fn new_text_is_literal_and_a_script_stays_executable() {
    use std::{fs, os::unix::fs::PermissionsExt};
    let scratch = Scratch::new();
    let path = scratch.write("run.sh", "echo old\n");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o751)).unwrap();
    edit(&mut serve(&scratch, &[]), &path, "old", r"$& $$ $1 \0").ok();
    assert_eq!(scratch.text("run.sh"), "echo $& $$ $1 \\0\n");
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o751);
}

#[test]
fn a_dry_run_shows_the_diff_and_changes_nothing() {
    let scratch = Scratch::new();
    let text = String::from_iter((1..=30).map(|number| format!("{number}.\n")));
    let path = scratch.write("a.md", &text);
    let edits =
        json!([{ "oldText": "15.", "newText": "half" }, { "oldText": "half", "newText": "```" }]);
    let diff = serve(&scratch, &[])
        .call("edit_file", json!({ "path": path, "edits": edits, "dryRun": true }))
        .ok();
    assert!(diff.starts_with(&format!("````diff\nIndex: {path}\n")), "{diff}");
    let hunk =
        "@@ -11,9 +11,9 @@\n 11.\n 12.\n 13.\n 14.\n-15.\n+```\n 16.\n 17.\n 18.\n 19.\n````\n\n";
    assert!(diff.ends_with(hunk), "{diff}");
    assert_eq!(scratch.text("a.md"), text);
}

#[test]
fn a_long_diff_is_cut_but_the_edit_is_whole() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "old\n");
    let new = "a new line\n".repeat(1000);
    let diff = edit(&mut serve(&scratch, &["--max-chars", "400"]), "a.txt", "old\n", &new).ok();
    assert!(diff.ends_with("```\n\n[The diff is cut here; the edits are not.]"), "{diff}");
    assert_eq!(scratch.text("a.txt"), new);
}

#[test]
fn edits_in_flight_together_all_land() {
    let scratch = Scratch::new();
    let lines = |word| String::from_iter((0..40).map(|number| format!("{word} {number};\n")));
    scratch.write("a.txt", lines("old"));
    let mut server = serve(&scratch, &[]);
    let calls = Vec::from_iter((0..40).map(|number| {
        let edits =
            json!([{ "oldText": format!("old {number};"), "newText": format!("new {number};") }]);
        server.begin("edit_file", json!({ "path": "a.txt", "edits": edits }))
    }));
    for call in calls {
        server.reply(call).ok();
    }
    assert_eq!(scratch.text("a.txt"), lines("new"));
    assert_eq!(scratch.names(""), ["a.txt"]);
}

#[test]
fn replace_all_changes_every_match_and_no_other_byte() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    let mut replace_all = |before: &[u8], old: &str, new: &str| {
        scratch.write("a.txt", before);
        let edits = json!([{ "oldText": old, "newText": new, "replaceAll": true }]);
        let reply = server.call("edit_file", json!({ "path": "a.txt", "edits": edits }));
        (reply, scratch.bytes("a.txt"))
    };
    for (before, old, new, after) in [
        ("\u{FEFF}é a é\r\nb\né", "é", "1\n2", "\u{FEFF}1\r\n2 a 1\r\n2\r\nb\n1\n2"),
        ("\u{FEFF}aaaaa", "aa", "aab", "\u{FEFF}aabaaba"),
        ("\u{FEFF}a\r\n\r\nb\r\n", "\n", ";", "\u{FEFF}a;;b;"),
        ("\u{FEFF}  a\n  b\n\ta\n\tb\n", "a\nb", "a\nc", "\u{FEFF}  a\n  c\n\ta\n\tc\n"),
    ] {
        for encoding in [UTF_8, UTF_16LE] {
            let (reply, bytes) = replace_all(&saved(before, encoding), old, new);
            assert_eq!(bytes, saved(after, encoding), "{before:?}: {}", reply.text());
        }
    }
    let (reply, bytes) = replace_all(b"a", "b", "c");
    assert!(reply.error().contains("not found") && bytes == b"a");
    let (reply, bytes) = replace_all("a,".repeat(200_000).as_bytes(), ",", ";\n");
    assert!(bytes == "a;\n".repeat(200_000).as_bytes(), "{:.200}", reply.text());
}
