//! What is checked before anything is written.

use super::*;

const SIGNATURE: &str = include_str!("../fixtures/signed/plugin-1.0.0.wasm.minisig");

fn key(name: &str) -> String {
    format!("{ROOT}/tests/fixtures/signed/{name}.pub")
}

fn signed(wasm: &[u8], signature: &str) -> Mock {
    let mut manifest = manifest(wasm);
    manifest["annotations"] = json!({ "enclos.minisig": signature });
    serving(manifest, wasm)
}

#[test]
fn the_printed_table_loads_the_file_pinned_and_with_no_grant() {
    let (scratch, mock) = (Scratch::new(), serving(manifest(PLUGIN), PLUGIN));
    let table = pull(&scratch, &mock, &["--to", &legal("it's \"a\\b\".wasm")]).ok();
    let blob = format!("/v2/team/shop/blobs/{}", digest(PLUGIN));
    let targets = Vec::from_iter(mock.requests().into_iter().map(|request| request.target));
    assert_eq!(targets, ["/v2/team/shop/manifests/1.0", &blob]);

    // The file may not end with a line break.
    let config = scratch.write("etc/enclos.toml", format!("version = 1{table}"));
    let report = run(&["check", "--json", "--no-builtins", "--demo", "--config", &config]).ok();
    let report: Value = serde_json::from_str(&report).unwrap();
    let plugin = &report["plugins"][0];
    assert_eq!((&plugin["name"], &plugin["pinned"]), (&json!("shop"), &json!(true)));
    assert!(report["tools"].as_array().unwrap().iter().all(|tool| tool["read"] == json!([])));
    assert_eq!(mock.requests().len(), 2);
}

#[test]
fn only_a_component_that_was_named_is_replaced() {
    let (scratch, mock) = (Scratch::new(), serving(manifest(PLUGIN), PLUGIN));
    pull(&scratch, &mock, &[]).ok();
    pull(&scratch, &mock, &[]).ok();
    assert!(scratch.bytes("shop.wasm") == PLUGIN);

    let older = constant_component("seven", 7);
    scratch.write("shop.wasm", &older);
    scratch.write("enclos.toml", "version = 1");
    assert_has(pull(&scratch, &mock, &[]).refused(), &["shop.wasm", "--to"]);
    assert_has(pull(&scratch, &mock, &["--to", "enclos.toml"]).refused(), &["not WebAssembly"]);
    assert_has(pull(&scratch, &mock, &["--to", "."]).refused(), &["not a file"]);
    assert_has(pull(&scratch, &mock, &["--to", "gone/a.wasm"]).refused(), &["gone/a.wasm"]);
    assert!(scratch.bytes("shop.wasm") == older && scratch.text("enclos.toml") == "version = 1");
    pull(&scratch, &mock, &["--to", "shop.wasm"]).ok();
    assert!(scratch.bytes("shop.wasm") == PLUGIN);
    assert_eq!(scratch.names(""), ["enclos.toml", "shop.wasm"]);
}

#[test]
fn a_blob_that_is_not_the_manifests_is_refused() {
    let mut flipped = PLUGIN.to_vec();
    flipped[5000] ^= 1;
    for (wasm, reason) in [
        (&flipped[..], "tampered"),
        (&PLUGIN[..5000], "damaged"),
        (&[PLUGIN, b"more"].concat(), "sent more than"),
    ] {
        assert_has(refusal(&serving(manifest(PLUGIN), wasm), &[]), &["team/shop:1.0", reason]);
    }
}

#[test]
fn a_digest_in_the_reference_binds_the_manifest() {
    let (scratch, mock) = (Scratch::new(), serving(manifest(PLUGIN), PLUGIN));
    let by_digest = |of: &[u8]| {
        let reference = format!("{}/shop@{}", mock.address, digest(of));
        Finished::of(pull_command(&scratch, &reference).arg("--plain-http"))
    };
    assert_has(by_digest(b"another").refused(), &["another manifest"]);
    assert!(!scratch.exists("shop.wasm"));
    by_digest(manifest(PLUGIN).to_string().as_bytes()).ok();
    assert!(scratch.exists("shop.wasm"));
}

#[test]
fn what_is_no_plugin_is_refused_before_its_download() {
    let with = |key: &str, value: Value| {
        let mut manifest = manifest(PLUGIN);
        manifest["layers"][0][key] = value;
        manifest
    };
    for (manifest, reason) in [
        (json!("<html>"), "not an OCI manifest"),
        (json!({ "manifests": [] }), "not a Wasm artifact"),
        (with("mediaType", json!("application/vnd.oci.image.layer.v1.tar")), "not a Wasm artifact"),
        (with("digest", json!("sha256:../../other")), "not a SHA-256"),
        (with("size", json!((128 << 20) + 1)), "128.0 MiB"),
        (with("padding", json!("a".repeat(4 << 20))), "sent more than"),
    ] {
        let mock = serving(manifest, PLUGIN);
        assert_has(refusal(&mock, &[]), &[reason]);
        assert_eq!(mock.requests().len(), 1);
    }
    assert_has(
        refusal(&serving(manifest(b"text"), b"text"), &[]),
        &["not a WebAssembly component"],
    );
}

#[test]
fn a_registrys_error_is_shown_but_cannot_steer_the_terminal() {
    let body = json!({ "errors": [{ "message": "manifest unknown\u{1b}[2J" }] }).to_string();
    let mock = Mock::start(move |_| Response { status: 404, ..Response::ok(body.clone()) });
    assert_has(refusal(&mock, &[]), &["404", "manifest unknown\\u{1b}", "its tag"]);
}

#[test]
fn a_key_is_taken_however_it_was_saved() {
    let (scratch, mock) = (Scratch::new(), signed(PLUGIN, SIGNATURE));
    let text = std::fs::read_to_string(key("author")).unwrap();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in
        [text.as_bytes(), text.lines().last().unwrap().as_bytes(), windows.as_bytes(), &utf16]
    {
        let finished = pull(&scratch, &mock, &["--key", &scratch.write("key.pub", bytes)]);
        assert_has(&finished.stderr, &["signature holds, and says: frozen 1.0.0"]);
        finished.ok();
    }
    assert_has(refusal(&mock, &["--key", &scratch.write("key.pub", "")]), &["not a minisign"]);
}

#[test]
fn with_a_key_only_what_it_signed_is_taken() {
    let (author, other) = (key("author"), key("other"));
    for (mock, key, reason) in [
        (serving(manifest(PLUGIN), PLUGIN), &author, "not signed"),
        (signed(PLUGIN, "text"), &author, "malformed"),
        (signed(PLUGIN, SIGNATURE), &other, "another key"),
        (signed(&constant_component("seven", 7), SIGNATURE), &author, "does not hold"),
        (
            signed(PLUGIN, &SIGNATURE.replace("frozen 1.0.0", "frozen 2.0.0")),
            &author,
            "does not hold",
        ),
    ] {
        assert_has(refusal(&mock, &["--key", key]), &[reason]);
    }
}
