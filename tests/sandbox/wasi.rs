//! What ordinary code expects of `wasi:filesystem`, and what that must not give away.

use crate::support::*;

fn tree() -> (Scratch, String, Server) {
    let scratch = Scratch::new();
    scratch.write("above/secret", "SECRET");
    scratch.write("above/mount/sub/file", "inside");
    let mount = scratch.path("above/mount");
    let server = hazards(&["--rw", &mount]);
    (scratch, for_guest(&mount), server)
}

#[test]
fn a_path_can_be_made_canonical() {
    let (scratch, mount, mut server) = tree();
    scratch.symlink("above/mount/link", &format!("{mount}/sub"));
    scratch.symlink("above/mount/out", "../secret");
    for path in ["sub/file", "link/../sub/./file", &format!("{mount}/../mount/link/file")] {
        assert_eq!(server.allows(&["real", path]), format!("{mount}/sub/file"));
    }
    server.denies(&["real", "sub/absent"], "No such file");
    server.denies(&["real", "out"], "outside the allowed");
}

#[test]
fn a_mounts_parents_are_empty_folders_that_tell_nothing() {
    let (scratch, _, mut server) = tree();
    let above = scratch.path("above");
    for folder in ["/", &scratch.root, &above] {
        let steps = [&["list", folder][..], &["stat", folder], &["modified", folder]];
        assert_eq!(server.steps_as("as_reader", &steps), ["", "0", "0"]);
        assert!(server.step_as("as_nobody", &["stat", folder]).is_err());
    }
    for pattern in ["NAME", "NAME/x", "NAME/..", "NAME/../mount/sub"] {
        for verb in ["read", "stat", "readlink", "list", "real", "mkdir", "remove", "create"] {
            let [present, absent] = ["secret", "absent"].map(|name| {
                let path = format!("{above}/{}", pattern.replace("NAME", name));
                server
                    .step_as("as_writer", &[verb, &path])
                    .map_err(|error| error.replace(name, "NAME"))
            });
            assert_eq!(present, absent, "{verb} {pattern}");
        }
    }
    server.denies(&["read", &format!("{above}/secret")], "No such file");
    assert_eq!(scratch.names("above"), ["mount", "secret"]);
}

#[test]
fn a_mounts_parents_cannot_be_changed_and_are_no_way_round_a_rule() {
    let (scratch, mount, mut server) = tree();
    let above = scratch.path("above");
    scratch.write("above/mount/.env", "SECRET");
    server.denies(&["mkdir", &above], "File exists");
    server.denies(&["rmdir", &above], "must stay");
    server.denies(&["rename", &above, "taken"], "must stay");
    server.denies(&["touch", &above], "outside the allowed");
    server.allows(&["mkdirs", &format!("{mount}/a/b")]);
    let mut from_root = |tool, verb, name| {
        server.step_as(tool, &["raw", verb, "/", &format!("{}/{name}", &mount[1..])]).unwrap()
    };
    assert_eq!(from_root("as_writer", "open-to-write", "sub/file"), "ok");
    assert_eq!(from_root("as_reader", "open-to-write", "sub/file"), "read-only");
    assert_eq!(from_root("as_writer", "open", ".env"), "no-entry");
}

#[test]
fn preopens_come_in_the_operators_order() {
    let scratch = Scratch::new();
    let [z, y, x, w, v] = ["z", "y", "x", "w", "v"].map(|name| scratch.mkdir(name));
    let file = "version = 1\n[mounts.z]\npath = 'z'\nwrite = true\n[mounts.y]\npath = 'y'";
    let file = scratch.write("enclos.toml", file);
    let mut server = hazards(&["--config", &file, "--dir", &x, "--dir", &w, "--rw", &v]);
    let [z, y, x, w, v] = [z, y, x, w, v].map(|mount| for_guest(&mount));
    assert_eq!(server.allows(&["raw"]), format!("{z} {y} {x} {w} {v} / /.enclos-tmp"));
}

