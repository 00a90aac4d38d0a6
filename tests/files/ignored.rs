//! `respectGitignore`.

use super::*;
use crate::support::*;

fn calls(path: &str) -> [(&'static str, Value); 2] {
    [
        ("directory_tree", json!({ "path": path })),
        ("search_files", json!({ "path": path, "pattern": "*.js" })),
    ]
}

fn project(rules: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".gitignore", rules);
    scratch.write("app/src/.gitignore", "*.min.js\n!keep.min.js\n");
    for number in 0..200 {
        scratch.write(&format!("app/node_modules/lib/module{number}.js"), "");
    }
    for name in ["main.js", "main.min.js", "keep.min.js"] {
        scratch.write(&format!("app/src/{name}"), "");
    }
    scratch
}

#[test]
fn ignored_files_are_left_out_when_asked() {
    let scratch = project("node_modules/\n");
    let mut server = serve(&scratch, &["--page-size", "2000"]);
    for (tool, mut arguments) in [calls("."), calls("app")].concat() {
        arguments["respectGitignore"] = true.into();
        let reply = server.call(tool, arguments).ok();
        assert_has(&reply, &["main.js", "keep.min.js"]);
        assert_lacks(&reply, &["module", "main.min.js", "cursor"]);
    }
}

#[test]
fn a_cut_reply_suggests_it_only_where_it_would_help() {
    for (rules, path, helps) in [
        ("node_modules/\n", ".", true),
        ("node_modules/\n", "app", true),
        ("node_modules/\n", "app/node_modules", false),
        ("dist/\n", ".", false),
    ] {
        let scratch = project(rules);
        let mut server = serve(&scratch, &["--page-size", "4000"]);
        for (tool, mut arguments) in calls(path) {
            for _page in 1..=2 {
                let reply = server.call(tool, arguments.clone()).ok();
                assert_eq!(reply.contains("respectGitignore"), helps, "{rules} {path}: {reply}");
                arguments["cursor"] = split_cursor(&reply).1.unwrap().into();
            }
        }
    }
}
