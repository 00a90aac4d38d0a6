//! Each feature of the Rust SDK, as a client sees it.

use super::*;

const PEOPLE: &str = "create table people (name text primary key, member integer, height real);
    insert into people values ('Ana', 1, 1.7), ('Bo', 0, null), ('O''Neil', 1, 2);";

fn serve_sdk(grants: &[&str]) -> Server {
    Server::start(&[&["--no-builtins", "--rw-plugin", &guest("guest-sdk")], grants].concat())
}

#[test]
fn a_documented_function_and_its_struct_make_the_definition() {
    let tool = definition(&mut serve_sdk(&[]), "show-shapes");
    assert_eq!(tool["title"], "Shapes");
    assert_eq!(tool["description"], "Show the arguments.\n\nAs Rust sees them.");
    let schema = &tool["inputSchema"];
    assert_eq!(schema["required"], json!(["type"]));
    let properties = &schema["properties"];
    assert_eq!(properties["type"], json!({ "type": "string", "description": "Any text." }));
    assert_eq!(properties["order"]["enum"], json!(["size", "date"]));
    assert_eq!(properties["ranges"]["items"]["properties"]["from"]["maximum"], 255);
}

#[track_caller]
fn assert_portable(schema: &Value) {
    let keywords = schema.as_object().unwrap_or_else(|| panic!("{schema} is no object"));
    assert!(keywords.keys().all(|keyword| !keyword.starts_with('$')), "{schema}");
    assert!(!schema["type"].is_array(), "{schema}");
    assert_eq!(schema["type"] == "array", schema["items"].is_object(), "{schema}");
    let properties = schema["properties"].as_object().into_iter().flat_map(|all| all.values());
    let choices = schema["anyOf"].as_array().into_iter().flatten();
    properties.chain(choices).chain(schema.get("items")).for_each(assert_portable);
}

#[test]
fn derived_schemas_are_portable() {
    let tools = serve_sdk(&["--demo"]).tools();
    assert!(tools.len() > 10);
    for tool in tools {
        assert!(tool["inputSchema"]["properties"].is_object());
        assert_portable(&tool["inputSchema"]);
        tool.get("outputSchema").into_iter().for_each(assert_portable);
    }
}

#[test]
fn arguments_arrive_typed_and_exact() {
    let mut server = serve_sdk(&[]);
    let arguments = json!({
        "type": "é\n",
        "order": "date",
        "ranges": [{ "from": 1, "to": null }],
        "weights": { "a": 0.21291890726713458, "b": 1.0715660391465826e-75 },
        "pair": ["x", 9_007_199_254_740_993_i64],
        "anything": [true],
    });
    let seen = [
        r#"type: "é\n", order: Some(Date), ranges: [Range { from: 1, to: None }]"#,
        r#"{"a": 0.21291890726713458, "b": 1.0715660391465826e-75}"#,
        r#"("x", 9007199254740993)"#,
        "Bool(true)",
    ];
    assert_has(server.call("show-shapes", arguments).ok(), &seen);
    let misspelt = server.call("show-shapes", json!({ "type": "", "ordre": "date" }));
    assert_has(misspelt.error(), &["ordre", "order"]);
}

#[test]
fn a_schema_of_ones_own_is_enforced() {
    let mut server = serve_sdk(&[]);
    assert_eq!(server.call("own_schema", json!({ "text": "abc" })).ok(), "abc");
    assert_has(server.call("own_schema", json!({ "text": "abcd" })).error(), &["text", "3"]);
}

#[test]
fn every_kind_of_content_arrives() {
    let mut server = serve_sdk(&[]);
    let embedded = json!({ "uri": "note://a", "mimeType": "text/plain", "text": "inside" });
    let blocks = json!([
        { "type": "text", "text": "hello" },
        { "type": "image", "mimeType": "image/gif", "data": "R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=" },
        { "type": "audio", "mimeType": "audio/wav", "data": "V0FW" },
        { "type": "resource", "resource": embedded },
        { "type": "resource_link", "uri": "note://b", "name": "b" },
    ]);
    assert_eq!(server.call("media", json!({})).0["content"], blocks);
    assert_eq!(server.call("silent", json!({})).0["content"], json!([]));
}

#[test]
fn a_structured_result_has_a_schema_and_a_text_copy() {
    let mut server = serve_sdk(&[]);
    let schema = &definition(&mut server, "measure")["outputSchema"];
    assert_eq!(schema["required"], json!(["characters", "first"]));
    let cases = [
        ("été", json!({ "characters": 3, "first": "é" })),
        ("", json!({ "characters": 0, "first": null })),
    ];
    for (text, expected) in cases {
        let reply = server.call("measure", json!({ "text": text }));
        assert_eq!((&reply.json(), &reply.0["structuredContent"]), (&expected, &expected));
    }
}

#[test]
fn an_error_shows_its_whole_chain() {
    let error = serve_sdk(&[]).call("parse_number", json!({ "text": "ten" })).error();
    assert_eq!(error, "give digits: invalid digit found in string");
}

#[test]
fn progress_and_logs_reach_the_client_and_prints_reach_only_the_log() {
    let mut server = serve_sdk(&[]);
    server.result("logging/setLevel", json!({ "level": "warning" }));
    let (reply, progress) = call_with_progress(&mut server, "report");
    assert_eq!(reply.ok(), "reported");
    let expected =
        json!({ "progressToken": "t", "progress": 1.0, "total": 2.0, "message": "half way" });
    assert_eq!(progress, expected);
    let log = notification(&mut server, "notifications/message");
    assert_eq!((&log["level"], &log["data"]), (&json!("warning"), &json!("mind the step")));
    wait_for_log(&server, "printed words");
    assert_eq!(server.take_unclaimed(), [Value::Null; 0]);
}

