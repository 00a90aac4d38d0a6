//! A plugin that uses every import and export of the WIT, without the SDK.
//! `tests/fixtures/plugin-1.0.0.wasm` was built from it.
#![cfg(target_family = "wasm")]

mod imports;

use enclos::plugin::types::{Body, Content, Media, ResourceContents};
use exports::enclos::plugin::{prompts, resources, tools};

wit_bindgen::generate!({ path: "../../../wit", world: "plugin" });
export!(Interface);

struct Interface;

impl tools::Guest for Interface {
    fn describe() -> String {
        r#"[
            {"name": "context", "needs": ["read"], "inputSchema": {"type": "object"}},
            {"name": "files", "needs": ["read", "write"], "takesTurns": true,
             "annotations": {"destructiveHint": false}, "inputSchema": {"type": "object"}},
            {"name": "database", "needs": ["database"], "inputSchema": {"type": "object"}},
            {"name": "content", "title": "Content", "description": "One block of each kind.",
             "inputSchema": {"type": "object"}, "outputSchema": {"type": "object"}},
            {"name": "fail", "inputSchema": {"type": "object"}}
        ]"#
        .into()
    }

    fn call(name: String, arguments: String) -> Result<tools::Output, String> {
        let lines = match &*name {
            "context" => imports::context(),
            "files" => imports::files().map_err(|error| error.message)?,
            "database" => imports::database().map_err(|error| format!("{error:?}"))?,
            "content" => {
                return Ok(tools::Output { content: blocks(), structured: Some(arguments) });
            }
            _ => return Err("it failed, as asked".into()),
        };
        Ok(tools::Output { content: vec![Content::Text(lines.join("\n"))], structured: None })
    }
}

fn blocks() -> Vec<Content> {
    let media = |mime_type: &str| Media { mime_type: mime_type.into(), data: b"abc".into() };
    let body = Body::Blob(b"abc".into());
    vec![
        Content::Text("text".into()),
        Content::Image(media("image/png")),
        Content::Audio(media("audio/wav")),
        Content::Embedded(ResourceContents { uri: "old://blob".into(), mime_type: None, body }),
        Content::Json(r#"{"type": "resource_link", "uri": "old://fixed", "name": "fixed"}"#.into()),
    ]
}

impl resources::Guest for Interface {
    fn describe() -> String {
        r#"[
            {"name": "fixed", "uri": "old://fixed", "withTool": "content"},
            {"name": "item", "uriTemplate": "old://items/{id}", "listable": true}
        ]"#
        .into()
    }

    fn page(_name: String, cursor: Option<String>) -> Result<String, String> {
        let (id, more) = cursor.map_or(("1".into(), r#", "nextCursor": "2""#), |id| (id, ""));
        Ok(format!(r#"{{"resources": [{{"uri": "old://items/{id}", "name": "{id}"}}]{more}}}"#))
    }

    fn read(name: String, uri: String, variables: String) -> Result<Vec<ResourceContents>, String> {
        let body = Body::Text(format!("{name} {variables}"));
        Ok(vec![ResourceContents { uri, mime_type: Some("text/plain".into()), body }])
    }

    fn complete(name: String, argument: String, typed: String) -> Result<Vec<String>, String> {
        Ok(vec![format!("{typed} {name} {argument}")])
    }
}

impl prompts::Guest for Interface {
    fn describe() -> String {
        r#"[{"name": "ask", "arguments": [{"name": "topic", "required": true}]}]"#.into()
    }

    fn get(name: String, arguments: String) -> Result<Vec<prompts::Message>, String> {
        let message = |role, text| prompts::Message { role, content: Content::Text(text) };
        Ok(vec![message(prompts::Role::User, name), message(prompts::Role::Assistant, arguments)])
    }

    fn complete(name: String, argument: String, typed: String) -> Result<Vec<String>, String> {
        <Self as resources::Guest>::complete(name, argument, typed)
    }
}
