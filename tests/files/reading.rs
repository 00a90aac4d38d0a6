use super::*;
use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};
use encoding_rs::{SHIFT_JIS, WINDOWS_1252};

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for (name, text, bytes) in saved_samples() {
        let path = scratch.write(name, bytes);
        for arguments in [
            json!({ "path": path }),
            json!({ "path": name, "head": 1 }),
            json!({ "path": name, "tail": 1 }),
        ] {
            assert_eq!(server.call("read_text_file", arguments.clone()).ok(), text, "{arguments}");
        }
        assert_eq!(server.call("read_file", json!({ "path": path })).ok(), text);
    }
}

#[test]
fn lines_are_counted_the_same_with_any_line_end() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    // In UTF-16, each of Ċ and ਅ has a byte that looks like a line feed.
    for (end, encoding) in
        [("\n", UTF_8), ("\r\n", UTF_8), ("\r", UTF_8), ("\r\n", UTF_16LE), ("\n", UTF_16BE)]
    {
        for last in ["", end] {
            let text = ["\u{FEFF}wĊਅ", end, end, "x", end, "y", last].concat();
            let path = scratch.write("a.txt", saved(&text, encoding));
            for (mut arguments, lines) in [
                (json!({ "tail": 1 }), &["y"][..]),
                (json!({ "tail": 3, "head": 0 }), &["", "x", "y"]),
                (json!({ "tail": 9 }), &["wĊਅ", "", "x", "y"]),
                (json!({ "head": 1 }), &["wĊਅ"]),
                (json!({ "head": 9 }), &["wĊਅ", "", "x", "y"]),
                (json!({ "offset": 2, "limit": 2 }), &["", "x"]),
                (json!({ "offset": 4 }), &["y"]),
                (json!({ "limit": 2 }), &["wĊਅ", ""]),
            ] {
                arguments["path"] = path.as_str().into();
                let read = server.call("read_text_file", arguments.clone()).ok();
                assert_eq!(read, lines.join(end), "{text:?} in {}: {arguments}", encoding.name());
            }
            let past = server.call("read_text_file", json!({ "path": path, "offset": 5 })).error();
            assert_has(past, &["`offset`", "has 4 lines"]);
        }
    }
}

#[test]
fn a_stray_nul_does_not_make_text_binary() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for title in ["ab\0\n", "abc\0\n"] {
        let text = title.to_owned() + &[FRENCH, "\n"].concat().repeat(3);
        let path = scratch.write("a.txt", &text);
        assert_eq!(server.call("read_text_file", json!({ "path": path })).ok(), text);
    }
}

#[test]
fn an_empty_file_reads_as_nothing() {
    let scratch = Scratch::new();
    let path = scratch.write("empty.txt", "");
    let mut server = serve(&scratch, &[]);
    for key in ["head", "tail", "offset", "limit"] {
        assert_eq!(server.call("read_text_file", json!({ "path": path, key: 1 })).ok(), "");
    }
}

#[test]
fn pages_join_up_exactly_across_every_buffer_edge() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &["--max-chars", "70001"]);
    for (unit, encoding) in
        [("é😀€", UTF_8), ("é😀€", UTF_16LE), ("é😀€", UTF_16BE), (JAPANESE, SHIFT_JIS)]
    {
        for (shift, end) in [("", ""), ("a", ""), ("abc", ""), ("a", "\r\n")] {
            let text = shift.to_owned() + &[unit, end].concat().repeat(600_000 / unit.len());
            let mark = if encoding == SHIFT_JIS { "" } else { "\u{FEFF}" };
            let path = scratch.write("a.txt", saved(&[mark, &text].concat(), encoding));
            let pages = pages(&mut server, "read_text_file", json!({ "path": path }));
            assert!(pages.len() > 2 && pages.iter().all(|page| page.chars().count() <= 70_001));
            assert!(pages.concat() == text, "{} after {shift:?}, with {end:?}", encoding.name());
        }
    }
}

