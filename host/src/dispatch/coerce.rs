//! Reads arguments that do not fit their schema as they were meant, where that leaves one meaning.
//! Whatever fits stays as it is, and whatever has two readings is left to be refused.

use crate::catalog::schema::{MAX_SMALL_VALUE, Part, count_values};
use serde_json::{Map, Value};

/// What clients add to every call for their own use: n8n's four, then Gemini CLI's, Cursor's and
/// Cline's.
const ADDED_BY_CLIENTS: [&str; 7] = [
    "toolCallId",
    "sessionId",
    "chatInput",
    "action",
    "wait_for_previous",
    "random_string",
    "task_progress",
];
/// Beyond this a float no longer holds every integer.
pub const MAX_EXACT_FLOAT: f64 = (1_u64 << 53) as f64;

pub fn coerce(arguments: &mut Value, schema: &Part, can_write: bool) {
    if count_values(arguments) > MAX_SMALL_VALUE {
        return;
    }
    coerce_contents(arguments, schema);
    // A schema that is open to any name has had the added ones since release 1.
    if schema.fits(arguments) {
        return;
    }
    if let Value::Object(given) = arguments {
        // `action: "append"` from a model, if it were ignored, would replace the file.
        let keeps_action = can_write && !comes_from_n8n(given);
        given.retain(|name, _| {
            !ADDED_BY_CLIENTS.contains(&name.as_str())
                || (name == "action" && keeps_action)
                || schema.any(&|part| part.property(name).is_some())
        });
    }
    coerce_contents(arguments, schema);
}

fn comes_from_n8n(given: &Map<String, Value>) -> bool {
    given.get("action").is_some_and(|action| action == "sendMessage")
        || ADDED_BY_CLIENTS[..3].iter().any(|name| given.contains_key(*name))
}

fn coerce_value(value: &mut Value, schema: &Part) {
    if schema.fits(value) {
        return;
    }
    if schema.any(&|part| has_type(part, value)) {
        return coerce_contents(value, schema);
    }
    let mut readings = readings(value);
    readings.iter_mut().for_each(|reading| coerce_contents(reading, schema));
    let fitting = only(readings.iter().filter(|reading| schema.fits(reading)));
    // A reading of the right type gets the more useful complaint, such as "less than the minimum".
    let typed = || only(readings.iter().filter(|new| schema.any(&|part| has_type(part, new))));
    if let Some(reading) = fitting.or_else(|| typed().filter(|reading| !schema.fits(reading))) {
        *value = reading.clone();
    }
}

fn coerce_contents(value: &mut Value, schema: &Part) {
    match value {
        Value::Object(fields) => fields.retain(|name, field| coerce_field(name, field, schema)),
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                schema.item(index).inspect(|part| coerce_value(item, part));
            }
        }
        _ => return,
    }
    for part in schema.all_of() {
        coerce_contents(value, &part);
    }
    let choices = schema.choices();
    if !choices.iter().any(|choice| choice.fits(value)) {
        let attempts = choices.iter().filter_map(|choice| {
            let mut attempt = value.clone();
            coerce_contents(&mut attempt, choice);
            choice.fits(&attempt).then_some(attempt)
        });
        if let Some(attempt) = only(attempts) {
            *value = attempt;
        }
    }
}

