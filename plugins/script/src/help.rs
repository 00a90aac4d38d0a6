//! `help()`: a tool as the author of a script needs to know it.

use crate::explain::MODULES;
use enclos_sdk::serde_json::Value;
use enclos_sdk::toolbox;

const ROWS: &str = r#"{"columns": [str], "rows": [[value]]}, with all the rows"#;

/// What the built-in tools answer, where a script would have to guess.
const ANSWERS: [(&str, &str); 18] = [
    ("describe_table", "str of JSON, for json.loads"),
    ("directory_tree", r#"str of JSON, for json.loads: [{"name", "type", "children"}]"#),
    ("edit_file", "str: a diff"),
    ("get_file_info", "str: lines such as `size: 120` and `isFile: true`"),
    ("list_allowed_directories", "str: a heading, then one path a line"),
    ("list_directory", "str: lines of `[FILE] name` and `[DIR] name`. search_files gives paths"),
    ("list_documents", "str: lines of `path (format, size)`. search_files gives bare paths"),
    ("list_tables", "str: the dialect, then a line for each table"),
    ("query_data", ROWS),
    ("read_document", "str: all of its text"),
    ("read_file", "str: all of the text"),
    ("read_media_file", "bytes; or [bytes, note] for a picture that it has shrunk"),
    ("read_multiple_files", "str: all the files in one text. A loop of read_text_file is easier"),
    ("read_query", ROWS),
    ("read_text_file", "str: all of the text"),
    ("search_documents", "str: the ten best passages, each under `rank. path, place`"),
    ("search_files", "str: one absolute path a line, for .splitlines(); empty if none match"),
    ("search_text", "str: lines of `path:line:text`, `path` or `path:count`; empty if none match"),
];

pub struct Parameter<'a> {
    pub name: &'a str,
    schema: &'a Value,
    is_required: bool,
}

/// The required ones come first. A script has no use for a cursor.
pub fn parameters(schema: &Value) -> Vec<Parameter<'_>> {
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let fields = schema["properties"].as_object().into_iter().flatten();
    let mut parameters = Vec::from_iter(fields.map(|(name, schema)| Parameter {
        name,
        schema,
        is_required: required.iter().any(|required| required == name),
    }));
    parameters.retain(|parameter| parameter.is_required || parameter.name != "cursor");
    parameters.sort_by_key(|parameter| !parameter.is_required);
    parameters
}

pub fn signature(definition: &Value) -> String {
    let show = |Parameter { name, schema, is_required }| {
        format!("{name}: {}{}", shape(schema), if is_required { "" } else { " = ..." })
    };
    let parameters = Vec::from_iter(parameters(&definition["inputSchema"]).into_iter().map(show));
    format!("{}({})", text(&definition["name"]), parameters.join(", "))
}

pub fn describe(definition: &Value) -> String {
    let mut lines = vec![signature(definition), text(&definition["description"]).into()];
    for Parameter { name, schema, .. } in parameters(&definition["inputSchema"]) {
        lines.extend(schema["description"].as_str().map(|meaning| format!("  {name}: {meaning}")));
    }
    let known = ANSWERS.iter().find(|(name, _)| definition["name"] == *name);
    let answer = match (definition.get("outputSchema"), known) {
        (Some(schema), _) => shape(schema),
        (None, Some((_, answer))) => (*answer).into(),
        (None, None) => "str".into(),
    };
    format!("{}\nGives {answer}", lines.join("\n"))
}

pub fn overview() -> String {
    let definitions = toolbox::names().into_iter().filter_map(|name| toolbox::definition(&name));
    let tools = Vec::from_iter(definitions.map(|definition| signature(&definition))).join("\n");
    format!("{tools}\ncall_tool(name: str, arguments: dict)\nhelp(name: str)\n{MODULES}")
}

/// A JSON Schema as a Python type.
fn shape(schema: &Value) -> String {
    let either = |choices: &Value, show: fn(&Value) -> String| {
        Some(Vec::from_iter(choices.as_array()?.iter().map(show)).join(" | "))
    };
    let choices = either(&schema["enum"], Value::to_string)
        .or_else(|| either(&schema["anyOf"], shape))
        .or_else(|| either(&schema["oneOf"], shape));
    choices.unwrap_or_else(|| match text(&schema["type"]) {
        "string" => "str".into(),
        "integer" => "int".into(),
        "number" => "float".into(),
        "boolean" => "bool".into(),
        "null" => "None".into(),
        "array" => format!("[{}]", shape(&schema["items"])),
        "object" if schema["properties"].is_object() => {
            let fields = schema["properties"].as_object().into_iter().flatten();
            let fields = fields.map(|(name, schema)| format!("{name:?}: {}", shape(schema)));
            format!("{{{}}}", Vec::from_iter(fields).join(", "))
        }
        "object" => "dict".into(),
        _ => "value".into(),
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
