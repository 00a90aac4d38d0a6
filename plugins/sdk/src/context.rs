//! What a call knows about its surroundings, and how it reports on its way.

use crate::{Context, Result, host::context as host};
use serde::de::DeserializeOwned;
use std::time::Duration;

pub use crate::bindings::enclos::plugin::context::{Level, Mount};

/// The directories that this call holds, in the operator's order.
pub fn mounts() -> Vec<Mount> {
    host::mounts()
}

/// The operator's home folder, for expanding `~`.
pub fn home() -> Option<String> {
    host::home()
}

/// A folder for this call alone, which `std::fs` can write to. Use this in place of
/// `std::env::temp_dir`, which panics on WASI.
pub fn temp_dir() -> std::path::PathBuf {
    std::env::var_os("TMPDIR").map_or_else(std::env::temp_dir, Into::into)
}

/// The plugin's `settings` from the configuration file.
pub fn settings<T: DeserializeOwned>() -> Result<T> {
    serde_json::from_str(&host::settings()).context("the plugin's settings are not valid")
}

/// How many rows of one query the operator wants a model to see.
pub fn max_rows() -> usize {
    host::max_rows() as usize
}

/// How many characters of one document the operator wants a model to see.
pub fn max_chars() -> usize {
    host::max_chars() as usize
}

/// How many bytes of text the operator wants in one reply. Give a cursor for the rest.
pub fn page_bytes() -> usize {
    host::page_bytes() as usize
}

/// How many characters of text one reply may hold. The host cuts what is over.
pub fn max_reply_chars() -> usize {
    host::max_reply_chars() as usize
}

/// How many bytes one reply may take as JSON, where media grows by a third. More is an error.
pub fn max_reply_bytes() -> usize {
    host::max_reply_bytes() as usize
}

/// How long until the host stops this call.
pub fn time_left() -> Duration {
    Duration::from_millis(host::time_left_ms())
}

/// Tells the client how far the call is. `done` must grow from one report to the next.
pub fn progress(done: f64, total: Option<f64>, message: Option<&str>) {
    host::progress(done, total, message);
}

/// Writes a line to the server's log, and to the client if it asked for logs.
pub fn log(level: Level, message: &str) {
    host::log(level, message);
}
