//! The Model Context Protocol, in both eras: 2026-07-28, and those that start with `initialize`.
// MCP deprecates roots, logging and `resources/subscribe`, but most clients still speak them.
#![allow(deprecated)]

mod changes;
pub mod client;
mod error;
mod handler;
pub mod http;
mod questions;
mod relay;
mod resources;
mod roots;
pub mod stdio;
mod wire;

pub use questions::{ANSWER_TIMEOUT, States};

use crate::{catalog::Catalog, dispatch::Dispatcher};
use std::sync::Arc;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// Enough for a large `write_file`. Nesting is bounded by the JSON parser, at 128 levels.
const MAX_REQUEST_BYTES: usize = 16 << 20;

/// What all the connections of one server share.
#[derive(Clone)]
pub struct Server {
    pub catalog: Arc<Catalog>,
    pub dispatcher: Arc<Dispatcher>,
    pub states: Arc<States>,
    pub asks_for_roots: bool,
    /// Cancel it to have the server finish what it is doing and stop.
    pub closing: CancellationToken,
    /// The requests that are being answered.
    pub busy: TaskTracker,
}
