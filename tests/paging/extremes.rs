//! The replies that are hardest to keep within a page.

use super::*;

const JAPANESE: &str = "こんにちは、世界。表示のテストです。";

#[test]
fn text_that_is_heavy_in_bytes_fills_a_page_and_no_more() {
    let scratch = Scratch::new();
    let mut pager = Pager::start(DEFAULT_PAGE, &[&scratch.root]);
    for unit in [JAPANESE, &format!("{JAPANESE}\n"), "\"\\\t", "\u{1B}[0m\u{2028}"] {
        let text = unit.repeat(100_000 / unit.len());
        let path = scratch.write("a.txt", &text);
        for tool in ["read_text_file", "read_document"] {
            let pages = pager.pages(tool, json!({ "path": path }));
            assert!(pages.concat() == text, "{tool}: {unit:?}");
            assert!(json!(pages[0]).to_string().len() > DEFAULT_PAGE * 3 / 4, "{tool}: {unit:?}");
        }
        let read =
            pager.server.result("resources/read", json!({ "uri": format!("file://{path}") }));
        pager.assert_fits(read["contents"][0]["text"].as_str().unwrap());
    }
}

#[test]
fn eight_files_at_once_come_whole() {
    let scratch = Scratch::new();
    let texts = Vec::from_iter((1..=8).map(|n| format!("{n}{JAPANESE}\n").repeat(120 * n)));
    let paths =
        Vec::from_iter((0..).zip(&texts).map(|(n, text)| scratch.write(&format!("{n}"), text)));
    assert!(Pager::start(DEFAULT_PAGE, &[&scratch.root]).texts(&paths) == texts);
}

#[test]
fn an_explicit_max_chars_lifts_the_page_size() {
    let scratch = Scratch::new();
    let text = JAPANESE.repeat(2000);
    let path = scratch.write("a.txt", &text);
    let mut server = Server::start(&[&scratch.root, "--max-chars", "40000"]);
    assert!(server.call("read_text_file", json!({ "path": path })).ok() == text);
}

#[test]
fn a_tree_90_levels_deep_is_paged_to_its_end() {
    let scratch = Scratch::new();
    let directories = Vec::from_iter((1..=90).map(|depth| vec!["dir"; depth].join("/")));
    let files = Vec::from_iter(directories.iter().rev().map(|path| format!("{path}/f.txt")));
    files.iter().for_each(|path| _ = scratch.write(path, "needle"));
    let expected = [directories, files.clone()].concat();
    for page_size in [1000, 5000, DEFAULT_PAGE] {
        let mut pager = Pager::start(page_size, &[&scratch.root]);
        assert_eq!(pager.tree(json!({ "path": "." })), expected);
        let found = pager.rows("search_text", json!({ "query": "needle", "output": "files" }), "");
        assert_eq!(found, Vec::from_iter(files.iter().map(|path| scratch.path(path))));
    }
}

#[test]
fn a_path_longer_than_the_page_is_clipped_and_paging_goes_on() {
    let scratch = Scratch::new();
    let deep = vec!["d".repeat(200); 10].join("/");
    let names = ["a.txt", "b.txt", "c.txt"];
    names.iter().for_each(|name| _ = scratch.write(&format!("{deep}/{name}"), "needle"));
    let mut pager = Pager::start(1000, &[&scratch.root]);
    for (tool, arguments) in [
        ("search_files", json!({ "path": ".", "pattern": "*.txt" })),
        ("search_text", json!({ "query": "needle" })),
        ("list_documents", json!({})),
        ("search_documents", json!({ "query": "needle" })),
        ("directory_tree", json!({ "path": "." })),
    ] {
        let text = pager.pages(tool, arguments).concat();
        assert_eq!(names.map(|name| text.matches(name).count()), [1; 3], "{tool}: {text}");
        assert_has(text, &["[…]"]);
    }
}

#[test]
fn many_mounts_are_listed_in_pages() {
    let scratch = Scratch::new();
    let mounts = Vec::from_iter((10..50).map(|number| scratch.mkdir(&format!("mount{number}"))));
    let mut pager = Pager::start(1000, &Vec::from_iter(mounts.iter().map(String::as_str)));
    assert_eq!(pager.rows("list_allowed_directories", json!({}), &scratch.root[..1]), mounts);
}

#[test]
fn a_long_diff_says_what_became_of_the_edit() {
    let scratch = Scratch::new();
    for page_size in [1000, DEFAULT_PAGE] {
        let mut pager = Pager::start(page_size, &["--rw", &scratch.root]);
        for new in [format!("{JAPANESE}\n").repeat(2000), JAPANESE.repeat(2000), "`".repeat(20_000)]
        {
            scratch.write("a.txt", "old\n");
            let edits = json!([{ "oldText": "old\n", "newText": new }]);
            let mut arguments = json!({ "path": "a.txt", "edits": edits, "dryRun": true });
            let reply = pager.call("edit_file", &arguments).ok();
            assert_has(reply, &["nothing was changed", "The diff is cut"]);
            assert_eq!(scratch.text("a.txt"), "old\n");
            arguments["dryRun"] = false.into();
            let reply = pager.call("edit_file", &arguments).ok();
            assert_has(reply, &["Every edit was made. Do not repeat", "The diff is cut"]);
            assert!(scratch.text("a.txt") == new);
        }
    }
}

#[test]
fn an_error_fits_the_page_whatever_it_repeats() {
    let scratch = Scratch::new();
    scratch.write("files/a.txt", "a");
    let database = scratch.sqlite("a.db", "create table a (n)");
    let long = "é\"".repeat(20_000);
    for page_size in [1000, DEFAULT_PAGE] {
        let mut pager =
            Pager::start(page_size, &["--rw", &scratch.path("files"), "--db", &database]);
        for (tool, arguments) in [
            ("read_text_file", json!({ "path": long })),
            ("read_text_file", json!({ "path": "a.txt", "head": long })),
            ("read_document", json!({ "path": long })),
            ("search_text", json!({ "query": format!("({long}"), "regex": true })),
            ("search_files", json!({ "path": ".", "pattern": format!("{{{long}") })),
            ("write_file", json!({ "path": long, "content": "" })),
            ("read_query", json!({ "query": format!("select [{long}] from a") })),
            ("describe_table", json!({ "table_name": long })),
        ] {
            pager.call(tool, &arguments).error();
        }
        pager.pages("read_multiple_files", json!({ "paths": [long, long] }));
    }
}

#[test]
fn context_made_of_very_long_lines_comes_once() {
    let scratch = Scratch::new();
    let line = |number: usize| {
        format!("{}{}\n", if number % 20 == 10 { "hit" } else { "" }, "x".repeat(150_000))
    };
    let path = scratch.write("a.txt", String::from_iter((1..=40).map(line)));
    let mut pager = Pager::start(1500, &[&scratch.root]);
    let rows = pager.rows("search_text", json!({ "query": "hit", "context": 6 }), &path);
    let numbers = rows.iter().map(|row| row[path.len() + 1..].split(['-', ':']).next().unwrap());
    let numbers = Vec::from_iter(numbers.map(|number| number.parse::<usize>().unwrap()));
    assert_eq!(numbers, Vec::from_iter((4..=16).chain(24..=36)));
}
