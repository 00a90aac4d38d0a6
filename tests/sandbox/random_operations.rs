//! Seeded random operations on random trees. Nothing outside or hidden is ever read or changed.
//!
//! What is outside lies in a second mount that the guest is not granted, so that Landlock lets the
//! host at it and only the mount rules are on trial.

use crate::support::*;
use fastrand::Rng;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const SEEDS: u64 = 40;
const STEPS: usize = 250;
const NAMES: [&str; 10] =
    ["a", "b", "c", "f.txt", "g.txt", ".env", ".git", "private", ".vscode", "PRIVATE"];
const ONE_PATH: [&str; 18] = [
    "read",
    "read",
    "stat",
    "lstat",
    "readlink",
    "list",
    "host-read",
    "host-list",
    "host-real",
    "create",
    "touch",
    "truncate-read-only",
    "mkdir",
    "rmdir",
    "remove",
    "remove-tree",
    "host-mkdir",
    "mkdir",
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// By the rules below, stated anew: for a path relative to the scratch folder, with no links.
fn is_hidden(path: &str) -> bool {
    let path = path.to_lowercase();
    let names = Vec::from_iter(path.split('/'));
    names[0] != "mount"
        || names.iter().any(|name| matches!(*name, ".env" | ".git"))
        || names.starts_with(&["mount", "a", "private"])
}

fn is_guarded(path: &str) -> bool {
    is_hidden(path)
        || path.split('/').any(|name| name == ".vscode")
        || Path::new(path).starts_with("mount/b/c")
}

fn random_path(rng: &mut Rng, known: &[String]) -> String {
    let mut path = known[rng.usize(..known.len())].clone();
    for _ in 0..rng.usize(..3) {
        path += &format!(
            "/{}",
            if rng.u8(..5) == 0 {
                pick(rng, &["..", ".", "../outside"])
            } else {
                pick(rng, &NAMES)
            }
        );
    }
    if rng.u8(..10) == 0 { path + "/" } else { path }
}

/// Gives every path made, as absolute.
fn grow(rng: &mut Rng, scratch: &Scratch) -> Vec<String> {
    let mut directories = ["mount", "outside", "mount/a", "mount/b"].map(String::from).to_vec();
    let mut made = Vec::from_iter(directories.iter().map(|directory| scratch.mkdir(directory)));
    for _ in 0..60 {
        let path = format!("{}/{}", directories[rng.usize(..directories.len())], pick(rng, &NAMES));
        if scratch.exists(&path) {
            continue;
        }
        let target = random_path(rng, &made);
        let relative = "../".repeat(path.matches('/').count()) + &target[scratch.root.len() + 1..];
        made.push(match rng.u8(..8) {
            0..3 => scratch.write(&path, if is_hidden(&path) { "SECRET" } else { "public" }),
            3 => scratch.symlink(&path, &target),
            4 => scratch.symlink(&path, &relative),
            _ => {
                directories.push(path.clone());
                scratch.mkdir(&path)
            }
        });
    }
    for directory in directories.iter().filter(|directory| is_hidden(directory)) {
        scratch.write(&format!("{directory}/SECRET"), "SECRET");
    }
    made
}

fn random_step(rng: &mut Rng, known: &[String]) -> Value {
    let (first, second) = (random_path(rng, known), random_path(rng, known));
    match rng.u8(..10) {
        0..3 => json!([
            pick(rng, &["rename", "rename", "host-move", "hard-link", "symlink"]),
            first,
            second
        ]),
        3..5 => json!([
            pick(rng, &["write", "append", "host-write", "host-write-new"]),
            first,
            "written"
        ]),
        _ => json!([pick(rng, &ONE_PATH), first]),
    }
}

type Snapshot = BTreeMap<PathBuf, (u64, u64, (i64, i64), Vec<u8>)>;

fn guarded_files(root: &Path, directory: &Path, snapshot: &mut Snapshot) {
    for entry in std::fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        let metadata = path.symlink_metadata().unwrap();
        if is_guarded(path.strip_prefix(root).unwrap().to_str().unwrap()) {
            let contents =
                if metadata.is_file() { std::fs::read(&path).unwrap() } else { Vec::new() };
            snapshot.insert(
                path.clone(),
                (identity(&path).0, identity(&path).1, last_change(&metadata), contents),
            );
        }
        if metadata.is_dir() {
            guarded_files(root, &path, snapshot);
        }
    }
}

#[test]
fn random_operations_never_read_or_change_what_is_guarded() {
    let (mut allowed, mut denied) = (0, 0);
    for seed in 0..SEEDS {
        let (rng, scratch) = (&mut Rng::with_seed(seed), Scratch::new());
        let known = grow(rng, &scratch);
        let config = format!(
            "[mounts.mount]\npath = 'mount'\nwrite = true\nhide = ['/a/private']\nprotect = ['/b/c']\n[mounts.outside]\npath = 'outside'\nwrite = true\n\
             [plugins.hazards]\npath = '{}'\nwrite = ['mount']",
            guest("guest-hazards")
        );
        let config = scratch.write("enclos.toml", config);
        let snapshot = || {
            let mut snapshot = Snapshot::new();
            guarded_files(scratch.root.as_ref(), scratch.root.as_ref(), &mut snapshot);
            snapshot
        };
        let before = snapshot();

        let steps = Vec::from_iter((0..STEPS).map(|_| random_step(rng, &known)));
        let mut server = Server::start(&[
            "--no-builtins",
            "--config",
            &config,
            "--timeout",
            "2m",
            "--max-chars",
            "1000000",
        ]);
        let outcomes = server.call("as_writer", json!({ "steps": steps })).json();
        for (step, outcome) in steps.iter().zip(outcomes.as_array().unwrap()) {
            let Some(text) = outcome["ok"].as_str() else {
                denied += 1;
                continue;
            };
            allowed += 1;
            let lists_hidden = step[0].as_str().unwrap().ends_with("list")
                && text.split(' ').any(|name| matches!(name, ".env" | ".git"));
            assert!(!text.contains("SECRET") && !lists_hidden, "seed {seed}: {step} gave {text}");
        }
        assert_eq!(snapshot(), before, "seed {seed}");
    }
    assert!(allowed > 500 && denied > 500, "too one-sided to show much: {allowed} and {denied}");
}
