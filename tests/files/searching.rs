//! `search_text`.

use super::*;
use crate::support::*;

#[track_caller]
fn search(scratch: &Scratch, server: &mut Server, arguments: Value) -> Vec<String> {
    rows(scratch, &server.call("search_text", arguments).ok())
}

#[test]
fn text_is_matched_however_it_was_saved() {
    let scratch = Scratch::new();
    let mut expected = Vec::new();
    for (name, text, bytes) in saved_samples() {
        scratch.write(name, bytes);
        expected.push(format!("{name}:1:{text}"));
    }
    let mut server = serve(&scratch, &[]);
    let either = json!({ "query": "^Prix.*€|表示", "regex": true });
    assert_eq!(search(&scratch, &mut server, either), expected);
    for query in ["déjà", "de\u{301}ja\u{300}", "Prix"] {
        assert_eq!(search(&scratch, &mut server, json!({ "query": query })), expected[..6]);
    }
    let shouted = json!({ "query": "DÉJÀ", "ignoreCase": true });
    assert_eq!(search(&scratch, &mut server, shouted), expected[..6]);
}

#[test]
fn a_plain_space_or_apostrophe_finds_the_typographic_one() {
    let scratch = Scratch::new();
    scratch.write("a", "l'an : 5");
    scratch.write("b", "l’an\u{202F}:\u{A0}5");
    let mut server = serve(&scratch, &[]);
    for query in ["l'an : 5", "l’an\u{A0}: 5"] {
        let found = search(&scratch, &mut server, json!({ "query": query }));
        assert_eq!(found, ["a:1:l'an : 5", "b:1:l’an\u{202F}:\u{A0}5"]);
    }
}

#[test]
fn a_query_is_literal_unless_asked_and_stays_within_a_line() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for end in ["\n", "\r\n", "\r"] {
        scratch.write("a", ["a.c", "abc", "", "x", "y abc abc", ""].join(end));
        for (query, regex, expected) in [
            ("a.c", false, &["a:1:a.c"][..]),
            ("ABC", false, &["No matches found"]),
            ("a.c", true, &["a:1:a.c", "a:2:abc", "a:5:y abc abc"]),
            ("^abc$", true, &["a:2:abc"]),
            ("^$", true, &["a:3:"]),
            (r"x\sy", true, &["No matches found"]),
            (r"[^z]*y\b", true, &["a:5:y abc abc"]),
        ] {
            let found = search(&scratch, &mut server, json!({ "query": query, "regex": regex }));
            assert_eq!(found, expected, "{query} with {end:?}");
        }
    }
    for query in ["", "a\nb", "("] {
        assert_has(
            server.call("search_text", json!({ "query": query, "regex": true })).error(),
            &["`query`"],
        );
    }
}

#[test]
fn a_path_or_a_glob_narrows_the_search() {
    let scratch = Scratch::new();
    for path in ["a.md", "b.txt", "sub/c.MD"] {
        scratch.write(path, "needle");
    }
    let mut server = serve(&scratch, &[]);
    for (key, value, expected) in [
        ("glob", "*.md", &["a.md:1:needle", "sub/c.MD:1:needle"][..]),
        ("glob", "sub/*", &["sub/c.MD:1:needle"]),
        ("path", "sub", &["sub/c.MD:1:needle"]),
        ("path", "b.txt", &["b.txt:1:needle"]),
    ] {
        assert_eq!(
            search(&scratch, &mut server, json!({ "query": "needle", key: value })),
            expected
        );
    }
}

#[test]
fn binary_and_ignored_files_are_skipped_unless_asked_for() {
    let scratch = Scratch::new();
    scratch.write(".gitignore", "\u{FEFF}*.log\r\nbuild/\r\n/top.txt\r\n");
    scratch.write("sub/.gitignore", "!keep.log\nlocal.txt\n");
    let ignored = ["#first.log", "build/a.txt", "sub/b.log", "sub/local.txt", "top.txt"];
    let kept = ["sub/keep.log", "sub/top.txt", "z/local.txt"];
    for path in ignored.iter().chain(&kept) {
        scratch.write(path, "needle\n");
    }
    scratch.write("data.bin", b"\0\x01\xFF\nneedle in bytes\n");
    let mut server = serve(&scratch, &[]);
    let mut search = |arguments| search(&scratch, &mut server, arguments);
    let kept = kept.map(|path| format!("{path}:1:needle"));

    assert_eq!(search(json!({ "query": "needle" })), kept);
    assert_eq!(search(json!({ "query": "needle", "path": "sub" })), kept[..2]);
    assert_eq!(search(json!({ "query": "needle", "path": "build" })), ["build/a.txt:1:needle"]);
    assert_eq!(search(json!({ "query": "needle", "includeIgnored": true })).len(), 8);
    assert_eq!(
        search(json!({ "query": "bytes", "includeBinary": true })),
        ["data.bin:2:needle in bytes"]
    );
    assert_has(
        search(json!({ "query": "bytes" })).join("\n"),
        &["No matches found", "1 binary", "5 ignored"],
    );
}

