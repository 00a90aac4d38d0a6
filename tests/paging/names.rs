//! A name with a line end in it stays one row, in every tool.

use super::*;

const BREAKS: [(char, &str); 6] = [
    ('\n', "\\n"),
    ('\r', "\\r"),
    ('\u{1B}', "\\u001b"),
    ('\u{85}', "\\u0085"),
    ('\u{2028}', "\\u2028"),
    ('\u{2029}', "\\u2029"),
];

#[track_caller]
fn assert_escaped(pager: &mut Pager, (raw, escaped): (char, &str), tool: &str, arguments: Value) {
    let text = pager.call(tool, &arguments).text();
    assert!(!text.contains(&format!("{raw}forged")), "{tool} {arguments}: {text:?}");
    // The host's errors spell an escape as Rust does.
    let spellings = [escaped.to_owned(), raw.escape_default().to_string()];
    let is_named = spellings.iter().any(|escaped| text.contains(&format!("{escaped}forged")));
    assert!(is_named, "{tool} {arguments}: {text:?}");
}

#[cfg(unix)]
#[test]
fn a_file_s_name_forges_no_row() {
    for odd in BREAKS {
        let scratch = Scratch::new();
        let named = |end: &str| format!("a{}forged{end}", odd.0);
        let (text, empty, broken) = (named(".txt"), named(".md"), named(".pdf"));
        scratch.write(&text, "needle\n");
        scratch.write(&empty, "");
        scratch.write(&broken, b"\0\x01");
        scratch.write(&format!("{}/twice", named("")), "");
        scratch.write("b/twice", "");
        let mut pager = Pager::start(DEFAULT_PAGE, &["--rw", &scratch.root]);
        let edit = |old| json!({ "path": text, "edits": [{ "oldText": old, "newText": "pin" }] });
        for (tool, arguments) in [
            ("list_directory", json!({ "path": "." })),
            ("list_directory", json!({ "path": text })),
            ("list_directory_with_sizes", json!({ "path": "." })),
            ("directory_tree", json!({ "path": "." })),
            ("search_files", json!({ "path": ".", "pattern": "*" })),
            ("search_text", json!({ "query": "needle" })),
            ("search_text", json!({ "query": "needle", "output": "files" })),
            ("search_text", json!({ "query": "needle", "output": "counts" })),
            ("read_multiple_files", json!({ "paths": [text, broken, named(".tx"), "twice"] })),
            ("read_text_file", json!({ "path": "twice" })),
            ("read_text_file", json!({ "path": "a-forged.txt" })),
            ("read_text_file", json!({ "path": broken })),
            ("read_text_file", json!({ "path": named("") })),
            ("read_text_file", json!({ "path": text, "offset": 9 })),
            ("read_text_file", json!({ "path": named(".missing") })),
            ("read_text_file", json!({ "path": format!("/{text}") })),
            ("write_file", json!({ "path": broken, "content": "" })),
            ("copy_file", json!({ "source": empty, "destination": named(".copy") })),
            ("move_file", json!({ "source": empty, "destination": broken })),
            ("delete_file", json!({ "path": named(".copy") })),
            ("list_changes", json!({})),
            ("undo_change", json!({})),
            ("list_documents", json!({})),
            ("search_documents", json!({ "query": "needle" })),
            ("read_document", json!({ "path": empty })),
            ("read_document", json!({ "path": broken })),
            ("edit_file", edit("absent")),
            ("edit_file", edit("needle")),
            ("write_file", json!({ "path": text, "content": "" })),
            ("create_directory", json!({ "path": named("") })),
            ("move_file", json!({ "source": text, "destination": named(".old") })),
        ] {
            assert_escaped(&mut pager, odd, tool, arguments);
        }
    }
}

#[test]
fn a_table_s_name_forges_no_row() {
    for odd in BREAKS {
        let scratch = Scratch::new();
        let name = format!("a{}forged", odd.0);
        let database = scratch.sqlite("a.db", &format!("create table \"{name}\" (\"{name}\")"));
        let mut pager = Pager::start(DEFAULT_PAGE, &["--db", &database]);
        for (tool, arguments) in [
            ("list_tables", json!({})),
            ("search_schema", json!({ "pattern": "forged" })),
            ("describe_table", json!({ "table_name": name })),
            ("read_query", json!({ "query": format!("select * from \"{name}\"") })),
        ] {
            assert_escaped(&mut pager, odd, tool, arguments);
        }
    }
}
