//! The host checks arguments before any guest runs.

use crate::support::*;

#[test]
fn a_wrong_argument_is_a_tool_error_that_names_it() {
    let mut server = hazards(&[]);
    for (tool, arguments, expected) in [
        ("crash", json!({}), "missing argument `amount`"),
        ("crash", json!({ "amount": -1 }), "argument `amount`: -1 is less than the minimum of 0"),
        ("crash", json!({ "amount": "1" }), "argument `amount`: \"1\" is not of type \"integer\""),
        (
            "crash",
            json!({ "amount": 1, "amuont": 1 }),
            "unknown argument `amuont`: did you mean `amount`?",
        ),
        ("remember", json!({ "amount": 1 }), "amount"),
        ("as_nobody", json!({ "steps": [["read", 7]] }), "argument `steps.0.1`"),
    ] {
        let error = server.call(tool, arguments).error();
        assert_has(&error, &["Invalid arguments", expected]);
    }
    assert!(server.call("crash", json!({ "amount": "x".repeat(50_000) })).error().len() < 300);
    assert_lacks(server.stderr(), &["crashed"]);
}

#[test]
fn null_means_left_out_and_a_whole_float_is_an_integer() {
    assert_eq!(
        hazards(&[]).call("text", json!({ "piece": "a", "times": 2.0, "blocks": null })).ok(),
        "aa"
    );
}
