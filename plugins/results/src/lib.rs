//! A page of a query's rows, as compact JSON that always fits the reply.

mod cells;

pub use cells::{Line, to_json};

use enclos_sdk::database::{Row, Rows, Value};
use enclos_sdk::{Context, Result, context, ensure};
use enclos_text::{Budget, cursor};

/// The most rows that are fetched at once, unless a page has more.
const MAX_BATCH_ROWS: usize = 4096;

/// No statement outlives its call, so a later page runs it again and passes over the earlier rows.
pub struct Page<'a> {
    sql: &'a str,
    params: String,
    cursor_name: &'a str,
    skipped: usize,
    last_sum: u32,
    notice: String,
}

impl<'a> Page<'a> {
    /// `cursor_name` is both the argument that was `given` and the key in the answer.
    pub fn of(
        sql: &'a str,
        params: &[Value],
        cursor_name: &'a str,
        given: &Option<String>,
    ) -> Result<Self> {
        let params = Line::of(params, usize::MAX / 2).json;
        let (skipped, last_sum) =
            cursor::decode(&["query", sql, &params], given)?.unwrap_or_default();
        Ok(Self { sql, params, cursor_name, skipped, last_sum, notice: String::new() })
    }

    /// Sentences for the answer's `notice`. They take at most a quarter of the reply.
    pub fn with_notice(self, notice: String) -> Self {
        Self { notice: Budget::reply().share(4).clip(notice), ..self }
    }

    /// `run` starts the statement, with batches of so many rows.
    pub fn fetch(self, run: impl FnOnce(u32) -> Result<Rows>) -> Result<String> {
        let Self { sql, params, cursor_name, skipped, last_sum, notice } = self;
        let scope = ["query", sql, &params];
        let (max_rows, max_chars) = (context::max_rows(), context::max_chars());
        // One row more than is shown tells whether there are more.
        let wanted = max_rows.saturating_add(1);
        let batch_rows = wanted.saturating_add(skipped).min(wanted.max(MAX_BATCH_ROWS));
        let mut rows = run(batch_rows as u32)?;
        let mut reply = format!("{{\"columns\":{},\"rows\":[", to_json(&rows.columns().into()));

        let last_skipped = rows
            .by_ref()
            .take(skipped)
            .try_fold((0, None), |(count, _), row| row.map(|row| (count + 1, Some(row))))?;
        ensure!(
            skipped == 0 || last_skipped.0 == skipped && checksum(last_skipped.1) == last_sum,
            "the rows have changed since that `{cursor_name}`, or come in no fixed order: start again \
         without it"
        );

        let ending = |shown: usize, next: Option<u32>, is_cut: bool| {
            let next =
                next.map(|sum| cursor::encode(&scope, &(skipped.saturating_add(shown), sum)));
            ending(skipped, shown, next.as_deref().map(|next| (cursor_name, next)), is_cut, &notice)
        };
        let start = Budget::reply().after(&reply);
        let mut left = start.after(&ending(max_rows, Some(u32::MAX), true));
        let (mut shown, mut last, mut has_more, mut is_cut) = (0, None, false, false);
        for row in rows {
            if shown == max_rows {
                has_more = true;
                break;
            }
            let row = row?;
            let mut line = Line::of(row.values(), max_chars);
            if shown == 0 && !left.fits(&line.json) {
                line = Line::fitted(row.values(), max_chars, left)
                    .context("one row does not fit in a reply; select fewer columns")?;
            }
            let text = [if shown > 0 { "," } else { "" }, &line.json].concat();
            let Some(after) = left.checked_after(&text) else {
                has_more = true;
                break;
            };
            reply += &text;
            (left, shown, last, is_cut) = (after, shown + 1, Some(row), is_cut || line.is_cut);
        }
        reply += &ending(shown, has_more.then(|| checksum(last)), is_cut);
        ensure!(
            shown > 0 || Budget::reply().bytes_only().fits(&reply),
            "the names of the columns do not fit in a reply; select fewer"
        );
        Ok(reply)
    }
}

/// Sums up the last row of a page. If the next page finds another in its place, rows have shifted.
fn checksum(row: Option<Row>) -> u32 {
    const CHARS_OF_EACH_VALUE: usize = 256;
    row.map_or(0, |row| cursor::checksum(Line::of(row.values(), CHARS_OF_EACH_VALUE).json.bytes()))
}

/// What follows the rows. `next` is the cursor's name and value, if there are more.
fn ending(
    skipped: usize,
    shown: usize,
    next: Option<(&str, &str)>,
    is_cut: bool,
    notice: &str,
) -> String {
    let rows_notice = next.map(|(name, _)| {
        let which = match skipped {
            0 => format!("the first {shown} rows"),
            _ => format!("rows {} to {}", skipped + 1, skipped as u64 + shown as u64),
        };
        format!("Only {which} are shown; aggregate, filter, or repeat the call with `{name}`.")
    });
    let cells_notice = is_cut.then(|| "Long values are cut; read on with substr().".to_owned());
    let mut notices = Vec::from_iter(rows_notice.into_iter().chain(cells_notice));
    let mut text = format!("],\"truncated\":{}", !notices.is_empty());
    notices.extend((!notice.is_empty()).then(|| notice.into()));
    if !notices.is_empty() {
        text += &format!(",\"notice\":{}", to_json(&notices.join(" ").into()));
    }
    if let Some((name, cursor)) = next {
        text += &format!(",\"{name}\":\"{cursor}\"");
    }
    text + "}"
}
