//! Values in the binary protocol. Dates and times read as the server itself writes them.

use crate::database::Value;
use mysql_async::consts::ColumnType::*;
use mysql_async::{Column, Value as Cell};

/// The character set of what is not text.
const BINARY: u16 = 63;

/// The most digits that a `DECIMAL` has after its point.
const MAX_SCALE: usize = 30;

pub fn from_cell(cell: Cell, column: &Column) -> Value {
    let fraction = |micros: u32| match usize::from(column.decimals()) {
        digits @ 1..=6 => format!(".{micros:06}")[..=digits].into(),
        // A computed column may not state its precision.
        _ if micros > 0 => format!(".{micros:06}"),
        _ => String::new(),
    };
    match cell {
        Cell::NULL => Value::Null,
        Cell::Int(number) => Value::Integer(number),
        Cell::UInt(number) => unsigned(number),
        // By way of its digits, so that 0.1 does not become 0.10000000149.
        Cell::Float(number) => Value::Real(number.to_string().parse().unwrap_or(number.into())),
        Cell::Double(number) => Value::Real(number),
        Cell::Date(year, month, day, hour, minute, second, micros) => {
            let date = format!("{year:04}-{month:02}-{day:02}");
            Value::Text(match column.column_type() {
                MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => date,
                _ => format!("{date} {hour:02}:{minute:02}:{second:02}{}", fraction(micros)),
            })
        }
        Cell::Time(negative, days, hours, minute, second, micros) => {
            let (sign, hours) =
                (if negative { "-" } else { "" }, u64::from(days) * 24 + u64::from(hours));
            Value::Text(format!("{sign}{hours:02}:{minute:02}:{second:02}{}", fraction(micros)))
        }
        Cell::Bytes(bytes) => from_bytes(bytes, column),
    }
}

fn from_bytes(bytes: Vec<u8>, column: &Column) -> Value {
    match column.column_type() {
        MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => {
            Value::Decimal(String::from_utf8_lossy(&bytes).into())
        }
        MYSQL_TYPE_BIT => unsigned(bytes.iter().fold(0, |bits, byte| bits << 8 | u64::from(*byte))),
        kind if kind != MYSQL_TYPE_JSON && column.character_set() == BINARY => Value::Blob(bytes),
        _ => String::from_utf8(bytes)
            .map_or_else(|invalid| Value::Blob(invalid.into_bytes()), Value::Text),
    }
}

fn unsigned(number: u64) -> Value {
    i64::try_from(number).map_or_else(|_| Value::Decimal(number.to_string()), Value::Integer)
}

/// The SQL that stands for a parameter, and what is bound to it. The driver sends all bytes as text,
/// which is not what a decimal or a blob compares like.
pub fn parameter(value: &Value) -> (String, Cell) {
    let cell = match value {
        Value::Null => Cell::NULL,
        Value::Boolean(truth) => Cell::Int((*truth).into()),
        Value::Integer(number) => Cell::Int(*number),
        Value::Real(number) => Cell::Double(*number),
        Value::Text(text) => text.into(),
        Value::Decimal(digits) => {
            let scale = match digits.split_once('.') {
                _ if digits.contains(['e', 'E']) => MAX_SCALE,
                parts => parts.map_or(0, |(_, fraction)| fraction.len().min(MAX_SCALE)),
            };
            return (format!("CAST(? AS DECIMAL(65, {scale}))"), digits.into());
        }
        Value::Blob(bytes) => {
            let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
            let hex = digits.map(|digit| b"0123456789abcdef"[usize::from(digit)]);
            return ("UNHEX(?)".into(), Cell::Bytes(hex.collect()));
        }
    };
    ("?".into(), cell)
}
