//! The files that a plugin carries.

use crate::support::*;

/// After its length in LEB128, padded to five bytes.
fn counted(bytes: &[u8]) -> Vec<u8> {
    let length =
        [0, 7, 14, 21, 28].map(|by| (bytes.len() >> by) as u8 & 0x7f | u8::from(by < 28) << 7);
    [&length, bytes].concat()
}

fn carrying(scratch: &Scratch, files: &[[&str; 2]]) -> String {
    let parts = ["enclos:files"].into_iter().chain(files.concat());
    let section = Vec::from_iter(parts.flat_map(|part| counted(part.as_bytes())));
    let wasm = std::fs::read(guest("guest-hazards")).unwrap();
    scratch.write("plugin.wasm", [wasm, vec![0], counted(&section)].concat())
}

#[test]
fn they_can_be_read_and_listed_and_never_changed() {
    let scratch = Scratch::new();
    let files = [["/lib/a/x", "1"], ["/lib/a/y/z", "2"], ["/lib/a.py", "é"], ["/lib/a0", ""]];
    let (plugin, mount) = (carrying(&scratch, &files), scratch.mkdir("mount"));
    let mut server = Server::launch(
        &mut enclos(&["serve", "--no-builtins", "--rw-plugin", &plugin, "--rw", &mount]),
        Era::Handshake,
        json!({}),
    );
    let steps = [
        &["list", "/lib"][..],
        &["list", "/lib/a/"],
        &["read", "/lib/a/../a.py"],
        &["stat", "/lib/a.py"],
    ];
    assert_eq!(server.steps_as("as_nobody", &steps), ["a a.py a0", "x y", "é", "2"]);
    server.denies(&["read", "/lib/b"], "No such file");
    server.denies(&["list", "/lib/a0"], "Not a directory");
    server.denies(&["read", &format!("/lib/..{plugin}")], "No such file");
    for step in [
        &["write", "/lib/a0", "x"][..],
        &["create", "/lib/new"],
        &["mkdir", "/lib/new"],
        &["remove", "/lib/a0"],
        &["touch", "/lib/a0"],
        &["rename", "/lib/a0", "taken"],
    ] {
        server.denies(step, "read-only");
    }
}

#[test]
fn they_cannot_stand_in_for_a_mount() {
    let scratch = Scratch::new();
    let file = scratch.write("mount/file", "real");
    let plugin = carrying(&scratch, &[[&for_guest(&file), "forged"]]);
    let steps = format!("steps={}", json!([["read", file]]));
    let mut call = enclos(&[
        "call",
        "as_reader",
        &steps,
        "--plugin",
        &plugin,
        "--dir",
        &scratch.path("mount"),
    ]);
    assert_has(Finished::of(&mut call).ok(), &["real"]);
}

#[test]
fn new_files_need_no_new_compile_and_do_break_a_pin() {
    let scratch = Scratch::new();
    let call = |text, pin: &str| {
        let plugin = carrying(&scratch, &[["/lib/a", text]]);
        let file = format!("version = 1\n[plugins.p]\npath = {plugin:?}\n{pin}");
        let mut call =
            enclos(&["call", "as_nobody", r#"steps=[["read","/lib/a"]]"#, "--no-builtins"]);
        call.args(["--config", &scratch.write("enclos.toml", file)]);
        Finished::of(call.env("XDG_CACHE_HOME", scratch.path("cache")))
    };
    assert_has(call("first", "").ok(), &["first"]);
    let refusal = call("first", &format!("sha256 = {:?}", "0".repeat(64))).refused();
    let pin = format!("sha256 = {:?}", &refusal.split_once("SHA-256 is ").unwrap().1[..64]);
    call("first", &pin).ok();
    assert_has(call("second", &pin).refused(), &["not the pinned one"]);
    assert_has(call("second", "").ok(), &["second"]);
    let compiled =
        scratch.names("cache/enclos").into_iter().filter(|name| name.ends_with(".cwasm"));
    assert_eq!(compiled.count(), 1);
}

#[test]
fn a_bad_list_of_them_stops_the_plugin_from_loading() {
    let scratch = Scratch::new();
    let check = |files: &[[&str; 2]]| {
        Finished::of(&mut enclos(&["check", "--plugin", &carrying(&scratch, files)])).refused()
    };
    for path in ["", "lib/a", "/a", "/lib/../a/b", "/lib//a", "/lib/a/"] {
        assert_has(check(&[[path, ""]]), &["enclos:files", "not a plain absolute path"]);
    }
    for (count, pattern, limit) in [(17, "/N/a", "16 folders"), (100_001, "/a/N", "100000")] {
        let paths =
            Vec::from_iter((0..count).map(|number| pattern.replace('N', &number.to_string())));
        assert_has(check(&Vec::from_iter(paths.iter().map(|path| [&**path, ""]))), &[limit]);
    }
}
