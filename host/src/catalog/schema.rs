//! A tool's JSON Schema: checked before any client sees it, then used to check values.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{PatternOptions, ValidationError, Validator};
use serde_json::{Value, json};
use std::sync::OnceLock;

/// Checking a value runs in the host, where no deadline can stop it, so a schema must be small
/// even with its references written out.
const MAX_NODES: usize = 20_000;
/// Beyond this, checking a value might hold up the thread that serves the protocol.
const MAX_SIMPLE_NODES: usize = 200;
const MAX_DEPTH: usize = 100;
const MAX_COMPLAINTS: usize = 5;
const MAX_QUOTED_BYTES: usize = 80;

pub struct Schema {
    pub json: Value,
    is_intricate: bool,
    validator: OnceLock<Result<Validator, String>>,
}

impl Schema {
    /// One of the project's own, which tests have checked. It is compiled on first use.
    pub(super) fn tested(json: Value) -> Self {
        Self { json, is_intricate: false, validator: OnceLock::new() }
    }

    pub fn check(mut json: Value) -> Result<Self, String> {
        if json["type"] != "object" {
            return Err("it must have `\"type\": \"object\"`".into());
        }
        if json.get("properties").is_none() {
            json["properties"] = json!({});
        }
        if let Some((name, _)) = json["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .find(|(_, schema)| !schema.is_object())
        {
            return Err(format!("the schema of `{name}` must be an object"));
        }
        let mut nodes = 0;
        weigh(&json, &json, 0, &mut nodes)?;
        let schema = Self { is_intricate: nodes > MAX_SIMPLE_NODES, ..Self::tested(json) };
        schema.validator()?;
        Ok(schema)
    }

    /// What is wrong with `value`, if anything. `noun` is what its properties are called.
    pub fn complaint(&self, value: &Value, noun: &str) -> Option<String> {
        let find = || self.find_complaint(value, noun);
        if self.is_intricate { tokio::task::block_in_place(find) } else { find() }
    }

    fn find_complaint(&self, value: &Value, noun: &str) -> Option<String> {
        let validator = match self.validator() {
            Ok(validator) if validator.is_valid(value) => return None,
            Ok(validator) => validator,
            Err(reason) => return Some(reason),
        };
        let errors = validator.iter_errors(value).take(MAX_COMPLAINTS);
        Some(Vec::from_iter(errors.map(|error| self.explain(&error, noun))).join("; "))
    }

    fn validator(&self) -> Result<&Validator, String> {
        let build = || {
            // The default engine backtracks, and a plugin's pattern could keep it busy for years.
            let options = jsonschema::options().with_pattern_options(PatternOptions::regex());
            options
                .build(&self.json)
                .map_err(|error| format!("at `{}`, {error}", error.instance_path()))
        };
        self.validator.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    fn explain(&self, error: &ValidationError, noun: &str) -> String {
        let place = error.instance_path().as_str().trim_start_matches('/').replace('/', ".");
        let name = |key: &str| {
            format!("{place}{}{}", if place.is_empty() { "" } else { "." }, shorten(key))
        };
        match error.kind() {
            ValidationErrorKind::Required { property } => {
                format!("missing {noun} `{}`", name(property.as_str().unwrap_or_default()))
            }
            ValidationErrorKind::AdditionalProperties { unexpected } => {
                let owner = error.schema_path().as_str().trim_end_matches("/additionalProperties");
                let known =
                    self.json.pointer(owner).and_then(|owner| owner["properties"].as_object());
                let key = unexpected.first().map_or("", String::as_str);
                format!(
                    "unknown {noun} `{}`: {}",
                    name(key),
                    crate::suggest::advice(key, known.into_iter().flat_map(|known| known.keys()))
                )
            }
            ValidationErrorKind::FalseSchema if place.is_empty() => {
                format!("it takes no {noun}s, but got {}", shorten(&error.instance().to_string()))
            }
            ValidationErrorKind::Enum { options } => {
                format!("{noun} `{place}` must be one of {options}")
            }
            _ => {
                let reason = error.masked_with(shorten(&error.instance().to_string())).to_string();
                if place.is_empty() { reason } else { format!("{noun} `{place}`: {reason}") }
            }
        }
    }
}

fn shorten(text: &str) -> String {
    let end = text.floor_char_boundary(MAX_QUOTED_BYTES);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

/// Walks the schema as a validator would, following references.
fn weigh(root: &Value, node: &Value, depth: usize, nodes: &mut usize) -> Result<(), String> {
    *nodes += 1;
    if depth > MAX_DEPTH || *nodes > MAX_NODES {
        return Err(format!(
            "it refers to itself, or has more than {MAX_NODES} parts or {MAX_DEPTH} levels"
        ));
    }
    match node {
        Value::Array(items) => {
            items.iter().try_for_each(|item| weigh(root, item, depth + 1, nodes))
        }
        Value::Object(keywords) => keywords.iter().try_for_each(|(keyword, value)| {
            let child = match (keyword.as_str(), value.as_str()) {
                ("$ref", Some(reference)) => {
                    let target = reference
                        .strip_prefix('#')
                        .filter(|pointer| !pointer.contains('%'))
                        .and_then(|pointer| root.pointer(pointer));
                    target.ok_or_else(|| {
                        format!("`{reference}` is not a place in the schema itself")
                    })?
                }
                // These would make a reference mean something other than what was weighed.
                ("$dynamicRef" | "$recursiveRef", Some(_)) => {
                    return Err(format!("`{keyword}` is not supported"));
                }
                ("$id", Some(_)) if depth > 0 => {
                    return Err("`$id` is supported only at the root".into());
                }
                _ => value,
            };
            weigh(root, child, depth + 1, nodes)
        }),
        _ => Ok(()),
    }
}
