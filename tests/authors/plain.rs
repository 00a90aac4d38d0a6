//! Components that know nothing of enclos.

use super::*;

pub fn serve_plain() -> Server {
    Server::start(&["--no-builtins", "--plugin", &guest("guest-plain")])
}

#[test]
fn functions_become_tools_in_snake_case() {
    let mut server = serve_plain();
    let schema = json!({
        "type": "object",
        "properties": { "first_name": { "type": "string" }, "polite": { "type": "boolean" } },
        "required": ["first_name"],
        "additionalProperties": false,
    });
    assert_eq!(definition(&mut server, "greet_user")["inputSchema"], schema);
    assert_eq!(server.call("greet_user", json!({ "first_name": "Zoé" })).ok(), "Hi \"Zoé\"");
    let polite = json!({ "first_name": "Zoé", "polite": true });
    assert_eq!(server.call("greet_user", polite).ok(), "Good day, \"Zoé\"");
    assert_eq!(server.call("shout", json!({ "text": "é" })).ok(), "É");
}

#[test]
fn only_a_shared_name_gets_its_interface_in_front() {
    let mut server = serve_plain();
    assert_eq!(server.call("values_version", json!({})).ok(), "of values");
    assert_eq!(server.call("counters_version", json!({})).ok(), "of counters");
}

#[test]
fn the_err_of_a_result_is_a_tool_error() {
    let mut server = serve_plain();
    assert_eq!(server.call("divide", json!({ "dividend": -7, "divisor": 2 })).ok(), "-3");
    let by_zero = server.call("divide", json!({ "dividend": 7, "divisor": 0 }));
    assert_eq!(by_zero.error(), "cannot divide by 0");
    assert_eq!(server.call("succeed", json!({ "well": false })).error(), "The function failed.");
    assert_eq!(server.call("succeed", json!({ "well": true })).ok(), "Done.");
    assert_eq!(server.call("nothing", json!({})).ok(), "Done.");
}

#[test]
fn integers_carry_their_bounds() {
    let mut server = serve_plain();
    let divisor = &definition(&mut server, "divide")["inputSchema"]["properties"]["divisor"];
    assert_eq!(*divisor, json!({ "type": "integer", "minimum": -128, "maximum": 127 }));
    let error = server.call("divide", json!({ "dividend": 1, "divisor": 128 })).error();
    assert_has(error, &["divisor", "127"]);
}

#[test]
fn a_function_that_cannot_be_mapped_is_left_out_with_its_reason() {
    let report = run(&["check", "--json", "--no-builtins", "--plugin", &guest("guest-plain")]).ok();
    assert_has(reason_left_out(&report, "fresh"), &["its result holds a resource"]);
    assert_has(reason_left_out(&report, "peek"), &["a parameter holds a resource"]);
    assert_has(reason_left_out(&report, "[method]counter.bump"), &["belongs to a resource"]);
    let listed = serve_plain().tool_names().join(" ");
    assert_lacks(listed, &["fresh", "peek", "bump", "constructor"]);
}

#[test]
fn a_toolchains_own_export_is_no_tool() {
    assert_lacks(serve_plain().tool_names().join(" "), &["init"]);
}

#[test]
fn doc_comments_describe_the_tools_where_the_component_carries_them() {
    let mut bare = serve_plain();
    assert_eq!(definition(&mut bare, "shout")["description"], "Calls the function `shout`.");

    let section: Vec<u8> =
        serde_json::from_value(bare.call("package_docs", json!({})).json()).unwrap();
    let scratch = Scratch::new();
    let wasm = with_section(&guest("guest-plain"), "package-docs", &section);
    let mut server = Server::start(&["--no-builtins", "--plugin", &scratch.write("a.wasm", wasm)]);
    for (tool, description) in [
        ("greet_user", "Greets someone.\n\nPolitely, if asked."),
        ("echo", "Gives back what it got."),
        ("shout", "Puts a text in capitals."),
        ("divide", "Calls the function `divide`."),
    ] {
        assert_eq!(definition(&mut server, tool)["description"], description);
    }
    let point = &definition(&mut server, "show")["inputSchema"]["properties"]["point"];
    assert_eq!(point["description"], "A place on the grid.");
    assert_eq!(point["properties"]["x_pos"]["description"], "Steps to the east.");
    let value = &definition(&mut server, "echo")["inputSchema"]["properties"]["value"];
    assert_eq!(value["properties"]["colour"]["description"], "sea-green: Between blue and green.");
}

#[test]
fn a_damaged_docs_section_costs_only_the_descriptions() {
    let scratch = Scratch::new();
    let wasm = with_section(&guest("guest-fetch"), "package-docs", b"\x01{\"worlds\": [");
    let plugin = scratch.write("a.wasm", wasm);
    assert_eq!(run(&["call", "add", "a=1", "b=2", "--plugin", &plugin]).ok(), "3\n");
}

#[test]
fn each_tool_gets_the_whole_grant_of_its_plugin_and_no_more() {
    let scratch = Scratch::new();
    let (inside, outside) = (scratch.write("in/a.txt", "old"), scratch.write("out.txt", "secret"));
    let start = |flag| {
        Server::start(&["--no-builtins", "--rw", &scratch.path("in"), flag, &guest("guest-plain")])
    };
    let write = json!({ "path": inside, "text": "new" });

    let mut reader = start("--plugin");
    assert_eq!(definition(&mut reader, "write_file")["annotations"]["readOnlyHint"], true);
    assert!(reader.call("write_file", write.clone()).is_error());
    assert_eq!(reader.call("read_file", json!({ "path": inside })).ok(), "old");
    assert_lacks(reader.call("read_file", json!({ "path": outside })).error(), &["secret"]);

    let mut writer = start("--rw-plugin");
    assert_eq!(definition(&mut writer, "nothing")["annotations"]["readOnlyHint"], false);
    writer.call("write_file", write).ok();
    assert_eq!(scratch.text("in/a.txt"), "new");
}

#[test]
fn one_that_imports_http_loads_but_has_no_network() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let authority = listener.local_addr().unwrap().to_string();

    let mut server = Server::start(&["--no-builtins", "--plugin", &guest("guest-fetch")]);
    let error = server.call("fetch", json!({ "authority": authority })).error();
    assert_has(error, &["plugins have no network"]);
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
    assert_eq!(server.call("add", json!({ "a": 200, "b": 100 })).ok(), "300");
}
