//! What both transports do to JSON on its way in and out, for the sake of real clients.

use rmcp::model::{ProtocolVersion, RequestId};
use serde_json::{Map, Value, json};

/// Its replies are held until the last is ready.
const MAX_BATCH: usize = 256;
pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;

const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

/// JSON lets these stand in a string, but some clients end a line at them.
const LINE_BREAKS: [(&str, &str); 3] =
    [("\u{85}", "\\u0085"), ("\u{2028}", "\\u2028"), ("\u{2029}", "\\u2029")];

/// `None` if there is nothing to escape.
pub fn escape_line_breaks(json: &[u8]) -> Option<String> {
    // Every reply comes by here, and few have even the first byte of one.
    let starts_one =
        |at: usize| LINE_BREAKS.iter().any(|(raw, _)| json[at..].starts_with(raw.as_bytes()));
    memchr::memchr2_iter(0xC2, 0xE2, json).find(|at| starts_one(*at))?;
    let text = str::from_utf8(json).ok()?;
    Some(
        LINE_BREAKS
            .iter()
            .fold(text.into(), |text: String, (raw, escaped)| text.replace(raw, escaped)),
    )
}

/// Reads `null` and `[]` as `{}` where MCP has an object. PHP and Lua write an empty map as `[]`.
/// A null for a round's state or answers counts as none. Says whether it changed anything.
pub fn normalize(message: &mut Value) -> bool {
    let Some(params) = message.get_mut("params") else { return false };
    let mut changed = to_object(params);
    for key in ["arguments", "_meta"] {
        changed |= params.get_mut(key).is_some_and(to_object);
    }
    for key in ["requestState", "inputResponses"] {
        if params.get(key).is_some_and(Value::is_null) {
            changed |= params.as_object_mut().and_then(|params| params.remove(key)).is_some();
        }
    }
    changed |= params.get_mut("capabilities").is_some_and(normalize_capabilities);
    changed | params.get_mut("_meta").and_then(Value::as_object_mut).is_some_and(normalize_meta)
}

pub fn normalize_meta(meta: &mut Map<String, Value>) -> bool {
    meta.get_mut(CAPABILITIES_KEY).is_some_and(normalize_capabilities)
}

fn normalize_capabilities(capabilities: &mut Value) -> bool {
    let changed = to_object(capabilities);
    let parts = capabilities.as_object_mut().into_iter().flat_map(Map::values_mut);
    // A capability that is null is not declared.
    parts
        .filter(|part| !part.is_null())
        .fold(changed, |any, part| any | normalize_capabilities(part))
}

fn to_object(value: &mut Value) -> bool {
    let is_empty = value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    if is_empty {
        *value = json!({});
    }
    is_empty
}

/// `version` is what `initialize` settled on. Batches left MCP after 2025-03-26.
pub fn check_batch(length: usize, version: Option<&ProtocolVersion>) -> Result<(), String> {
    if version.is_none_or(|version| *version > ProtocolVersion::V_2025_03_26) {
        return Err("Send each message alone: a batch needs `initialize` with 2025-03-26.".into());
    }
    match length {
        1..=MAX_BATCH => Ok(()),
        _ => Err(format!("A batch holds from 1 to {MAX_BATCH} messages.")),
    }
}

/// The reply to a message that never reached the handler.
pub fn error(id: Option<RequestId>, code: i32, message: &str) -> Value {
    tracing::warn!("refused a message: {message}");
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_keeps_the_meaning() {
        let value = json!(["a\u{2028}b\\\u{2029}", "\u{85}é…\u{2028}"]);
        let escaped = escape_line_breaks(value.to_string().as_bytes()).unwrap();
        assert_eq!(escaped, r#"["a\u2028b\\\u2029","\u0085é…\u2028"]"#);
        assert_eq!(serde_json::from_str::<Value>(&escaped).unwrap(), value);
        assert_eq!(escape_line_breaks("\"é…Å°\"".as_bytes()), None);
        for (raw, escaped) in LINE_BREAKS {
            assert_eq!(escape_line_breaks(raw.as_bytes()).unwrap(), escaped);
        }
    }

    #[test]
    fn only_the_protocols_own_objects_are_normalized() {
        let capabilities = json!({ "roots": null, "elicitation": { "form": [] } });
        let mut message = json!({ "params": { "arguments": null, "capabilities": capabilities } });
        assert!(normalize(&mut message));
        let capabilities = json!({ "roots": null, "elicitation": { "form": {} } });
        assert_eq!(message["params"], json!({ "arguments": {}, "capabilities": capabilities }));

        let arguments = json!({ "params": [], "capabilities": null });
        assert!(!normalize(&mut json!({ "params": { "arguments": arguments } })));
        assert!(!normalize(&mut json!({ "params": [1] })));
    }
}
