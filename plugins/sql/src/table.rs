//! A query's rows as compact JSON that always fits the reply, so that the host never cuts it.

use base64::prelude::{BASE64_STANDARD, Engine};
use enclos_sdk::database::{Database, Value};
use enclos_sdk::{Result, context, ensure, serde_json};
use std::fmt::Write;

/// Beyond this a JavaScript client would round an integer.
const MAX_EXACT_INTEGER: u64 = 1 << 53;

/// Room for the closing keys and the longest notice.
const ENDING_CHARS: usize = 256;

/// Room for what a cut cell says about itself.
const CUT_CELL_CHARS: usize = 48;

/// A cell may always take this much, however many share the reply.
const MIN_CELL_CHARS: usize = 200;

/// Base64 tells a model little and costs it much.
const MAX_BLOB_CHARS: usize = 1024;

pub fn run(database: &Database, sql: &str, params: &[Value]) -> Result<String> {
    let max_rows = context::max_rows();
    // One row more than is shown tells whether there are more.
    let batch_rows = u32::try_from(max_rows).unwrap_or(u32::MAX).saturating_add(1);
    let rows = database.query_in_batches(sql, params, batch_rows)?;
    let mut reply = format!("{{\"columns\":{},\"rows\":[", serde_json::to_string(rows.columns())?);

    // The reply is escaped once more on its way out, and a character takes up to four bytes.
    let limit = context::max_reply_chars().min(context::max_reply_bytes() / 4);
    let mut room = limit.saturating_sub(ENDING_CHARS + reply.chars().count());
    let max_chars = context::max_chars();
    let (mut shown, mut more_rows, mut cut_cells) = (0, false, false);
    for row in rows {
        if shown == max_rows {
            more_rows = true;
            break;
        }
        let row = row?;
        let mut line = Line::of(row.values(), max_chars)?;
        if line.chars >= room {
            // A later row can be asked for again; the first must be made to fit.
            let share = (room / row.values().len().max(1)).saturating_sub(CUT_CELL_CHARS);
            if shown == 0 || share >= MIN_CELL_CHARS {
                line = Line::of(row.values(), share.min(max_chars))?;
            }
        }
        if line.chars >= room {
            ensure!(shown > 0, "one row does not fit in a reply; select fewer columns");
            more_rows = true;
            break;
        }
        reply.extend([if shown > 0 { "," } else { "" }, &line.json]);
        room -= line.chars + 1;
        cut_cells |= line.is_cut;
        shown += 1;
    }

    write!(reply, "],\"truncated\":{}", more_rows || cut_cells)?;
    let rows_notice = more_rows.then(|| {
        format!("Only the first {shown} rows are shown; aggregate, filter, or page with OFFSET.")
    });
    let cells_notice = cut_cells.then(|| "Long values are cut; read on with substr().".to_owned());
    let notices = Vec::from_iter(rows_notice.into_iter().chain(cells_notice));
    if !notices.is_empty() {
        write!(reply, ",\"notice\":\"{}\"", notices.join(" "))?;
    }
    Ok(reply + "}")
}

/// One row as a JSON array.
struct Line {
    json: String,
    chars: usize,
    is_cut: bool,
}

impl Line {
    fn of(values: &[Value], cell_chars: usize) -> Result<Self> {
        let mut line = Self { json: "[".into(), chars: 0, is_cut: false };
        for (at, value) in values.iter().enumerate() {
            line.json.push_str(if at > 0 { "," } else { "" });
            line.push(value, cell_chars)?;
        }
        line.json.push(']');
        line.chars = line.json.chars().count();
        Ok(line)
    }

    fn push(&mut self, value: &Value, cell_chars: usize) -> Result<()> {
        let json = &mut self.json;
        match value {
            Value::Null => json.push_str("null"),
            Value::Boolean(truth) => write!(json, "{truth}")?,
            Value::Integer(number) if number.unsigned_abs() <= MAX_EXACT_INTEGER => {
                write!(json, "{number}")?;
            }
            Value::Integer(number) => write!(json, "\"{number}\"")?,
            Value::Real(number) if number.is_finite() => *json += &serde_json::to_string(number)?,
            Value::Real(number) if number.is_nan() => json.push_str("\"NaN\""),
            Value::Real(number) if *number > 0.0 => json.push_str("\"Infinity\""),
            Value::Real(_) => json.push_str("\"-Infinity\""),
            Value::Decimal(text) | Value::Text(text) => match start_within(text, cell_chars) {
                None => *json += &serde_json::to_string(text)?,
                Some(start) => {
                    self.is_cut = true;
                    let cut = format!("{start}… [cut: {} characters in all]", text.chars().count());
                    *json += &serde_json::to_string(&cut)?;
                }
            },
            Value::Blob(bytes) => {
                let kept = bytes.len().min(cell_chars.min(MAX_BLOB_CHARS) / 4 * 3);
                self.is_cut |= kept < bytes.len();
                let base64 = BASE64_STANDARD.encode(&bytes[..kept]);
                write!(json, "{{\"bytes\":{},\"base64\":\"{base64}\"}}", bytes.len())?;
            }
        }
        Ok(())
    }
}

/// As much of `text` as takes `max_chars` once it is escaped; `None` if all of it does.
fn start_within(text: &str, max_chars: usize) -> Option<&str> {
    let mut chars = 0;
    let (end, _) = text.char_indices().find(|(_, letter)| {
        chars += match letter {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            '\0'..' ' => 6,
            _ => 1,
        };
        chars > max_chars
    })?;
    Some(&text[..end])
}
