use super::*;
use crate::support::*;

/// The paths in a `directory_tree` reply.
fn tree_paths(nodes: &Value, above: &str) -> Vec<String> {
    let paths = nodes.as_array().into_iter().flatten().flat_map(|node| {
        let path = format!("{above}{}", node["name"].as_str().unwrap());
        let inside = tree_paths(&node["children"], &format!("{path}/"));
        [path].into_iter().chain(inside)
    });
    paths.collect()
}

#[test]
#[cfg(target_os = "linux")]
fn odd_names_do_not_spoil_a_listing() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt, path::Path};
    let scratch = Scratch::new();
    std::fs::write(Path::new(&scratch.root).join(OsStr::from_bytes(b"caf\xE9.txt")), "x").unwrap();
    scratch.write("a.txt", "x");
    scratch.write("b\n[DIR] c", "");
    scratch.mkdir("sub");
    let mut server = serve(&scratch, &[]);
    let here = json!({ "path": "." });
    let listing = server.call("list_directory", here.clone()).ok();
    assert_eq!(listing, "[FILE] a.txt\n[FILE] \"b\\n[DIR] c\"\n[DIR] sub");
    assert_has(
        server.call("list_directory_with_sizes", here.clone()).ok(),
        &["Total: 2 files, 1 directories"],
    );
    assert_eq!(
        tree_paths(&server.call("directory_tree", here).json(), ""),
        ["a.txt", "b\n[DIR] c", "sub"]
    );
}

#[test]
fn long_listings_come_in_pages_that_miss_nothing() {
    let scratch = Scratch::new();
    let names = Vec::from_iter((0..300).map(|index| format!("file{index:03}.txt")));
    for (index, name) in names.iter().enumerate() {
        scratch.write(name, "x".repeat(index / 2));
    }
    let mut server = serve(&scratch, &["--max-chars", "400"]);
    let mut listed = |tool, arguments| {
        let pages = pages(&mut server, tool, arguments);
        assert!(pages.len() > 2, "{tool}");
        let text = pages.join("\n");
        Vec::from_iter(
            text.split([' ', '\n', '/']).filter(|word| word.ends_with(".txt")).map(str::to_owned),
        )
    };
    assert_eq!(listed("list_directory", json!({ "path": "." })), names);
    assert_eq!(listed("list_directory_with_sizes", json!({ "path": "." })), names);
    assert_eq!(listed("search_files", json!({ "path": ".", "pattern": "*" })), names);
    let largest_first = Vec::from_iter(names.chunks(2).rev().flatten().cloned());
    assert_eq!(
        listed("list_directory_with_sizes", json!({ "path": ".", "sortBy": "size" })),
        largest_first
    );
}

#[test]
fn each_page_of_a_tree_is_json_from_the_root() {
    let scratch = Scratch::new();
    let files = Vec::from_iter(
        (0..60).map(|index| format!("d{}/e{}/{index:02}.txt", index / 20, index / 5 % 4)),
    );
    for file in &files {
        scratch.write(file, "");
    }
    let pages = pages(
        &mut serve(&scratch, &["--max-chars", "400"]),
        "directory_tree",
        json!({ "path": "." }),
    );
    let paths = pages.iter().flat_map(|page| tree_paths(&serde_json::from_str(page).unwrap(), ""));
    assert!(pages.len() > 2);
    assert_eq!(Vec::from_iter(paths.filter(|path| path.ends_with(".txt"))), files);
}

#[test]
fn depth_limits_a_tree_and_links_are_not_followed() {
    let scratch = Scratch::new();
    scratch.write("a/b/c.txt", "");
    scratch.symlink("a/up", "..");
    let mut server = serve(&scratch, &[]);
    let top = server.call("directory_tree", json!({ "path": ".", "depth": 1 })).json();
    assert_eq!(top, json!([{ "name": "a", "type": "directory" }]));
    let whole = server.call("directory_tree", json!({ "path": "." })).json();
    assert_eq!(tree_paths(&whole, ""), ["a", "a/b", "a/b/c.txt", "a/up"]);
}

