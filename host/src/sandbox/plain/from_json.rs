//! JSON to a WIT value. The schema has been checked, but cannot say everything.

use super::snake_case;
use serde_json::Value;
use wasmtime::component::{Val, types::Type};

pub fn convert(json: &Value, kind: &Type) -> Result<Val, String> {
    attempt(json, kind).ok_or_else(|| "the value does not fit the function's type".into())
}

fn attempt(json: &Value, kind: &Type) -> Option<Val> {
    let items = |kind: Type| {
        json.as_array()?.iter().map(|item| attempt(item, &kind)).collect::<Option<Vec<_>>>()
    };
    Some(match kind {
        Type::Bool => Val::Bool(json.as_bool()?),
        Type::U8 => Val::U8(integer(json)?),
        Type::U16 => Val::U16(integer(json)?),
        Type::U32 => Val::U32(integer(json)?),
        Type::U64 => Val::U64(integer(json)?),
        Type::S8 => Val::S8(integer(json)?),
        Type::S16 => Val::S16(integer(json)?),
        Type::S32 => Val::S32(integer(json)?),
        Type::S64 => Val::S64(integer(json)?),
        Type::Float32 => Val::Float32(Some(json.as_f64()? as f32).filter(|real| real.is_finite())?),
        Type::Float64 => Val::Float64(json.as_f64()?),
        Type::Char => Val::Char(json.as_str()?.parse().ok()?),
        Type::String => Val::String(json.as_str()?.into()),
        Type::List(list) => Val::List(items(list.ty())?),
        Type::FixedLengthList(list) => Val::FixedLengthList(items(list.ty())?),
        Type::Map(map) => {
            let pair = |pair: &Value| {
                Some((attempt(&pair[0], &map.key())?, attempt(&pair[1], &map.value())?))
            };
            Val::Map(json.as_array()?.iter().map(pair).collect::<Option<_>>()?)
        }
        Type::Tuple(tuple) => Val::Tuple(
            tuple
                .types()
                .enumerate()
                .map(|(index, part)| attempt(&json[index], &part))
                .collect::<Option<_>>()?,
        ),
        Type::Record(record) => {
            let fields = record.fields().map(|field| {
                Some((field.name.into(), attempt(&json[snake_case(field.name)], &field.ty)?))
            });
            Val::Record(fields.collect::<Option<_>>()?)
        }
        Type::Enum(_) => Val::Enum(json.as_str()?.into()),
        Type::Flags(_) => Val::Flags(
            json.as_array()?
                .iter()
                .map(|flag| Some(flag.as_str()?.into()))
                .collect::<Option<_>>()?,
        ),
        Type::Option(_) if json.is_null() => Val::Option(None),
        Type::Option(option) => {
            let inner = if let Type::Option(_) = option.ty() { &json["some"] } else { json };
            Val::Option(payload(inner, Some(option.ty()))?)
        }
        Type::Variant(variant) => {
            let name = case_name(json)?;
            let case = variant.cases().find(|case| case.name == name)?;
            Val::Variant(name.into(), payload(&json[name], case.ty)?)
        }
        Type::Result(result) => match case_name(json)? {
            "ok" => Val::Result(Ok(payload(&json["ok"], result.ok())?)),
            _ => Val::Result(Err(payload(&json["err"], result.err())?)),
        },
        Type::Own(_) | Type::Borrow(_) | Type::Future(_) | Type::Stream(_) | Type::ErrorContext => {
            return None;
        }
    })
}

fn integer<T: TryFrom<i128>>(json: &Value) -> Option<T> {
    json.as_number()?.as_i128()?.try_into().ok()
}

fn case_name(json: &Value) -> Option<&str> {
    json.as_str().or_else(|| Some(json.as_object()?.keys().next()?))
}

fn payload(json: &Value, kind: Option<Type>) -> Option<Option<Box<Val>>> {
    kind.map_or(Some(None), |kind| Some(Some(Box::new(attempt(json, &kind)?))))
}