#[test]
fn context_is_shown_once_in_groups() {
    let scratch = Scratch::new();
    scratch.write("a", "hit\n2\nhit\n4\n5\n6\nhit");
    scratch.write("b", "1\n2\nhit\n");
    let found =
        search(&scratch, &mut serve(&scratch, &[]), json!({ "query": "hit", "context": 1 }));
    assert_eq!(found.join(" "), "a:1:hit a-2-2 a:3:hit a-4-4 -- a-6-6 a:7:hit -- b-2-2 b:3:hit");
}

#[test]
fn pages_give_every_row_once_across_blocks_and_files() {
    const CONTEXT: usize = 3;
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(7);
    let mut expected = Vec::new();
    for (name, encoding) in [("a", UTF_8), ("b", UTF_16LE)] {
        let hits = Vec::from_iter((0..3000).map(|_| random.u8(..8) == 0));
        let lines = Vec::from_iter(
            hits.iter().map(|hit| "é".repeat(random.usize(..190)) + if *hit { "hit" } else { "" }),
        );
        scratch.write(name, saved(&format!("\u{FEFF}{}\n", lines.join("\n")), encoding));
        for (index, line) in lines.iter().enumerate() {
            if hits[index.saturating_sub(CONTEXT)..hits.len().min(index + CONTEXT + 1)]
                .contains(&true)
            {
                let mark = if hits[index] { ':' } else { '-' };
                expected.push(format!("{name}{mark}{}{mark}{line}", index + 1));
            }
        }
    }
    let mut server = serve(&scratch, &["--max-chars", "5000"]);
    let pages = pages(&mut server, "search_text", json!({ "query": "hit", "context": CONTEXT }));
    let mut found = rows(&scratch, &pages.join("\n"));
    found.retain(|row| row != "--");
    assert!(pages.len() > 20);
    assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None);
    assert_eq!(found.len(), expected.len());
}

#[test]
fn a_match_anywhere_in_a_very_long_line_is_found_and_clipped() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for before in [(64 << 10) - 3, (256 << 10) - 3, 256 << 10, (480 << 10) - 3, 900_000] {
        scratch.write(
            "a",
            ["x".repeat(before), "needle".into(), "y".repeat(600_000), "\nneedle\n".into()]
                .concat(),
        );
        let found = search(&scratch, &mut server, json!({ "query": "needle" }));
        assert_eq!(found.len(), 2, "{before}");
        assert_has(&found[0], &["a:1:[…]x", "xneedley", "y[…]"]);
        assert!(found[0].len() < 500);
        assert_eq!(found[1], "a:2:needle");
    }
    let edges = json!({ "query": "^y|x$", "regex": true });
    assert_eq!(search(&scratch, &mut server, edges), ["No matches found"]);
}

#[test]
fn only_files_or_only_counts_are_given_when_asked() {
    let scratch = Scratch::new();
    scratch.write("a", "hit hit\nmiss\nhit\n");
    scratch.write("b", "miss\n");
    scratch.write("c", "hit ".repeat(200_000) + &"\nhit".repeat(200_000));
    let mut server = serve(&scratch, &[]);
    for (output, expected) in [("files", ["a", "c"]), ("counts", ["a:2", "c:200001"])] {
        let arguments = json!({ "query": "hit", "output": output, "context": 2 });
        assert_eq!(search(&scratch, &mut server, arguments), expected);
    }
}

/// The first files are searched at once. Later ones are sifted by a helper, if there is a slot for one.
#[test]
fn a_long_search_finds_the_same_with_helpers_and_without() {
    let scratch = Scratch::new();
    let filler = "nothing here\n".repeat(2000);
    for number in 0..600 {
        scratch.write(&format!("{}/{number}.txt", ["a", "z"][number / 500]), &filler);
    }
    let mut expected = Vec::new();
    for (name, _, bytes) in saved_samples().into_iter().take(6) {
        scratch.write(&format!("m/{name}"), bytes);
        expected.push(format!("m/{name}"));
    }
    scratch.write("n/binary", b"\0\x01\x02Prix");
    // At the end of a later block, and across the end of one.
    scratch.write("o/late", filler.repeat(20) + "Prix");
    scratch.write("o/long-line", "x".repeat((256 << 10) - 2) + "Prix");
    expected.extend(["o/late".into(), "o/long-line".into()]);

    for flags in [&[][..], &["--max-calls", "1"]] {
        let mut server = serve(&scratch, flags);
        for (query, regex) in [("Prix", false), ("Pr[i]x", true)] {
            let mut arguments = json!({ "query": query, "regex": regex, "output": "files" });
            assert_eq!(search(&scratch, &mut server, arguments.clone()), expected);
            arguments["includeBinary"] = true.into();
            assert!(search(&scratch, &mut server, arguments).contains(&"n/binary".into()));
        }
        assert_has(server.call("search_text", json!({ "query": "absent" })).ok(), &["1 binary"]);
    }
}
