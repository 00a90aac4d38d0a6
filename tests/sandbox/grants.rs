//! A call gets what its tool declared, within what its plugin was granted.

use crate::support::*;

#[test]
fn a_tool_that_declared_only_reading_cannot_write_to_a_writable_mount() {
    let scratch = Scratch::new();
    scratch.write("file", "text");
    scratch.mkdir("folder");
    let mut server = hazards(&["--rw", &scratch.root]);
    assert_eq!(server.step_as("as_reader", &["read", "file"]), Ok("text".into()));
    for step in [
        &["write", "file", "x"][..],
        &["create", "new"],
        &["truncate-read-only", "file"],
        &["touch", "file"],
        &["remove", "file"],
        &["rmdir", "folder"],
        &["mkdir", "new"],
        &["rename", "file", "new"],
        &["host-write", &scratch.path("file"), "x"],
        &["host-mkdir", &scratch.path("new")],
        &["host-move", &scratch.path("file"), &scratch.path("new")],
    ] {
        assert_has(server.step_as("as_reader", step).unwrap_err(), &["read-only for this tool"]);
    }
    assert_eq!((scratch.names("").len(), scratch.text("file")), (2, "text".into()));
    server.allows(&["write", "file", "changed"]);
    assert_eq!(scratch.text("file"), "changed");
}

#[test]
fn a_tool_sees_only_the_mounts_that_it_needs() {
    let scratch = Scratch::new();
    let (input, output) = (scratch.write("in/file", "in"), scratch.write("out/file", "out"));
    let mut server = hazards(&["--dir", &scratch.path("in"), "--rw", &scratch.path("out")]);
    let mut sees = |tool| {
        [&input, &output].map(|path| {
            ["read", "host-read"].map(|verb| server.step_as(tool, &[verb, path]).is_ok())
        })
    };
    assert_eq!(sees("as_reader"), [[true; 2], [true; 2]]);
    assert_eq!(sees("as_only_writer"), [[false; 2], [true; 2]]);
    assert_eq!(sees("as_nobody"), [[false; 2], [false; 2]]);
}

#[test]
fn a_tool_whose_needs_are_not_granted_is_neither_listed_nor_callable() {
    let scratch = Scratch::new();
    let mut server = Server::start(&[
        "--no-builtins",
        "--rw",
        &scratch.root,
        "--plugin",
        &guest("guest-hazards"),
    ]);
    let names = server.tool_names();
    assert!(names.contains(&"as_reader".into()) && !names.contains(&"as_writer".into()));
    let call = json!({ "name": "as_writer", "arguments": { "steps": [["write", "new", "x"]] } });
    assert_eq!(server.request("tools/call", call)["error"]["code"], -32602);
    assert!(scratch.names("").is_empty());
}

#[test]
fn the_host_derives_the_read_only_hint() {
    let scratch = Scratch::new();
    let tools = hazards(&["--rw", &scratch.root]).tools();
    let hint = |name: &str| {
        tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"]["readOnlyHint"]
            .clone()
    };
    assert_eq!([hint("as_reader"), hint("as_writer"), hint("spin")], [true, false, true]);
}

#[test]
fn a_plugin_in_the_file_gets_only_what_its_table_lists() {
    let scratch = Scratch::new();
    let (listed, other) =
        (scratch.write("listed/file", "text"), scratch.write("other/file", "text"));
    let config = format!(
        "[mounts.listed]\npath = 'listed'\n[mounts.other]\npath = 'other'\n[plugins.mine]\npath = '{}'\nread = ['listed']\nprefix = 'my_'\n\
         tools = ['as_*', 'my_surroundings']\nsettings = {{ keep = true, since = 2024-05-01 }}",
        guest("guest-hazards")
    );
    let mut server =
        Server::start(&["--no-builtins", "--config", &scratch.write("enclos.toml", config)]);
    assert_eq!(server.tool_names(), ["my_as_reader", "my_as_nobody", "my_surroundings"]);
    assert!(server.step_as("my_as_reader", &["host-read", &listed]).is_ok());
    assert_has(server.step_as("my_as_reader", &["host-read", &other]).unwrap_err(), &["outside"]);
    assert_eq!(
        server.call("my_surroundings", json!({})).json()["settings"],
        json!({ "keep": true, "since": "2024-05-01" })
    );
}
