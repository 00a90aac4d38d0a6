//! Questions for the person at the client (need `ask`), and for its model (need `sample`).
//!
//! Nothing waits for an answer. A new question ends the call, which runs again from its start once
//! the client has answered. So ask before changing anything, and keep a question's `key` the same
//! in each run.
//!
//! ```
//! use enclos_sdk::{Result, arguments, client, serde_json::json, testing::Host};
//!
//! #[arguments]
//! struct Who {
//!     /// Your first name.
//!     name: String,
//! }
//!
//! Host::new().answer("who", json!({ "name": "Aline" })).install();
//! let who: Option<Who> = client::ask("who", "Who signs the letter?")?;
//! assert_eq!(who.unwrap().name, "Aline");
//! # Result::<()>::Ok(())
//! ```

use crate::bindings::enclos::plugin::client as wit;
use crate::{Context, Error, Result, host::client as host, schema::schema_of};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// One of the questions of [`ask_all`].
pub struct Question(wit::Question);

/// The client's answer, as MCP's JSON.
#[derive(Debug, Clone)]
pub struct Answer(pub Value);

/// Whether a form can be shown. Asking when it cannot ends the call with an error.
pub fn can_ask() -> bool {
    host::can_ask()
}

/// Whether the client lends its model. Sampling when it does not ends the call with an error.
pub fn can_sample() -> bool {
    host::can_sample()
}

/// Shows a form with the fields of `T`: strings, numbers, booleans and plain enums. `None` if the
/// person declines or dismisses it.
pub fn ask<T: JsonSchema + DeserializeOwned>(key: &str, message: &str) -> Result<Option<T>> {
    let [answer] = ask_all([(key, Question::form::<T>(message))])?;
    answer.form()
}

/// What the client's model says to `prompt`.
pub fn sample(key: &str, prompt: &str, max_tokens: u32) -> Result<String> {
    let [answer] = ask_all([(key, Question::prompt(prompt, max_tokens))])?;
    answer.text()
}

/// The folders of this call's mounts that lie in the client's roots.
pub fn roots() -> Result<Vec<String>> {
    let [answer] = ask_all([("client_roots", Question::roots())])?;
    Ok(serde_json::from_value(answer.0)?)
}

/// Asks up to 8 questions in one round.
pub fn ask_all<const N: usize>(questions: [(&str, Question); N]) -> Result<[Answer; N]> {
    let questions = questions.map(|(key, question)| (key.to_owned(), question.0));
    let answers = host::ask(&questions).map_err(Error::msg)?;
    let answers = answers.iter().map(|json| serde_json::from_str(json).map(Answer));
    answers.collect::<Result<Vec<_>, _>>()?.try_into().ok().context("an answer is missing")
}

impl Question {
    pub fn form<T: JsonSchema>(message: &str) -> Self {
        Self::form_with_schema(message, &schema_of::<T>())
    }

    /// `schema` is an MCP `requestedSchema`.
    pub fn form_with_schema(message: &str, schema: &Value) -> Self {
        Self(wit::Question::Form(wit::Form { message: message.into(), schema: schema.to_string() }))
    }

    pub fn prompt(prompt: &str, max_tokens: u32) -> Self {
        let message = json!({ "role": "user", "content": { "type": "text", "text": prompt } });
        Self::sampling(&json!({ "messages": [message], "maxTokens": max_tokens }))
    }

    /// `request` holds the parameters of MCP's `sampling/createMessage`.
    pub fn sampling(request: &Value) -> Self {
        Self(wit::Question::Sample(request.to_string()))
    }

    pub fn roots() -> Self {
        Self(wit::Question::Roots)
    }
}

impl Answer {
    /// The fields of a form. `None` if the person declined or dismissed it.
    pub fn form<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let content = (self.0["action"] == "accept").then(|| T::deserialize(&self.0["content"]));
        content.transpose().context("the answer does not fit the form")
    }

    /// What the model said.
    pub fn text(&self) -> Result<String> {
        let content = &self.0["content"];
        let blocks = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
        let texts = Vec::from_iter(blocks.iter().filter_map(|block| block["text"].as_str()));
        (!texts.is_empty()).then(|| texts.join("\n")).context("the model's answer holds no text")
    }
}
