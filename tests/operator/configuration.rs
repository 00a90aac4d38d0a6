//! `enclos.toml`.

use crate::support::*;

/// Format 1, with every key. Files like it must read the same for good.
const VERSION_1: &str = include_str!("../fixtures/enclos-v1.toml");

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.mkdir("docs");
    scratch.mkdir("sortie é");
    scratch.sqlite("shop.db", "create table commandes (id, statut); create table staff (pin)");
    scratch.copy(&guest("guest-hazards"), "hazards.wasm");
    scratch
}

fn check(scratch: &Scratch, contents: impl AsRef<[u8]>, flags: &[&str]) -> Finished {
    scratch.write("enclos.toml", contents);
    let mut command = enclos(&["check", "--json", "--config", "../enclos.toml"]);
    Finished::of(command.args(flags).current_dir(scratch.path("docs")).env(HOME, &scratch.root))
}

fn report(scratch: &Scratch, contents: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    serde_json::from_str(&check(scratch, contents, flags).ok()).unwrap()
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap_or(&Value::Null)
}

#[test]
fn every_key_of_version_1_has_its_effect() {
    let scratch = project();
    let report = report(&scratch, VERSION_1, &[]);
    let (documents, output) = (scratch.path("docs"), scratch.path("sortie é"));
    let names = Vec::from_iter(
        report["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()),
    );
    assert_eq!(
        names,
        ["order_status", "as_writer", "docs_list_documents", "docs_read_document", "read_query"]
    );
    assert_eq!(named(&report["tools"], "docs_read_document")["read"], json!([documents]));
    assert_eq!(
        *named(&report["tools"], "as_writer"),
        json!({ "name": "as_writer", "plugin": "hazards", "read": [documents, output], "write": [output], "databases": [] })
    );
    assert_eq!(
        report["limits"],
        json!({ "max_rows": 20, "max_chars": 5000, "page_size": 100_000, "timeout_ms": 5000, "max_memory": 128 << 20, "max_write": 1_000_000 })
    );
    assert_eq!(named(&report["plugins"], "hazards")["limits"]["timeout_ms"], 120_000);
    assert_eq!(
        json!([report["max_calls"], report["roots"], report["databases"][0]["hide"]]),
        json!([4, true, ["staff"]])
    );
    let mount = named(&report["mounts"], "docs");
    assert_eq!(mount["extensions"], json!(["md", "pdf"]));
    assert!(
        mount["hide"].to_string().ends_with(r#""*.key","drafts/"]"#)
            && mount["protect"].to_string().ends_with(r#""Makefile"]"#)
    );
    assert!(scratch.exists("audit.jsonl"));
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let scratch = project();
    let (clean, crlf) = (report(&scratch, VERSION_1, &[]), VERSION_1.replace('\n', "\r\n"));
    let with_bom = format!("\u{feff}{crlf}");
    let utf16 = Vec::from_iter(with_bom.encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [crlf.as_bytes(), with_bom.as_bytes(), &utf16] {
        assert_eq!(report(&scratch, saved, &[]), clean);
    }
    assert_has(
        check(&scratch, b"version = 1\nhide = ['priv\xe9']", &[]).refused(),
        &["enclos.toml:2", "save the file as UTF-8"],
    );
}

#[test]
fn flags_add_to_the_file_and_override_its_limits() {
    let scratch = project();
    let report = report(
        &scratch,
        VERSION_1,
        &[
            "--dir",
            &scratch.mkdir("more"),
            "--timeout",
            "1s",
            "--tools",
            "list_tables",
            "--ext",
            "md,txt",
        ],
    );
    assert_eq!(
        json!([report["limits"]["timeout_ms"], report["limits"]["max_rows"]]),
        json!([1000, 20])
    );
    assert_eq!(named(&report["plugins"], "hazards")["limits"]["timeout_ms"], 1000);
    assert!(
        named(&report["tools"], "list_tables").is_object()
            && named(&report["tools"], "read_query").is_object()
    );
    assert_eq!(
        Vec::from_iter(
            report["mounts"]
                .as_array()
                .unwrap()
                .iter()
                .map(|mount| mount["extensions"].as_array().unwrap().len())
        ),
        [1, 2, 2]
    );
}

#[test]
fn an_error_points_at_its_line_and_gives_the_fix() {
    let scratch = project();
    let plugin = "[mounts.docs]\npath = 'docs'\n[plugins.video]\npath = 'hazards.wasm'\n";
    let query =
        "[databases.shop]\nurl = 'shop.db'\n[queries.q]\ndatabase = 'shop'\ndescription = 'd'\n";
    let cases: [(&str, &str, &[&str]); 17] = [
        (
            "",
            "\n[databases.shop]\nurl = 'shop.db'\nhide = ['staf']",
            &["toml:2: database \"shop\"", "staff"],
        ),
        ("", "version = 2\nfuture = true", &["toml:1: ", "version 2", "upgrade"]),
        (
            "",
            "\n[limits]\nmax_rows = 5",
            &["toml:3: unknown key `max_rows`", "did you mean `max-rows`"],
        ),
        ("", "[mount.docs]", &["toml:1: unknown key `mount`", "did you mean `mounts`"]),
        ("", "[limits]\ntimeout = 10", &["toml:2: ", "such as 10s"]),
        ("", "hide = '*.key'", &["toml:1: ", "[brackets]"]),
        ("", "audit = “log”", &["toml:1: ", "straight quotes"]),
        ("", "\n\n[mounts.docs]\nwrite = true", &["toml:3: missing key `path`"]),
        ("", "[mounts.docs]\npath = 'dosc'", &["toml:2: ", "does not exist", "did you mean"]),
        ("", "[plugins.file]\nenabled = false", &["toml:1: ", "did you mean `files`"]),
        (
            "",
            "[plugins.files]\ntools = ['read_txt_file']",
            &["toml:2: `read_txt_file` matches no tool", "`read_text_file`"],
        ),
        (
            plugin,
            "write = ['docs']",
            &[
                "toml:5: plugin \"video\" writes to mount \"docs\", which is read-only\n  help: add `write = true` under [mounts.docs]",
            ],
        ),
        (plugin, "read = [\n'doc']", &["toml:6: ", "not defined", "did you mean `docs`"]),
        (plugin, "databases = ['shop']", &["toml:5: ", "add [databases.shop]"]),
        (plugin, "sha256 = 'abc'", &["toml:5: ", "64 hexadecimal"]),
        (
            query,
            "sql = 'select $1'\nparams = [{ name = 'id', type = 'integer', default = 'x' }]",
            &["toml:7: parameter \"id\""],
        ),
        (query, "sql = 'select * from comandes'", &["toml:6: ", "commandes"]),
    ];
    for (start, rest, expected) in cases {
        assert_has(check(&scratch, format!("{start}{rest}"), &[]).refused(), expected);
    }
}

#[test]
fn a_digest_pin_binds() {
    let scratch = project();
    let pinned =
        |digest: &str| format!("[plugins.hazards]\npath = 'hazards.wasm'\nsha256 = '{digest}'");
    let unpinned = report(&scratch, "[plugins.hazards]\npath = 'hazards.wasm'", &["--no-builtins"]);
    let digest = unpinned["plugins"][0]["sha256"].as_str().unwrap();
    assert_eq!(
        report(&scratch, pinned(&digest.to_uppercase()), &["--no-builtins"])["plugins"][0]["pinned"],
        true
    );
    assert_has(
        check(&scratch, pinned(&"0".repeat(64)), &[]).refused(),
        &["toml:1: ", "not the pinned one", digest],
    );
}

#[test]
fn the_file_is_never_picked_up_unasked() {
    let scratch = project();
    scratch.write("enclos.toml", "[mounts.docs]\npath = 'docs'");
    assert_has(
        Finished::of(enclos(&["check", "--no-builtins"]).current_dir(&scratch.root)).ok(),
        &["Tools (0)"],
    );
}
