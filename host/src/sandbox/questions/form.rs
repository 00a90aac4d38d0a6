//! What a plugin may put in a form. A plugin has no network, but it could have a person carry data
//! out for it by opening a link, or pass its form off as the server's.

use super::{APPROVE_FIELD, Question};
use crate::text::one_line;
use serde_json::{Map, Value, json};
use unicode_normalization::UnicodeNormalization;

const MAX_MESSAGE_BYTES: usize = 2000;
const MAX_MESSAGE_LINES: usize = 20;
const MAX_SCHEMA_BYTES: usize = 16 << 10;
const MAX_FIELDS: usize = 32;

/// Those that MCP gives a field. None can refer to another schema or run a pattern.
const KEYWORDS: [&str; 16] = [
    "type",
    "title",
    "description",
    "default",
    "format",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "enum",
    "enumNames",
    "oneOf",
    "items",
    "minItems",
    "maxItems",
    "uniqueItems",
];
/// A URL, and the links of Markdown and HTML.
const LINK_MARKS: [&str; 7] = ["://", "](", "]:", "][", "href", "src=", "&#"];
const SCHEMES: [&str; 8] = ["http", "https", "mailto", "tel", "sms", "data", "file", "javascript"];
/// Clients make a link of a bare name under these.
const DOMAINS: [&str; 12] =
    ["com", "net", "org", "io", "dev", "app", "ai", "co", "me", "info", "biz", "xyz"];

pub fn check(plugin: &str, message: &str, schema: &str) -> Result<Question, String> {
    if message.len() > MAX_MESSAGE_BYTES || message.lines().count() > MAX_MESSAGE_LINES {
        return Err(format!(
            "a form's message may hold {MAX_MESSAGE_BYTES} bytes and {MAX_MESSAGE_LINES} lines"
        ));
    }
    if schema.len() > MAX_SCHEMA_BYTES {
        return Err(format!("a form's schema may hold {} KiB", MAX_SCHEMA_BYTES >> 10));
    }
    let schema = serde_json::from_str(schema).map_err(|error| format!("the schema: {error}"))?;
    let mut schema = flat(schema)?;
    if has_link(message) || any_text(&schema, &has_link) {
        return Err("a form may not hold a link or a web address".into());
    }
    escape_labels(&mut schema);
    // Every line is quoted, so that none can pass for the server's own.
    let quoted = String::from_iter(message.lines().map(|line| format!("\n> {}", one_line(line))));
    let message = format!("The plugin \"{}\" asks:{quoted}", one_line(plugin));
    Ok(Question::Form { message, schema })
}

/// `None` if `given` is not the answer to a form.
pub fn read_answer(schema: &Value, given: &Value) -> Option<Result<Value, String>> {
    let action = given["action"].as_str()?;
    if action != "accept" {
        return Some(Ok(json!({ "action": action })));
    }
    let mut fields = given["content"].as_object().cloned().unwrap_or_default();
    fields.retain(|name, value| schema["properties"].get(name).is_some() && !value.is_null());
    let content = Value::Object(fields);
    let fits = jsonschema::validator_for(schema).map_err(|error| error.to_string()).and_then(
        |validator| validator.validate(&content).map_err(|error| error.masked().to_string()),
    );
    Some(match fits {
        Ok(()) => Ok(json!({ "action": action, "content": content })),
        Err(reason) => Err(format!("the client's answer does not fit the form: {reason}")),
    })
}

/// The schema's fields and their `required`, with nothing else.
fn flat(schema: Value) -> Result<Value, String> {
    let fields = schema["properties"].as_object().filter(|_| schema["type"] == "object");
    // Some clients accept a form with no field without showing it.
    let fields =
        fields.filter(|fields| (1..=MAX_FIELDS).contains(&fields.len())).ok_or_else(|| {
            format!("a form's schema must be an object with 1 to {MAX_FIELDS} `properties`")
        })?;
    for (name, field) in fields {
        if name.trim().eq_ignore_ascii_case(APPROVE_FIELD) {
            return Err(format!("the field `{APPROVE_FIELD}` is kept for the server's own form"));
        }
        if !field.as_object().is_some_and(is_flat_field) {
            return Err(format!(
                "the field `{}` must be a string, a number, a boolean or a choice, with only the \
                 keywords that MCP gives forms",
                one_line(name)
            ));
        }
    }
    let required = schema.get("required").cloned().unwrap_or(json!([]));
    let is_field = |name: &Value| name.as_str().is_some_and(|name| fields.contains_key(name));
    if !required.as_array().is_some_and(|names| names.iter().all(is_field)) {
        return Err("`required` must list fields of the form".into());
    }
    Ok(json!({ "type": "object", "properties": fields, "required": required }))
}

