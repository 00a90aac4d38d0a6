//! `enclos new`, as far as it goes without a toolchain.

use crate::support::*;
use std::{collections::BTreeMap, fs, path::Path};

fn new_in(folder: &str, arguments: &[&str]) -> Finished {
    Finished::of(enclos(&["new"]).args(arguments).current_dir(folder))
}

/// The text of every file under `root`, by its relative path.
fn tree(root: &str) -> BTreeMap<String, String> {
    let (mut files, mut pending) = (BTreeMap::new(), vec![Path::new(root).to_owned()]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let name = path.strip_prefix(root).unwrap().display().to_string().replace('\\', "/");
            files.insert(name, fs::read_to_string(path).unwrap());
        }
    }
    files
}

#[test]
fn a_rust_project_carries_the_whole_sdk_and_the_wit() {
    let scratch = Scratch::new();
    let steps = new_in(&scratch.root, &["My-Tools"]).ok();
    assert_has(steps, &["cd My-Tools\n", "--plugin target/wasm32-wasip2/release/my_tools.wasm"]);
    assert_eq!(tree(&scratch.path("My-Tools/enclos/sdk")), tree(&format!("{ROOT}/plugins/sdk")));
    let mut newest = tree(&format!("{ROOT}/wit"));
    newest.retain(|path, _| !path.starts_with("released/"));
    assert_eq!(tree(&scratch.path("My-Tools/wit")), newest);
    assert_has(scratch.text("My-Tools/Cargo.toml"), &["name = \"my-tools\"", "\n[workspace]"]);
}

#[test]
fn every_project_is_filled_in_and_its_readme_has_the_printed_steps() {
    for (language, test) in
        [("rust", "src/lib.rs"), ("python", "test_tools.py"), ("js", "tools.test.js")]
    {
        let scratch = Scratch::new();
        let steps = new_in(&scratch.root, &["shop", "--lang", language]).ok();
        let files = tree(&scratch.path("shop"));
        for (path, text) in &files {
            assert!(!path.ends_with(".in"), "{path}");
            assert_lacks(text, &["{{name}}", "{{package}}", "{{file}}"]);
        }
        for path in [test, ".gitignore", "wit/plugin.wit"] {
            assert!(files.contains_key(path), "{language} lacks {path}");
        }
        let commands = Vec::from_iter(steps.lines().filter_map(|line| line.strip_prefix("  ")));
        assert_eq!((commands.len(), commands[0]), (3, "cd shop"));
        assert_has(&files["README.md"], &commands[1..]);
    }
}

#[test]
fn an_empty_folder_is_used_even_as_a_dot() {
    let scratch = Scratch::new();
    new_in(&scratch.mkdir("here"), &[".", "--lang", "js"]).ok();
    assert_has(scratch.text("here/package.json"), &["\"name\": \"here\""]);
}

#[test]
fn the_printed_path_is_safe_to_paste() {
    let scratch = Scratch::new();
    scratch.mkdir("it's $HOME");
    let steps = new_in(&scratch.root, &["it's $HOME/shop"]).ok();
    assert_has(steps, &[r"cd 'it'\''s $HOME/shop'"]);
}

#[test]
fn what_exists_is_left_alone() {
    let scratch = Scratch::new();
    scratch.write("full/.notes", "mine");
    scratch.write("file", "mine");
    scratch.symlink("dangling", "nowhere");
    for name in ["full", "file", "dangling"] {
        assert_has(new_in(&scratch.root, &[name]).refused(), &[name, "not an empty folder"]);
    }
    assert_eq!(scratch.names(""), ["dangling", "file", "full"]);
    assert_eq!(scratch.names("full"), [".notes"]);
    assert_eq!(scratch.text("file"), "mine");
}

#[test]
fn a_bad_name_or_path_creates_nothing() {
    let scratch = Scratch::new();
    for name in ["two words", "9lives", "é", "a\"b", "a.b", ".hidden", &"a".repeat(65)] {
        assert_has(new_in(&scratch.root, &[name]).refused(), &["name", "start with a letter"]);
    }
    assert_has(new_in(&scratch.root, &["enclos-sdk"]).refused(), &["choose another"]);
    assert_has(new_in(&scratch.root, &["typo/shop"]).refused(), &["parent does not exist"]);
    assert_has(new_in(&scratch.root, &["shop", "--lang", "go"]).refused(), &["rust, python, js"]);
    assert_eq!(scratch.names(""), [""; 0]);
}

/// `cargo install --git` reads every manifest in the repository.
#[test]
fn no_template_is_named_like_a_manifest() {
    let manifest = format!("{ROOT}/host/templates/rust/Cargo.toml");
    assert!(!Path::new(&manifest).exists() && Path::new(&(manifest + ".in")).exists());
}
