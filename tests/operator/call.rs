//! `enclos call`.

use crate::support::*;

fn call(arguments: &[&str]) -> Finished {
    run(&[&["call", "--no-builtins", "--plugin", &guest("guest-hazards")], arguments].concat())
}

#[test]
fn values_follow_the_schema() {
    assert_eq!(call(&["text", "piece=007", "times=2"]).ok(), "007007\n");
    assert_eq!(
        call(&["text", "piece=a=\"b\"", "--json", r#"{"piece": "x", "times": 1}"#]).ok(),
        "a=\"b\"\n"
    );
    let repeated = call(&["as_nobody", r#"steps=[["one"]]"#, r#"steps=[["two"]]"#]).ok();
    assert_eq!(repeated.matches("unknown step").count(), 2);
}

#[test]
fn the_exit_code_tells_a_tool_error_from_a_mistake_in_the_command() {
    for (arguments, cause) in [
        (&["fail", "amount=3"][..], "xxx"),
        (&["text", "piece=a", "times=many"], "argument `times`"),
    ] {
        let failed = call(arguments);
        assert_eq!((failed.code, &*failed.stdout), (Some(1), ""));
        assert_has(failed.stderr, &[cause]);
    }
    assert_has(call(&["txet"]).refused(), &["did you mean `text`"]);
    assert_has(call(&["as_reader"]).refused(), &["left out: it needs a mount (--dir)"]);
    assert_has(call(&["text", "piece"]).refused(), &["not KEY=VALUE"]);
    assert_has(call(&["text", "--json", "[]"]).refused(), &["JSON object"]);
}