#[test]
fn a_range_goes_on_to_its_own_end() {
    let scratch = Scratch::new();
    let lines = Vec::from_iter((1..=500).map(|number| format!("line {number}")));
    let path = scratch.write("a.txt", lines.join("\n") + "\n");
    let mut server = serve(&scratch, &["--max-chars", "300"]);
    let first = server.call("read_text_file", json!({ "path": path })).ok();
    assert_has(first, &["line 38\n\n\n[Cut before line 39,"]);
    for (arguments, expected) in [
        (json!({ "path": path, "offset": 101, "limit": 200 }), &lines[100..300]),
        (json!({ "path": path, "head": 150 }), &lines[..150]),
        (json!({ "path": path, "tail": 150 }), &lines[350..]),
    ] {
        assert_eq!(pages(&mut server, "read_text_file", arguments).concat(), expected.join("\n"));
    }
}

#[test]
fn a_first_accent_far_into_a_file_is_decoded() {
    let scratch = Scratch::new();
    let text = "plain line\n".repeat(100_000) + FRENCH + "\n";
    let path = scratch.write("a.log", saved(&text, WINDOWS_1252));
    let mut server = serve(&scratch, &[]);
    assert_eq!(server.call("read_text_file", json!({ "path": path, "tail": 1 })).ok(), FRENCH);
    let found = server.call("search_text", json!({ "query": "déjà" })).ok();
    assert_eq!(found, format!("{path}:100001:{FRENCH}"));
}

#[test]
fn a_cursor_survives_growth_and_nothing_else() {
    let scratch = Scratch::new();
    let text = "some words\n".repeat(40);
    let (path, other) = (scratch.write("a.log", &text), scratch.write("b.log", &text));
    let mut server = serve(&scratch, &["--max-chars", "300"]);
    let reply = server.call("read_text_file", json!({ "path": path })).ok();
    let (first, cursor) = split_cursor(&reply);
    let mut go_on = |path: &str, cursor| {
        server.call("read_text_file", json!({ "path": path, "cursor": cursor }))
    };

    assert_has(go_on(&other, cursor).error(), &["`cursor`"]);
    assert_has(go_on(&path, Some("page 2")).error(), &["`cursor`"]);
    scratch.write("a.log", text.clone() + "more\n");
    assert_eq!(first.to_owned() + &go_on(&path, cursor).ok(), text.clone() + "more\n");
    scratch.write("a.log", "title\n".to_owned() + &text);
    assert_has(go_on(&path, cursor).error(), &["has changed"]);
}

#[test]
fn what_is_not_text_names_the_right_tool() {
    let scratch = Scratch::new();
    scratch.write("a.png", PNG);
    scratch.write("a.pdf", "%PDF-1.4\n1 0 obj\n");
    scratch.write("a.docx", b"PK\x03\x04\x14\0");
    scratch.write("a.bin", b"\x01\x02\0\xFF");
    scratch.mkdir("folder");
    let mut server = serve(&scratch, &[]);
    for (path, tool) in [
        ("a.png", "read_media_file"),
        ("a.pdf", "read_document"),
        ("a.docx", "read_document"),
        ("a.bin", "read_media_file"),
        ("folder", "list_directory"),
    ] {
        assert_has(server.call("read_text_file", json!({ "path": path })).error(), &[path, tool]);
    }
}

#[cfg(unix)]
#[test]
fn special_files_fail_quickly_and_later_calls_work() {
    let scratch = Scratch::new();
    scratch.fifo("pipe");
    let _listener = std::os::unix::net::UnixListener::bind(scratch.path("socket")).unwrap();
    scratch.symlink("loop", "loop");
    scratch.write("plain.txt", "needle");
    // A call that blocked would outlast the client's timeout.
    let mut server = serve(&scratch, &["--timeout", "1h"]);
    for path in ["pipe", "socket", "loop"] {
        for tool in ["read_text_file", "read_media_file", "list_directory"] {
            assert_has(server.call(tool, json!({ "path": path })).error(), &[path]);
        }
        assert_has(
            server.call("search_text", json!({ "path": path, "query": "x" })).error(),
            &[path],
        );
        assert_has(server.call("edit_file", json!({ "path": path, "edits": [] })).error(), &[path]);
    }
    let found = server.call("search_text", json!({ "query": "needle" })).ok();
    assert_eq!(rows(&scratch, &found), ["plain.txt:1:needle"]);
}

