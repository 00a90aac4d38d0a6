//! The built-in `files` plugin.

mod appending;
mod big_files;
mod changes;
mod edit_property;
mod editing;
mod ignored;
mod listing;
mod mistakes;
mod names;
mod pictures;
mod reading;
mod resources;
mod searching;
mod writing;

use crate::support::{Scratch, Server, Value};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

const FRENCH: &str = "Prix : 5 €, déjà payé";
const JAPANESE: &str = "こんにちは、世界。表示のテストです。";
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

/// A server whose one mount is the scratch folder, writable.
fn serve(scratch: &Scratch, flags: &[&str]) -> Server {
    Server::start(&[&["--rw", &scratch.root], flags].concat())
}

/// `text` as an editor would save it. Start it with U+FEFF for a byte order mark.
fn saved(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return text.encode_utf16().flat_map(bytes).collect();
    }
    let (bytes, _, lossy) = encoding.encode(text);
    assert!(!lossy, "{} cannot hold {text:?}", encoding.name());
    bytes.into()
}

/// One line of text in each way that people save it: a file name, the text and its bytes.
fn saved_samples() -> Vec<(&'static str, &'static str, Vec<u8>)> {
    let marked = format!("\u{FEFF}{FRENCH}");
    vec![
        ("1252.txt", FRENCH, saved(FRENCH, encoding_rs::WINDOWS_1252)),
        ("16be.txt", FRENCH, saved(&marked, UTF_16BE)),
        ("16le-unmarked.txt", FRENCH, saved(FRENCH, UTF_16LE)),
        ("16le.txt", FRENCH, saved(&marked, UTF_16LE)),
        ("8-marked.txt", FRENCH, saved(&marked, UTF_8)),
        ("8.txt", FRENCH, saved(FRENCH, UTF_8)),
        ("sjis.txt", JAPANESE, saved(JAPANESE, encoding_rs::SHIFT_JIS)),
    ]
}

/// A reply without its closing notice, and the cursor if it was cut.
fn split_cursor(reply: &str) -> (&str, Option<&str>) {
    match reply.rsplit_once(" cursor: ") {
        Some((start, cursor)) => (start.rsplit_once("\n\n[").unwrap().0, Some(cursor)),
        None => (reply, None),
    }
}

/// Every page of a call, each without its notice.
#[track_caller]
fn pages(server: &mut Server, tool: &str, mut arguments: Value) -> Vec<String> {
    let mut pages = Vec::new();
    loop {
        let reply = server.call(tool, arguments.clone()).ok();
        let (page, cursor) = split_cursor(&reply);
        pages.push(page.to_owned());
        let Some(cursor) = cursor else { return pages };
        assert_ne!(arguments["cursor"], cursor, "the cursor does not move");
        arguments["cursor"] = cursor.into();
    }
}

/// The rows of a reply, with the scratch folder's path taken out.
fn rows(scratch: &Scratch, reply: &str) -> Vec<String> {
    reply.lines().map(|row| row.replace(&scratch.path(""), "")).collect()
}
