//! Between Python's values and JSON.

use enclos_sdk::serde_json::{Number, Value};
use monty_types::{MontyDate, MontyObject as Python};

pub fn from_json(value: Value) -> Python {
    match value {
        Value::Null => Python::None,
        Value::Bool(truth) => Python::Bool(truth),
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(integer), _) => Python::Int(integer),
            (_, Some(large)) => Python::BigInt(large.into()),
            _ => Python::Float(number.as_f64().unwrap_or(f64::NAN)),
        },
        Value::String(text) => Python::String(text),
        Value::Array(items) => Python::List(items.into_iter().map(from_json).collect()),
        Value::Object(fields) => Python::Dict(
            fields
                .into_iter()
                .map(|(key, value)| (Python::String(key), from_json(value)))
                .collect(),
        ),
    }
}

/// The error ends a sentence about the argument.
pub fn to_json(value: Python) -> Result<Value, String> {
    Ok(match value {
        Python::None => Value::Null,
        Python::Bool(truth) => truth.into(),
        Python::Int(integer) => integer.into(),
        Python::BigInt(large) => u64::try_from(large).map_err(|_| "is too large a number")?.into(),
        Python::Float(real) => Number::from_f64(real).ok_or("is not a finite number")?.into(),
        Python::String(text) | Python::Path(text) => text.into(),
        Python::Date(MontyDate { year, month, day }) => {
            format!("{year:04}-{month:02}-{day:02}").into()
        }
        Python::List(items)
        | Python::Tuple(items)
        | Python::Set(items)
        | Python::FrozenSet(items)
        | Python::NamedTuple { values: items, .. } => {
            items.into_iter().map(to_json).collect::<Result<_, _>>()?
        }
        Python::Dict(pairs) => {
            let field = |(key, value): (Python, _)| Ok((key.to_string(), to_json(value)?));
            Value::Object(pairs.into_iter().map(field).collect::<Result<_, String>>()?)
        }
        Python::Bytes(_) => return Err("holds bytes: make them text with .decode()".into()),
        other => {
            let kind = other.type_name();
            return Err(format!("holds a {kind}: make it a str, a number, a list or a dict"));
        }
    })
}
