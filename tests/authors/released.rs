//! What authors built on a release keeps working: its WIT, and the projects that it created.

use super::guide::Reader;
use super::*;
use std::fs;

/// A WIT file's lines, without its comments or its package's version.
fn declarations(path: &str) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap();
    let is_declaration =
        |line: &&str| !(line.is_empty() || line.starts_with("//") || line.starts_with("package "));
    text.lines().map(str::trim).filter(is_declaration).map(String::from).collect()
}

fn names(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn every_released_wit_is_part_of_todays_and_has_a_fixture_that_loads() {
    let versions = names(&format!("{ROOT}/wit/released"));
    assert!(versions.contains(&"1.0.0".into()));
    for version in versions {
        let folder = format!("{ROOT}/wit/released/{version}");
        for file in names(&folder) {
            let mut today = declarations(&format!("{ROOT}/wit/{file}")).into_iter();
            for line in declarations(&format!("{folder}/{file}")) {
                assert!(today.any(|kept| kept == line), "{file} has lost `{line}` of {version}");
            }
        }
        let fixture = format!("{ROOT}/tests/fixtures/plugin-{version}.wasm");
        let report = run(&["inspect", "--json", &fixture]).ok();
        assert_has(report, &[&format!("enclos:plugin/context@{version}"), "\"error\": null"]);
    }
}

/// In the folder of release 1's project.
fn unpack(language: &str) -> Reader {
    let mut reader = Reader::of(&[]);
    // With new times, or cargo would take the SDK that another project left in the shared build folder.
    let mut tar = reader.shell("tar -xmzf \"$0\"");
    Finished::of(tar.arg(format!("{ROOT}/tests/fixtures/projects-1.0.0.tar.gz"))).ok();
    reader.folder.push(language);
    reader
}

/// Runs the README's build, and its two calls.
fn build_and_call(reader: &Reader) {
    let readme = fs::read_to_string(reader.folder.join("README.md")).unwrap();
    let blocks = readme.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let commands = Vec::from_iter(blocks.flat_map(str::lines));
    let [_, words, order] =
        [0, 1, 2].map(|index| Finished::of(&mut reader.shell(commands[index])).ok());
    let text = include_str!("../../host/demo/documents/garantie.md");
    assert_eq!(words.trim(), text.split_whitespace().count().to_string());
    assert_eq!(serde_json::from_str::<Value>(&order).unwrap()["status"], "livrée");
}

#[test]
#[ignore = "needs crates.io: run `just authors`"]
fn a_rust_project_of_release_1() {
    build_and_call(&unpack("rust"));
}

#[test]
#[ignore = "needs Python 3.11 and PyPI: run `just authors`"]
fn a_python_project_of_release_1() {
    build_and_call(&unpack("python"));
}

#[test]
#[ignore = "needs Node.js and npm: run `just test-released`"]
fn a_javascript_project_of_release_1() {
    build_and_call(&unpack("js"));
}
