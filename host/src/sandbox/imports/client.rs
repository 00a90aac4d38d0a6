//! `enclos:plugin/client`.

use crate::sandbox::bindings::client::{Host, Question as Asked};
use crate::sandbox::questions::{Suspended, form, sampling};
use crate::sandbox::{PLUGIN_KEY_PREFIX, Question, state::State};
use serde_json::Value;
use std::path::PathBuf;
use wasmtime::Result;

const MAX_QUESTIONS: usize = 8;
const MAX_KEY_BYTES: usize = 64;

impl Host for State {
    fn can_ask(&mut self) -> Result<bool> {
        Ok(self.grant.may_ask && self.dialogue.can_ask)
    }

    fn can_sample(&mut self) -> Result<bool> {
        Ok(self.grant.may_sample && self.dialogue.can_sample)
    }

    fn ask(&mut self, asked: Vec<(String, Asked)>) -> Result<Result<Vec<String>, String>> {
        // The host's confirmation goes to the person alone, with nothing of the plugin's beside it.
        if self.dialogue.unanswered.is_empty() {
            match self.answer_or_note(asked) {
                Ok(None) => {}
                Ok(Some(answers)) => return Ok(Ok(answers)),
                Err(reason) => return Ok(Err(reason)),
            }
        }
        Err(Suspended.into())
    }
}

impl State {
    /// `None` if some have no answer yet.
    fn answer_or_note(
        &mut self,
        asked: Vec<(String, Asked)>,
    ) -> Result<Option<Vec<String>>, String> {
        if asked.len() > MAX_QUESTIONS {
            return Err(format!("a round may hold {MAX_QUESTIONS} questions"));
        }
        let (mut keys, mut answers, mut unanswered) = (Vec::new(), Vec::new(), Vec::new());
        for (key, question) in asked {
            let key = checked_key(&key)?;
            if keys.contains(&key) {
                return Err("two questions have the same key".into());
            }
            keys.push(key.clone());
            let question = self.checked(question)?;
            let given = self.dialogue.answers.get(&key);
            match given.and_then(|given| self.read_answer(&question, given)) {
                Some(answer) => answers.push(answer?.to_string()),
                None => unanswered.push((key, question)),
            }
        }
        if unanswered.is_empty() {
            return Ok(Some(answers));
        }
        if self.access.has_changed() {
            return Err("a call cannot ask once it has changed a file, since it would run again \
                        from its start; ask first"
                .into());
        }
        self.dialogue.unanswered.extend(unanswered);
        Ok(None)
    }

    fn checked(&self, question: Asked) -> Result<Question, String> {
        match question {
            Asked::Form(_) | Asked::Roots if !self.grant.may_ask => {
                Err("this needs `ask`, which the tool does not declare".into())
            }
            Asked::Sample(_) if !self.grant.may_sample => Err(
                "this needs `sample`, which the tool must declare, and the operator grant with \
                 `sample = true`"
                    .into(),
            ),
            Asked::Form(asked) => form::check(&self.grant.plugin, &asked.message, &asked.schema),
            Asked::Sample(request) => sampling::check(&request),
            Asked::Roots => Ok(Question::Roots),
        }
    }

    /// `None` if `given` answers another kind of question.
    fn read_answer(&self, question: &Question, given: &Value) -> Option<Result<Value, String>> {
        match question {
            Question::Form { schema, .. } => form::read_answer(schema, given),
            Question::Sample { .. } => given.get("model").map(|_| Ok(given.clone())),
            // The roots may name folders that the plugin has no business knowing of.
            Question::Roots => {
                let view = match given.get("roots")?.as_array() {
                    Some(roots) => {
                        let roots = roots.iter().filter_map(Value::as_str).map(PathBuf::from);
                        self.grant.view.within(&Vec::from_iter(roots))
                    }
                    None => self.grant.view.clone(),
                };
                Some(Ok(view.places().iter().map(|place| place.root.clone()).collect()))
            }
            Question::Confirm { .. } => None,
        }
    }
}

fn checked_key(key: &str) -> Result<String, String> {
    let is_plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_plain && (1..=MAX_KEY_BYTES).contains(&key.len()) {
        return Ok(format!("{PLUGIN_KEY_PREFIX}{key}"));
    }
    Err(format!("a question's key must be 1 to {MAX_KEY_BYTES} ASCII letters, digits, `_` and `-`"))
}
