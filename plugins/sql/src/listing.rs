//! The schema as lines of text, a page at a time.

use enclos_sdk::database::{Column, Database, Table};
use enclos_sdk::paths::{escape_controls, one_line};
use enclos_sdk::{Result, context};
use enclos_text::{Budget, Rows, cursor};

/// A line's comment is there to recognise it by; `describe_table` has the whole.
const MAX_COMMENT_CHARS: usize = 200;

pub fn list(database: &Database, cursor: &Option<String>) -> Result<String> {
    let tables = database.tables()?;
    let mut heading =
        format!("{} database. Tables and views: {}.", database.dialect(), tables.len());
    let mut lines = Vec::from_iter(tables.iter().map(|table| table_line(table, true)));
    if !Budget::document().fits(&lines.join("\n")) {
        heading += " For their columns, use describe_table or search_schema.";
        lines = tables.iter().map(|table| table_line(table, false)).collect();
    }
    page(&["list_tables"], heading, &lines, cursor)
}

pub fn search(database: &Database, pattern: &str, cursor: &Option<String>) -> Result<String> {
    let lowered = pattern.trim().to_lowercase();
    let matches = |name: &str, comment: &Option<String>| {
        contains(name, &lowered) || comment.as_ref().is_some_and(|text| contains(text, &lowered))
    };
    // Tables come first: a common column would otherwise bury them.
    let (mut lines, mut column_lines) = (Vec::new(), Vec::new());
    let budget = Budget::document().bytes_only();
    for table in database.tables()? {
        if matches(&table.name, &table.comment) {
            let line = Some(table_line(&table, true)).filter(|line| budget.fits(line));
            lines.push(line.unwrap_or_else(|| table_line(&table, false)));
        }
        for column in &table.columns {
            let line =
                || format!("{}.{}", as_typed(&table.name, &table.sql_name), column_text(column));
            if matches(&column.name, &column.comment)
                || lowered.contains('.') && contains(&line(), &lowered)
            {
                column_lines.push(with_comment(line(), &column.comment));
            }
        }
    }
    let heading = format!("Matching tables: {}. Columns: {}.", lines.len(), column_lines.len());
    lines.append(&mut column_lines);
    page(&["search_schema", pattern], heading, &lines, cursor)
}

/// Whether `text` has the pieces of a lower-case `pattern`, in their order.
fn contains(text: &str, pattern: &str) -> bool {
    let text = text.to_lowercase();
    let mut pieces = pattern.split(['*', '%']);
    pieces.try_fold(&text[..], |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

fn table_line(table: &Table, with_columns: bool) -> String {
    let mut line = as_typed(&table.name, &table.sql_name);
    if table.kind == "view" {
        line += " [view]";
    }
    if with_columns {
        line += &format!(" ({})", Vec::from_iter(table.columns.iter().map(column_text)).join(", "));
    }
    with_comment(line, &table.comment)
}

fn column_text(column: &Column) -> String {
    format!("{} {}", as_typed(&column.name, &column.sql_name), escape_controls(&column.type_name))
        .trim_end()
        .into()
}

/// A name as a query must spell it, on one row.
fn as_typed(name: &str, sql_name: &Option<String>) -> String {
    sql_name.as_deref().map_or_else(|| one_line(name), escape_controls).into()
}

fn with_comment(line: String, comment: &Option<String>) -> String {
    let Some(comment) = comment else { return line };
    let comment = Vec::from_iter(comment.split_whitespace()).join(" ");
    let comment = escape_controls(&comment);
    match comment.char_indices().nth(MAX_COMMENT_CHARS) {
        Some((end, _)) => format!("{line} -- {}…", &comment[..end]),
        None => format!("{line} -- {comment}"),
    }
}

fn page(
    scope: &[&str],
    heading: String,
    lines: &[String],
    given: &Option<String>,
) -> Result<String> {
    let first = cursor::decode(scope, given)?.unwrap_or(0);
    let mut rows = Rows::default().with_max_chars(context::max_chars()).with_heading(heading);
    for (index, line) in lines.iter().enumerate().skip(first) {
        if !rows.push(line, index) {
            break;
        }
    }
    Ok(rows.finish(|next| {
        let Some((_, index)) = next else { return String::new() };
        let (left, cursor) = (lines.len() - index, cursor::encode(scope, index));
        format!("\n[{left} more. To go on, pass cursor \"{cursor}\".]")
    }))
}