#[test]
fn a_bad_argument_is_named() {
    let scratch = Scratch::new();
    let path = scratch.write("a.txt", "x\n");
    let mut server = serve(&scratch, &[]);
    for (arguments, named) in [
        (json!({ "path": path, "lines": 3 }), "lines"),
        (json!({ "path": path, "head": -1 }), "head"),
        (json!({ "path": path, "offset": -1 }), "offset"),
        (json!({ "path": path, "head": 1, "tail": 1 }), "tail"),
        (json!({ "path": path, "tail": 1, "limit": 1 }), "limit"),
        (json!({ "path": "" }), "path"),
    ] {
        assert_has(server.call("read_text_file", arguments).error(), &[named]);
    }
}

#[test]
fn several_files_are_read_despite_one_that_fails() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "one");
    scratch.write("b.txt", saved(FRENCH, WINDOWS_1252));
    let mut server = serve(&scratch, &[]);
    let reply =
        server.call("read_multiple_files", json!({ "paths": ["a.txt", "missing", "b.txt"] })).ok();
    assert!(reply.starts_with("a.txt:\none\n\n---\nmissing: Error - "), "{reply}");
    assert!(reply.ends_with(&format!("\n---\nb.txt:\n{FRENCH}\n")), "{reply}");
}

#[test]
fn several_long_files_each_say_how_to_go_on() {
    let scratch = Scratch::new();
    let text = "a line of text\n".repeat(100);
    let paths = Vec::from_iter((0..9).map(|index| scratch.write(&format!("{index}.txt"), &text)));
    let mut server = serve(&scratch, &["--max-chars", "1000"]);
    let mut arguments = json!({ "paths": paths });
    let mut parts = Vec::new();
    loop {
        let reply = server.call("read_multiple_files", arguments.clone()).ok();
        let (page, cursor) =
            if reply.ends_with('\n') { (&*reply, None) } else { split_cursor(&reply) };
        parts.extend(page.split("\n---\n").map(str::to_owned));
        let Some(cursor) = cursor else { break };
        arguments["cursor"] = cursor.into();
    }
    assert_eq!(parts.len(), paths.len());
    for (path, part) in paths.iter().zip(&parts) {
        let (start, cursor) = split_cursor(part.strip_prefix(&format!("{path}:\n")).unwrap());
        let rest = server.call("read_text_file", json!({ "path": path, "cursor": cursor })).ok();
        assert_eq!(start.to_owned() + &rest, text);
    }
}

#[test]
fn media_is_typed_by_its_contents_and_refused_when_too_large() {
    let scratch = Scratch::new();
    scratch.write("really-wav.mp3", b"RIFF\0\0\0\0WAVE");
    scratch.write("a b.bin", b"\0\x01");
    scratch.write("large.bin", vec![0; 7 << 20]);
    let mut server = serve(&scratch, &[]);
    let mut read = |path| server.call("read_media_file", json!({ "path": path }));

    let data = STANDARD.encode(scratch.bytes("really-wav.mp3"));
    let sound = json!({ "type": "audio", "mimeType": "audio/wav", "data": data });
    assert_eq!(read("really-wav.mp3").0["content"], json!([sound]));
    let other = &read("a b.bin").0["content"][0]["resource"];
    assert_eq!(other["uri"], format!("file://{}", in_uri(&scratch.path("a%20b.bin"))));
    assert_eq!(other["blob"], "AAE=");
    assert_has(read("large.bin").error(), &["too large"]);
}

#[cfg(unix)]
#[test]
fn file_info_gives_size_time_and_mode() {
    use std::{fs, os::unix::fs::PermissionsExt, time::Duration, time::UNIX_EPOCH};
    let scratch = Scratch::new();
    let path = scratch.write("a.txt", "12345");
    fs::File::open(&path)
        .unwrap()
        .set_modified(UNIX_EPOCH + Duration::from_secs(1_709_600_461))
        .unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    let info = serve(&scratch, &[]).call("get_file_info", json!({ "path": path })).ok();
    assert_has(
        info,
        &[
            "size: 5\n",
            "modified: Tue Mar 05 2024 01:01:01 GMT+0000",
            "isFile: true\npermissions: 640",
        ],
    );
}
