//! A tool's JSON Schema: checked before any client sees it, then used to check values.

mod part;

pub use part::Part;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{PatternOptions, ValidationError, ValidationOptions, Validator, ValidatorMap};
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
/// A complaint takes far more memory than the value that it is about. So arguments that hold more
/// values than this get only the first, and no second reading.
pub const MAX_SMALL_VALUE: usize = 50_000;

pub struct Schema {
    pub json: Value,
    is_intricate: bool,
    validator: OnceLock<Result<Validator, String>>,
    /// One for each part, built when a value first does not fit.
    parts: OnceLock<Option<ValidatorMap>>,
}

impl Schema {
    /// One of the project's own, which tests have checked. It is compiled on first use.
    pub(super) fn tested(json: Value) -> Self {
        Self { json, is_intricate: false, validator: OnceLock::new(), parts: OnceLock::new() }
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
        self.examine(|| self.find_complaint(value, noun))
    }

    /// The first thing wrong with `value`, without quoting it, and the property that it is about.
    pub fn misfit(&self, value: &Value, noun: &str) -> Option<(Option<String>, String)> {
        let error = self.examine(|| self.validator().ok()?.validate(value).err())?;
        let property = match (error.instance_path().iter().next(), error.kind()) {
            (Some(first), _) => Some(first.to_string()),
            (None, ValidationErrorKind::AdditionalProperties { unexpected }) => {
                unexpected.first().cloned()
            }
            _ => None,
        };
        Some((property, self.explain_as(&error, noun, "the value".into())))
    }

    pub fn fits(&self, value: &Value) -> bool {
        self.examine(|| self.validator().is_ok_and(|validator| validator.is_valid(value)))
    }

    /// Runs `work` on this schema, apart from the protocol's thread if it may take long.
    pub fn examine<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.is_intricate { tokio::task::block_in_place(work) } else { work() }
    }

    pub fn root(&self) -> Option<Part<'_>> {
        let validators = self.parts.get_or_init(|| options().build_map(&self.json).ok());
        Some(Part::root(&self.json, validators.as_ref()?))
    }

    fn find_complaint(&self, value: &Value, noun: &str) -> Option<String> {
        let validator = match self.validator() {
            Ok(validator) if validator.is_valid(value) => return None,
            Ok(validator) => validator,
            Err(reason) => return Some(reason),
        };
        if count_values(value) > MAX_SMALL_VALUE {
            return validator.validate(value).err().map(|error| self.explain(&error, noun));
        }
        let errors = validator.iter_errors(value).take(MAX_COMPLAINTS);
        Some(Vec::from_iter(errors.map(|error| self.explain(&error, noun))).join("; "))
    }

    fn validator(&self) -> Result<&Validator, String> {
        let build = || {
            options()
                .build(&self.json)
                .map_err(|error| format!("at `{}`, {error}", error.instance_path()))
        };
        self.validator.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    fn explain(&self, error: &ValidationError, noun: &str) -> String {
        self.explain_as(error, noun, shorten(&error.instance().to_string()))
    }

    /// `shown` stands for the value.
    fn explain_as(&self, error: &ValidationError, noun: &str, shown: String) -> String {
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
                format!("it takes no {noun}s, but got {shown}")
            }
            ValidationErrorKind::Enum { options } => {
                format!("{noun} `{place}` must be one of {options}")
            }
            _ => {
                let reason = error.masked_with(shown).to_string();
                if place.is_empty() { reason } else { format!("{noun} `{place}`: {reason}") }
            }
        }
    }
}

fn options() -> ValidationOptions<'static> {
    // The default engine backtracks, and a plugin's pattern could keep it busy for years.
    jsonschema::options().with_pattern_options(PatternOptions::regex())
}

pub fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(fields) => fields.values().map(count_values).sum(),
        _ => 0,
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

#[cfg(test)]
mod tests {
    use super::*;

    fn with(property: Value) -> Result<Schema, String> {
        Schema::check(json!({ "type": "object", "properties": { "a": property } }))
    }

    #[test]
    fn a_schema_that_could_not_be_checked_in_bounded_time_is_refused() {
        for (property, reason) in [
            (json!({ "$ref": "#" }), "refers to itself"),
            (json!({ "$ref": "https://example.com/schema" }), "not a place in the schema"),
            (json!({ "$dynamicRef": "#a" }), "not supported"),
            (json!({ "enum": vec![0; MAX_NODES] }), "20000 parts"),
            (json!({ "pattern": r"(a)\1" }), "pattern"),
            (json!(true), "must be an object"),
        ] {
            let refusal = with(property).err().unwrap();
            assert!(refusal.contains(reason), "{refusal}");
        }
    }

    #[test]
    fn a_large_value_gets_one_complaint_and_a_small_one_five() {
        let schema = with(json!({ "items": { "type": "string" } })).unwrap();
        let complaints = |length| {
            let complaint = schema.complaint(&json!({ "a": vec![0; length] }), "argument");
            complaint.unwrap().matches("argument `a.").count()
        };
        assert_eq!((complaints(9), complaints(MAX_SMALL_VALUE)), (5, 1));
    }
}
