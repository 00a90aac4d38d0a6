//! What clients use besides tools, and the commands that set a client or a shell up.

mod asking;
mod completions;
mod config;
mod confirm;
pub mod conversation;
mod habits;
mod notifications;
mod prompts;
mod resources;

use crate::support::*;

/// A server with the conformance plugin alone.
fn fixtures(era: Era, more: &[&str]) -> Server {
    let plugin = guest("guest-conformance");
    Server::start_in(era, &[&["--no-builtins", "--plugin", &plugin], more].concat())
}

/// One field of each item of a list.
#[track_caller]
fn column(items: &Value, key: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
