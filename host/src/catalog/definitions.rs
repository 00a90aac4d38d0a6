//! Reads what a plugin describes. Only known keys of the right types go on to clients, since one
//! bad definition can make a client drop every tool.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

const MAX_NAME_BYTES: usize = 64;

#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(from = "Vec<Need>")]
pub struct Needs {
    pub read: bool,
    pub write: bool,
    pub database: bool,
    pub history: bool,
    pub tools: bool,
    pub ask: bool,
    pub sample: bool,
    pub store: bool,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Need {
    Read,
    Write,
    Database,
    History,
    Tools,
    Ask,
    Sample,
    Store,
}

impl From<Vec<Need>> for Needs {
    fn from(needs: Vec<Need>) -> Self {
        let has = |need| needs.contains(&need);
        Self {
            read: has(Need::Read),
            write: has(Need::Write),
            database: has(Need::Database),
            history: has(Need::History),
            tools: has(Need::Tools),
            ask: has(Need::Ask),
            sample: has(Need::Sample),
            store: has(Need::Store),
        }
    }
}

impl Needs {
    pub fn union(self, other: Self) -> Self {
        Self {
            read: self.read || other.read,
            write: self.write || other.write,
            database: self.database || other.database,
            history: self.history || other.history,
            tools: self.tools || other.tools,
            ask: self.ask || other.ask,
            sample: self.sample || other.sample,
            store: self.store || other.store,
        }
    }
}

/// What a definition asks for.
#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(default)]
pub struct Declared {
    /// Without these it is not offered.
    pub needs: Needs,
    pub wants: Needs,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub input_schema: Value,
    pub output_schema: Option<Value>,
    #[serde(default)]
    pub annotations: Hints,
    #[serde(flatten)]
    pub declared: Declared,
    #[serde(default, rename = "takesTurns")]
    pub is_exclusive: bool,
}

/// `readOnlyHint` and `openWorldHint` are the host's to give.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hints {
    pub destructive_hint: Option<bool>,
    pub idempotent_hint: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub name: String,
    pub uri: Option<String>,
    pub uri_template: Option<String>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub mime_type: Option<String>,
    #[serde(flatten)]
    pub declared: Declared,
    #[serde(default)]
    pub listable: bool,
    pub with_tool: Option<String>,
}

#[derive(Deserialize)]
pub struct Prompt {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    #[serde(default)]
    pub arguments: Vec<PromptArgument>,
    #[serde(flatten)]
    pub declared: Declared,
}

#[derive(Deserialize, Serialize)]
pub struct PromptArgument {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default)]
    pub required: bool,
}

pub fn parse<T: DeserializeOwned>(definition: &Value) -> Result<T, String> {
    T::deserialize(definition).map_err(|error| format!("its definition is invalid: {error}"))
}

pub fn check_name(name: &str) -> Result<(), String> {
    let is_portable =
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_portable && (1..=MAX_NAME_BYTES).contains(&name.len()) {
        return Ok(());
    }
    Err(format!("its name must be 1 to {MAX_NAME_BYTES} ASCII letters, digits, `_` and `-`"))
}

/// An object of the keys that have a value.
pub fn object<const N: usize>(keys: [(&str, Value); N]) -> Value {
    keys.into_iter().filter(|(_, value)| !value.is_null()).collect()
}
