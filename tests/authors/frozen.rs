//! A plugin built against WIT 1.0.0 must work for good. If one of these fails, mend the server:
//! the fixture is never rebuilt.

use super::*;
use sha2::{Digest, Sha256};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/plugin-1.0.0.wasm");
const SHA256: &str = "2afae35454b12aa4de27cb90791e3f54b37658d2fe86606c8ce1c55a1d3ae0b1";

fn serve_fixture(scratch: &Scratch) -> Server {
    let database = scratch.sqlite("old.db", "create table notes (id integer primary key)");
    let mut command =
        enclos(&["serve", "--no-builtins", "--rw-plugin", FIXTURE, "--db", &database]);
    command.args(["--rw", &scratch.mkdir("data")]).env(HOME, scratch.mkdir("home"));
    Server::launch(&mut command, Era::Handshake, json!({}))
}

#[test]
fn the_fixture_is_the_one_that_was_frozen() {
    let digest = Sha256::digest(std::fs::read(FIXTURE).unwrap());
    assert_eq!(String::from_iter(digest.iter().map(|byte| format!("{byte:02x}"))), SHA256);
}

#[test]
fn it_uses_the_context() {
    let scratch = Scratch::new();
    let mut server = serve_fixture(&scratch);
    let (reply, progress) = call_with_progress(&mut server, "context");
    let root = for_guest(&scratch.root);
    let expected = format!(
        "(\"{root}/data\", false)\nSome(\"{root}/home\")\n\"{{}}\"\n(50, 20000)\n(100000, 8388608)\ntrue"
    );
    assert_eq!((reply.ok(), &progress["message"]), (expected, &json!("half")));
    wait_for_log(&server, "logged");
}

#[test]
fn it_uses_files() {
    let scratch = Scratch::new();
    let seen = serve_fixture(&scratch).call("files", json!({})).ok();
    let expected = [
        "(Kind::File, 5, 384, true)",
        "([101, 108, 108], 5)",
        "[(\"second\", Kind::File)]",
        &format!("{:?}", for_guest(&scratch.path("data/a"))),
        "Some(true)",
        "Some(\"hello\")",
    ];
    assert_eq!(Vec::from_iter(seen.lines()), expected);
    assert_eq!(scratch.names("data/a/b"), ["second"]);
}

#[test]
fn it_uses_a_database() {
    let scratch = Scratch::new();
    let seen = serve_fixture(&scratch).call("database", json!({})).ok();
    let lines = Vec::from_iter(seen.lines());
    let row = "[[Value::Null, Value::Integer(1), Value::Integer(9223372036854775807), \
        Value::Real(1.5), Value::Real(2.5), Value::Text(\"é\"), Value::Blob([255])]]";
    let columns = r#"["a", "b", "c", "d", "e", "f", "g"]"#;
    assert_eq!(lines[..5], ["([\"old\"], Engine::Sqlite)", columns, row, "[]", "true"]);
    let [tables, table] = [5, 6].map(|line| serde_json::from_str::<Value>(lines[line]).unwrap());
    assert_eq!((&tables[0]["name"], &tables[0]["kind"]), (&json!("notes"), &json!("table")));
    assert_eq!(
        (&table["columns"][0]["name"], &table["primary_key"]),
        (&json!("id"), &json!(["id"]))
    );
}

#[test]
fn it_offers_tools_resources_and_prompts() {
    let scratch = Scratch::new();
    let mut server = serve_fixture(&scratch);
    assert_eq!(server.tool_names(), ["context", "files", "database", "content", "fail"]);
    assert_eq!(server.call("fail", json!({})).error(), "it failed, as asked");
    let reply = server.call("content", json!({ "a": 1 })).0;
    let kinds = Value::from_iter(
        reply["content"].as_array().unwrap().iter().map(|block| block["type"].clone()),
    );
    // Its image block arrives, but holds three letters and no picture.
    assert_eq!(kinds, json!(["text", "text", "audio", "resource", "resource_link"]));
    assert_has(reply["content"][1]["text"].as_str().unwrap(), &["not a PNG"]);
    assert_eq!(reply["structuredContent"], json!({ "a": 1 }));

    assert_eq!(listed_uris(&mut server), ["old://fixed", "old://items/1", "old://items/2"]);
    assert_eq!(read_resource(&mut server, "old://items/7")["text"], r#"item {"id":"7"}"#);
    let template = json!({ "type": "ref/resource", "uri": "old://items/{id}" });
    assert_eq!(completions(&mut server, template, "id", "x"), json!(["x item id"]));

    let prompt =
        server.result("prompts/get", json!({ "name": "ask", "arguments": { "topic": "t" } }));
    let answer =
        json!({ "role": "assistant", "content": { "type": "text", "text": r#"{"topic":"t"}"# } });
    assert_eq!(prompt["messages"][1], answer);
    let reference = json!({ "type": "ref/prompt", "name": "ask" });
    assert_eq!(completions(&mut server, reference, "topic", "x"), json!(["x ask topic"]));
}
