//! `list_documents`.

use super::*;

#[test]
fn only_documents_are_listed_from_every_mount() {
    let (first, second) = (Scratch::new(), Scratch::new());
    first.write("sous dossier/Été.PDF", vec![b' '; 12_400]);
    for other in ["photo.png", "~$verrou.docx", "._Été.pdf", ".git/notes.md"] {
        first.write(other, "x");
    }
    second.write("notes.md", "abc");
    second.symlink("lien.md", "notes.md");
    let mut server = Server::start(&[&first.root, &second.root]);

    let pdf = format!("{}/sous dossier/Été.PDF (PDF, 12 kB)", first.root);
    let notes = format!("{0}/lien.md (Markdown, 3 B)\n{0}/notes.md (Markdown, 3 B)", second.root);
    assert_eq!(server.call("list_documents", json!({})).ok(), format!("{pdf}\n{notes}"));
    assert_eq!(server.call("list_documents", json!({ "path": "sous dossier" })).ok(), pdf);
}

#[test]
fn a_long_list_comes_in_parts() {
    let scratch = Scratch::new();
    let rows =
        (100..400).map(|n| scratch.write(&format!("{}/{n}.txt", n / 70), "") + " (text, 0 B)");
    let expected = Vec::from_iter(rows).join("\n");
    let mut server = Server::start(&[&scratch.root, "--max-chars", "2000"]);
    let parts = every_part(&mut server, "list_documents", json!({}));
    assert!(parts.len() > 3, "{}", parts.len());
    assert_eq!(parts.join("\n"), expected);
}

#[test]
fn what_the_rules_hide_is_neither_listed_read_nor_searched() {
    let scratch = folder(&["conditions.docx", "conditions.odt", "conditions.pdf"]);
    let outside = folder(&["conditions.docx"]);
    scratch.symlink("lien.docx", &outside.path("conditions.docx"));
    let mut server = Server::start(&[&scratch.root, "--ext", "docx,odt", "--hide", "*.odt"]);

    let listed = server.call("list_documents", json!({})).ok();
    assert_has(&listed, &["conditions.docx"]);
    assert_lacks(&listed, &[".odt", ".pdf", "lien.docx ("]);
    assert_has(search(&mut server, "theiere"), &["Found 1 passage in 1 document"]);
    for name in ["conditions.odt", "conditions.pdf", "lien.docx"] {
        assert_lacks(read(&mut server, name).error(), &["Théière"]);
    }
}
