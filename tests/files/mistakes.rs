//! Writes that would ruin a file.

use super::*;
use crate::support::*;

#[test]
fn text_is_never_written_over_a_binary_file_or_under_its_name() {
    let scratch = Scratch::new();
    let workbook = format!("{ROOT}/tests/documents/fixtures/ventes.xlsx");
    let existing = ["budget.xlsx", "budget.txt", "budget"];
    existing.iter().for_each(|name| _ = scratch.copy(&workbook, name));
    scratch.symlink("link.md", "budget.xlsx");
    let mut server = serve(&scratch, &[]);
    for append in [false, true] {
        for (path, advice) in [
            ("budget.xlsx", ".csv"),
            ("budget.txt", "another name"),
            ("budget", "another name"),
            ("link.md", "another name"),
            ("new/letter.DOCX", ".md"),
            ("report.pdf", ".md"),
            ("logo.png", ".svg"),
            ("all.tar.gz", ".txt"),
        ] {
            let arguments = json!({ "path": path, "content": "a,b\n", "append": append });
            assert_has(server.call("write_file", arguments).error(), &[path, advice]);
        }
    }
    assert_eq!(scratch.names(""), ["budget", "budget.txt", "budget.xlsx", "link.md"]);
    assert!(existing.iter().all(|name| scratch.bytes(name) == std::fs::read(&workbook).unwrap()));

    for (path, content) in
        [("a.ts", "let a"), ("a.svg", "<svg/>"), ("a.pdf", "%PDF-1.4\n"), ("png", "")]
    {
        server.call("write_file", json!({ "path": path, "content": content })).ok();
        assert_eq!(scratch.text(path), content);
    }
}

#[test]
fn a_cut_page_is_not_written_back() {
    let scratch = Scratch::new();
    let text = "title\n".to_owned() + &"a line of a long file\n".repeat(7000);
    let path = scratch.write("a.txt", &text);
    let mut server = serve(&scratch, &[]);
    for (tool, arguments) in [
        ("read_text_file", json!({ "path": path })),
        ("read_document", json!({ "path": path })),
        ("read_multiple_files", json!({ "paths": [path] })),
    ] {
        let page = server.call(tool, arguments).ok();
        for content in [page.clone(), page.replace('\n', "\r\n") + "\r\nThe end\r\n"] {
            for (tool, arguments) in [
                ("write_file", json!({ "path": path, "content": content })),
                ("write_file", json!({ "path": "copy.txt", "content": content })),
                ("write_file", json!({ "path": path, "content": content, "append": true })),
                (
                    "edit_file",
                    json!({ "path": path, "edits": [{ "oldText": "title", "newText": content }] }),
                ),
            ] {
                assert_has(server.call(tool, arguments).error(), &["cut reply", "copy_file"]);
            }
        }
    }
    assert!(scratch.names("") == ["a.txt"] && scratch.text("a.txt") == text);
}

#[test]
fn a_notice_that_a_file_already_has_can_be_edited_around() {
    let scratch = Scratch::new();
    let notice = "[Cut after 20000 characters.] To go on, repeat the call with cursor: q1ZbMjAw\n";
    scratch.write("log.txt", notice);
    let edits = json!([{ "oldText": notice, "newText": format!("It said:\n{notice}") }]);
    serve(&scratch, &[]).call("edit_file", json!({ "path": "log.txt", "edits": edits })).ok();
    assert_eq!(scratch.text("log.txt"), format!("It said:\n{notice}"));
}
