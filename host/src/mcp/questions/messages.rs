//! Questions and answers as MCP writes them.

use crate::mcp::error::{Error, typed};
use crate::mcp::relay::{self, Context};
use crate::mcp::roots;
use crate::sandbox::{APPROVE_FIELD, Answers, PLUGIN_KEY_PREFIX, Question, Questions};
use rmcp::ErrorData;
use rmcp::model::{ClientResult, InputRequest, InputResponses};
use serde_json::{Value, json};

/// Under 2026-07-28 every answer travels to and fro in the state.
const MAX_ANSWER_BYTES: usize = 256 << 10;
const MAX_RESPONSES: usize = 64;

/// What the client can be asked.
pub struct Abilities {
    pub forms: bool,
    pub sampling: bool,
    roots: bool,
}

impl Abilities {
    pub fn of(context: &Context) -> Self {
        let declared = context.client_capabilities().filter(|_| relay::can_be_asked(context));
        let declared = declared.unwrap_or_default();
        Self {
            forms: declared.elicitation.is_some_and(|modes| modes.supports_form()),
            sampling: declared.sampling.is_some(),
            roots: declared.roots.is_some(),
        }
    }

    /// Refuses what the client cannot be asked. Having no roots is an answer in itself.
    pub fn screen(
        &self,
        questions: &mut Questions,
        answers: &mut Answers,
        context: &Context,
    ) -> Result<(), Error> {
        let rootless =
            questions.extract_if(.., |_, asked| *asked == Question::Roots && !self.roots);
        answers.extend(rootless.map(|(key, _)| (key, json!({ "roots": null }))));

        let missing = questions.values().find_map(|question| match question {
            Question::Confirm { .. } | Question::Form { .. } if !self.forms => {
                Some(("elicitation", "show a form"))
            }
            Question::Sample { .. } if !self.sampling => Some(("sampling", "lend its model")),
            _ => None,
        });
        let Some((capability, ability)) = missing else { return Ok(()) };
        let message = format!("This needs a client that can {ability} (MCP {capability}).");
        if !relay::is_stateless(context) {
            return Err(Error::refused(message));
        }
        let mut error =
            ErrorData::missing_required_client_capability(typed(json!({ capability: {} }))?);
        error.message = message.into();
        Err(Error::Protocol(error.into()))
    }
}

/// A plugin's question goes out under the plugin's own key.
pub fn client_key(key: &str) -> &str {
    key.strip_prefix(PLUGIN_KEY_PREFIX).unwrap_or(key)
}

pub fn request(question: &Question) -> Result<InputRequest, Error> {
    let form = |message: &str, schema: &Value| {
        let params = json!({ "mode": "form", "message": message, "requestedSchema": schema });
        ("elicitation/create", params)
    };
    let (method, params) = match question {
        // With no field, Codex would accept the form without showing it.
        Question::Confirm { message } => form(
            message,
            &json!({
                "type": "object",
                "properties": { APPROVE_FIELD: { "type": "boolean", "title": "Approve this change" } },
                "required": [APPROVE_FIELD],
            }),
        ),
        Question::Form { message, schema } => form(message, schema),
        Question::Sample { request } => ("sampling/createMessage", request.clone()),
        Question::Roots => ("roots/list", json!({})),
    };
    typed(json!({ "method": method, "params": params }))
}

pub fn is_approval(response: &Value) -> bool {
    response["action"] == "accept" && response["content"][APPROVE_FIELD] == true
}

/// A response to a plugin's question, as the sandbox takes it.
pub fn answer(response: Value) -> Result<Value, Error> {
    if response.to_string().len() > MAX_ANSWER_BYTES {
        let reason = format!("The client's answer is over {} KiB.", MAX_ANSWER_BYTES >> 10);
        return Err(Error::refused(reason));
    }
    match serde_json::from_value(response) {
        Ok(ClientResult::ElicitResult(form)) => Ok(json!(form)),
        Ok(ClientResult::CreateMessageResult(message)) => Ok(json!(message)),
        Ok(ClientResult::ListRootsResult(list)) => {
            let paths = roots::paths(&list);
            Ok(json!({ "roots": Vec::from_iter(paths.iter().filter_map(|path| path.to_str())) }))
        }
        _ => Ok(Value::Null),
    }
}

/// Only a confirmation that the sealed state awaits can be given. Any other response is for the
/// plugin, which a client may answer ahead of its question.
pub fn read_responses(
    responses: InputResponses,
    confirmations: &[String],
    answers: &mut Answers,
) -> Result<(), Error> {
    if responses.len() > MAX_RESPONSES {
        return Err(Error::invalid_params(format!("There are over {MAX_RESPONSES} responses.")));
    }
    for (key, response) in responses {
        if confirmations.contains(&key) {
            answers.insert(key, is_approval(&response).into());
        } else if let answer @ Value::Object(_) = answer(response)? {
            answers.insert(format!("{PLUGIN_KEY_PREFIX}{key}"), answer);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_accepted_true_is_a_yes() {
        assert!(is_approval(&json!({ "action": "accept", "content": { "approve": true } })));
        for no in [
            json!({ "action": "accept", "content": { "approve": false } }),
            json!({ "action": "accept", "content": { "approve": "true" } }),
            json!({ "action": "accept", "content": {} }),
            json!({ "action": "accept" }),
            json!({ "action": "decline", "content": { "approve": true } }),
            json!({ "action": "cancel", "content": { "approve": true } }),
            json!(true),
        ] {
            assert!(!is_approval(&no), "{no}");
        }
    }
}
