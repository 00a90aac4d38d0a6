//! `write_file` with `append`.

use super::*;
use crate::support::*;
use encoding_rs::WINDOWS_1252;

fn append(server: &mut Server, path: &str, content: &str) -> Reply {
    server.call("write_file", json!({ "path": path, "content": content, "append": true }))
}

#[test]
fn appended_text_takes_the_file_s_encoding_and_line_ends() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for (mark, encoding) in [
        ("", UTF_8),
        ("\u{FEFF}", UTF_8),
        ("\u{FEFF}", UTF_16BE),
        ("", UTF_16LE),
        ("", WINDOWS_1252),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            // The first accent comes long after the start.
            let old = [mark, &["plain", end].concat().repeat(50_000), FRENCH, end].concat();
            scratch.write("a.log", saved(&old, encoding));
            assert_eq!(
                append(&mut server, "a.log", "été\n5 €\r\n").ok(),
                "Successfully appended to a.log"
            );
            let expected = saved(&[&old, "été", end, "5 €", end].concat(), encoding);
            assert!(scratch.bytes("a.log") == expected, "{} with {end:?}", encoding.name());
        }
    }
}

#[test]
fn a_character_that_the_encoding_lacks_is_refused() {
    let scratch = Scratch::new();
    scratch.write("a.txt", saved(FRENCH, WINDOWS_1252));
    assert_has(append(&mut serve(&scratch, &[]), "a.txt", "a語").error(), &["windows-1252", "語"]);
    assert_eq!(scratch.bytes("a.txt"), saved(FRENCH, WINDOWS_1252));
}

#[test]
fn appending_creates_a_missing_file_and_adds_nothing_of_its_own() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for content in ["é", "b\r\n"] {
        append(&mut server, "logs/a.txt", content).ok();
    }
    assert_eq!(scratch.text("logs/a.txt"), "éb\r\n");
}
