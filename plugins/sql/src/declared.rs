//! The one tool behind every `[queries.NAME]`. The host lists it under each query's name and
//! schema, with the statement in the settings.

use enclos_results::Page;
use enclos_sdk::database::{Database, Value};
use enclos_sdk::serde_json::{Map, Value as Json, json};
use enclos_sdk::{Result, bail, context, data, tool};

#[data]
struct Declaration {
    sql: String,
    /// The arguments to bind, in the order of `$1`, `$2` and so on.
    params: Vec<Param>,
    /// The name of the argument that takes a cursor.
    cursor: String,
}

#[data]
struct Param {
    name: String,
    #[serde(rename = "type")]
    kind: String,
}

/// Run a query that the operator declared.
#[tool(needs = "database", schema = any_object)]
pub fn declared_query(args: Map<String, Json>) -> Result<String> {
    let Declaration { sql, params, cursor } = context::settings()?;
    let values =
        params.iter().map(|param| to_value(param, args.get(&param.name).unwrap_or(&Json::Null)));
    let values = values.collect::<Result<Vec<_>>>()?;
    let given = args.get(&cursor).and_then(Json::as_str).map(Into::into);
    let database = Database::only()?;
    Page::of(&sql, &values, &cursor, &given)?
        .fetch(|batch_rows| Ok(database.query_in_batches(&sql, &values, batch_rows)?))
}

fn any_object() -> Json {
    json!({ "type": "object", "properties": {} })
}

fn to_value(Param { name, kind }: &Param, argument: &Json) -> Result<Value> {
    Ok(match argument {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Boolean(*truth),
        Json::String(text) => Value::Text(text.clone()),
        Json::Number(number) => match (number.as_i64(), number.as_f64()) {
            // Or half of 7 would be 3. An integer that a float would round stays as it is.
            (_, Some(real)) if kind == "number" && real.abs() < 1e15 => Value::Real(real),
            (Some(integer), _) => Value::Integer(integer),
            // JSON Schema counts 7.0 as an integer, and some clients send every number so.
            (_, Some(real)) if real.fract() == 0.0 && real.abs() < 1e15 => {
                Value::Integer(real as i64)
            }
            (_, Some(real)) if number.is_f64() => Value::Real(real),
            _ => Value::Decimal(number.to_string()),
        },
        Json::Array(_) | Json::Object(_) => bail!("`{name}` must be a string, number or boolean"),
    })
}
