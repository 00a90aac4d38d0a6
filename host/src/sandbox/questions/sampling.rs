//! What a plugin may ask of the client's model: text in, with no tools and none of the conversation.

use super::Question;
use serde_json::Value;

const MAX_REQUEST_BYTES: usize = 256 << 10;
const MAX_TOKENS: u64 = 16_384;
const KEYS: [&str; 6] =
    ["messages", "maxTokens", "systemPrompt", "temperature", "stopSequences", "modelPreferences"];

pub fn check(request: &str) -> Result<Question, String> {
    if request.len() > MAX_REQUEST_BYTES {
        return Err(format!("a request for the model may hold {} KiB", MAX_REQUEST_BYTES >> 10));
    }
    let request: Value =
        serde_json::from_str(request).map_err(|error| format!("the request: {error}"))?;
    if !request.as_object().is_some_and(|keys| keys.keys().all(|key| KEYS.contains(&&**key))) {
        return Err(format!("a request for the model may hold only {}", KEYS.join(", ")));
    }
    let is_text = |message: &Value| {
        (message["role"] == "user" || message["role"] == "assistant")
            && message["content"]["type"] == "text"
            && message["content"]["text"].is_string()
    };
    if !request["messages"].as_array().is_some_and(|all| !all.is_empty() && all.iter().all(is_text))
    {
        return Err("`messages` must be a list of texts, each from `user` or `assistant`".into());
    }
    if !request["maxTokens"].as_u64().is_some_and(|tokens| (1..=MAX_TOKENS).contains(&tokens)) {
        return Err(format!("`maxTokens` must be from 1 to {MAX_TOKENS}"));
    }
    Ok(Question::Sample { request })
}