/// False if the field counts as left out.
fn coerce_field(name: &str, field: &mut Value, owner: &Part) -> bool {
    let Some(schema) = owner.property(name).or_else(|| owner.other_properties()) else {
        return true;
    };
    if schema.fits(field) {
        return true;
    }
    let is_optional = owner.property(name).is_some() && !owner.requires(name);
    if is_optional && is_blank(field) {
        return false;
    }
    // For optional text, `false` may be the word or may mean none.
    if !(is_optional && *field == false) {
        coerce_value(field, &schema);
    }
    let is_zero = field.as_f64() == Some(0.0) && schema.any(&|part| has_type(part, field));
    !(is_optional && (is_zero || is_blank(field)) && !schema.fits(field))
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => matches!(text.trim(), "" | "null" | "undefined"),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The values of other types that `value` may stand for.
fn readings(value: &Value) -> Vec<Value> {
    let as_text = || Value::String(value.to_string());
    match value {
        Value::String(text) if text == "True" || text == "False" => vec![(text == "True").into()],
        Value::String(text) if text.matches([',', '[', '{']).count() <= MAX_SMALL_VALUE => {
            let parsed = serde_json::from_str::<Value>(text).ok();
            Vec::from_iter(parsed.filter(|parsed| !parsed.is_string() && is_exact(parsed)))
        }
        Value::Number(number) => match number.as_i128() {
            Some(bit @ (0 | 1)) => vec![as_text(), (bit == 1).into()],
            Some(_) => vec![as_text()],
            // Its spelling is lost: `1.10` arrives as 1.1.
            None => Vec::new(),
        },
        // These may be lines, or one name in a list of one, as well as JSON.
        Value::Array(items) if items.iter().all(Value::is_string) => Vec::new(),
        Value::Bool(_) | Value::Array(_) | Value::Object(_) if is_exact(value) => vec![as_text()],
        _ => Vec::new(),
    }
}

/// False if parsing may have rounded an integer in it.
fn is_exact(value: &Value) -> bool {
    match value {
        Value::Number(number) if number.is_f64() => {
            number.as_f64().is_some_and(|real| real.abs() < MAX_EXACT_FLOAT)
        }
        Value::Array(items) => items.iter().all(is_exact),
        Value::Object(fields) => fields.values().all(is_exact),
        _ => true,
    }
}

/// Whether `part` takes values of this type freely. A list of words is no place for other text.
fn has_type(part: &Part, value: &Value) -> bool {
    let is_named = |name: &str| {
        let types = &part.json["type"];
        types == name || types.as_array().is_some_and(|types| types.iter().any(|one| one == name))
    };
    let has = |keyword| part.json.get(keyword).is_some();
    match value {
        Value::Null => is_named("null"),
        Value::Bool(_) => is_named("boolean"),
        Value::Number(_) => is_named("number") || is_named("integer"),
        Value::String(_) => is_named("string") && !has("enum") && !has("const"),
        Value::Array(_) => is_named("array") || has("items"),
        Value::Object(_) => is_named("object") || has("properties"),
    }
}

/// The first of `values`, if all are the same.
fn only<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values.next().filter(|first| values.all(|other| other == *first))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::schema::Schema;
    use serde_json::json;

    /// The arguments after the step, if they then fit.
    fn read(schema: Value, mut arguments: Value, can_write: bool) -> Option<Value> {
        let schema = Schema::check(schema).unwrap();
        coerce(&mut arguments, &schema.root().unwrap(), can_write);
        schema.complaint(&arguments, "argument").is_none().then_some(arguments)
    }

    fn closed(properties: Value, required: &[&str]) -> Value {
        json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        })
    }

    fn required(schema: &Value, value: Value) -> Option<Value> {
        let arguments = read(closed(json!({ "a": schema }), &["a"]), json!({ "a": value }), true);
        arguments.map(|mut arguments| arguments["a"].take())
    }

    fn optional(schema: &Value, value: Value) -> Option<Value> {
        read(closed(json!({ "a": schema }), &[]), json!({ "a": value }), true)
    }

    fn of(name: &str) -> Value {
        json!({ "type": name })
    }

    #[test]
    fn a_value_with_one_meaning_is_converted() {
        let texts = json!({ "type": "array", "items": of("string") });
        let word_or_count =
            json!({ "anyOf": [{ "type": "string", "enum": ["all"] }, of("integer")] });
        let pair = json!({ "type": "array", "prefixItems": [of("string"), of("integer")] });
        for (schema, sent, meant) in [
            (of("integer"), json!(" -2 "), json!(-2)),
            (of("integer"), json!("18446744073709551615"), json!(u64::MAX)),
            (of("number"), json!("2.5"), json!(2.5)),
            (of("boolean"), json!("true"), json!(true)),
            (of("boolean"), json!("False"), json!(false)),
            (of("boolean"), json!(0), json!(false)),
            (of("string"), json!(2031), json!("2031")),
            (of("string"), json!(0), json!("0")),
            (of("string"), json!({ "b": 1, "a": [] }), json!(r#"{"b":1,"a":[]}"#)),
            (of("string"), json!([{ "a": 1 }]), json!(r#"[{"a":1}]"#)),
            (texts, json!(r#"["a", 7]"#), json!(["a", "7"])),
            (json!({ "enum": [1, 2] }), json!("2"), json!(2)),
            (json!({ "type": "string", "enum": ["1"] }), json!(1), json!("1")),
            (json!({ "type": ["integer", "null"] }), json!("null"), json!(null)),
            (word_or_count, json!("5"), json!(5)),
            (pair, json!([1, "2"]), json!(["1", 2])),
        ] {
            assert_eq!(required(&schema, sent.clone()), Some(meant), "{sent} for {schema}");
        }
    }

    #[test]
    fn nothing_is_guessed() {
        let either = |one, other| json!({ "anyOf": [one, other] });
        let with = |schema| closed(json!({ "n": schema }), &["n"]);
        for (schema, sent) in [
            (of("integer"), json!("2.5")),
            (of("integer"), json!("1,000")),
            (of("integer"), json!("007")),
            (of("integer"), json!("18446744073709551617")),
            (of("integer"), json!(true)),
            (of("integer"), json!("")),
            (of("boolean"), json!("no")),
            (of("string"), json!(null)),
            (of("string"), json!(1.1)),
            (of("string"), json!(["one", "two"])),
            (of("string"), json!({ "id": 1e20 })),
            (of("array"), json!("a, b")),
            (json!({ "type": "string", "enum": ["size"] }), json!("Size")),
            (either(of("string"), of("boolean")), json!(1)),
            (either(json!({ "type": "integer", "maximum": 9 }), of("string")), json!(10)),
            (either(json!({ "type": "string", "maxLength": 1 }), of("integer")), json!("10")),
            (either(with(of("integer")), of("string")), json!({ "m": 1 })),
            (either(with(of("boolean")), with(of("string"))), json!({ "n": 1 })),
        ] {
            assert_eq!(required(&schema, sent.clone()), None, "{sent} for {schema}");
        }
    }

    #[test]
    fn a_blank_that_the_schema_forbids_is_left_out_and_one_that_it_allows_is_kept() {
        let positive = json!({ "type": "integer", "minimum": 1 });
        for blank in [json!(null), json!(""), json!("null"), json!(0), json!("0"), json!([])] {
            assert_eq!(optional(&positive, blank.clone()), Some(json!({})), "{blank}");
            assert_eq!(required(&positive, blank), None);
        }
        assert_eq!(optional(&positive, json!(-1)), None);
        assert_eq!(optional(&of("string"), json!(false)), None);
        assert_eq!(optional(&json!({ "enum": ["a"] }), json!(0)), None);
        for (name, blank) in
            [("string", json!("")), ("string", json!("null")), ("integer", json!(0))]
        {
            assert_eq!(optional(&of(name), blank.clone()), Some(json!({ "a": blank })));
        }
    }

    #[test]
    fn references_and_choices_are_followed_and_valid_neighbours_kept() {
        let point = json!({ "$ref": "#/$defs/a~1point" });
        let mut schema = closed(
            json!({
                "points": { "type": "array", "items": { "anyOf": [point, of("null")] } },
                "a/b": { "allOf": [{ "type": "object", "additionalProperties": of("integer") }] },
                "any": {},
            }),
            &[],
        );
        schema["$defs"] = json!({ "a/point": closed(json!({ "x": of("integer"), "label": of("string") }), &["x"]) });
        let points = json!([{ "x": "1", "label": "2" }, r#"{"x": 3, "label": null}"#, null]);
        let sent = json!({ "points": points, "a/b": { "k": "4" }, "any": null });
        let points = json!([{ "x": 1, "label": "2" }, { "x": 3 }, null]);
        let meant = json!({ "points": points, "a/b": { "k": 4 }, "any": null });
        assert_eq!(read(schema, sent, true), Some(meant));
    }

    #[test]
    fn only_the_names_that_clients_add_are_ignored() {
        let schema = || closed(json!({ "sessionId": of("string"), "dryRun": of("boolean") }), &[]);
        let added = Value::from_iter(ADDED_BY_CLIENTS.map(|name| (name, "x")));
        assert_eq!(read(schema(), added.clone(), true), Some(json!({ "sessionId": "x" })));
        assert_eq!(read(json!({ "type": "object" }), added.clone(), true), Some(added));
        for unknown in
            [json!({ "dry_run": true }), json!({ "mode": null }), json!({ "action": "append" })]
        {
            assert_eq!(read(schema(), unknown, true), None);
        }
        assert_eq!(read(schema(), json!({ "action": "sendMessage" }), true), Some(json!({})));
        assert_eq!(read(schema(), json!({ "action": "read" }), false), Some(json!({})));
    }
}
