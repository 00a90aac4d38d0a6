//! `wasi:config`: the plugin's settings, for a component that knows nothing of enclos.

use crate::sandbox::{Grant, state::State};
use serde_json::{Map, Value};
use wasmtime::component::{ComponentType, Linker, Lower};

/// It has no release yet, and each draft must be linked by its exact name.
const INTERFACES: [&str; 3] = [
    "wasi:config/store@0.2.0-rc.1",
    "wasi:config/store@0.2.0-draft",
    "wasi:config/runtime@0.2.0-draft",
];

#[derive(ComponentType, Lower)]
#[component(variant)]
#[expect(dead_code, reason = "it is part of the functions' types, but they cannot fail")]
enum Error {
    #[component(name = "upstream")]
    Upstream(String),
    #[component(name = "io")]
    Io(String),
}

/// A string is its own text, and any other value is JSON.
pub fn settings_as_text(grant: &Grant) -> Vec<(String, String)> {
    let settings: Map<String, Value> = serde_json::from_str(&grant.settings).unwrap_or_default();
    let text = |value| match value {
        Value::String(text) => text,
        other => other.to_string(),
    };
    settings.into_iter().map(|(key, value)| (key, text(value))).collect()
}

pub fn add_to_linker(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    for interface in INTERFACES {
        let mut instance = linker.instance(interface)?;
        instance.func_wrap("get", |store, (wanted,): (String,)| {
            let mut settings = settings_as_text(&store.data().grant).into_iter();
            Ok((Ok::<_, Error>(settings.find(|(key, _)| *key == wanted).map(|(_, text)| text)),))
        })?;
        instance.func_wrap("get-all", |store, (): ()| {
            Ok((Ok::<_, Error>(settings_as_text(&store.data().grant)),))
        })?;
    }
    Ok(())
}
