//! Landlock. Where the kernel lacks it, these tests check that the server says so and still works.

use crate::support::*;
use std::time::Duration;

#[test]
fn check_prints_the_rules_that_are_in_force() {
    let scratch = Scratch::new();
    let (input, output) = (scratch.mkdir("in"), scratch.mkdir("out"));
    let report: Value = serde_json::from_str(
        &run(&["check", "--json", "--no-builtins", "--dir", &input, "--rw", &output]).ok(),
    )
    .unwrap();
    let wall = &report["landlock"];
    if !kernel_has_landlock() {
        return assert_eq!((&wall["in_force"], &wall["rules"]), (&json!(false), &json!([])));
    }
    assert_eq!(wall["in_force"], true, "{wall}");
    let rules = wall["rules"].as_array().unwrap();
    assert!(rules.contains(&json!({ "right": "read", "path": input, "why": "mount" })));
    assert!(rules.contains(&json!({ "right": "write", "path": output, "why": "mount" })));
    assert_eq!(rules.len(), 3, "only the cache besides: {wall}");
}

/// A watched plugin is the one file that the host opens by a path that others can redirect.
#[test]
fn the_host_itself_cannot_read_beyond_the_grants() {
    let scratch = Scratch::new();
    let answering = |number| constant_component("answer", number);
    let plugin = scratch.write("plugins/answer.wasm", answering(1));
    let mut server = Server::start(&["--watch", "--plugin", &plugin]);

    std::fs::remove_file(&plugin).unwrap();
    scratch.symlink("plugins/answer.wasm", &scratch.write("elsewhere/answer.wasm", answering(2)));
    let (logged, answer) =
        if kernel_has_landlock() { ("Permission denied", "1") } else { ("reloaded", "2") };
    eventually(Duration::from_secs(10), logged, || server.stderr().contains(logged));
    assert_eq!(server.call("answer", json!({})).ok(), answer);

    std::fs::remove_file(&plugin).unwrap();
    scratch.write("plugins/answer.wasm", answering(3));
    eventually(Duration::from_secs(10), "the twin loads", || {
        server.call("answer", json!({})).ok() == "3"
    });
}

fn kernel_has_landlock() -> bool {
    use landlock::{AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr};
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::Refer)
        .is_ok()
}
