//! The changes that calls have made, and their undoing, for a tool that needs `history`.

use crate::{Result, files, host::history as host};
use serde::Deserialize;

/// All that one call changed.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub id: String,
    /// In RFC 3339, in UTC.
    pub time: String,
    pub tool: String,
    pub client: Option<String>,
    /// The entry that this one took back.
    pub undoes: Option<String>,
    pub undone_by: Option<String>,
    pub changed: Vec<Changed>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Changed {
    /// `created`, `replaced`, `moved` or `removed`.
    pub action: String,
    pub path: String,
    /// Where it was moved.
    pub to: Option<String>,
}

/// Up to `limit` entries, newest first: those that touch `path` or anything below it, and are
/// older than the entry `before`.
pub fn entries(path: Option<&str>, before: Option<&str>, limit: u32) -> Result<Vec<Entry>> {
    Ok(serde_json::from_str(&host::entries(path, before, limit).map_err(files::Error::from)?)?)
}

/// Takes back one entry, and gives it. Without `id` it takes the latest that still stands.
pub fn undo(id: Option<&str>) -> Result<Entry> {
    Ok(serde_json::from_str(&host::undo(id).map_err(files::Error::from)?)?)
}
