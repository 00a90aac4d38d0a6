//! A tool as a Python function.

use crate::interpreter::{Arguments, raise};
use crate::{help, values};
use enclos_sdk::serde_json::{Map, Value};
use enclos_sdk::{Body, Content, Reply, toolbox};
use monty_types::{ExcType, MontyException, MontyObject};

/// In a script's loop over the lines, these would pass for a path.
const NOTHING_FOUND: [(&str, &str); 3] = [
    ("search_files", "No matches found"),
    ("search_text", "No matches found"),
    ("list_documents", "No documents found."),
];

pub fn call(name: &str, arguments: Arguments) -> Result<MontyObject, MontyException> {
    let definition = || toolbox::definition(name).unwrap_or_default();
    let misuse = |problem: &str| {
        let signature = help::signature(&definition());
        raise(ExcType::TypeError, format!("{problem}\nIt is called as {signature}"))
    };
    let Arguments { positional, mut named } = arguments;
    if !positional.is_empty() {
        let definition = definition();
        let parameters = help::parameters(&definition["inputSchema"]);
        if positional.len() > parameters.len() {
            return Err(misuse(&format!("Too many arguments for {name}")));
        }
        named.extend(parameters.iter().map(|parameter| parameter.name.into()).zip(positional));
    }
    let mut object = Map::new();
    for (key, value) in named {
        let value = values::to_json(value)
            .map_err(|problem| misuse(&format!("`{key}` of {name} {problem}")))?;
        if object.insert(key.clone(), value).is_some() {
            return Err(misuse(&format!("`{key}` of {name} is given twice")));
        }
    }
    match toolbox::call(name, &Value::Object(object)).map_err(|error| error.to_string()) {
        Ok(reply) => Ok(to_python(name, reply)),
        Err(message) if message.starts_with("Invalid arguments") => Err(misuse(&message)),
        Err(message) => Err(raise(ExcType::RuntimeError, format!("{name}: {message}"))),
    }
}

fn to_python(name: &str, reply: Reply) -> MontyObject {
    if let Some(structured) = reply.structured {
        return values::from_json(structured);
    }
    let mut parts = Vec::from_iter(reply.content.into_iter().map(|content| match content {
        Content::Text(text) if NOTHING_FOUND.contains(&(name, &text)) => {
            MontyObject::String(String::new())
        }
        Content::Text(text) | Content::Json(text) => MontyObject::String(text),
        Content::Image(media) | Content::Audio(media) => MontyObject::Bytes(media.data),
        Content::Embedded(contents) => match contents.body {
            Body::Text(text) => MontyObject::String(text),
            Body::Blob(bytes) => MontyObject::Bytes(bytes),
        },
    }));
    if parts.len() == 1 {
        parts.remove(0)
    } else if parts.iter().all(|part| matches!(part, MontyObject::String(_))) {
        MontyObject::String(Vec::from_iter(parts.iter().map(ToString::to_string)).join("\n"))
    } else {
        MontyObject::List(parts)
    }
}
