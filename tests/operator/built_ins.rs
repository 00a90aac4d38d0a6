//! The built-in plugins are listed from definitions kept beside their source.

use crate::support::*;

#[test]
fn the_kept_definitions_are_what_the_plugins_describe() {
    for name in ["files", "documents", "sql", "tables", "script"] {
        let plugin = format!("{}/{name}.wasm", env!("OUT_DIR"));
        let kept =
            std::fs::read_to_string(format!("{ROOT}/plugins/{name}/definitions.json")).unwrap();
        assert!(
            run(&["__describe", &plugin]).ok() == kept,
            "{name} has changed: run `just definitions`"
        );
        // Loaded as a stranger's, its schemas get the checks that a built-in's skip.
        assert_lacks(
            run(&["check", "--demo", "--no-builtins", "--plugin", &plugin]).ok(),
            &["invalid"],
        );
    }
}

#[test]
fn the_built_in_schemas_are_portable() {
    let scratch = Scratch::new();
    let tools = Value::from(Server::start(&["--demo", "--rw", &scratch.root]).tools()).to_string();
    assert_has(&tools, &["write_file", "read_document", "read_query"]);
    assert_lacks(
        &tools,
        &["\"$ref\"", "\"$schema\"", "\"type\":[", "\"items\":true", "declared_query", "\"needs\""],
    );
}

#[test]
fn listing_compiles_nothing() {
    let scratch = Scratch::new();
    let mut command = enclos(&["serve", "--demo"]);
    let mut server =
        Server::launch(command.env("XDG_CACHE_HOME", &scratch.root), Era::Handshake, json!({}));
    assert_has(server.tool_names().join(" "), &["read_text_file", "read_document", "read_query"]);
    assert!(scratch.names("enclos").is_empty());
    assert!(server.close().success());
}
