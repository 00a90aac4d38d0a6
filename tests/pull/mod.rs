//! `enclos pull`, against servers that each test starts on loopback.

mod checks;
mod login;
mod mock;
mod real;

use crate::support::*;
use mock::{Mock, Request, Response};
use sha2::{Digest, Sha256};
use std::process::Command;

const PLUGIN: &[u8] = include_bytes!("../fixtures/plugin-1.0.0.wasm");
const TOKEN: &str = "s3cret-token";
/// `aline:` and the token.
const BASIC: &str = "Basic YWxpbmU6czNjcmV0LXRva2Vu";
const AS_ALINE: [&str; 4] = ["--user", "aline", "--token-env", "REGISTRY_TOKEN"];

fn digest(bytes: &[u8]) -> String {
    let digits = Sha256::digest(bytes).into_iter().map(|byte| format!("{byte:02x}"));
    format!("sha256:{}", String::from_iter(digits))
}

fn manifest(wasm: &[u8]) -> Value {
    json!({
        "schemaVersion": 2,
        "config": { "mediaType": "application/vnd.wasm.config.v0+json" },
        "layers": [{ "mediaType": "application/wasm", "digest": digest(wasm), "size": wasm.len() }],
    })
}

/// What a registry with one artifact answers, under any name.
fn artifact(manifest: &Value, wasm: &[u8], request: &Request) -> Response {
    let is_manifest = request.target.contains("/manifests/");
    Response::ok(if is_manifest { manifest.to_string().into() } else { wasm.to_vec() })
}

fn serving(manifest: Value, wasm: &[u8]) -> Mock {
    let wasm = wasm.to_vec();
    Mock::start(move |request| artifact(&manifest, &wasm, request))
}

/// In `scratch`, and past any proxy of this machine.
fn pull_command(scratch: &Scratch, reference: &str) -> Command {
    let mut command = enclos(&["pull", reference]);
    command.current_dir(&scratch.root).env("REGISTRY_TOKEN", format!("{TOKEN}\n"));
    command.env("NO_PROXY", "*").env("no_proxy", "*");
    command
}

fn pull(scratch: &Scratch, mock: &Mock, flags: &[&str]) -> Finished {
    let mut command = pull_command(scratch, &format!("{}/team/shop:1.0", mock.address));
    Finished::of(command.arg("--plain-http").args(flags))
}

/// The message, having checked that nothing was written.
#[track_caller]
fn refusal(mock: &Mock, flags: &[&str]) -> String {
    let scratch = Scratch::new();
    let message = pull(&scratch, mock, flags).refused();
    assert_eq!(scratch.names(""), [""; 0]);
    assert_lacks(&message, &[TOKEN]);
    message
}
