use crate::PIXEL;
use enclos_sdk::context::{Level, log, progress};
use enclos_sdk::serde_json::{Value, json};
use enclos_sdk::{Content, Contents, Result, arguments, bail, tool};
use std::{thread::sleep, time::Duration};

const PAUSE: Duration = Duration::from_millis(50);

/// Answer with text.
#[tool]
pub fn test_simple_text() -> String {
    "This is a simple text response for testing.".into()
}

/// Answer with an image.
#[tool]
pub fn test_image_content() -> Content {
    Content::image("image/png", PIXEL)
}

/// Answer with a sound.
#[tool]
pub fn test_audio_content() -> Content {
    Content::audio("audio/wav", include_bytes!("silence.wav"))
}

/// Answer with a resource's contents.
#[tool]
pub fn test_embedded_resource() -> Content {
    let contents = Contents::text("text/plain", "This is an embedded resource content.");
    Content::resource("test://embedded-resource", contents)
}

/// Answer with text, an image and a resource's contents.
#[tool]
pub fn test_multiple_content_types() -> Vec<Content> {
    let data = json!({ "test": "data", "value": 123 }).to_string();
    vec![
        Content::text("Multiple content types test:"),
        test_image_content(),
        Content::resource(
            "test://mixed-content-resource",
            Contents::text("application/json", data),
        ),
    ]
}

/// Fail.
#[tool]
pub fn test_error_handling() -> Result<()> {
    bail!("This tool intentionally returns an error for testing")
}

/// Log three lines, some time apart.
#[tool]
pub fn test_tool_with_logging() -> String {
    log(Level::Info, "Tool execution started");
    for line in ["Tool processing data", "Tool execution completed"] {
        sleep(PAUSE);
        log(Level::Info, line);
    }
    "Logged.".into()
}

/// Log one line at each level, at once.
#[tool]
pub fn test_logging_tool() -> String {
    for level in [Level::Debug, Level::Info, Level::Warning, Level::Error] {
        log(level, "One line at this level");
    }
    "Logged.".into()
}

/// Report progress three times.
#[tool]
pub fn test_tool_with_progress() -> String {
    progress(0.0, Some(100.0), None);
    for done in [50.0, 100.0] {
        sleep(PAUSE);
        progress(done, Some(100.0), None);
    }
    "Done.".into()
}

#[arguments]
pub struct Routed {
    /// Over HTTP, the client repeats it in a header.
    #[schemars(extend("x-mcp-header" = "Region"))]
    region: String,
}

/// Answer with the region.
#[tool]
pub fn test_custom_header(args: Routed) -> String {
    args.region
}

/// Tool with JSON Schema 2020-12 features
#[tool(schema = contact_schema)]
pub fn json_schema_2020_12_tool(contact: Value) -> String {
    contact.to_string()
}

fn contact_schema() -> Value {
    let text = json!({ "type": "string" });
    let needs = |name: &str| json!({ "required": [name] });
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {
            "address": {
                "$anchor": "addressDef",
                "type": "object",
                "properties": { "street": text, "city": text },
            },
        },
        "properties": {
            "name": text,
            "address": { "$ref": "#/$defs/address" },
            "contactMethod": { "type": "string", "enum": ["phone", "email"] },
            "phone": text,
            "email": text,
        },
        "allOf": [{ "anyOf": [needs("phone"), needs("email")] }],
        "if": {
            "properties": { "contactMethod": { "const": "phone" } },
            "required": ["contactMethod"],
        },
        "then": needs("phone"),
        "else": needs("email"),
        "additionalProperties": false,
    })
}

#[arguments]
pub struct Wait {
    /// How long, in milliseconds.
    ms: u64,
}

/// Report that the call has begun, then wait.
#[tool]
pub fn wait(args: Wait) -> String {
    progress(0.0, None, Some("begun"));
    sleep(Duration::from_millis(args.ms));
    "Waited.".into()
}

#[arguments]
pub struct Show {
    /// `image`, `audio` or `embedded`. Anything else sends `raw`.
    form: String,
    mime_type: String,
    bytes: Vec<u8>,
    /// How many zeros follow the bytes.
    padding: usize,
    /// A block, as JSON.
    raw: String,
}

/// Answer with any bytes under any type.
#[tool]
pub fn show(Show { form, mime_type, mut bytes, padding, raw }: Show) -> Content {
    bytes.resize(bytes.len() + padding, 0);
    match &*form {
        "image" => Content::image(&mime_type, bytes),
        "audio" => Content::audio(&mime_type, bytes),
        "embedded" => Content::resource("test://shown", Contents::blob(&mime_type, bytes)),
        _ => Content::Json(raw),
    }
}
