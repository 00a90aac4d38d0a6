//! The server's own files, inside a writable mount with no rules at all.

use crate::support::*;
use std::process::Command;

#[test]
fn the_servers_own_files_are_hidden_and_their_parents_pinned() {
    let scratch = Scratch::new();
    scratch.copy(&guest("guest-hazards"), "plugins/hazards.wasm");
    scratch.sqlite("data/shop.db", "create table t (x)");
    scratch.mkdir("logs");
    scratch.write("free/file", "");
    scratch.symlink("etc", "settings");
    let config = "audit = '../logs/audit.jsonl'\n[mounts.all]\npath = '..'\nwrite = true\n[databases.shop]\nurl = '../data/shop.db'\n\
                  [plugins.hazards]\npath = '../plugins/hazards.wasm'\nwrite = ['all']\nread = ['all']";
    scratch.write("settings/enclos.toml", config);
    // A hard link, so that the executable that runs is the one in the mount.
    let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let executable = home.path().canonicalize().unwrap().join("bin/enclos");
    std::fs::create_dir(executable.parent().unwrap()).unwrap();
    std::fs::hard_link(env!("CARGO_BIN_EXE_enclos"), &executable).unwrap();

    let mut command = Command::new(&executable);
    command.args([
        "serve",
        "--no-builtins",
        "--no-default-rules",
        "--config",
        &scratch.path("etc/enclos.toml"),
    ]);
    let mut server = Server::launch(
        command.env("XDG_CACHE_HOME", scratch.path("cache")),
        Era::Handshake,
        json!({}),
    );
    for folder in ["settings", "plugins", "data", "logs", "cache"] {
        assert_eq!(server.allows(&["list", folder]), "", "{folder}");
        server.denies(&["rename", folder, "moved"], "must stay where it is");
        server.denies(&["rename", "free", folder], "must stay where it is");
    }
    server.denies(&["remove", "etc"], "must stay where it is");
    let databases = ["", "-wal", "-shm", "-journal"].map(|suffix| format!("data/shop.db{suffix}"));
    let others = [
        "etc/enclos.toml",
        "settings/ENCLOS.toml",
        "plugins/hazards.wasm",
        "logs/audit.jsonl",
        "cache/enclos/planted.cwasm",
    ];
    for path in databases.iter().map(String::as_str).chain(others) {
        server.denies(&["read", path], "hides this name");
        server.denies(&["write", path, "x"], "hides this name");
        server.denies(&["rename", "free/file", path], "hides this name");
    }
    server.allows(&["write", "data/notes", "x"]);
    server.allows(&["rename", "free", "moved"]);
    assert_eq!(
        (scratch.text("settings/enclos.toml"), scratch.names("data")),
        (config.into(), vec!["notes".into(), "shop.db".into()])
    );

    let mut command = Command::new(&executable);
    command
        .args(["serve", "--no-builtins", "--rw-plugin", &guest("guest-hazards"), "--rw"])
        .arg(home.path());
    let mut server = Server::launch(
        command.env("XDG_CACHE_HOME", scratch.path("cache")),
        Era::Handshake,
        json!({}),
    );
    server.allows(&["write", "bin/other", "x"]);
    server.denies(&["rename", "bin/other", "bin/enclos"], "protects it");
    server.denies(&["remove", "bin/enclos"], "protects it");
    server.denies(&["rename", "bin", "moved"], "must stay where it is");
    assert!(executable.metadata().unwrap().len() > 1);
}

#[cfg(target_os = "linux")]
#[test]
fn mounting_the_root_does_not_show_the_servers_environment() {
    let scratch = Scratch::new();
    let mut server = hazards(&["--dir", "/"]);
    assert_eq!(
        server.step_as("as_reader", &["read", &scratch.write("file", "text")]),
        Ok("text".into())
    );
    assert_has(
        server.step_as("as_reader", &["read", "/proc/self/environ"]).unwrap_err(),
        &["hides this name"],
    );
}

#[test]
fn what_the_next_start_may_load_cannot_be_planted() {
    let scratch = Scratch::new();
    scratch.mkdir("bin");
    scratch.symlink("bin/enclos", env!("CARGO_BIN_EXE_enclos"));
    scratch.mkdir("first");
    scratch.write("later.wasm", "old");
    let config =
        scratch.write("enclos.toml", "[plugins.later]\npath = 'later.wasm'\nenabled = false");
    let model = hazards_command(&["--rw", &scratch.root, "--config", &config]);
    let mut command = Command::new("enclos");
    command.args(model.get_args());
    command.envs(model.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env("PATH", format!("{}:{}", scratch.path("first"), scratch.path("bin")));
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));
    server.denies(&["remove", "bin/enclos"], "must stay where it is");
    server.denies(&["write", "first/enclos", "x"], "protects it");
    server.denies(&["write", "later.wasm", "x"], "hides this name");
    server.allows(&["write", "first/other", "x"]);
    assert_eq!(
        (scratch.names("first"), scratch.text("later.wasm")),
        (vec!["other".into()], "old".into())
    );
}
