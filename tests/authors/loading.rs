//! Loading explains itself, and a large plugin does not hold up the handshake.

use super::*;
use std::time::{Duration, Instant};

/// The start-up error, which `serve` and `check` agree on.
fn refusal(arguments: &[String]) -> String {
    let [serve, check] = ["serve", "check"].map(|command| {
        Finished::of(enclos(&[command, "--log", "error"]).args(arguments)).refused()
    });
    assert_eq!(serve, check);
    serve
}

fn refusal_of(wasm: &[u8]) -> String {
    let scratch = Scratch::new();
    let file = scratch.write("subject.wasm", wasm);
    let message = refusal(&["--plugin".into(), file.clone()]);
    assert_has(&message, &[&file, "help: "]);
    message
}

fn scripted(scratch: &Scratch, keys: &str) -> [String; 3] {
    configured(scratch, &guest("guest-scripted"), keys)
}

fn listing(scratch: &Scratch, list: &str) -> [String; 3] {
    scripted(scratch, &format!("settings = {{ list = '''{list}''' }}"))
}

#[test]
fn a_core_module_must_be_a_command_for_wasip1() {
    assert_has(refusal_of(b"\0asm\x01\0\0\0"), &["core WebAssembly module", "wasm32-wasip2"]);
    let module = r#"(module (import "env" "alert" (func)) (func (export "_start")))"#;
    let wasm = wat::parse_str(module).unwrap();
    assert_has(refusal_of(&wasm), &["imports \"alert\" from \"env\""]);
    assert_has(refusal_of(&wasm[..wasm.len() - 1]), &["truncated"]);
    let from_go = r#"(module (@producers (processed-by "Go cmd/compile" "go1.26.3")))"#;
    assert_has(refusal_of(&wat::parse_str(from_go).unwrap()), &["Go's own compiler", "wasip2"]);
}

#[test]
fn another_kind_of_file_is_no_component() {
    for bytes in [&b""[..], b"(component)", b"\x7fELF\x02\x01\x01\0\0\0"] {
        assert_has(refusal_of(bytes), &["not a WebAssembly component"]);
    }
}

#[test]
fn a_truncated_file_says_so() {
    let wasm = std::fs::read(guest("guest-scripted")).unwrap();
    for length in [9, 100, wasm.len() / 2, wasm.len() - 1] {
        assert_has(refusal_of(&wasm[..length]), &["truncated"]);
    }
}

#[test]
fn a_file_that_exports_no_function_is_not_taken_for_a_plugin() {
    // What is left of any component that is cut between its first sections.
    assert_has(refusal_of(b"\0asm\x0d\0\x01\0"), &["exports no function"]);
}

#[test]
fn a_newer_interface_asks_for_an_upgrade() {
    for version in ["@1.9.0", "@2.0.0"] {
        let wasm = patched(&guest("guest-scripted"), "@1.1.0", version);
        assert_has(refusal_of(&wasm), &[version, "newer", "upgrade enclos"]);
    }
}

#[test]
fn an_unknown_import_is_refused_by_name() {
    let wasm = std::fs::read(guest("guest-stranger")).unwrap();
    assert_has(refusal_of(&wasm), &["elsewhere:vault/secrets@2.0.0"]);
}

#[test]
fn a_plugin_that_hangs_while_listing_is_stopped() {
    for settings in ["fault = \"spin\"", "delay-ms = 3600000"] {
        let scratch = Scratch::new();
        let keys = format!("settings = {{ {settings} }}\nlimits = {{ timeout = \"1s\" }}");
        let message = Finished::of(enclos(&["check"]).args(scripted(&scratch, &keys))).refused();
        assert_has(message, &["guest_scripted.wasm", "hung while listing its tools"]);
    }
}

#[test]
fn a_plugin_that_fails_to_list_says_how() {
    let scratch = Scratch::new();
    let panics = scripted(&scratch, "settings = { fault = \"panic\" }");
    assert_has(refusal(&panics), &["while listing its tools", "no list today"]);
    assert_has(refusal(&listing(&scratch, "{}")), &["tools.describe must give a JSON array"]);
}

