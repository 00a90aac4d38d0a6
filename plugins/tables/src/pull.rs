//! Copies rows from a database into a table that ends with the call.

use crate::batch::{Cell, Form};
use crate::infer::number;
use crate::insert::Inserter;
use crate::mentions::Mentions;
use crate::names::{distinct, quoted};
use crate::progress::Progress;
use enclos_sdk::database::{Database, Rows, Value};
use enclos_sdk::{Context, Result, ensure, store};

/// Of a table that is named in `FROM`. An input has only the deadline.
const MAX_TABLE_ROWS: u64 = 1_000_000;
const STAGING: &str = "main._pulled";
const ADVICE: &str = "Let the database filter or aggregate first: put its query in `inputs`, and use the input's name in FROM";

/// Copies the columns that the query may use. Gives the names of all.
pub fn table(
    database: &Database,
    name: &str,
    target: &str,
    mentions: &Mentions,
    progress: &mut Progress,
) -> Result<Vec<String>> {
    let table = database.describe(name)?;
    let too_large = || format!("it has more than {MAX_TABLE_ROWS} rows. {ADVICE}");
    // Statistics may be stale.
    ensure!(
        table.rows.or(table.estimated_rows.map(|rows| rows / 2)).unwrap_or(0) <= MAX_TABLE_ROWS,
        too_large()
    );
    let mut columns =
        Vec::from_iter(table.columns.iter().filter(|column| mentions.may_use(&column.name)));
    if columns.is_empty() {
        columns.push(table.columns.first().context("it has no column")?);
    }
    let spelt = Vec::from_iter(
        columns.iter().map(|column| column.sql_name.as_deref().unwrap_or(&column.name)),
    );
    let (from, limit) = (table.sql_name.as_ref().unwrap_or(&table.name), MAX_TABLE_ROWS + 1);
    let rows =
        database.query(&format!("SELECT {} FROM {from} LIMIT {limit}", spelt.join(", ")), &[])?;
    ensure!(copy(rows, target, progress)?.1 <= MAX_TABLE_ROWS, too_large());
    Ok(table.columns.into_iter().map(|column| column.name).collect())
}

/// Gives the names of the columns, and the number of rows.
pub fn copy(mut rows: Rows, target: &str, progress: &mut Progress) -> Result<(Vec<String>, u64)> {
    const ROWS_BETWEEN_CHECKS: u64 = 1024;
    let names = distinct(rows.columns());
    let untyped = Vec::from_iter(names.iter().map(|name| quoted(name))).join(", ");
    store::execute(&format!("BEGIN; CREATE TABLE {STAGING} ({untyped})"), &[])?;
    let (mut inserter, mut kinds) =
        (Inserter::new(STAGING, names.len()), vec![Kinds::default(); names.len()]);
    let mut count = 0;
    while let Some(values) = rows.next_values()? {
        for (value, kinds) in values.iter().zip(&mut kinds) {
            let cell = to_cell(value);
            kinds.add(cell);
            inserter.push(cell);
        }
        inserter.end_row()?;
        count += 1;
        if count % ROWS_BETWEEN_CHECKS == 0 {
            progress.add(ROWS_BETWEEN_CHECKS, || format!("Copying from a database: {count} rows"));
            ensure!(!progress.is_out_of_time(), "time ran out after {count} rows. {ADVICE}");
        }
    }
    inserter.flush()?;
    // Only now is it known which affinity would change no value.
    let typed = names
        .iter()
        .zip(kinds)
        .map(|(name, kinds)| format!("{} {}", quoted(name), kinds.affinity()));
    let typed = Vec::from_iter(typed).join(", ");
    store::execute(
        &format!(
            "CREATE TABLE {target} ({typed}); INSERT INTO {target} SELECT * FROM {STAGING}; DROP TABLE {STAGING}; COMMIT"
        ),
        &[],
    )?;
    Ok((names, count))
}

fn to_cell(value: &Value) -> Cell<'_> {
    match value {
        Value::Null => Cell::Null,
        Value::Boolean(truth) => Cell::Integer((*truth).into()),
        Value::Integer(number) => Cell::Integer(*number),
        // SQLite would make it null.
        Value::Real(number) if number.is_nan() => Cell::Text(Form::String, "NaN"),
        Value::Real(number) => Cell::Real(*number),
        Value::Decimal(digits) => {
            number::value(digits).map_or(Cell::Text(Form::Code, digits), Cell::from)
        }
        Value::Text(text) => Cell::Text(Form::String, text),
        Value::Blob(bytes) => Cell::Blob(bytes),
    }
}

#[derive(Default, Clone, Copy)]
struct Kinds {
    has_integers: bool,
    has_reals: bool,
    has_text: bool,
}

impl Kinds {
    fn add(&mut self, cell: Cell) {
        self.has_integers |= matches!(cell, Cell::Integer(_));
        self.has_reals |= matches!(cell, Cell::Real(_));
        self.has_text |= matches!(cell, Cell::Text(..));
    }

    fn affinity(self) -> &'static str {
        match (self.has_integers, self.has_reals, self.has_text) {
            (true, false, false) => "INTEGER",
            (false, true, false) => "REAL",
            (false, false, true) => "TEXT",
            _ => "BLOB",
        }
    }
}
