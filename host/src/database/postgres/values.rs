//! Values travel as text both ways, so every type reads as PostgreSQL itself writes it.

use crate::database::value::Filling;
use crate::database::{Error, Rows, Value};
use bytes::BytesMut;
use std::fmt::Write;
use tokio_postgres::Row;
use tokio_postgres::types::{Format, FromSql, IsNull, ToSql, Type, to_sql_checked};

type Cause = Box<dyn std::error::Error + Sync + Send>;

pub fn parse(text: &str, column: &Type) -> Value {
    let typed = match *column {
        Type::BOOL => Some(Value::Boolean(text == "t")),
        Type::INT2 | Type::INT4 | Type::INT8 | Type::OID => text.parse().ok().map(Value::Integer),
        Type::FLOAT4 | Type::FLOAT8 => text.parse().ok().map(Value::Real),
        // Not `NaN` or `Infinity`.
        Type::NUMERIC if text.ends_with(|last: char| last.is_ascii_digit()) => {
            Some(Value::Decimal(text.into()))
        }
        Type::BYTEA => text.strip_prefix("\\x").and_then(from_hex).map(Value::Blob),
        _ => None,
    };
    typed.unwrap_or_else(|| Value::Text(text.into()))
}

fn from_hex(hex: &str) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let (pairs, _) = hex.as_bytes().as_chunks();
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}

/// A parameter behaves like the same value written as a literal: text takes the type that its
/// place calls for, such as a date or a UUID.
pub fn typed(params: &[Value]) -> impl Iterator<Item = (Parameter<'_>, Type)> {
    params.iter().map(|value| {
        let literal = match value {
            Value::Null | Value::Text(_) => Type::UNKNOWN,
            Value::Boolean(_) => Type::BOOL,
            Value::Integer(number) if i32::try_from(*number).is_ok() => Type::INT4,
            Value::Integer(_) => Type::INT8,
            Value::Real(_) => Type::FLOAT8,
            Value::Decimal(_) => Type::NUMERIC,
            Value::Blob(_) => Type::BYTEA,
        };
        (Parameter(value), literal)
    })
}

#[derive(Debug)]
pub struct Parameter<'a>(&'a Value);

impl ToSql for Parameter<'_> {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Cause> {
        match self.0 {
            Value::Null => return Ok(IsNull::Yes),
            Value::Boolean(truth) => write!(out, "{truth}")?,
            Value::Integer(number) => write!(out, "{number}")?,
            Value::Real(number) => write!(out, "{number:e}")?,
            Value::Decimal(text) | Value::Text(text) => out.extend_from_slice(text.as_bytes()),
            Value::Blob(bytes) => out.extend_from_slice(bytes),
        }
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        if matches!(self.0, Value::Blob(_)) { Format::Binary } else { Format::Text }
    }

    to_sql_checked!();
}

/// The answer to `EXPLAIN` or `SHOW`.
pub fn printed_rows(printed: &[Row]) -> Result<Rows, Error> {
    let mut batch = Filling::new(u32::MAX);
    for row in printed {
        batch.push((0..row.len()).map(|column| row.get::<_, Printed>(column).0).collect())?;
    }
    let columns = printed.iter().take(1).flat_map(Row::columns);
    Ok(Rows::new(columns.map(|column| column.name().into()).collect(), batch.finish(true), None))
}

/// Text, JSON or XML, whose binary form is the text.
struct Printed(Value);

impl FromSql<'_> for Printed {
    fn from_sql(_: &Type, raw: &[u8]) -> Result<Self, Cause> {
        Ok(Self(Value::Text(String::from_utf8_lossy(raw).into())))
    }

    fn from_sql_null(_: &Type) -> Result<Self, Cause> {
        Ok(Self(Value::Null))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}
