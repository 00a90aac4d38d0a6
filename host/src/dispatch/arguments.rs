//! Checks a call's arguments before any guest runs.

use crate::catalog::{Prompt, Tool};
use crate::suggest;
use serde_json::{Map, Value};

impl Tool {
    pub(super) fn accept(&self, arguments: Map<String, Value>) -> Result<Value, String> {
        let mut arguments = Value::Object(arguments);
        tidy(&mut arguments, &self.input.json);
        if let Value::Object(given) = &mut arguments {
            for (name, default) in &self.defaults {
                given.entry(name).or_insert_with(|| default.clone());
            }
        }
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

/// Reads two habits of models and clients as they are meant: null for a field that is left out, and
/// `2.0` for an integer. JSON Schema takes the latter as one, but guests' parsers do not.
fn tidy(value: &mut Value, schema: &Value) {
    const EXACT: f64 = (1_u64 << 53) as f64;
    match value {
        Value::Number(number) if number.is_f64() && schema["type"] != "number" => {
            let is_whole = |real: &f64| {
                real.fract() == 0.0 && real.abs() <= EXACT && real.to_bits() != (-0.0_f64).to_bits()
            };
            if let Some(real) = number.as_f64().filter(is_whole) {
                *value = (real as i64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| tidy(item, &schema["items"])),
        Value::Object(fields) => fields.retain(|name, field| {
            let property = &schema["properties"][name];
            tidy(field, property);
            let is_required = || {
                schema["required"]
                    .as_array()
                    .is_some_and(|names| names.iter().any(|known| known == name))
            };
            !field.is_null() || property.is_null() || allows_null(property) || is_required()
        }),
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
