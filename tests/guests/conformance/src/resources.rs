use enclos_sdk::{Result, arguments, resource, serde_json::json};

/// A fixed text.
#[resource(uri = "test://static-text", mime_type = "text/plain")]
pub fn static_text() -> String {
    "This is the content of the static text resource.".into()
}

/// A fixed image.
#[resource(uri = "test://static-binary", mime_type = "image/png")]
pub fn static_binary() -> Vec<u8> {
    crate::PIXEL.into()
}

/// A text to subscribe to, which never changes.
#[resource(uri = "test://watched-resource", mime_type = "text/plain")]
pub fn watched() -> String {
    "Unchanged.".into()
}

#[arguments]
pub struct Record {
    id: String,
}

/// A record made from its identifier.
#[resource(uri = "test://template/{id}/data", mime_type = "application/json")]
pub fn template(Record { id }: Record) -> String {
    json!({ "id": id, "templateTest": true, "data": format!("Data for ID: {id}") }).to_string()
}

#[arguments]
pub struct Note {
    name: String,
}

/// A file of the first mount, which a test can change.
#[resource(uri = "note://notes/{name}", mime_type = "text/plain", needs = "read", complete = names)]
pub fn note(args: Note) -> Result<String> {
    Ok(std::fs::read_to_string(args.name)?)
}

fn names(_argument: &str, typed: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in std::fs::read_dir(".")? {
        names.extend(entry?.file_name().into_string().ok().filter(|name| name.starts_with(typed)));
    }
    names.sort();
    Ok(names)
}