#[test]
fn a_bad_definition_never_reaches_a_client() {
    let with = |property: Value| json!({ "type": "object", "properties": { "a": property } });
    let tool = |name: &str, schema: Value| json!({ "name": name, "inputSchema": schema });
    let cases = [
        (tool("array_root", json!({ "type": "array" })), "\"type\": \"object\""),
        (tool("misspelt", with(json!({ "type": "strng" }))), "strng"),
        (tool("boolean", with(json!(true))), "`a` must be an object"),
        (tool("dangling", with(json!({ "$ref": "#/$defs/gone" }))), "#/$defs/gone"),
        (tool("pattern", with(json!({ "pattern": "(" }))), "inputSchema is invalid"),
        (tool("two words", with(json!({}))), "its name"),
        (json!({ "name": "no_schema" }), "inputSchema"),
        (
            json!({ "name": "output", "inputSchema": with(json!({})), "outputSchema": 3 }),
            "outputSchema",
        ),
        (
            json!({ "name": "needy", "inputSchema": with(json!({})), "needs": ["network"] }),
            "network",
        ),
    ];
    let good = tool("good", with(json!({ "type": "string" })));
    let list = Value::from_iter(cases.iter().map(|(tool, _)| tool.clone()).chain([good]));
    let scratch = Scratch::new();
    let arguments = listing(&scratch, &list.to_string());

    let mut server = serve(&arguments);
    assert_eq!(server.tool_names(), ["good"]);
    server.call("good", json!({})).ok();
    let report = Finished::of(enclos(&["check", "--json"]).args(&arguments)).ok();
    for (tool, reason) in &cases {
        let name = tool["name"].as_str().unwrap();
        assert_has(reason_left_out(&report, name), &[reason]);
        wait_for_log(&server, &format!("leaving out the tool `{name}`"));
    }
}

#[test]
fn a_panic_gives_its_message_to_the_caller_and_named_frames_to_the_log() {
    let mut server = Server::start(&["--no-builtins", "--plugin", &guest("guest-sdk")]);
    let error = server.call("crash", json!({ "text": "sea" })).error();
    assert_has(&error, &["the plot was lost at sea", "src/lib.rs:"]);
    assert_lacks(&error, &["RUST_BACKTRACE", "lose_the_plot"]);
    wait_for_log(&server, "guest_sdk::lose_the_plot");
    server.call("silent", json!({})).ok();
}

/// Too large to load before serving, though quick to compile.
fn large(scratch: &Scratch, keys: &str) -> [String; 3] {
    let wasm = with_section(&guest("guest-scripted"), "padding", &vec![0; 2 << 20]);
    configured(scratch, &scratch.write("large.wasm", wasm), keys)
}

fn with_own_cache(scratch: &Scratch, command: &str, arguments: &[String]) -> std::process::Command {
    let mut command = enclos(&[command]);
    command.args(arguments).env("XDG_CACHE_HOME", scratch.path("cache"));
    command
}

#[test]
fn a_large_plugin_delays_the_first_list_but_not_the_handshake() {
    const LOADING: Duration = Duration::from_secs(4);
    for era in BOTH_ERAS {
        let scratch = Scratch::new();
        let arguments = large(&scratch, &format!("settings.delay-ms = {}", LOADING.as_millis()));
        let start = Instant::now();
        let mut server =
            Server::launch(&mut with_own_cache(&scratch, "serve", &arguments), era, json!({}));
        assert!(start.elapsed() < LOADING, "the handshake took {:?}", start.elapsed());
        let early_call = server.begin("edition_1", json!({}));
        assert_eq!(server.tool_names(), ["edition_1"]);
        assert_eq!(server.reply(early_call).ok(), "edition_1");
    }
}

#[test]
fn a_large_plugin_that_fails_to_load_still_stops_the_server() {
    let scratch = Scratch::new();
    let arguments = large(&scratch, "settings = { delay-ms = 500, fault = \"panic\" }");
    let mut command = with_own_cache(&scratch, "serve", &arguments);
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));
    wait_for_log(&server, "cannot load the plugin");
    assert_eq!(server.close().code(), Some(2));
}

#[test]
fn check_warms_the_cache_for_serve() {
    let scratch = Scratch::new();
    let arguments = large(&scratch, "");
    let entries = || {
        let written = |name| scratch.path(&format!("cache/enclos/{name}"));
        let files = scratch.names("cache/enclos").into_iter().map(written);
        let inode = |file| identity(file).0;
        Vec::from_iter(files.map(inode))
    };
    Finished::of(&mut with_own_cache(&scratch, "check", &arguments)).ok();
    let warmed = entries();
    assert_eq!(warmed.len(), 1);

    let mut command = with_own_cache(&scratch, "serve", &arguments);
    assert_eq!(Server::launch(&mut command, Era::Handshake, json!({})).tool_names(), ["edition_1"]);
    assert_eq!(entries(), warmed);
}
