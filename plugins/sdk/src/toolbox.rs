//! The server's other tools, for a tool that needs `tools`.
//!
//! The calls share that tool's limits, and all their changes are taken back if it fails.

use crate::{Error, Reply, Result, host::toolbox as host};
use serde_json::Value;

/// Of the tools that [`call`] takes.
pub fn names() -> Vec<String> {
    host::names()
}

/// A tool as `tools/list` has it.
pub fn definition(name: &str) -> Option<Value> {
    serde_json::from_str(&host::definition(name)?).ok()
}

/// Gives the tool's whole answer, never a page of it.
pub fn call(name: &str, arguments: &Value) -> Result<Reply> {
    let answer = host::call(name, &arguments.to_string()).map_err(Error::msg)?;
    let structured = answer.structured.map(|json| serde_json::from_str(&json)).transpose()?;
    Ok(Reply { content: answer.content, structured })
}
