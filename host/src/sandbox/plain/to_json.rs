//! A WIT value to JSON.

use super::snake_case;
use serde_json::{Value, json};
use wasmtime::component::Val;

pub fn convert(value: Val) -> Value {
    match value {
        Val::Bool(flag) => flag.into(),
        Val::U8(integer) => integer.into(),
        Val::U16(integer) => integer.into(),
        Val::U32(integer) => integer.into(),
        Val::U64(integer) => integer.into(),
        Val::S8(integer) => integer.into(),
        Val::S16(integer) => integer.into(),
        Val::S32(integer) => integer.into(),
        Val::S64(integer) => integer.into(),
        // By way of its shortest digits, or 0.1 would come out as 0.10000000149011612.
        Val::Float32(real) => number(real.to_string().parse().unwrap_or(f64::NAN)),
        Val::Float64(real) => number(real),
        Val::Char(character) => character.to_string().into(),
        Val::String(text) | Val::Enum(text) => text.into(),
        Val::List(items) | Val::FixedLengthList(items) | Val::Tuple(items) => {
            items.into_iter().map(convert).collect()
        }
        Val::Map(pairs) => {
            pairs.into_iter().map(|(key, value)| json!([convert(key), convert(value)])).collect()
        }
        Val::Record(fields) => {
            let present =
                fields.into_iter().filter(|(_, value)| !matches!(value, Val::Option(None)));
            present.map(|(name, value)| (snake_case(&name), convert(value))).collect()
        }
        Val::Flags(names) => names.into(),
        Val::Option(None) => Value::Null,
        Val::Option(Some(inner)) if matches!(*inner, Val::Option(_)) => case("some", Some(inner)),
        Val::Option(Some(inner)) => convert(*inner),
        Val::Variant(name, payload) => case(&name, payload),
        Val::Result(Ok(payload)) => case("ok", payload),
        Val::Result(Err(payload)) => case("err", payload),
        // A function with one of these is not a tool.
        Val::Resource(_) | Val::Future(_) | Val::Stream(_) | Val::ErrorContext(_) => Value::Null,
    }
}

fn number(real: f64) -> Value {
    match real {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if real.is_nan() => "NaN".into(),
        _ => real.into(),
    }
}

fn case(name: &str, payload: Option<Box<Val>>) -> Value {
    payload.map_or(name.into(), |payload| Value::from_iter([(name, convert(*payload))]))
}
