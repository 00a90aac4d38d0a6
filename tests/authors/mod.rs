//! What plugin authors meet: `enclos new`, the SDK, settings, plain components, commands and loading.

mod commands;
mod frozen;
pub mod guide;
mod inspect;
mod languages;
mod loading;
mod new;
mod plain;
mod plain_values;
mod released;
mod sdk;
mod settings;
mod watch;

use crate::support::*;

/// The arguments that load `plugin` alone, with `keys` in its table of the configuration file.
fn configured(scratch: &Scratch, plugin: &str, keys: &str) -> [String; 3] {
    let toml = format!("version = 1\n[plugins.subject]\npath = {plugin:?}\n{keys}\n");
    ["--no-builtins".into(), "--config".into(), scratch.write("enclos.toml", toml)]
}

fn serve(arguments: &[String]) -> Server {
    Server::launch(enclos(&["serve"]).args(arguments), Era::Handshake, json!({}))
}

/// The bytes of `file`, with every `old` changed to a `new` of the same length.
fn patched(file: &str, old: &str, new: &str) -> Vec<u8> {
    let mut wasm = std::fs::read(file).unwrap();
    let places =
        Vec::from_iter((0..wasm.len()).filter(|at| wasm[*at..].starts_with(old.as_bytes())));
    assert!(!places.is_empty(), "{old} is not in {file}");
    for at in places {
        wasm[at..at + old.len()].copy_from_slice(new.as_bytes());
    }
    wasm
}

/// The bytes of `file`, and then a custom section.
fn with_section(file: &str, name: &str, data: &[u8]) -> Vec<u8> {
    let size = 1 + name.len() + data.len();
    // LEB128, padded to five bytes.
    let size = [0, 7, 14, 21, 28].map(|by| (size >> by) as u8 & 0x7f | u8::from(by < 28) << 7);
    let wasm = std::fs::read(file).unwrap();
    [&wasm[..], &[0], &size, &[name.len() as u8], name.as_bytes(), data].concat()
}

#[track_caller]
fn definition(server: &mut Server, tool: &str) -> Value {
    let tools = server.tools();
    let found = tools.iter().find(|listed| listed["name"] == tool);
    found.unwrap_or_else(|| panic!("{tool} is not in {tools:?}")).clone()
}

/// Why `check` says that `tool` is left out.
#[track_caller]
fn reason_left_out(report: &str, tool: &str) -> String {
    let parsed: Value = serde_json::from_str(report).unwrap();
    let found = parsed["left_out"].as_array().unwrap().iter().find(|out| out["name"] == tool);
    let found = found.unwrap_or_else(|| panic!("{tool} is not left out in {report}"));
    found["reason"].as_str().unwrap().into()
}

/// Every page of `resources/list`.
fn listed_uris(server: &mut Server) -> Vec<String> {
    let (mut uris, mut params) = (Vec::new(), json!({}));
    loop {
        let page = server.result("resources/list", params);
        let resources = page["resources"].as_array().unwrap();
        uris.extend(resources.iter().map(|resource| resource["uri"].as_str().unwrap().to_owned()));
        match page.get("nextCursor") {
            Some(cursor) => params = json!({ "cursor": cursor }),
            None => return uris,
        }
    }
}

fn read_resource(server: &mut Server, uri: &str) -> Value {
    server.result("resources/read", json!({ "uri": uri }))["contents"][0].take()
}

fn completions(server: &mut Server, reference: Value, argument: &str, typed: &str) -> Value {
    let params = json!({ "ref": reference, "argument": { "name": argument, "value": typed } });
    server.result("completion/complete", params)["completion"]["values"].take()
}

/// Calls `tool`, asking for progress, and gives the reply and the first report.
fn call_with_progress(server: &mut Server, tool: &str) -> (Reply, Value) {
    let params = json!({ "name": tool, "arguments": {}, "_meta": { "progressToken": "t" } });
    let reply = Reply(server.result("tools/call", params));
    assert!(!reply.is_error(), "{reply:?}");
    (reply, notification(server, "notifications/progress"))
}

fn notification(server: &mut Server, method: &str) -> Value {
    server.message(|message| message["method"] == method)["params"].take()
}

#[track_caller]
fn wait_for_log(server: &Server, text: &str) {
    let patience = std::time::Duration::from_secs(60);
    eventually(patience, &format!("{text:?} in the log"), || server.stderr().contains(text));
}
