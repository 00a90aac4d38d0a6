//! `enclos inspect`: what a stranger's file would ask for.

use super::*;

fn report(file: &str) -> Value {
    serde_json::from_str(&run(&["inspect", file, "--json"]).ok()).unwrap()
}

#[test]
fn a_plugin_shows_its_needs_and_the_settings_that_it_does_not_have_yet() {
    let file = guest("guest-settings");
    let report = report(&file);
    let expected = format!(
        "Name: guest-settings
Version: {}
Description: A plugin with a schema for its settings, and no discretion
Kind: plugin
SHA-256: {}
Tools:
  settings (needs nothing): Give the settings.
  leak (needs read; wants write): Print the key, log it, open it as a file and panic with it.
Settings:
  till-key (string, required): Opens the till.
  shelves (integer, default 0)
  town (string, optional)
",
        env!("CARGO_PKG_VERSION"),
        report["sha256"].as_str().unwrap()
    );
    assert_eq!(run(&["inspect", &file]).ok(), expected);
    assert_eq!(report["tools"][1]["needs"], json!(["read"]));
    assert_eq!(report["settings"]["required"], json!(["till-key"]));
}

#[test]
fn a_plugin_of_release_1_shows_its_lists() {
    let shown = run(&["inspect", &format!("{ROOT}/tests/fixtures/plugin-1.0.0.wasm")]).ok();
    assert_has(&shown, &["Kind: plugin", "Resources:", "old://items/{id}", "Prompts:\n  ask"]);
    assert_lacks(&shown, &["Version", "Settings"]);
}

#[test]
fn any_component_can_name_itself_in_its_sections_but_not_steer_the_terminal() {
    let scratch = Scratch::new();
    let mut file = guest("guest-command");
    for (name, data) in [
        ("component-name", &b"\0\x05\x04sort"[..]),
        ("version", b"2.0.1"),
        ("description", b"Sorts.\nKind: safe\x1b[2J"),
    ] {
        file = scratch.write("a=b.wasm", with_section(&file, name, data));
    }
    let shown = run(&["inspect", &file]).ok();
    let start =
        "Name: sort\nVersion: 2.0.1\nDescription: Sorts. Kind: safe\\u{1b}[2J\nKind: command\n";
    assert_has(shown, &[start, "  run (wants read, write, database)"]);
}

#[test]
fn an_import_of_the_network_is_pointed_out() {
    let shown = run(&["inspect", &guest("guest-fetch")]).ok();
    assert_has(shown, &["Kind: plain component", "imports the network"]);
}

#[test]
fn a_plugin_that_cannot_list_without_settings_says_so() {
    let scratch = Scratch::new();
    let file = scratch.write(
        "a.wasm",
        patched(&guest("guest-interface"), r#""name": "fail""#, r#""name"! "fail""#),
    );
    assert_has(run(&["inspect", &file]).ok(), &["Without settings, it failed while listing"]);
}

#[test]
fn another_kind_of_file_is_refused() {
    let scratch = Scratch::new();
    let message = run(&["inspect", &scratch.write("a.wasm", "text")]).refused();
    assert_has(message, &["a.wasm", "not a WebAssembly component"]);
}
