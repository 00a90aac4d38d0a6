//! `[queries.NAME]`: SQL that the operator wrote, offered as a tool.

use crate::database::{Declared, ParamType};
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub struct Query {
    pub name: String,
    /// The file and line, for errors that only the database can find.
    pub origin: String,
    pub database: String,
    pub description: String,
    pub statement: Declared,
    pub params: Vec<Param>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Param {
    pub name: String,
    #[serde(rename = "type")]
    kind: ParamType,
    #[serde(default)]
    nullable: bool,
    description: Option<String>,
    default: Option<Value>,
    #[serde(rename = "enum")]
    choices: Option<Vec<Value>>,
}

impl Param {
    /// Its type, if it can be null.
    pub(super) fn nullable_type(&self) -> Option<ParamType> {
        self.nullable.then_some(self.kind)
    }

    /// What is wrong with it, and the fix.
    pub(super) fn mistake(&self) -> Option<(String, &'static str)> {
        let fits = |value: &Value| match self.kind {
            ParamType::String => value.is_string(),
            ParamType::Integer => value.is_i64(),
            ParamType::Number => value.is_number(),
            ParamType::Boolean => value.is_boolean(),
        };
        let name = &self.name;
        if name.is_empty()
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        {
            return Some((
                format!("\"{name}\" cannot name a parameter"),
                "use only ASCII letters, digits, `_` and `-`",
            ));
        }
        if let Some(value) =
            self.default.iter().chain(self.choices.iter().flatten()).find(|value| !fits(value))
        {
            let message = format!(
                "parameter \"{name}\" has the type {}, but one of its values is {value}",
                json!(self.kind)
            );
            return Some((message, "change the value or the type; a date goes in quotes"));
        }
        match (&self.choices, &self.default) {
            (Some(choices), _) if choices.is_empty() => {
                Some((format!("parameter \"{name}\" allows no value"), "fill `enum`, or remove it"))
            }
            (Some(choices), Some(default)) if !choices.contains(default) => Some((
                format!("the default of parameter \"{name}\" is not in its `enum`"),
                "add it there",
            )),
            _ => None,
        }
    }
}

impl Query {
    pub fn input_schema(&self) -> Value {
        let property = |param: &Param| {
            let null = param.nullable.then_some(Value::Null);
            let kind = if param.nullable { json!([param.kind, "null"]) } else { json!(param.kind) };
            let keywords = [
                ("type", Some(kind)),
                ("description", param.description.clone().map(Value::from)),
                (
                    "enum",
                    param.choices.clone().map(|choices| choices.into_iter().chain(null).collect()),
                ),
                ("default", param.default.clone()),
            ];
            (
                param.name.clone(),
                keywords.into_iter().filter_map(|(key, value)| Some((key, value?))).collect(),
            )
        };
        let required =
            self.params.iter().filter(|param| param.default.is_none() && !param.nullable);
        let mut properties: Map<_, _> = self.params.iter().map(property).collect();
        let cursor = json!({ "type": "string", "description": "From a cut reply, to go on." });
        properties.insert(self.cursor_name(), cursor);
        json!({
            "type": "object",
            "properties": properties,
            "required": Vec::from_iter(required.map(|param| &param.name)),
            "additionalProperties": false,
        })
    }

    /// The argument that pages the rows. It gives way to the operator's own parameters.
    fn cursor_name(&self) -> String {
        let mut name = String::from("cursor");
        while self.params.iter().any(|param| param.name == name) {
            name.insert_str(0, "page_");
        }
        name
    }

    pub fn defaults(&self) -> Map<String, Value> {
        self.params
            .iter()
            .filter_map(|param| Some((param.name.clone(), param.default.clone()?)))
            .collect()
    }

    /// For the `sql` plugin's `declared_query`.
    pub fn settings(&self) -> Value {
        let bound = self.statement.bound.iter().map(|place| &self.params[*place]);
        let params =
            Vec::from_iter(bound.map(|param| json!({ "name": param.name, "type": param.kind })));
        json!({ "sql": self.statement.sql, "params": params, "cursor": self.cursor_name() })
    }
}
