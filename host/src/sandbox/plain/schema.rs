//! The JSON Schema of a WIT type. `from_json` and `to_json` follow the same mapping.

use super::docs::Docs;
use super::snake_case;
use serde_json::{Map, Value, json};
use wasmtime::component::types::{ComponentFunc, Type};

/// The schema, or why there can be none.
type Mapped = Result<Value, String>;

pub struct Schemas<'a>(pub &'a Docs);

impl Schemas<'_> {
    pub fn of_function(&self, name: &str, function: &ComponentFunc) -> Mapped {
        if name.starts_with('[') {
            return Err("it belongs to a resource, and no state outlives a call".into());
        }
        for result in function.results() {
            self.of(&result).map_err(|reason| format!("its result holds {reason}"))?;
        }
        let params = function.params().map(|(name, kind)| (name, kind, None));
        self.object(params).map_err(|reason| format!("a parameter holds {reason}"))
    }

    fn of(&self, kind: &Type) -> Mapped {
        let names = match kind {
            Type::Enum(cases) => cases.names().collect(),
            Type::Flags(flags) => flags.names().collect(),
            Type::Variant(variant) => variant.cases().map(|case| case.name).collect(),
            _ => Vec::new(),
        };
        let docs = self.0.of_type(kind);
        let cases =
            names.into_iter().filter_map(|name| Some(format!("{name}: {}", docs.of(name)?)));
        let lines = Vec::from_iter(docs.own().map(String::from).into_iter().chain(cases));
        Ok(described(self.shape(kind)?, &lines.join("\n")))
    }

    fn shape(&self, kind: &Type) -> Mapped {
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
            Type::List(list) => json!({ "type": "array", "items": self.of(&list.ty())? }),
            Type::FixedLengthList(list) => exactly(list.len() as usize, self.of(&list.ty())?),
            Type::Map(map) => {
                json!({ "type": "array", "items": self.tuple([map.key(), map.value()])? })
            }
            Type::Tuple(parts) => self.tuple(parts.types())?,
            Type::Record(record) => {
                let docs = self.0.of_type(kind);
                self.object(
                    record.fields().map(|field| (field.name, field.ty, docs.of(field.name))),
                )?
            }
            Type::Enum(cases) => choice(cases.names()),
            Type::Flags(flags) => {
                json!({ "type": "array", "items": choice(flags.names()), "uniqueItems": true })
            }
            Type::Option(option) => {
                json!({ "anyOf": [self.some(&option.ty())?, { "type": "null" }] })
            }
            Type::Variant(variant) => {
                self.cases(variant.cases().map(|case| (case.name, case.ty)))?
            }
            Type::Result(result) => self.cases([("ok", result.ok()), ("err", result.err())])?,
            Type::Own(_) | Type::Borrow(_) => {
                return Err("a resource, and no state outlives a call".into());
            }
            Type::Future(_) | Type::Stream(_) | Type::ErrorContext => {
                return Err("a WASI 0.3 type".into());
            }
        })
    }

    /// A present option is its value, unless that is an option too: null could not tell them apart.
    fn some(&self, inner: &Type) -> Mapped {
        let schema = self.of(inner)?;
        Ok(if let Type::Option(_) = inner { tagged("some", schema) } else { schema })
    }

    fn cases<'a>(&self, cases: impl IntoIterator<Item = (&'a str, Option<Type>)>) -> Mapped {
        let schema = |(name, payload): (&str, Option<Type>)| match payload {
            Some(payload) => self.of(&payload).map(|payload| tagged(name, payload)),
            None => Ok(choice([name])),
        };
        Ok(json!({ "anyOf": cases.into_iter().map(schema).collect::<Result<Vec<_>, _>>()? }))
    }

    fn tuple(&self, types: impl IntoIterator<Item = Type>) -> Mapped {
        let parts = types.into_iter().map(|part| self.of(&part)).collect::<Result<Vec<_>, _>>()?;
        if let Some(first) = parts.first().filter(|first| parts.iter().all(|part| part == *first)) {
            return Ok(exactly(parts.len(), first.clone()));
        }
        // No item follows the prefix, but some clients refuse an array without `items`.
        let mut schema = exactly(parts.len(), json!({ "anyOf": parts }));
        schema["prefixItems"] = parts.into();
        Ok(schema)
    }

    fn object<'a>(&self, fields: impl Iterator<Item = (&'a str, Type, Option<&'a str>)>) -> Mapped {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for (name, kind, comment) in fields {
            let schema = match &kind {
                Type::Option(option) => self.some(&option.ty())?,
                _ => {
                    required.push(snake_case(name));
                    self.of(&kind)?
                }
            };
            properties.insert(snake_case(name), described(schema, comment.unwrap_or_default()));
        }
        Ok(closed(properties, required))
    }
}

/// Puts `text` before whatever description the schema has.
fn described(mut schema: Value, text: &str) -> Value {
    if !text.is_empty() {
        let earlier = schema["description"].as_str();
        schema["description"] =
            earlier.map_or(text.into(), |more| format!("{text}\n{more}")).into();
    }
    schema
}

fn choice<'a>(names: impl IntoIterator<Item = &'a str>) -> Value {
    json!({ "type": "string", "enum": Vec::from_iter(names) })
}

fn exactly(count: usize, items: Value) -> Value {
    json!({ "type": "array", "items": items, "minItems": count, "maxItems": count })
}

fn tagged(name: &str, payload: Value) -> Value {
    closed(Map::from_iter([(name.into(), payload)]), vec![name.into()])
}

fn closed(properties: Map<String, Value>, required: Vec<String>) -> Value {
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}
