//! What a plugin says of itself.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use wasmtime::wasmparser::{ComponentName, CustomSectionReader, KnownCustom};

const MAX_BYTES: usize = 1 << 20;

/// A stranger's text, which nothing has checked.
#[derive(Debug, Default, Clone, Deserialize)]
pub struct About {
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    /// A JSON Schema.
    pub settings: Option<Value>,
}

impl About {
    /// Takes what `wasm-tools metadata add` writes.
    pub(super) fn read_section(&mut self, section: &CustomSectionReader) {
        if section.data().len() > MAX_BYTES {
            return;
        }
        let text = || str::from_utf8(section.data()).ok().map(String::from);
        match (section.name(), section.as_known()) {
            ("version", _) => self.version = text(),
            ("description", _) => self.description = text(),
            (_, KnownCustom::ComponentName(names)) => {
                if let Some(Ok(ComponentName::Component { name, .. })) = names.into_iter().next() {
                    self.name = Some(name.into());
                }
            }
            _ => {}
        }
    }

    /// The answer of `about.describe`, with what it leaves out taken from this.
    pub(super) fn under(&self, json: &str) -> Result<Self> {
        ensure!(json.len() <= MAX_BYTES, "about.describe gave more than 1 MiB");
        let said: Self =
            serde_json::from_str(json).context("about.describe gave a malformed answer")?;
        let own = self.clone();
        Ok(Self {
            name: said.name.or(own.name),
            version: said.version.or(own.version),
            description: said.description.or(own.description),
            settings: said.settings,
        })
    }
}
