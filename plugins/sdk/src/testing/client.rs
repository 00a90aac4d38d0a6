//! The `client` interface, natively, with the answers that the test gave.

use super::HOST;
use crate::bindings::enclos::plugin::client::Question;
use serde_json::{Value, json};

pub fn can_ask() -> bool {
    HOST.with_borrow(|host| host.answers.iter().any(|(_, answer)| !answer.is_string()))
}

pub fn can_sample() -> bool {
    HOST.with_borrow(|host| host.answers.iter().any(|(_, answer)| answer.is_string()))
}

pub fn ask(questions: &[(String, Question)]) -> Result<Vec<String>, String> {
    questions.iter().map(|(key, question)| Ok(answer(key, question)?.to_string())).collect()
}

fn answer(key: &str, question: &Question) -> Result<Value, String> {
    let given = HOST.with_borrow(|host| {
        let found = host.answers.iter().find(|(known, _)| known == key);
        found.map(|(_, answer)| answer.clone())
    });
    Ok(match (question, given) {
        (Question::Roots, _) => {
            super::context::mounts().into_iter().map(|mount| mount.path).collect()
        }
        (_, None) => return Err(format!("the test host has no answer to `{key}`")),
        (Question::Form(_), Some(Value::Null)) => json!({ "action": "decline" }),
        (Question::Form(_), Some(content)) => json!({ "action": "accept", "content": content }),
        (Question::Sample(_), Some(text)) => {
            json!({ "role": "assistant", "model": "test", "content": { "type": "text", "text": text } })
        }
    })
}
