//! What a call asks of the client.
//!
//! A question ends the call, so that nothing is held while a person thinks. The call then runs again
//! from its start, and finds the answer under the question's key.

pub mod form;
pub mod sampling;

use serde_json::Value;
use std::collections::BTreeMap;

/// Starts the key of each question from a plugin, so that none can stand for the host's.
pub const PLUGIN_KEY_PREFIX: &str = "plugin:";
/// The one field of the host's own form.
pub const APPROVE_FIELD: &str = "approve";

#[derive(Debug, Clone, PartialEq)]
pub enum Question {
    /// The host's own, under `--confirm`. Its key starts with `confirm`, and its answer is a boolean.
    Confirm {
        message: String,
    },
    /// Its answer, like that of `Sample`, is MCP's result.
    Form {
        message: String,
        schema: Value,
    },
    Sample {
        request: Value,
    },
    /// Its answer is `{"roots": [PATH…]}`, with null for a client that has none.
    Roots,
}

/// Stops the guest when it has asked something new.
#[derive(Debug, thiserror::Error)]
#[error("the call awaits an answer")]
pub struct Suspended;

pub type Questions = BTreeMap<String, Question>;
pub type Answers = BTreeMap<String, Value>;

/// One run's side of the exchange.
#[derive(Clone, Default)]
pub struct Dialogue {
    /// Whether the client can show a form, and whether it can sample its model.
    pub can_ask: bool,
    pub can_sample: bool,
    pub answers: Answers,
    /// If this run adds any, its result is dropped and they go to the client.
    pub unanswered: Questions,
}
