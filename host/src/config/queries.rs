//! `[queries.NAME]`: SQL that the operator wrote, offered as a tool.

use serde::Deserialize;
use serde_json::{Map, Value, json};

pub struct Query {
    pub name: String,
    /// The file and line, for errors that only the database can find.
    pub origin: String,
    pub database: String,
    pub description: String,
    pub sql: String,
    pub params: Vec<Param>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Param {
    pub name: String,
    #[serde(rename = "type")]
    kind: Kind,
    description: Option<String>,
    default: Option<Value>,
    #[serde(rename = "enum")]
    choices: Option<Vec<Value>>,
}

#[derive(Clone, Copy, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    String,
    Integer,
    Number,
    Boolean,
}

impl Param {
    /// What is wrong with it, and the fix.
    pub(super) fn fault(&self) -> Option<(String, &'static str)> {
        let fits = |value: &Value| match self.kind {
            Kind::String => value.is_string(),
            Kind::Integer => value.is_i64(),
            Kind::Number => value.is_number(),
            Kind::Boolean => value.is_boolean(),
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
            let keywords = [
                ("type", Some(json!(param.kind))),
                ("description", param.description.clone().map(Value::from)),
                ("enum", param.choices.clone().map(Value::from)),
                ("default", param.default.clone()),
            ];
            (
                param.name.clone(),
                keywords.into_iter().filter_map(|(key, value)| Some((key, value?))).collect(),
            )
        };
        let required = self.params.iter().filter(|param| param.default.is_none());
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
        let params = Vec::from_iter(self.params.iter().map(|param| &param.name));
        json!({ "sql": self.sql, "params": params, "cursor": self.cursor_name() })
    }
}
