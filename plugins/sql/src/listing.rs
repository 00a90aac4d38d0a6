//! The schema as lines of text, a page at a time.

use enclos_sdk::database::{Column, Database, Engine, Table};
use enclos_sdk::{Context, Result, context};

/// A line's comment is there to recognise it by; `describe_table` has the whole.
const MAX_COMMENT_CHARS: usize = 200;

pub fn list(database: &Database, cursor: Option<&str>) -> Result<String> {
    let tables = database.tables()?;
    let engine = match database.engine() {
        Engine::Sqlite => "SQLite",
        Engine::Postgres => "PostgreSQL",
    };
    let mut heading = format!("{engine} database. Tables and views: {}.", tables.len());
    let mut lines = Vec::from_iter(tables.iter().map(|table| table_line(table, true)));
    if lines.iter().map(|line| line.chars().count() + 1).sum::<usize>() > context::max_chars() {
        heading += " For their columns, use describe_table or search_schema.";
        lines = tables.iter().map(|table| table_line(table, false)).collect();
    }
    page(heading, &lines, cursor)
}

pub fn search(database: &Database, pattern: &str, cursor: Option<&str>) -> Result<String> {
    let lowered = pattern.trim().to_lowercase();
    let matches = |name: &str, comment: &Option<String>| {
        contains(name, &lowered) || comment.as_ref().is_some_and(|text| contains(text, &lowered))
    };
    // Tables come first: a common column would otherwise bury them.
    let (mut lines, mut column_lines) = (Vec::new(), Vec::new());
    for table in database.tables()? {
        if matches(&table.name, &table.comment) {
            lines.push(table_line(&table, true));
        }
        for column in &table.columns {
            let line = || format!("{}.{}", table.name, column_text(column));
            if matches(&column.name, &column.comment)
                || lowered.contains('.') && contains(&line(), &lowered)
            {
                column_lines.push(with_comment(line(), &column.comment));
            }
        }
    }
    let heading = format!("Matching tables: {}. Columns: {}.", lines.len(), column_lines.len());
    lines.append(&mut column_lines);
    page(heading, &lines, cursor)
}

/// Whether `text` has the pieces of a lower-case `pattern`, in their order.
fn contains(text: &str, pattern: &str) -> bool {
    let text = text.to_lowercase();
    let mut pieces = pattern.split(['*', '%']);
    pieces.try_fold(&text[..], |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

fn table_line(table: &Table, with_columns: bool) -> String {
    let mut line = table.name.clone();
    if table.kind == "view" {
        line += " [view]";
    }
    if with_columns {
        line += &format!(" ({})", Vec::from_iter(table.columns.iter().map(column_text)).join(", "));
    }
    with_comment(line, &table.comment)
}

fn column_text(column: &Column) -> String {
    format!("{} {}", column.name, column.type_name).trim_end().into()
}

fn with_comment(line: String, comment: &Option<String>) -> String {
    let Some(comment) = comment else { return line };
    let comment = Vec::from_iter(comment.split_whitespace()).join(" ");
    match comment.char_indices().nth(MAX_COMMENT_CHARS) {
        Some((end, _)) => format!("{line} -- {}…", &comment[..end]),
        None => format!("{line} -- {comment}"),
    }
}

fn page(mut text: String, lines: &[String], cursor: Option<&str>) -> Result<String> {
    let start = match cursor {
        None | Some("") => 0,
        Some(cursor) => (cursor.parse().ok().filter(|start| *start < lines.len()))
            .context("`cursor` is not one that this listing gave; leave it out to start again")?,
    };
    let (mut chars, max_chars) = (0, context::max_chars());
    for (at, line) in lines.iter().enumerate().skip(start) {
        chars += line.chars().count() + 1;
        if chars > max_chars && at > start {
            let left = lines.len() - at;
            return Ok(format!("{text}\n[{left} more. To go on, pass cursor \"{at}\".]"));
        }
        text.extend(["\n", line]);
    }
    Ok(text)
}
