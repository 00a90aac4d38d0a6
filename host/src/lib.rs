//! enclos: an MCP server that runs every tool as a WASI component.
//!
//! Imports point one way:
//! `cli → mcp → dispatch → catalog → config → sandbox → mounts, database → history → os`.
//! This library serves the executable; it is not a stable interface.

mod audit;
mod catalog;
pub mod cli;
mod config;
mod database;
mod demo_shop;
mod dispatch;
mod history;
mod mcp;
mod mounts;
mod os;
mod redact;
mod registry;
mod sandbox;
mod scaffold;
mod suggest;
mod text;
