//! Checks a call's arguments before any guest runs.

use super::Tool;
use super::offer::Prompt;
use crate::suggest;
use serde_json::{Map, Value};

impl Tool {
    pub(super) fn accept(&self, mut arguments: Map<String, Value>) -> Result<Value, String> {
        let schema = &self.input.json;
        let is_optional = |name: &String| {
            let required = schema["required"]
                .as_array()
                .is_some_and(|names| names.iter().any(|known| known == name));
            !required
                && schema["properties"].get(name).is_some_and(|property| !allows_null(property))
        };
        // Models often fill the arguments that they mean to leave out with null.
        arguments.retain(|name, value| !(value.is_null() && is_optional(name)));
        for (name, default) in &self.defaults {
            arguments.entry(name).or_insert_with(|| default.clone());
        }
        let mut arguments = Value::Object(arguments);
        make_whole(&mut arguments);
        match self.input.complaint(&arguments, "argument") {
            None => Ok(arguments),
            Some(complaint) => {
                Err(format!("Invalid arguments for {}: {complaint}", self.item.name))
            }
        }
    }
}

fn allows_null(schema: &Value) -> bool {
    let mut choices = schema["anyOf"].as_array().into_iter().flatten();
    schema["type"] == "null"
        || schema["type"].as_array().is_some_and(|types| types.iter().any(|name| name == "null"))
        || choices.any(allows_null)
}

/// To JSON Schema `2.0` is an integer, and some clients send no other kind. Guests' parsers differ.
fn make_whole(value: &mut Value) {
    const EXACT: f64 = (1_u64 << 53) as f64;
    match value {
        Value::Number(number) if number.is_f64() => {
            let is_whole = |real: &f64| {
                real.fract() == 0.0 && real.abs() <= EXACT && real.to_bits() != (-0.0_f64).to_bits()
            };
            if let Some(real) = number.as_f64().filter(is_whole) {
                *value = (real as i64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(fields) => fields.values_mut().for_each(make_whole),
        _ => {}
    }
}

impl Prompt {
    pub(super) fn accept(&self, arguments: Map<String, Value>) -> Result<Value, String> {
        let names = || self.arguments.iter().map(|argument| &argument.name);
        for (name, value) in &arguments {
            if !names().any(|known| known == name) {
                return Err(format!(
                    "unknown argument `{name}`: {}",
                    suggest::advice(name, names())
                ));
            }
            if !value.is_string() {
                return Err(format!("argument `{name}` must be a string"));
            }
        }
        match self
            .arguments
            .iter()
            .find(|argument| argument.required && !arguments.contains_key(&argument.name))
        {
            Some(missing) => Err(format!("missing argument `{}`", missing.name)),
            None => Ok(arguments.into()),
        }
    }
}
