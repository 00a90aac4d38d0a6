//! The host checks arguments before any guest runs.

use crate::support::*;

#[test]
fn a_wrong_argument_is_a_tool_error_that_names_it() {
    let mut server = hazards(&[]);
    for (tool, arguments, expected) in [
        ("crash", json!({}), "missing argument `amount`"),
        ("crash", json!({ "amount": -1 }), "argument `amount`: -1 is less than the minimum of 0"),
        (
            "crash",
            json!({ "amount": "one" }),
            "argument `amount`: \"one\" is not of type \"integer\"",
        ),
        (
            "crash",
            json!({ "amount": 1, "amuont": 1 }),
            "unknown argument `amuont`: did you mean `amount`?",
        ),
        ("remember", json!({ "amount": 1 }), "amount"),
        ("as_nobody", json!({ "steps": [["read", 7.5]] }), "argument `steps.0.1`"),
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

#[test]
fn the_built_in_tools_take_arguments_as_models_write_them() {
    let scratch = Scratch::new();
    scratch.write("mount/a.txt", "one\nYear 2031\nthree\n");
    let mut server = Server::start(&["--rw", &scratch.path("mount")]);
    let mut read = |more: Value| {
        let mut arguments = more;
        arguments["path"] = "a.txt".into();
        server.call("read_text_file", arguments).ok()
    };
    assert_eq!(read(json!({ "head": "2" })), read(json!({ "head": 2 })));
    for blank in [
        json!({ "head": "" }),
        json!({ "head": "null" }),
        json!({ "offset": 0 }),
        json!({ "cursor": "" }),
    ] {
        assert_eq!(read(blank), read(json!({})));
    }
    for search in [json!({ "query": 2031 }), json!({ "query": "year", "ignoreCase": "true" })] {
        assert_has(server.call("search_text", search).ok(), &["Year 2031"]);
    }
    assert_has(
        server.call("read_multiple_files", json!({ "paths": r#"["a.txt"]"# })).ok(),
        &["three"],
    );
    for (content, written) in [(json!({ "a": 1 }), r#"{"a":1}"#), (json!("[1, null]"), "[1, null]")]
    {
        server.call("write_file", json!({ "path": "b.json", "content": content })).ok();
        assert_eq!(scratch.text("mount/b.json"), written);
    }
}

#[test]
fn an_argument_that_might_have_prevented_a_change_is_never_ignored() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "old");
    let mut server = Server::start(&["--rw", &scratch.root]);
    let edits = r#"[{"oldText": "old", "newText": "new"}]"#;
    let mut edit = |name: &str, value: Value| {
        server.call("edit_file", json!({ "path": "a.txt", "edits": edits, name: value }))
    };
    assert_has(edit("dry_run", true.into()).error(), &["did you mean `dryRun`"]);
    assert_has(edit("dryRun", "yes".into()).error(), &["argument `dryRun`"]);
    assert_has(edit("dryRun", "true".into()).ok(), &["+new"]);
    for name in ["mode", "action"] {
        let reply = server
            .call("write_file", json!({ "path": "a.txt", "content": "more", name: "append" }));
        assert_has(reply.error(), &[&format!("unknown argument `{name}`")]);
    }
    assert_eq!(scratch.text("a.txt"), "old");
}

#[test]
fn declared_queries_and_plain_components_gain_too_and_the_audit_log_shows_what_was_sent() {
    let scratch = Scratch::new();
    scratch.sqlite("shop.db", "create table t (a)");
    let file = scratch.write(
        "enclos.toml",
        r#"version = 1
        [databases.shop]
        url = "shop.db"
        [queries.types]
        database = "shop"
        description = "Types."
        sql = "select typeof($1), typeof($2), $3"
        params = [
            { name = "count", type = "integer" },
            { name = "code", type = "string" },
            { name = "size", type = "integer", default = 5 },
        ]"#,
    );
    let identity = r#"(component
        (core module $module (func (export "f") (param i32) (result i32) local.get 0))
        (core instance $instance (instantiate $module))
        (func (export "same") (param "n" u8) (result u8) (canon lift (core func $instance "f"))))"#;
    let plugin = scratch.write("same.wasm", wat::parse_str(identity).unwrap());
    let mut server = Server::start(&[
        "--config",
        &file,
        "--plugin",
        &plugin,
        "--audit",
        &scratch.path("audit.jsonl"),
    ]);
    let sent = json!({ "count": "3", "code": 42, "size": "", "toolCallId": "call_1" });
    assert_eq!(server.call("types", sent.clone()).json()["rows"], json!([["integer", "text", 5]]));
    assert_eq!(
        serde_json::from_str::<Value>(&scratch.text("audit.jsonl")).unwrap()["arguments"],
        sent
    );

    assert_eq!(server.call("same", json!({ "n": "7", "random_string": "x" })).ok(), "7");
    assert_has(server.call("same", json!({ "n": "300" })).error(), &["maximum of 255"]);
}
