//! Long documents come in parts that add up to the whole.

use super::*;

#[test]
fn the_parts_of_every_format_add_up() {
    let mut whole = Server::start(&[&fixture("")]);
    let mut cut = Server::start(&[&fixture(""), "--max-chars", "37"]);
    for name in [
        "conditions.pdf",
        "part-scanned.pdf",
        "conditions.docx",
        "conditions.odt",
        "conditions.html",
        "ventes.xlsx",
        "ventes.ods",
        "bilan.pptx",
    ] {
        let parts = every_part(&mut cut, "read_document", json!({ "path": name }));
        assert_eq!(parts[0].chars().count(), 37, "{name}");
        assert_eq!(parts.concat(), read(&mut whole, name).ok(), "{name}");
    }
}

#[test]
fn a_read_gives_20000_characters_whatever_the_encoding() {
    let lines = String::from_iter((0..30_000).map(|line| format!("déjà payé {line} €\n")));
    let one_line = lines.replace('\n', " ");
    let scratch = Scratch::new();
    let mut server = Server::start(&[&scratch.root]);
    for text in [lines, one_line] {
        let windows = text.replace('\n', "\r\n");
        let utf_16 =
            format!("\u{FEFF}{windows}").encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in
            [encoding_rs::WINDOWS_1252.encode(&windows).0.into(), utf_16, Vec::from(&*text)]
        {
            scratch.write("long.txt", bytes);
            let parts = every_part(&mut server, "read_document", json!({ "path": "long.txt" }));
            assert_eq!(parts[0].chars().count(), 20_000);
            assert!(parts.concat() == text, "the parts differ from the text");
        }
    }
}

#[test]
fn a_cursor_holds_only_for_its_document_as_it_was() {
    let scratch = Scratch::new();
    let path = scratch.write("a.md", "a".repeat(30_000));
    scratch.write("b.md", "b".repeat(30_000));
    let mut server = Server::start(&[&scratch.root]);
    let first = read(&mut server, "a.md").ok();
    let cursor = first.rsplit(' ').next().unwrap();
    let mut read_on =
        |path: &str| server.call("read_document", json!({ "path": path, "cursor": cursor }));

    assert_eq!(read_on(&path).ok(), "a".repeat(10_000));
    assert_has(read_on("b.md").error(), &["`cursor`"]);
    scratch.write("a.md", "c".repeat(40_000));
    assert_has(read_on("a.md").error(), &["a.md has changed"]);
}
