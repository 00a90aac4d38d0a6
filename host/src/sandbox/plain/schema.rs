//! The JSON Schema of a WIT type. `from_json` and `to_json` follow the same mapping.

use super::snake_case;
use serde_json::{Map, Value, json};
use wasmtime::component::types::{ComponentFunc, Type};

/// The schema, or why there can be none.
type Mapped = Result<Value, String>;

pub fn of_function(name: &str, function: &ComponentFunc) -> Mapped {
    if name.starts_with('[') {
        return Err("it belongs to a resource, and no state outlives a call".into());
    }
    for result in function.results() {
        of(&result).map_err(|reason| format!("its result holds {reason}"))?;
    }
    object(function.params()).map_err(|reason| format!("a parameter holds {reason}"))
}

fn of(kind: &Type) -> Mapped {
    let integer =
        |least: i64, most: u64| json!({ "type": "integer", "minimum": least, "maximum": most });
    Ok(match kind {
        Type::Bool => json!({ "type": "boolean" }),
        Type::U8 => integer(0, u8::MAX.into()),
        Type::U16 => integer(0, u16::MAX.into()),
        Type::U32 => integer(0, u32::MAX.into()),
        Type::U64 => integer(0, u64::MAX),
        Type::S8 => integer(i8::MIN.into(), i8::MAX as u64),
        Type::S16 => integer(i16::MIN.into(), i16::MAX as u64),
        Type::S32 => integer(i32::MIN.into(), i32::MAX as u64),
        Type::S64 => integer(i64::MIN, i64::MAX as u64),
        Type::Float32 | Type::Float64 => json!({ "type": "number" }),
        Type::Char => json!({ "type": "string", "minLength": 1, "maxLength": 1 }),
        Type::String => json!({ "type": "string" }),
        Type::List(list) => json!({ "type": "array", "items": of(&list.ty())? }),
        Type::FixedLengthList(list) => {
            json!({ "type": "array", "items": of(&list.ty())?, "minItems": list.len(), "maxItems": list.len() })
        }
        Type::Map(map) => {
            json!({ "type": "array", "items": tuple([map.key(), map.value()].into_iter())? })
        }
        Type::Tuple(parts) => tuple(parts.types())?,
        Type::Record(record) => object(record.fields().map(|field| (field.name, field.ty)))?,
        Type::Enum(cases) => choice(cases.names()),
        Type::Flags(flags) => {
            json!({ "type": "array", "items": choice(flags.names()), "uniqueItems": true })
        }
        Type::Option(option) => json!({ "anyOf": [some(&option.ty())?, { "type": "null" }] }),
        Type::Variant(variant) => cases(variant.cases().map(|case| (case.name, case.ty)))?,
        Type::Result(result) => cases([("ok", result.ok()), ("err", result.err())].into_iter())?,
        Type::Own(_) | Type::Borrow(_) => {
            return Err("a resource, and no state outlives a call".into());
        }
        Type::Future(_) | Type::Stream(_) | Type::ErrorContext => {
            return Err("a WASI 0.3 type".into());
        }
    })
}

/// A present option is its value, unless that is an option too: null could not tell them apart.
fn some(inner: &Type) -> Mapped {
    Ok(if let Type::Option(_) = inner { tagged("some", of(inner)?) } else { of(inner)? })
}

fn choice<'a>(names: impl Iterator<Item = &'a str>) -> Value {
    json!({ "type": "string", "enum": Vec::from_iter(names) })
}

fn tagged(name: &str, payload: Value) -> Value {
    json!({ "type": "object", "properties": { name: payload }, "required": [name], "additionalProperties": false })
}

fn cases<'a>(cases: impl Iterator<Item = (&'a str, Option<Type>)>) -> Mapped {
    let schema = |(name, payload): (&str, Option<Type>)| match payload {
        Some(payload) => of(&payload).map(|payload| tagged(name, payload)),
        None => Ok(choice([name].into_iter())),
    };
    Ok(json!({ "anyOf": cases.map(schema).collect::<Result<Vec<_>, _>>()? }))
}

fn tuple(types: impl Iterator<Item = Type>) -> Mapped {
    let parts = types.map(|part| of(&part)).collect::<Result<Vec<_>, _>>()?;
    // No item follows the prefix, but some clients refuse an array without `items`.
    let last = parts.last().cloned().unwrap_or(json!({}));
    let items =
        if parts.iter().all(|part| *part == last) { last } else { json!({ "anyOf": parts }) };
    Ok(
        json!({ "type": "array", "prefixItems": parts, "items": items, "minItems": parts.len(), "maxItems": parts.len() }),
    )
}

fn object<'a>(fields: impl Iterator<Item = (&'a str, Type)>) -> Mapped {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (name, kind) in fields {
        let schema = match &kind {
            Type::Option(option) => some(&option.ty())?,
            _ => {
                required.push(snake_case(name));
                of(&kind)?
            }
        };
        properties.insert(snake_case(name), schema);
    }
    Ok(
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false }),
    )
}