fn is_flat_field(field: &Map<String, Value>) -> bool {
    let has_only = |schema: &Value, keywords: &[&str]| {
        schema.as_object().is_some_and(|keys| keys.keys().all(|key| keywords.contains(&&**key)))
    };
    let are_options = |options: &Value| {
        let is_option = |option| has_only(option, &["const", "title"]);
        options.as_array().is_some_and(|options| options.iter().all(is_option))
    };
    let is_choice = |items: &Value| {
        has_only(items, &["type", "enum", "anyOf", "description"])
            && items.get("anyOf").map_or(items["enum"].is_array(), are_options)
    };
    let has_flat_type = match field.get("type").and_then(Value::as_str) {
        Some("string" | "number" | "integer" | "boolean") => !field.contains_key("items"),
        Some("array") => field.get("items").is_some_and(is_choice),
        _ => false,
    };
    has_flat_type
        && field.keys().all(|key| KEYWORDS.contains(&&**key))
        && field.get("oneOf").is_none_or(are_options)
}

fn any_text(value: &Value, test: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::Array(items) => items.iter().any(|item| any_text(item, test)),
        Value::Object(fields) => {
            fields.iter().any(|(key, field)| test(key) || any_text(field, test))
        }
        _ => false,
    }
}

fn escape_labels(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(escape_labels),
        Value::Object(keywords) => {
            for (keyword, value) in keywords {
                match (keyword.as_str(), value) {
                    ("title" | "description", Value::String(text)) => {
                        *text = one_line(&text.replace('\n', " "));
                    }
                    (_, value) => escape_labels(value),
                }
            }
        }
        _ => {}
    }
}

/// Whether a client might show any of `text` as something to open.
fn has_link(text: &str) -> bool {
    let is_invisible = |letter| {
        matches!(letter, '\\' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
    };
    let text = String::from_iter(text.nfkc().filter(|letter| !is_invisible(*letter)));
    let text = text.to_lowercase().replace('。', ".");
    let is_gap = |letter: char| letter.is_whitespace() || "()[]{}\"'`*,;=|>".contains(letter);
    LINK_MARKS.iter().any(|mark| text.contains(mark)) || text.split(is_gap).any(is_address)
}

fn is_address(word: &str) -> bool {
    // In angle brackets, Markdown takes any scheme.
    let is_bracketed = word.split_once('<').is_some_and(|(_, inner)| inner.contains([':', '@']));
    let word = word.trim_start_matches(|letter: char| !letter.is_alphanumeric() && letter != '/');
    let word = word.trim_end_matches(['.', ':', '?', '!', '_']);
    let has_scheme = word.split_once(':').is_some_and(|(scheme, _)| SCHEMES.contains(&scheme));
    let rest = word.strip_prefix("//").unwrap_or(word);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == ':');
    let is_host = host.rsplit_once('.').is_some_and(|(_, domain)| {
        let is_word = domain.chars().count() >= 2 && domain.chars().all(char::is_alphabetic);
        DOMAINS.contains(&domain) || (is_word && authority.len() < rest.len())
    });
    is_bracketed || has_scheme || is_host || word.contains("www.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_a_client_could_open_is_a_link() {
        for link in [
            "see HTTPS://a.example",
            "vscode://file",
            "[here](x)",
            "[1]: x",
            "<a href=x>",
            "<vscode:extension/x>",
            "www.a.example",
            "secret.example.com.",
            "see:example.com:8080",
            "(a.example/secret)",
            "//a.example?secret",
            "mailto:a",
            "ann@example.org",
            "https:\\/\\/a",
            "ｈｔｔｐｓ：／／a",
            "a.exam\u{200b}ple/x",
        ] {
            assert!(has_link(link), "{link}");
        }
        for text in [
            "Replace notes.md, or src/main.rs?",
            "/home/ann/my.project/a.txt",
            "Which file: a or b?",
            "Is 1.5/2 < 3, e.g. at 10:30?",
            "~/.config/app",
        ] {
            assert!(!has_link(text), "{text}");
        }
    }

    #[test]
    fn an_answer_holds_only_the_forms_fields_and_fits_them() {
        let schema = json!({ "type": "object", "properties": { "n": { "type": "integer" } } });
        let read = |action, content| {
            read_answer(&schema, &json!({ "action": action, "content": content }))
        };
        let accepted = json!({ "action": "accept", "content": { "n": 1 } });
        assert_eq!(read("accept", json!({ "n": 1, "more": 2 })), Some(Ok(accepted)));
        assert_eq!(read("decline", json!({ "n": 1 })), Some(Ok(json!({ "action": "decline" }))));
        assert!(read("accept", json!({ "n": "one" })).unwrap().is_err());
        assert_eq!(read_answer(&schema, &json!({ "roots": [] })), None);
    }
}