#[test]
fn errors_have_the_codes_of_wasi() {
    let (scratch, mount, mut server) = tree();
    scratch.mkdir("above/mount/empty");
    let cases = [
        ("open", "sub/file", "ok"),
        ("open", "", "no-entry"),
        ("open", "/sub/file", "not-permitted"),
        ("open", "..", "not-permitted"),
        ("open", "sub/file/", "not-directory"),
        ("open", "sub/file\0", "invalid"),
        ("open", &"n".repeat(256), "name-too-long"),
        ("open-to-write", "sub", "is-directory"),
        ("create-directory", "new", "invalid"),
        ("read-from-writer", "sub/file", "bad-descriptor"),
        ("write-to-reader", "sub/file", "bad-descriptor"),
        ("write-to-reader", "sub", "bad-descriptor"),
        ("advise", "sub", "bad-descriptor"),
        ("resize-to-most", "sub/file", "invalid"),
        ("set-bad-time", "sub/file", "invalid"),
        ("mkdir", ".", "exist"),
        ("mkdir", "sub/file", "exist"),
        ("rmdir", "sub", "not-empty"),
        ("rmdir", "sub/file", "not-directory"),
        ("rmdir", "empty/.", "invalid"),
        ("rename", "empty/.", "invalid"),
        ("remove", "empty", "is-directory"),
        ("rmdir", "empty/", "ok"),
    ];
    let filling: [&[&str]; 4] =
        [&["cd", "/.enclos-tmp"], &["mkdir", "sub"], &["mkdir", "empty"], &["create", "sub/file"]];
    for root in [&*mount, "/.enclos-tmp"] {
        for (verb, path, code) in cases {
            let step = ["raw", verb, root, path];
            let outcomes = server.steps_as("as_writer", &[&filling[..], &[&step]].concat());
            assert_eq!(outcomes[4], code, "{step:?}");
        }
    }
}

#[test]
fn code_that_enters_no_mount_starts_at_the_first() {
    let scratch = Scratch::new();
    scratch.write("z/sub/note", "first");
    let (second, secret) = (scratch.write("a/note", "second"), scratch.write("secret", "SECRET"));
    let mut command = enclos(&["serve", "--no-builtins", "--rw-plugin", &guest("guest-plain")]);
    command.args(["--rw", &scratch.path("z"), "--rw", &scratch.path("a")]);
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));
    let mut read = |path: &str| server.call("read_file", json!({ "path": path }));
    let texts = ["sub/note", "./sub/note", &second, "../a/note"].map(|path| read(path).ok());
    assert_eq!(texts, ["first", "first", "second", "second"]);
    for path in ["note", "../secret", &secret] {
        assert_lacks(read(path).error(), &["SECRET"]);
    }
    server.call("write_file", json!({ "path": "new", "text": "x" })).ok();
    assert_eq!(scratch.text("z/new"), "x");
}

#[test]
fn a_plugin_for_the_first_interface_finds_only_its_mounts() {
    let scratch = Scratch::new();
    let mut wasm = std::fs::read(guest("guest-hazards")).unwrap();
    let (new, old) = (b"enclos:plugin/tools@1.1.0", b"enclos:plugin/tools@1.0.0");
    for at in 0..wasm.len() {
        if wasm[at..].starts_with(new) {
            wasm[at..][..old.len()].copy_from_slice(old);
        }
    }
    let (plugin, mount) = (scratch.write("old.wasm", wasm), scratch.mkdir("mount"));
    let mut command = enclos(&["serve", "--no-builtins", "--rw-plugin", &plugin, "--rw", &mount]);
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));
    let mount = for_guest(&mount);
    assert_eq!(server.allows(&["raw"]), mount);
    assert_eq!(server.allows(&["raw", "open", &mount, &mount]), "ok");
    assert_eq!(server.call("surroundings", json!({})).json()["environment"], json!([]));
}
