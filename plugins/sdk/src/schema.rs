//! Derives JSON Schemas that every MCP client accepts: no `$ref`, `$schema`, type arrays, boolean
//! schemas or unknown formats.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Map, Value, json};

pub fn schema_of<T: JsonSchema>() -> Value {
    // Leaving an argument out says "none", so its schema need not offer null too.
    derive::<T>(SchemaSettings::draft2020_12().with_transform(RecursiveTransform(drop_null)))
}

pub fn settings_schema_of<T: JsonSchema>() -> Value {
    let mut schema = schema_of::<T>();
    // A mistyped key must not pass for an absent one. A flattened enum lists its keys elsewhere.
    let open = ["additionalProperties", "allOf", "anyOf", "oneOf"];
    if open.iter().all(|keyword| schema.get(keyword).is_none()) {
        schema["additionalProperties"] = false.into();
    }
    schema
}

pub fn output_schema_of<T: JsonSchema>() -> Value {
    derive::<T>(SchemaSettings::draft2020_12().for_serialize())
}

fn derive<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let settings = settings.with_transform(RecursiveTransform(make_portable));
    finish(settings.into_generator().into_root_schema_for::<T>())
}

fn finish(mut root: Schema) -> Value {
    let keywords = root.ensure_object();
    for noise in ["title", "description", "$defs"] {
        keywords.shift_remove(noise);
    }
    keywords.entry("properties").or_insert(json!({}));
    root.into()
}

fn drop_null(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if let Some(Value::Array(types)) = keywords.get_mut("type") {
        types.retain(|name| name != "null");
    }
    if let Some(Value::Array(values)) = keywords.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if keywords.get("default") == Some(&Value::Null) {
        keywords.shift_remove("default");
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = &mut choices[..] {
            let only = std::mem::take(only);
            keywords.shift_remove("anyOf");
            for (key, value) in only {
                keywords.entry(key).or_insert(value);
            }
        }
    }
}

fn make_portable(schema: &mut Schema) {
    // `additionalProperties: false` is the one boolean that clients know.
    if schema.as_bool() == Some(false) {
        return;
    }
    let keywords = schema.ensure_object();
    // Only a recursive type still has one. Its inner levels go unchecked.
    keywords.shift_remove("$ref");
    if keywords.get("format").and_then(Value::as_str).is_some_and(is_number_format) {
        keywords.shift_remove("format");
    }
    // No item follows a tuple's last, but some clients refuse an array without `items`.
    if let Some(parts) = keywords.get("prefixItems").cloned() {
        keywords.entry("items").or_insert(json!({ "anyOf": parts }));
    }
    if let Some(Value::Array(types)) = keywords.get("type").cloned() {
        split_types(keywords, types);
    }
    merge_constants(keywords);
}

fn is_number_format(format: &str) -> bool {
    ["int", "uint", "float", "double"].iter().any(|prefix| format.starts_with(prefix))
}

fn split_types(keywords: &mut Map<String, Value>, types: Vec<Value>) {
    if let [only] = &types[..] {
        keywords["type"] = only.clone();
        return;
    }
    let mut choices: Vec<Value> = types.iter().map(|name| json!({ "type": name })).collect();
    keywords.shift_remove("type");
    if let Some(array) = choices.iter_mut().find(|choice| choice["type"] == "array")
        && let Some(items) = keywords.shift_remove("items")
    {
        array["items"] = items;
    }
    keywords.insert("anyOf".into(), choices.into());
}

/// An enum whose variants have doc comments comes as a `oneOf`. Models do better with `enum`.
fn merge_constants(keywords: &mut Map<String, Value>) {
    let Some(Value::Array(choices)) = keywords.get("oneOf") else { return };
    let mut values = Vec::new();
    let mut lines =
        Vec::from_iter(keywords.get("description").and_then(Value::as_str).map(Into::into));
    for choice in choices {
        match (&choice["const"], &choice["enum"]) {
            (Value::String(value), _) => {
                values.push(Value::from(value.as_str()));
                lines.extend(choice["description"].as_str().map(|text| format!("{value}: {text}")));
            }
            (_, Value::Array(more)) if choice["type"] == "string" => values.extend(more.clone()),
            _ => return,
        }
    }
    keywords.shift_remove("oneOf");
    keywords.insert("type".into(), "string".into());
    keywords.insert("enum".into(), values.into());
    if !lines.is_empty() {
        keywords.insert("description".into(), lines.join("\n").into());
    }
}

#[cfg(test)]
#[allow(dead_code)]
mod tests {
    use super::*;

    #[derive(JsonSchema)]
    #[serde(rename_all = "lowercase")]
    enum Order {
        /// By name.
        Name,
        Size,
    }

    #[derive(JsonSchema)]
    struct Sample {
        count: Option<u32>,
        /// How to sort.
        order: Option<Order>,
        tags: Option<Vec<String>>,
        children: Vec<Sample>,
    }

    #[test]
    fn an_input_schema_offers_no_null_and_no_reference() {
        let schema = schema_of::<Sample>();
        let properties = &schema["properties"];
        assert_eq!(properties["count"], json!({ "type": "integer", "minimum": 0 }));
        assert_eq!(properties["order"]["enum"], json!(["size", "name"]));
        assert_eq!(properties["order"]["description"], "How to sort.\nname: By name.");
        assert_eq!(properties["tags"], json!({ "type": "array", "items": { "type": "string" } }));
        assert_eq!(schema["required"], json!(["children"]));
        assert!(!schema.to_string().contains('$'), "{schema}");
    }

    #[test]
    fn an_output_schema_allows_null_without_a_type_array() {
        let tags = &output_schema_of::<Sample>()["properties"]["tags"];
        let array = json!({ "type": "array", "items": { "type": "string" } });
        assert_eq!(*tags, json!({ "anyOf": [array, { "type": "null" }] }));
    }
}
