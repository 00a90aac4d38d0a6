//! Documents that cannot be read say why, and never end a search.

use super::*;

const CAUSES: &[(&str, &str)] = &[
    ("scanned.pdf", "is scanned"),
    ("encrypted.pdf", "is encrypted"),
    ("encrypted.docx", "is encrypted"),
    ("encrypted.xlsx", "is encrypted"),
    ("encrypted.odt", "is encrypted"),
    ("encrypted.doc", "is encrypted"),
    ("swollen.pdf", "is too large"),
    ("swollen.docx", "is too large"),
    ("swollen.xlsx", "is too large"),
    ("swollen.ods", "is too large"),
];

#[test]
fn each_says_its_cause_and_the_search_goes_on() {
    let scratch = folder(&Vec::from_iter(CAUSES.iter().map(|(name, _)| *name)));
    scratch.write("z.md", "aiguille");
    let mut server = Server::start(&[&scratch.root]);
    let found = search(&mut server, "aiguille");
    assert_has(&found, &["> aiguille", "Not searched:"]);
    for (name, cause) in CAUSES {
        let message = format!("{} {cause}", scratch.path(name));
        assert_has(read(&mut server, name).error(), &[&message]);
        assert_has(&found, &[&message]);
        let alone = server.call("search_documents", json!({ "query": "aiguille", "path": name }));
        assert_has(alone.error(), &[&message]);
    }
}

#[test]
fn a_file_that_is_empty_cut_short_or_something_else_is_damaged() {
    let scratch = Scratch::new();
    let mut server = Server::start(&[&scratch.root]);
    for name in ["conditions.pdf", "conditions.docx", "conditions.odt", "ventes.xlsx"] {
        let whole = std::fs::read(fixture(name)).unwrap();
        for bytes in [&[], &whole[..whole.len() / 2], b"<html>404 Not Found"] {
            scratch.write(name, bytes);
            assert_has(read(&mut server, name).error(), &[&format!("{name} is damaged")]);
        }
    }
}

#[test]
fn a_pdf_that_is_readable_in_part_says_which_pages_are_not() {
    let scratch = folder(&["part-scanned.pdf"]);
    let mut damaged = std::fs::read(fixture("conditions.pdf")).unwrap();
    let first_page = damaged.windows(7).position(|bytes| bytes == b"stream\n").unwrap();
    damaged[first_page + 20..first_page + 60].fill(0xFF);
    scratch.write("damaged.pdf", damaged);
    let mut server = Server::start(&[&scratch.root]);

    let (scan, damage) = ("[Page 1 of 2: an image or scan, with no text]", "[Page 1 of 3: damaged");
    assert_has(read(&mut server, "part-scanned.pdf").ok(), &[scan, "Minimum déjà payé"]);
    assert_has(read(&mut server, "damaged.pdf").ok(), &[damage, "Théière en grès"]);
    assert_has(search(&mut server, "theiere"), &["damaged.pdf, page 2", scan, damage]);
}

#[cfg(unix)]
#[test]
fn what_is_no_document_is_named() {
    let scratch = Scratch::new();
    scratch.write("dossier/photo.png", b"\x89PNG\r\n\x1A\n\0\0");
    scratch.fifo("tube.pdf");
    let mut server = Server::start(&[&scratch.root]);
    assert_has(read(&mut server, "photo.png").error(), &["is a PNG image, not a document"]);
    assert_has(read(&mut server, "dossier").error(), &["is a directory", "list_documents"]);
    assert_has(read(&mut server, "tube.pdf").error(), &["tube.pdf"]);
    assert_has(search(&mut server, "mot"), &["Found 0 passages in 0 documents"]);
}

#[test]
fn no_mutation_of_a_document_ends_a_search() {
    let mut random = fastrand::Rng::with_seed(1);
    let scratch = Scratch::new();
    for name in [
        "conditions.pdf",
        "reportlab.pdf",
        "restricted.pdf",
        "conditions.docx",
        "conditions.odt",
        "conditions.html",
        "encrypted.docx",
        "ventes.xlsx",
        "bilan.pptx",
    ] {
        let original = std::fs::read(fixture(name)).unwrap();
        for copy in 0..60 {
            let mut bytes = original.clone();
            for _ in 0..random.usize(1..8) {
                let at = random.usize(..bytes.len());
                match random.u8(..4) {
                    0 => drop(bytes.drain(at + 1..bytes.len().min(at + 40))),
                    1 => drop(bytes.splice(at..at, *b"4294967295")),
                    _ => bytes[at] = random.u8(..),
                }
            }
            scratch.write(&format!("{copy}-{name}"), bytes);
        }
    }
    scratch.write("z.md", "aiguille");
    let mut server = Server::start(&[&scratch.root]);
    let replies = every_part(&mut server, "search_documents", json!({ "query": "aiguille" }));
    assert_has(replies.concat(), &["> aiguille", "is damaged"]);
}
