//! After seeded random changes, undoing them all gives back the tree, and undoing the undos the changes.

use super::*;
use fastrand::Rng;

const SEEDS: u64 = 25;
const NAMES: [&str; 6] = ["a", "b", "c", "d.txt", "é f", "g"];

fn grow(rng: &mut Rng, site: &Site) {
    let mut directories = vec!["mount".to_owned()];
    for _ in 0..40 {
        let path = format!("{}/{}", rng.choice(&directories).unwrap(), rng.choice(NAMES).unwrap());
        if site.scratch.exists(&path) {
            continue;
        }
        let (made, modes) = match rng.u8(..10) {
            0 => {
                site.scratch.symlink(&path, rng.choice(NAMES).unwrap());
                continue;
            }
            1..5 => {
                directories.push(path.clone());
                (site.scratch.mkdir(&path), [0o755, 0o700, 0o2770])
            }
            _ => {
                // On both sides of the sizes at which the history changes its ways.
                let mut bytes =
                    vec![0; rng.choice([0, 5, 300, 16_384, 16_385, 70_000, 1_100_000]).unwrap()];
                bytes.chunks_mut(1000).for_each(|chunk| chunk.fill(rng.u8(..)));
                (site.scratch.write(&path, bytes), [0o644, 0o600, 0o755])
            }
        };
        set_mode(made, rng.choice(modes).unwrap());
    }
}

fn random_step(rng: &mut Rng, site: &Site, known: &mut Vec<String>) -> Value {
    let mut path = |rng: &mut Rng, is_new: bool| {
        let mut path = rng.choice(&*known).unwrap().clone();
        if is_new {
            let parent =
                path.rsplit_once('/').filter(|_| rng.bool()).map_or(&*path, |(parent, _)| parent);
            path = format!(
                "{}/{}{}",
                parent.max(&site.mount),
                rng.choice(NAMES).unwrap(),
                rng.u8(..3)
            );
            known.push(path.clone());
        }
        path
    };
    let (is_new, text) = (rng.bool(), format!("text {}", rng.u32(..)).repeat(rng.usize(1..4)));
    let (first, second, number) =
        (path(rng, false), path(rng, is_new), rng.u32(..20_000).to_string());
    let pick =
        |rng: &mut Rng, verbs: &'static str| rng.choice(Vec::from_iter(verbs.split(' '))).unwrap();
    match rng.u8(..12) {
        0..3 => json!([pick(rng, "rename rename host-move host-copy"), first, second]),
        3..6 => json!([
            pick(rng, "write append host-write host-append host-write-with-parents"),
            second,
            text
        ]),
        6 => json!(["patch", first, number, text]),
        7 => json!([pick(rng, "resize write-at"), first, number]),
        8 => json!([pick(rng, "mkdir host-mkdir create"), second]),
        9 if is_new => json!(["write-around", first, "rename", first, second]),
        9 => json!(["write-around", first, "remove", first]),
        _ => json!([
            pick(
                rng,
                "touch truncate-read-only remove rmdir remove-tree host-remove host-remove-tree"
            ),
            first
        ]),
    }
}

#[track_caller]
fn assert_same(now: &Tree, expected: &Tree, context: &str) {
    let differing = Vec::from_iter(
        now.keys().chain(expected.keys()).filter(|path| now.get(*path) != expected.get(*path)),
    );
    assert!(differing.is_empty(), "{context}: {differing:?}");
}

#[test]
fn undoing_every_call_gives_back_the_tree_byte_for_byte() {
    let mut entries = 0;
    for seed in 0..SEEDS {
        let (rng, site) = (&mut Rng::with_seed(seed), Site::new());
        grow(rng, &site);
        let mut server = site.serve(&["--timeout", "1m"]);
        let mut trees = vec![site.tree()];
        for _ in 0..8 {
            let mut known = Vec::from_iter(
                site.tree().keys().map(|path| site.path(path)).chain([site.path("a")]),
            );
            let steps =
                Vec::from_iter((0..rng.usize(1..20)).map(|_| random_step(rng, &site, &mut known)));
            server.call("as_writer", json!({ "steps": steps })).ok();
            let tree = site.tree();
            if site.scratch.exists(&format!("state/enclos/history/{}.log", trees.len())) {
                trees.push(tree);
            } else {
                assert_same(&tree, trees.last().unwrap(), &format!("seed {seed}, unrecorded"));
                break;
            }
        }
        let count = trees.len() - 1;
        for (index, expected) in trees.iter().enumerate().rev().skip(1) {
            let undone = site.run(&["undo"]);
            assert_eq!(undone.code, Some(0), "seed {seed}: {}", undone.stderr);
            assert_same(&site.tree(), expected, &format!("seed {seed}, back to {index}"));
        }
        for (index, expected) in trees.iter().enumerate().skip(1) {
            let redone = site.run(&["undo", &(2 * count + 1 - index).to_string()]);
            assert_eq!(redone.code, Some(0), "seed {seed}: {}", redone.stderr);
            assert_same(&site.tree(), expected, &format!("seed {seed}, on to {index}"));
        }
        entries += count;
    }
    assert!(entries > 100, "too few changes to show much: {entries}");
}
