//! Checks a call's arguments before any guest runs.

use super::coerce::{MAX_EXACT_FLOAT, coerce};
use crate::catalog::{Prompt, Tool};
use crate::suggest;
use serde_json::{Map, Value};

impl Tool {
    pub(super) fn accept(&self, arguments: Map<String, Value>) -> Result<Value, String> {
        let mut arguments = Value::Object(arguments);
        self.complete(&mut arguments);
        if self.input.fits(&arguments) {
            return Ok(arguments);
        }
        let can_write = self.item.grant.view.places().iter().any(|place| place.writable);
        self.input
            .examine(|| self.input.root().map(|root| coerce(&mut arguments, &root, can_write)));
        self.complete(&mut arguments);
        match self.input.complaint(&arguments, "argument") {
            None => Ok(arguments),
            Some(complaint) => {
                Err(format!("Invalid arguments for {}: {complaint}", self.item.name))
            }
        }
    }

    fn complete(&self, arguments: &mut Value) {
        write_integers_plainly(arguments, &self.input.json);
        if let Value::Object(given) = arguments {
            for (name, default) in &self.defaults {
                given.entry(name).or_insert_with(|| default.clone());
            }
        }
    }
}

/// JSON Schema takes `2.0` as an integer, but guests' parsers do not.
fn write_integers_plainly(value: &mut Value, schema: &Value) {
    match value {
        _ if schema["type"] == "number" || schema["type"] == "string" => {}
        Value::Number(number) if number.is_f64() => {
            let is_whole = |real: &f64| {
                let is_minus_zero = *real == 0.0 && real.is_sign_negative();
                real.fract() == 0.0 && real.abs() <= MAX_EXACT_FLOAT && !is_minus_zero
            };
            if let Some(real) = number.as_f64().filter(is_whole) {
                *value = (real as i64).into();
            }
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| write_integers_plainly(item, &schema["items"]));
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                write_integers_plainly(field, &schema["properties"][name]);
            }
        }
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
