//! What a call asks of the client.
//!
//! A question ends the call, so that nothing is held while a person thinks. The call then runs again
//! from its start, and finds the answer under the question's key.

use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Debug, Clone, PartialEq)]
pub enum Question {
    /// The host's own, under `--confirm`. Its key starts with `confirm`, and its answer is a boolean.
    Confirm { message: String },
}

pub type Questions = BTreeMap<String, Question>;
pub type Answers = BTreeMap<String, Value>;

/// One run's side of the exchange.
#[derive(Default)]
pub struct Dialogue {
    /// Whether the client can show a form, and whether it can sample its model.
    pub can_ask: bool,
    pub can_sample: bool,
    pub answers: Answers,
    /// If this run adds any, its result is dropped and they go to the client.
    pub unanswered: Questions,
}