#[test]
fn exclusions_apply_at_any_depth_in_every_tool() {
    let scratch = Scratch::new();
    for path in ["dist/a.js", "pkg/dist/deep/b.js", "pkg/distant.js"] {
        scratch.write(path, "needle");
    }
    let mut server = serve(&scratch, &[]);
    for pattern in ["dist", "dist/", "**/dist", "dist/**", "d?st"] {
        for (tool, mut arguments) in [
            ("directory_tree", json!({})),
            ("search_files", json!({ "pattern": "*.js" })),
            ("search_text", json!({ "query": "needle" })),
        ] {
            arguments["path"] = ".".into();
            arguments["excludePatterns"] = json!([pattern]);
            let reply = server.call(tool, arguments).ok();
            assert_has(&reply, &["distant.js"]);
            assert_lacks(&reply, &["a.js", "b.js"]);
        }
    }
}

#[test]
fn names_are_found_at_any_depth_in_any_case() {
    let scratch = Scratch::new();
    for path in ["a/b/deep.py", "a/Retours.MD", "a/[id].tsx", "ÉTÉ.txt", "top.py"] {
        scratch.write(path, "");
    }
    let mut server = serve(&scratch, &[]);
    let mut search =
        |pattern: &str| server.call("search_files", json!({ "path": ".", "pattern": pattern }));
    for (pattern, expected) in [
        ("*.py", &["a/b/deep.py", "top.py"][..]),
        ("**/*.py", &["a/b/deep.py", "top.py"]),
        ("./*.py", &["top.py"]),
        ("./**/*.py", &["a/b/deep.py", "top.py"]),
        ("**/b/*.py", &["a/b/deep.py"]),
        ("**/[id].tsx", &["a/[id].tsx"]),
        (&scratch.path("a/**/*.py"), &["a/b/deep.py"]),
        ("*retour*", &["a/Retours.MD"]),
        ("a/*.{md,py}", &["a/Retours.MD"]),
        ("[id].tsx", &["a/[id].tsx"]),
        ("été.*", &["ÉTÉ.txt"]),
        ("*/", &["a", "a/b"]),
        ("*.rs", &["No matches found"]),
    ] {
        assert_eq!(rows(&scratch, &search(pattern).ok()), expected, "{pattern}");
    }
    assert_has(search("{a,b").error(), &["{a,b", "not a valid glob"]);
}

#[test]
fn a_missing_mount_is_marked_and_searches_go_on_past_it() {
    let scratch = Scratch::new();
    let (gone, kept) = (scratch.mkdir("gone"), scratch.mkdir("kept"));
    let path = scratch.write("kept/a.txt", "needle");
    let mut server = Server::start(&[&gone, &kept]);
    std::fs::remove_dir(&gone).unwrap();
    let mounts = server.call("list_allowed_directories", json!({})).ok();
    assert_has(mounts, &[&format!("\n{gone} (missing)\n{kept}")]);
    for (tool, arguments) in [
        ("search_text", json!({ "query": "needle" })),
        ("search_documents", json!({ "query": "needle" })),
        ("list_documents", json!({})),
    ] {
        assert_has(server.call(tool, arguments).ok(), &[&path, &gone]);
    }
}

#[test]
fn stars_in_a_name_stand_for_any_text() {
    let scratch = Scratch::new();
    for name in ["a", "aba", "abcba", "b.a"] {
        scratch.write(name, "");
    }
    let mut server = serve(&scratch, &[]);
    for (pattern, names) in [
        ("a", "a"),
        ("*", "a aba abcba b.a"),
        ("a*a", "aba abcba"),
        ("A**", "a aba abcba"),
        ("*b*b*", "abcba"),
        ("ab*ba", "abcba"),
        ("*c*c*", "No matches found"),
        ("*.a", "b.a"),
    ] {
        let found =
            server.call("search_files", json!({ "path": scratch.root, "pattern": pattern }));
        assert_eq!(rows(&scratch, &found.ok()).join(" "), names, "{pattern}");
    }
}
