//! Compiles, checks, binds and steps a plugin's statement.

use super::error::Error;
use super::session::Session;
use super::{SYNTAX, describe};
use crate::database::hints::{Unknown, unqualified};
use crate::database::value::Filling;
use crate::database::{self, Batch, MAX_ROW_BYTES, Value, tokens};
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::types::ValueRef;
use rusqlite::{Row, Rows, Statement};

pub fn prepare<'a>(
    session: &'a Session,
    sql: &str,
    params: &[Value],
) -> Result<Statement<'a>, Error> {
    let mut statements = rusqlite::Batch::new(&session.connection, sql);
    let first =
        statements.next().map_err(|error| with_hint(session, sql, session.explain(error)))?;
    let mut statement = first.ok_or_else(database::Error::no_statement)?;
    if !matches!(statements.next(), Ok(None)) {
        return Err(database::Error::several_statements().into());
    }
    // The authorizer hears of a `VACUUM` only once it is running.
    if !statement.readonly() || statement.column_count() == 0 {
        return Err(database::Error::not_a_read().into());
    }
    if let Some(readable) = &session.readable {
        let denial = readable.denial(&session.connection, without_explain(sql));
        if let Some(denial) = denial.map_err(|error| session.explain(error))? {
            return Err(denial.into());
        }
    }
    bind(&mut statement, params)?;
    Ok(statement)
}

/// The statement itself. A plan names indexes and betrays sizes, so it is checked like the query.
fn without_explain(sql: &str) -> &str {
    let is_prefix = |token: &tokens::Token<'_>| {
        [";", "explain", "query", "plan"].iter().any(|word| token.is(word))
    };
    let first = SYNTAX.code(sql).find(|token| !is_prefix(token));
    first.map_or(sql, |token| &sql[token.start..])
}

fn with_hint(session: &Session, sql: &str, error: Error) -> Error {
    let Error::Statement(cause @ database::Error::Invalid(message)) = &error else { return error };
    if message.starts_with("unsafe use of ") {
        let advice = "SQLite does not let a view do that; write the view's SQL in the query itself";
        return database::Error::Invalid(format!("{message}: {advice}")).into();
    }
    let unknown = if let Some(name) = message.strip_prefix("no such table: ") {
        Unknown::Table(unqualified(name).into())
    } else if let Some(name) = message.strip_prefix("no such column: ") {
        let name = name.split(" - should this be").next().unwrap_or(name);
        Unknown::Column(unqualified(name.trim_matches('"')).into())
    } else {
        return error;
    };
    match describe::tables(session) {
        Ok(tables) => unknown.explain(cause, sql, &SYNTAX, tables).into(),
        Err(error) => error,
    }
}

pub fn bind(statement: &mut Statement<'_>, params: &[Value]) -> Result<(), Error> {
    let numbers = parameter_numbers(statement)?;
    let wanted = numbers.iter().copied().max().unwrap_or(0);
    if wanted != params.len() {
        return Err(database::Error::wrong_parameter_count(wanted, params.len()).into());
    }
    for (slot, number) in (1_usize..).zip(numbers) {
        statement.raw_bind_parameter(slot, to_sqlite(&params[number - 1]))?;
    }
    Ok(())
}

/// Which parameter each slot takes. To SQLite `$2` is a name, and has the first slot if it comes first.
pub fn parameter_numbers(statement: &Statement<'_>) -> Result<Vec<usize>, database::Error> {
    let number = |slot| match statement.parameter_name(slot) {
        None => Ok(slot),
        Some(name) => (name[1..].parse().ok().filter(|number| *number > 0)).ok_or_else(|| {
            database::Error::Invalid(format!("write parameters as $1, $2 and so on, not as {name}"))
        }),
    };
    (1..=statement.parameter_count()).map(number).collect()
}

fn to_sqlite(value: &Value) -> ValueRef<'_> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Boolean(truth) => ValueRef::Integer(i64::from(*truth)),
        Value::Integer(number) => ValueRef::Integer(*number),
        Value::Real(number) => ValueRef::Real(*number),
        // As the same digits would be read in a statement: text compares above every number.
        Value::Decimal(digits) => (digits.parse().map(ValueRef::Integer))
            .or_else(|_| digits.parse().map(ValueRef::Real))
            .unwrap_or(ValueRef::Text(digits.as_bytes())),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Blob(bytes) => ValueRef::Blob(bytes),
    }
}

pub(in crate::database) fn next_batch(
    rows: &mut Rows<'_>,
    width: usize,
    batch_rows: u32,
    explain: impl Fn(rusqlite::Error) -> Error,
) -> Result<Batch, Error> {
    let mut batch = Filling::new(batch_rows);
    while !batch.is_full() {
        match rows.next().map_err(&explain)? {
            Some(row) => batch.push(copy_row(row, width)?)?,
            None => return Ok(batch.finish(true)),
        }
    }
    Ok(batch.finish(false))
}

fn copy_row(row: &Row<'_>, width: usize) -> Result<Vec<Value>, Error> {
    // Counted before each copy, because the heap limit covers only SQLite's side.
    let mut bytes = 0;
    let cells = (0..width).map(|column| {
        let cell = row.get_ref(column)?;
        if let ValueRef::Text(contents) | ValueRef::Blob(contents) = cell {
            bytes += contents.len();
        }
        Ok(match cell {
            _ if bytes > MAX_ROW_BYTES => return Err(database::Error::row_too_large().into()),
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => Value::Integer(number),
            ValueRef::Real(number) => Value::Real(number),
            ValueRef::Text(text) => String::from_utf8(text.into())
                .map_or_else(|invalid| Value::Blob(invalid.into_bytes()), Value::Text),
            ValueRef::Blob(contents) => Value::Blob(contents.into()),
        })
    });
    cells.collect()
}
