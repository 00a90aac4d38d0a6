//! One row of a query as a JSON array, with its long values cut.

use base64::prelude::{BASE64_STANDARD, Engine};
use enclos_sdk::database::Value;
use enclos_sdk::paths;
use enclos_sdk::serde_json::{self, Value as Json, json};
use enclos_text::Budget;

/// Beyond this a JavaScript client would round an integer.
const MAX_EXACT_INTEGER: u64 = 1 << 53;

/// Base64 tells a model little and costs it much.
const MAX_BLOB_CHARS: usize = 1024;

/// What a cut value says about itself takes about this much.
const CUT_MARK_CHARS: usize = 40;

pub struct Line {
    pub json: String,
    pub is_cut: bool,
}

impl Line {
    /// No value has more than `max_chars`.
    pub fn of(values: &[Value], max_chars: usize) -> Self {
        Self::with_share(values, max_chars, max_chars)
    }

    /// The row with its longest values cut as little as it takes to fit, if that can be done.
    pub fn fitted(values: &[Value], max_chars: usize, budget: Budget) -> Option<Self> {
        let attempt = |share| {
            Some(Self::with_share(values, max_chars, share)).filter(|line| budget.fits(&line.json))
        };
        let (mut best, mut low, mut high) = (attempt(0)?, 0, max_chars.min(budget.bytes));
        while low < high {
            let share = (low + high).div_ceil(2);
            match attempt(share) {
                Some(line) => (best, low) = (line, share),
                None => high = share - 1,
            }
        }
        Some(best)
    }

    fn with_share(values: &[Value], max_chars: usize, share: usize) -> Self {
        let mut is_cut = false;
        let cells = values.iter().map(|value| match value {
            Value::Null => Json::Null,
            Value::Boolean(truth) => json!(truth),
            Value::Integer(number) if number.unsigned_abs() <= MAX_EXACT_INTEGER => json!(number),
            Value::Integer(number) => json!(number.to_string()),
            Value::Real(number) if number.is_finite() => json!(number),
            Value::Real(number) if number.is_nan() => json!("NaN"),
            Value::Real(number) if *number > 0.0 => json!("Infinity"),
            Value::Real(_) => json!("-Infinity"),
            Value::Decimal(text) | Value::Text(text) => {
                // Cutting off less than the mark takes would gain nothing.
                if start_within(text, max_chars.min(share + CUT_MARK_CHARS)).len() == text.len() {
                    return json!(text);
                }
                is_cut = true;
                let start = start_within(text, share);
                json!(format!("{start}… [cut: {} characters in all]", text.chars().count()))
            }
            Value::Blob(bytes) => {
                let kept = bytes.len().min(share.min(MAX_BLOB_CHARS) / 4 * 3);
                is_cut |= kept < bytes.len();
                json!({ "bytes": bytes.len(), "base64": BASE64_STANDARD.encode(&bytes[..kept]) })
            }
        });
        let json = to_json(&cells.collect());
        Self { json, is_cut }
    }
}

/// Compact, and on one line for any reader.
pub fn to_json(value: &Json) -> String {
    paths::escape_controls(&serde_json::to_string(value).unwrap_or_default()).into()
}

/// As much of `text` as takes `max_chars` once it is escaped.
fn start_within(text: &str, max_chars: usize) -> &str {
    let mut chars = 0;
    let over = text.char_indices().find(|(_, letter)| {
        chars += match letter {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            '\0'..' ' => 6,
            _ => 1,
        };
        chars > max_chars
    });
    over.map_or(text, |(end, _)| &text[..end])
}
