//! JSON to a WIT value. The schema has been checked, but cannot say everything.

use super::snake_case;
use serde_json::Value;
use std::fmt::Display;
use wasmtime::component::{Val, types::Type};

pub struct Misfit {
    /// The way from the argument down to the value, such as `.points.0`.
    pub place: String,
    pub reason: String,
}

pub fn convert(json: &Value, kind: &Type) -> Result<Val, Misfit> {
    let misfit = |reason: &str| Misfit { place: String::new(), reason: reason.into() };
    let wrong = || misfit("the value does not fit the function's type");
    let text = |json: &Value| json.as_str().map(String::from).ok_or_else(wrong);
    let items = || json.as_array().ok_or_else(wrong);
    let each = |kind: Type| -> Result<Vec<Val>, Misfit> {
        (0..items()?.len()).map(|index| part(json, index, &kind)).collect()
    };
    Ok(match kind {
        Type::Bool => Val::Bool(json.as_bool().ok_or_else(wrong)?),
        Type::U8 => Val::U8(integer(json)?),
        Type::U16 => Val::U16(integer(json)?),
        Type::U32 => Val::U32(integer(json)?),
        Type::U64 => Val::U64(integer(json)?),
        Type::S8 => Val::S8(integer(json)?),
        Type::S16 => Val::S16(integer(json)?),
        Type::S32 => Val::S32(integer(json)?),
        Type::S64 => Val::S64(integer(json)?),
        Type::Float32 => match json.as_f64().ok_or_else(wrong)? as f32 {
            real if real.is_finite() => Val::Float32(real),
            _ => return Err(misfit("the number is too large for 32 bits")),
        },
        Type::Float64 => Val::Float64(json.as_f64().ok_or_else(wrong)?),
        Type::Char => Val::Char(text(json)?.parse().map_err(|_| wrong())?),
        Type::String => Val::String(text(json)?),
        Type::List(list) => Val::List(each(list.ty())?),
        Type::FixedLengthList(list) => Val::FixedLengthList(each(list.ty())?),
        Type::Map(map) => {
            let entry = |pair| Ok((part(pair, 0, &map.key())?, part(pair, 1, &map.value())?));
            let entries = items()?.iter().enumerate();
            let entries = entries.map(|(index, pair)| entry(pair).map_err(within(index)));
            Val::Map(entries.collect::<Result<_, _>>()?)
        }
        Type::Tuple(tuple) => {
            let parts = tuple.types().enumerate().map(|(index, kind)| part(json, index, &kind));
            Val::Tuple(parts.collect::<Result<_, _>>()?)
        }
        Type::Record(record) => {
            let fields = record.fields().map(|field| {
                Ok((field.name.into(), part(json, snake_case(field.name), &field.ty)?))
            });
            Val::Record(fields.collect::<Result<_, _>>()?)
        }
        Type::Enum(_) => Val::Enum(text(json)?),
        Type::Flags(_) => Val::Flags(items()?.iter().map(text).collect::<Result<_, _>>()?),
        Type::Option(_) if json.is_null() => Val::Option(None),
        Type::Option(option) => Val::Option(match option.ty() {
            inner @ Type::Option(_) => payload(json, "some", Some(inner))?,
            inner => Some(Box::new(convert(json, &inner)?)),
        }),
        Type::Variant(variant) => {
            let case = variant.cases().find(|case| Some(case.name) == case_name(json));
            let case = case.ok_or_else(wrong)?;
            Val::Variant(case.name.into(), payload(json, case.name, case.ty)?)
        }
        Type::Result(result) => match case_name(json).ok_or_else(wrong)? {
            "ok" => Val::Result(Ok(payload(json, "ok", result.ok())?)),
            _ => Val::Result(Err(payload(json, "err", result.err())?)),
        },
        Type::Own(_) | Type::Borrow(_) | Type::Future(_) | Type::Stream(_) | Type::ErrorContext => {
            return Err(wrong());
        }
    })
}

fn part(
    json: &Value,
    key: impl serde_json::value::Index + Display,
    kind: &Type,
) -> Result<Val, Misfit> {
    convert(&json[&key], kind).map_err(within(key))
}

fn within(key: impl Display) -> impl FnOnce(Misfit) -> Misfit {
    move |misfit| Misfit { place: format!(".{key}{}", misfit.place), ..misfit }
}

/// The schema lets `1e18` through, but beyond 2^53 such a number may already have been rounded.
fn integer<T: TryFrom<i128>>(json: &Value) -> Result<T, Misfit> {
    let is_zero = json.as_f64() == Some(0.0);
    let exact = json.as_number().and_then(|number| number.as_i128()).or(is_zero.then_some(0));
    exact.and_then(|integer| integer.try_into().ok()).ok_or_else(|| Misfit {
        place: String::new(),
        reason: format!("give an integer within its bounds, in plain digits, not {json}"),
    })
}

fn case_name(json: &Value) -> Option<&str> {
    json.as_str().or_else(|| Some(json.as_object()?.keys().next()?))
}

fn payload(json: &Value, case: &str, kind: Option<Type>) -> Result<Option<Box<Val>>, Misfit> {
    kind.map(|kind| part(json, case, &kind).map(Box::new)).transpose()
}