#[test]
fn settings_and_limits_come_from_the_configuration() {
    let scratch = Scratch::new();
    let keys =
        "settings = { shop-name = \"Chez 'Zoé'\" }\nlimits = { max-rows = 7, timeout = \"1m\" }";
    let mut server = serve(&configured(&scratch, &guest("guest-sdk"), keys));
    assert_has(server.call("configured", json!({})).ok(), &["Chez 'Zoé' 7 20000 "]);
    assert_has(serve_sdk(&[]).call("configured", json!({})).error(), &["settings", "shop-name"]);
}

#[test]
fn a_tool_gets_what_it_declares() {
    let scratch = Scratch::new();
    let note = scratch.write("in/note.txt", "first\nsecond");
    let mut server = serve_sdk(&["--dir", &scratch.path("in"), "--rw", &scratch.mkdir("out")]);
    assert_eq!(server.call("head", json!({ "path": "note.txt" })).ok(), "first");
    assert_lacks(server.call("undeclared", json!({ "path": note })).error(), &["first"]);

    assert_eq!(
        server.call("publish", json!({ "path": "a" })).ok(),
        for_guest(&scratch.path("out/a"))
    );
    assert_has(server.call("publish", json!({ "path": "a" })).error(), &["exists"]);
    assert_eq!(
        (scratch.names("out"), scratch.text("out/a")),
        (vec!["a".into()], "published".into())
    );
    let hints = json!({ "readOnlyHint": false, "destructiveHint": false, "idempotentHint": true, "openWorldHint": false });
    assert_eq!(definition(&mut server, "publish")["annotations"], hints);
    assert_eq!(definition(&mut server, "head")["annotations"]["readOnlyHint"], true);
    assert!(!server.tool_names().contains(&"people".into()));
}

#[test]
fn database_rows_are_typed_and_stream_past_the_row_cap() {
    let scratch = Scratch::new();
    let mut server = serve_sdk(&["--db", &scratch.sqlite("a.db", PEOPLE)]);
    let others = json!({ "people": [
        { "name": "Ana", "member": true, "height": 1.7 },
        { "name": "Bo", "member": false, "height": null },
    ] });
    assert_eq!(server.call("people", json!({ "name": "O'Neil" })).json(), others);
    assert_eq!(server.call("layout", json!({})).ok(), "Engine::Sqlite people[\"name\"]");

    let mut with = |tool, sql: &str| server.call(tool, json!({ "sql": sql }));
    let many = "with recursive c(n) as (select 1 union all select n + 1 from c where n < 10000) select n from c";
    assert_eq!(with("total", many).ok(), "50005000");
    assert_has(with("total", "select name as n from people").error(), &["column `n`", "Ana"]);
    assert_eq!(with("attempt", "delete from people").ok(), "Some(Refused)");
    assert_eq!(with("attempt", "select nope from people").ok(), "Some(Invalid)");
}

#[test]
fn resources_are_listed_read_and_completed() {
    let mut server = serve_sdk(&[]);
    let uris = ["motto", "logo", "books/atlas", "books/almanac", "books/bestiary"];
    assert_eq!(listed_uris(&mut server), uris.map(|path| format!("shelf://{path}")));
    let motto = json!({ "uri": "shelf://motto", "mimeType": "text/plain", "text": "Read on" });
    assert_eq!(read_resource(&mut server, "shelf://motto"), motto);
    assert_eq!(read_resource(&mut server, "shelf://logo")["blob"], "UE5H");
    assert_eq!(read_resource(&mut server, "shelf://books/%C3%A9%201")["text"], "All about é 1");
    let lost = server.request("resources/read", json!({ "uri": "shelf://books/lost" }));
    assert_has(lost["error"]["message"].to_string(), &["that book is lost"]);

    let template = json!({ "type": "ref/resource", "uri": "shelf://books/{title}" });
    assert_eq!(completions(&mut server, template, "title", "a"), json!(["atlas", "almanac"]));
    assert_eq!(listed_uris(&mut serve_sdk(&["--deny-tools", "silent"]))[0], "shelf://logo");
}

#[test]
fn prompts_are_listed_filled_in_and_completed() {
    let mut server = serve_sdk(&[]);
    let arguments = json!([
        { "name": "title", "description": "Which book.", "required": true },
        { "name": "tone", "required": false },
    ]);
    assert_eq!(server.result("prompts/list", json!({}))["prompts"][0]["arguments"], arguments);
    let said = |role, text| json!({ "role": role, "content": { "type": "text", "text": text } });
    let review =
        server.result("prompts/get", json!({ "name": "review", "arguments": { "title": "A" } }));
    assert_eq!(review["messages"], json!([said("user", "Review A, kindly.")]));
    let dialogue = server.result("prompts/get", json!({ "name": "dialogue" }));
    assert_eq!(dialogue["messages"], json!([said("user", "Hello"), said("assistant", "Welcome")]));
    let prompt = json!({ "type": "ref/prompt", "name": "review" });
    assert_eq!(completions(&mut server, prompt, "title", "b"), json!(["bestiary"]));
}
