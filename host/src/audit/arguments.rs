//! A call's arguments, small enough to log and without passwords.

use crate::redact;
use serde_json::{Map, Value};

const MAX_STRING_CHARS: usize = 1000;
const MAX_BYTES: usize = 8000;
/// A list or an object gives each of its first members at least this much, so that one long value
/// cannot push out the path beside it.
const MIN_SHARE_BYTES: usize = 200;

/// It keeps its shape, and says where it is cut.
pub fn capped(arguments: &Value) -> Value {
    let whole = shrink(arguments, 2 * MAX_BYTES, false);
    if size(&whole) <= MAX_BYTES { whole } else { shrink(arguments, MAX_BYTES / 2, false) }
}

/// Masks first: a cut could take away what shows that a password is one.
pub fn cut(text: &str) -> String {
    shorten(redact::in_data(text, false), text.len(), usize::MAX)
}

fn shorten(masked: String, length: usize, max_bytes: usize) -> String {
    let by_chars = masked.char_indices().nth(MAX_STRING_CHARS).map_or(masked.len(), |(end, _)| end);
    match masked.floor_char_boundary(by_chars.min(max_bytes)) {
        end if end < masked.len() => format!("{}… ({length} bytes in all)", &masked[..end]),
        _ => masked,
    }
}

fn shrink(value: &Value, budget: usize, is_path: bool) -> Value {
    match value {
        Value::String(text) => shorten(redact::in_data(text, is_path), text.len(), budget).into(),
        Value::Array(items) => {
            let (mut kept, mut left) = (Vec::new(), budget);
            for item in items {
                if left < MIN_SHARE_BYTES.min(budget) {
                    kept.push(format!("… ({} items in all)", items.len()).into());
                    break;
                }
                kept.push(shrink(item, left, is_path));
                left = left.saturating_sub(kept.last().map_or(0, size));
            }
            kept.into()
        }
        Value::Object(fields) => shrink_object(fields, budget).into(),
        other => other.clone(),
    }
}

fn shrink_object(fields: &Map<String, Value>, budget: usize) -> Map<String, Value> {
    // Paths, then scalars and short texts, take what they need. The rest share what is left.
    let mut order = Vec::from_iter(fields.iter().enumerate());
    order.sort_by_key(|(_, (key, value))| {
        let length = if value.is_array() || value.is_object() {
            usize::MAX
        } else {
            value.as_str().map_or(0, str::len)
        };
        (!names_a_path(key), length)
    });
    let (mut kept, mut left) = (Vec::new(), budget);
    for (index, (key, value)) in order {
        if left == 0 {
            kept.push((usize::MAX, "(cut)".into(), format!("{} keys in all", fields.len()).into()));
            break;
        }
        let share = if names_a_path(key) { left / 2 } else { left / (fields.len() - kept.len()) };
        let is_secret = value.is_string() && key.to_lowercase().ends_with("password");
        let value = if is_secret {
            redact::MASK.into()
        } else {
            shrink(value, share.max(MIN_SHARE_BYTES.min(left)), names_a_path(key))
        };
        let key = shorten(key.clone(), key.len(), MIN_SHARE_BYTES);
        left = left.saturating_sub(key.len() + 3 + size(&value));
        kept.push((index, key, value));
    }
    kept.sort_by_key(|(index, ..)| *index);
    kept.into_iter().map(|(_, key, value)| (key, value)).collect()
}

fn names_a_path(key: &str) -> bool {
    matches!(key, "path" | "paths" | "source" | "destination")
}

fn size(value: &Value) -> usize {
    value.to_string().len() + 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_path_survives_whatever_comes_before_it() {
        let edits = vec![json!({ "oldText": "x".repeat(5000), "newText": "y".repeat(5000) }); 50];
        let mut arguments = json!({ "edits": edits });
        (0..2000).for_each(|number| arguments[format!("padding{number}")] = "z".repeat(300).into());
        arguments["path"] = "/srv/a.md".into();
        let logged = capped(&arguments);
        assert_eq!(
            (&logged["path"], &logged["(cut)"]),
            (&json!("/srv/a.md"), &json!("2002 keys in all"))
        );
        assert!(logged.to_string().len() < MAX_BYTES);

        let logged = capped(&json!({ "edits": edits, "path": "a.md", "dryRun": true }));
        assert_eq!(Vec::from_iter(logged.as_object().unwrap().keys()), ["edits", "path", "dryRun"]);
        assert_eq!(logged["edits"].as_array().unwrap().last().unwrap(), "… (50 items in all)");
    }

    #[test]
    fn what_fits_is_kept_as_it_was_sent() {
        let arguments = json!({ "b": [1, "two", { "c": null }], "a": "é".repeat(1000) });
        assert_eq!(capped(&arguments).to_string(), arguments.to_string());
    }

    #[test]
    fn only_the_secret_is_masked() {
        for (sent, logged) in [
            ("host=db;password=hunter2;user=me", "host=db;password=***;user=me"),
            ("PASSWORD=\"two words\" next", "PASSWORD=*** next"),
            ("{\"a\":\"password=hunter2\",\"b\":1}", "{\"a\":\"password=***\",\"b\":1}"),
            ("password=a/b+c\tnext\r\n", "password=***\tnext\r\n"),
            ("where password='x' or 1", "where password=*** or 1"),
            ("password='x\nkept 'quote'", "password=***\nkept 'quote'"),
        ] {
            assert_eq!(cut(sent), logged);
        }
        assert_eq!(
            capped(&json!({ "path": "password=x/../a.md" }))["path"],
            "password=***/../a.md"
        );
    }
}
