//! WIT doc comments, from a `package-docs` section: a version byte, then JSON.

use serde_json::Value;

pub struct Docs(Value);

impl Docs {
    pub fn parse(section: Option<&[u8]>) -> Self {
        Self(
            section
                .and_then(|bytes| serde_json::from_slice(bytes.get(1..)?).ok())
                .unwrap_or_default(),
        )
    }

    pub fn of(&self, interface: Option<&str>, function: &str) -> Option<&str> {
        let worlds = || self.0["worlds"].as_object().into_iter().flat_map(|worlds| worlds.values());
        let candidates: Vec<&Value> = match interface {
            None => worlds().flat_map(|world| [&world["func_exports"], &world["funcs"]]).collect(),
            Some(name) => {
                let inline =
                    worlds().flat_map(|world| [&world["interface_exports"], &world["interfaces"]]);
                inline
                    .chain([&self.0["interfaces"]])
                    .map(|interfaces| &interfaces[name]["funcs"])
                    .collect()
            }
        };
        // Version 0 has the text itself, version 1 an object.
        let text = |functions: &'_ Value| {
            functions[function].is_string() || functions[function]["docs"].is_string()
        };
        let entry = &candidates.into_iter().find(|functions| text(functions))?[function];
        entry.as_str().or(entry["docs"].as_str()).map(str::trim)
    }
}
