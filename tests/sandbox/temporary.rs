//! The temporary folder.

use crate::support::*;

const FOLDER: &str = "/.enclos-tmp";
const ENTER: &[&str] = &["cd", FOLDER];

#[test]
fn a_tool_with_no_needs_has_one_and_it_ends_with_the_call() {
    let mut server = hazards(&["--max-calls", "1"]);
    let steps = [&["temp-dir"], ENTER, &["list", "."], &["write", "a", "x"], &["real", "a"]];
    for _ in 0..2 {
        assert_eq!(server.steps_as("as_nobody", &steps), [FOLDER, "", "", "", "/.enclos-tmp/a"]);
    }
}

#[test]
fn a_running_call_shares_it_with_no_other() {
    let mut server = hazards(&[]);
    let steps = json!({ "steps": [ENTER, ["write", "a", "x"], ["pause"]], "strict": true });
    server.begin_and_see_running("as_nobody", steps);
    assert_eq!(server.step_as("as_nobody", &["list", FOLDER]).unwrap(), "");
}

#[test]
fn it_answers_random_operations_as_a_mount_does() {
    const PATHS: [&str; 9] = ["a", "b", "a/a", "a/b", "b/a", "a/b/a", "a/../b", "a/b/.", "b/a/"];
    let scratch = Scratch::new();
    let mut server = hazards(&["--rw", &scratch.root, "--no-history", "--timeout", "2m"]);
    for seed in 0..8 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut step = || {
            let [path, other] = [9, 7].map(|end| PATHS[rng.usize(..end)]);
            match rng.u8(..14) {
                0 => vec!["write", other, "hello"],
                1 => vec!["append", other, "!"],
                2 => vec!["patch", other, "7", "far"],
                3 => vec!["resize", other, "2"],
                4 => vec!["create", other],
                5 => vec!["rename", PATHS[rng.usize(..7)], other],
                6 | 7 => vec!["mkdir", other],
                8 => vec!["rmdir", other],
                9 => vec!["remove", other],
                10 => vec!["remove-tree", other],
                11 => vec!["list", path],
                _ => vec!["read", path],
            }
        };
        let steps = Vec::from_iter((0..300).map(|_| step()));
        let [expected, got] = [&*scratch.mkdir(&seed.to_string()), FOLDER].map(|folder| {
            let enter = ["cd", folder];
            let steps = [&enter[..]].into_iter().chain(steps.iter().map(Vec::as_slice));
            server.steps_as("as_writer", &Vec::from_iter(steps))
        });
        assert!(expected.iter().any(|outcome| outcome.starts_with("hello")), "seed {seed}");
        for (index, step) in steps.iter().enumerate() {
            // A move can be wrong in two ways at once, and either code is right.
            let is_same = |a: &str, b: &str| {
                a == b || (step[0] == "rename" && a.starts_with("error") && b.starts_with("error"))
            };
            let (expected, got) = (&expected[index + 1], &got[index + 1]);
            assert!(is_same(expected, got), "seed {seed}, {step:?}: {got:?}, not {expected:?}");
        }
    }
}

#[test]
fn it_counts_against_the_write_quota() {
    let scratch = Scratch::new();
    let mut server = hazards(&["--rw", &scratch.root, "--max-write", "1000"]);
    let kept = scratch.path("kept");
    let steps = [ENTER, &["fill", "a", "600"], &["fill", &kept, "400"], &["append", "a", "x"]];
    let outcomes = server.steps_as("as_writer", &steps);
    assert_eq!(outcomes[..3], ["", "", ""]);
    assert_has(&outcomes[3], &["error"]);
    server.denies(&["write-at", "/.enclos-tmp/hole", "1000"], "--max-write");
}

#[test]
fn it_holds_no_more_than_the_memory_limit_at_once() {
    let mut server = hazards(&["--max-memory", "32MiB"]);
    let grow = |name| ["resize", name, "20000000"];
    let steps = [
        ENTER,
        &["create", "a"],
        &["create", "b"],
        &grow("a"),
        &grow("b"),
        &["remove", "a"],
        &grow("b"),
        &["stat", "b"],
    ];
    let outcomes = server.steps_as("as_nobody", &steps);
    assert_has(&outcomes[4], &["No space"]);
    assert_eq!(outcomes[7], "20000000");
    let error = server.step_as("as_nobody", &["write-at", "/.enclos-tmp/a", "9000000000"]);
    assert_has(error.unwrap_err(), &["temporary files", "--max-memory"]);
}

#[test]
fn it_holds_only_so_many_names() {
    let mut server = hazards(&["--timeout", "2m"]);
    let steps =
        Vec::from_iter((0..=10_000).map(|number| ["mkdir".into(), format!("{FOLDER}/{number}")]));
    let outcomes = server.call("as_nobody", json!({ "steps": steps, "strict": true }));
    assert_has(outcomes.error(), &["/10000: a call may create 10,000"]);
}

#[test]
fn it_is_no_change_to_ask_about_or_to_record() {
    let scratch = Scratch::new();
    let (mount, audit) = (scratch.mkdir("mount"), scratch.path("audit.jsonl"));
    let mut server = hazards(&["--rw", &mount, "--confirm", "--audit", &audit]);
    server.allows(&["write", "/.enclos-tmp/a", "x"]);
    assert!(server.step_as("as_writer", &["write", "a", "x"]).is_err(), "a mount's file asks");
    assert_lacks(scratch.text("audit.jsonl"), &["\"changed\"", "\"change\""]);
}

#[test]
fn it_is_no_way_into_a_mount() {
    let scratch = Scratch::new();
    let (file, new) = (scratch.write("file", "kept"), scratch.path("new"));
    let mut server = hazards(&["--rw", &scratch.root]);
    let climbing = format!("..{new}");
    let outcomes = server.steps_as(
        "as_reader",
        &[
            ENTER,
            &["copy", &file, "a"],
            &["read", "a"],
            &["rename", "a", &file],
            &["rename", &file, "b"],
            &["write", &climbing, "x"],
            &["symlink", &file, "link"],
            &["rmdir", FOLDER],
        ],
    );
    assert_eq!(outcomes[2], "kept");
    assert!(outcomes[3..].iter().all(|outcome| outcome.starts_with("error")), "{outcomes:?}");
    assert_has(&outcomes[3], &["Cross-device"]);
    assert_eq!((scratch.names(""), scratch.text("file")), (vec!["file".into()], "kept".into()));
}
