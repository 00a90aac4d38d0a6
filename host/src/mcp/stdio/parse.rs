//! One line to its messages, or to the error that answers it.

use crate::mcp::MAX_REQUEST_BYTES;
use crate::mcp::wire::{self, INVALID_REQUEST, PARSE_ERROR, error};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, ClientRequest, ProtocolVersion,
    RequestId,
};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

/// Reading this much cannot overflow on deep nesting.
#[derive(Deserialize)]
struct Envelope<'a> {
    jsonrpc: Option<&'a str>,
    id: Option<RequestId>,
    method: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

pub fn trim(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

pub fn batch<'a>(
    line: &'a [u8],
    version: Option<&ProtocolVersion>,
) -> Result<Vec<&'a RawValue>, Value> {
    let members: Vec<_> = serde_json::from_slice(line).map_err(not_json)?;
    wire::check_batch(members.len(), version)
        .map_err(|reason| error(None, INVALID_REQUEST, &reason))?;
    Ok(members)
}

/// `None` for what needs no answer: a blank line, or a broken notification or response.
pub fn message(json: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Value> {
    if json.is_empty() {
        return Ok(None);
    }
    let envelope = serde_json::from_slice::<Envelope>(json);
    if let Some(call) = envelope.as_ref().ok().and_then(tool_call) {
        return Ok(Some(call));
    }
    let parsed = serde_json::from_slice(json).and_then(|mut message| {
        wire::normalize(&mut message);
        serde_json::from_value(message)
    });
    match (parsed, envelope) {
        (Ok(message), _) => Ok(Some(message)),
        (Err(cause), Ok(Envelope { id: Some(id), method: Some(_), .. })) => {
            Err(error(Some(id), INVALID_REQUEST, &format!("Invalid request: {cause}")))
        }
        (Err(_), Ok(Envelope { id: Some(_), .. } | Envelope { method: Some(_), .. })) => Ok(None),
        (Err(cause), _) if cause.is_data() => {
            Err(error(None, INVALID_REQUEST, "This is not a JSON-RPC 2.0 message."))
        }
        (Err(cause), _) => Err(not_json(cause)),
    }
}

/// rmcp tries each kind of message in turn on a buffered copy, which costs as much as a whole call.
fn tool_call(envelope: &Envelope) -> Option<ClientJsonRpcMessage> {
    if envelope.jsonrpc != Some("2.0") || envelope.method != Some("tools/call") {
        return None;
    }
    let mut params: CallToolRequestParams = serde_json::from_str(envelope.params?.get()).ok()?;
    let meta = params.meta.take();
    let mut request = CallToolRequest::new(params);
    if let Some(mut meta) = meta {
        wire::normalize_meta(&mut meta);
        request.extensions.insert(meta);
    }
    Some(ClientJsonRpcMessage::request(
        ClientRequest::CallToolRequest(request),
        envelope.id.clone()?,
    ))
}

/// Clients put the id before the parameters or after them. With it, their request fails and does
/// not hang.
pub fn too_long(start: &[u8], end: &[u8]) -> Value {
    let (start, end) = (String::from_utf8_lossy(start), String::from_utf8_lossy(end));
    let before = start.split("\"params\"").next().unwrap_or_default();
    let after = end.trim_end().trim_end_matches('}').rsplit('}').next().unwrap_or_default();
    let id = [before, after].into_iter().find_map(|text| {
        let value = text.split_once("\"id\"")?.1.trim_start().strip_prefix(':')?;
        serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
    });
    error(
        id,
        INVALID_REQUEST,
        &format!("The request is larger than the limit of {} MiB.", MAX_REQUEST_BYTES >> 20),
    )
}

fn not_json(cause: serde_json::Error) -> Value {
    error(None, PARSE_ERROR, &format!("This is not JSON: {cause}"))
}
