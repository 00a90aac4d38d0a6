//! Settings: checked against the plugin's schema, taken from variables, and kept out of the logs.

use super::*;
use std::process::Command;

const KEY: &str = "zqzq-\"zqzq\"-zqzq";

fn with_variables(command: &str, arguments: &[String]) -> Command {
    let mut command = enclos(&[command]);
    command.args(arguments).env("TILL_KEY", KEY).env("NUMBER", "0012").env("SHELVES", "12\n");
    command.env("BLANK", "").env_remove("ABSENT");
    command
}

fn start(arguments: &[String]) -> Server {
    Server::launch(&mut with_variables("serve", arguments), Era::Handshake, json!({}))
}

#[test]
fn a_mistake_stops_the_server_with_its_line_and_without_its_value() {
    let scratch = Scratch::new();
    let from_env = "settings-from-env.till-key = 'TILL_KEY'\n";
    for (keys, parts) in [
        ("", &["toml:2:", "missing setting `till-key`"][..]),
        (
            "[plugins.subject.settings]\ntill-key = 'a'\nshelves = 'zqzq'",
            &["toml:6:", "`shelves`", "integer"],
        ),
        ("settings.till-key = 'a'\nsettings.shelfs = 1", &["toml:5:", "did you mean `shelves`"]),
        ("\nsettings = { till-key = 'a', town = 'zqzq!' }", &["toml:5:", "`town`"]),
        (&format!("{from_env}settings-from-env.shelves = 'TILL_KEY'"), &["toml:5:", "$TILL_KEY"]),
        ("settings-from-env.till-key = 'ABSENT'", &["toml:4:", "$ABSENT", "not set"]),
        ("settings-from-env.till-key = 'BLANK'", &["toml:4:", "$BLANK", "empty"]),
        ("settings-from-env.till-key = 'zqzq-1'", &["toml:4:", "name of a variable"]),
        (&format!("{from_env}settings.till-key = 'zqzq'"), &["toml:4:", "in both"]),
    ] {
        let arguments = configured(&scratch, &guest("guest-settings"), keys);
        for command in ["serve", "check"] {
            let message = Finished::of(&mut with_variables(command, &arguments)).refused();
            assert_has(&message, parts);
            assert_lacks(&message, &["zqzq"]);
        }
    }
    let by_flag = run(&["check", "--plugin", &guest("guest-settings")]).refused();
    assert_has(by_flag, &["missing setting `till-key`", "--config"]);
}

#[test]
fn a_schema_that_cannot_be_checked_is_the_authors_mistake() {
    let scratch = Scratch::new();
    let file = scratch.write("a.wasm", patched(&guest("guest-settings"), "|south|", "(south|"));
    let message = run(&["check", "--plugin", &file]).refused();
    assert_has(message, &["a.wasm", "the schema of its settings is invalid"]);
}

#[test]
fn a_variable_is_text_unless_the_schema_wants_something_else() {
    let scratch = Scratch::new();
    let keys =
        "settings.town = 'lyon'\nsettings-from-env = { till-key = 'NUMBER', shelves = 'SHELVES' }";
    let mut server = start(&configured(&scratch, &guest("guest-settings"), keys));
    let expected = json!({ "till-key": "0012", "shelves": 12, "town": "lyon" });
    assert_eq!(server.call("settings", json!({})).json(), expected);
}

#[test]
fn a_variables_value_is_never_printed_or_logged_even_by_its_plugin() {
    let scratch = Scratch::new();
    let keys = format!(
        "read = ['data']\nsettings-from-env.till-key = 'TILL_KEY'\n[mounts.data]\npath = {:?}",
        scratch.mkdir("data")
    );
    let mut arguments = configured(&scratch, &guest("guest-settings"), &keys).to_vec();
    arguments.extend(["--audit".into(), scratch.path("audit.jsonl")]);
    let mut server = start(&[&arguments[..], &["--log".into(), "trace".into()]].concat());
    assert_eq!(
        server.call("leak", json!({ "padding": 0 })).error().matches('*').count(),
        3 * KEY.len()
    );
    // Some of these put the key across the cut of a log line, or of the last output.
    for padding in (905..1000).step_by(5) {
        assert_lacks(server.call("leak", json!({ "padding": padding })).error(), &["zq"]);
    }
    server.close();
    wait_for_log(&server, &format!("{}*****\n", ".".repeat(995)));
    assert_lacks(server.stderr(), &["zq"]);
    assert_has(scratch.text("audit.jsonl"), &["/****"]);
    assert_lacks(scratch.text("audit.jsonl"), &["zq"]);

    for (command, shown) in [
        (&["check"][..], "version 1."),
        (&["check"], "till-key from $TILL_KEY"),
        (&["check", "--json"], "\"till-key\": \"TILL_KEY\""),
        (&["client-config", "cursor"], "${env:TILL_KEY}"),
    ] {
        let printed = Finished::of(enclos(command).args(&arguments).env("TILL_KEY", KEY)).ok();
        assert_has(&printed, &[shown]);
        assert_lacks(&printed, &["zq"]);
    }
}

#[test]
fn a_plain_component_reads_its_own_settings_through_wasi_config() {
    let scratch = Scratch::new();
    let file = guest("guest-config");
    let keys = format!(
        "settings = {{ town = 'Lyon', sizes = [1, 2], open = true }}\nsettings-from-env.key = 'TILL_KEY'\n\
         [plugins.other]\npath = {file:?}\nprefix = 'other_'"
    );
    let mut server = start(&configured(&scratch, &file, &keys));
    assert_eq!(
        server.call("get", json!({ "key": "town" })).json(),
        json!(["Lyon", "Lyon", "Lyon"])
    );
    assert_eq!(server.call("get", json!({ "key": "PATH" })).json(), json!([null, null, null]));
    let all = json!([["town", "Lyon"], ["sizes", "[1,2]"], ["open", "true"], ["key", KEY]]);
    assert_eq!(server.call("get_all", json!({})).json(), all);
    assert_eq!(server.call("other_get_all", json!({})).json(), json!([]));
}
