//! A plugin whose settings say how it lists its tools:
//! `list` is the text to give, `delay-ms` a wait before it, and `fault` is "spin" or "panic".
#![cfg(target_family = "wasm")]

use enclos::plugin::{context, types::Content};
use exports::enclos::plugin::tools::{Guest, Output};
use serde_json::{Value, json};
use std::{hint::black_box, path::Path, thread::sleep, time::Duration};

wit_bindgen::generate!({ path: "../../../wit", world: "tool-plugin" });
export!(Scripted);

struct Scripted;

/// Tests "rebuild" the plugin by changing this text in the file.
fn edition() -> &'static str {
    black_box("edition_1")
}

impl Guest for Scripted {
    fn describe() -> String {
        let settings: Value = serde_json::from_str(&context::settings()).unwrap();
        sleep(Duration::from_millis(settings["delay-ms"].as_u64().unwrap_or(0)));
        while black_box(&settings)["fault"] == "spin" {}
        assert!(settings["fault"] != "panic", "no list today");
        let tool = |name: &str, needs: &[&str]| json!({ "name": name, "needs": needs, "inputSchema": { "type": "object" } });
        let usual = json!([tool(edition(), &[]), tool("wait_for", &["read"])]);
        settings["list"].as_str().map_or(usual.to_string(), Into::into)
    }

    fn call(name: String, arguments: String) -> Result<Output, String> {
        if name == "wait_for" {
            let arguments: Value = serde_json::from_str(&arguments).unwrap();
            context::log(context::Level::Info, "waiting");
            while !Path::new(arguments["path"].as_str().unwrap()).exists() {
                sleep(Duration::from_millis(10));
            }
        }
        Ok(Output { content: vec![Content::Text(edition().into())], structured: None })
    }
}
