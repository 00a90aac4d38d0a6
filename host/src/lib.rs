//! enclos: an MCP server that runs every tool as a WASI component.
//!
//! Imports point one way: `cli → mcp → catalog → sandbox → mounts, database`.
//! This library serves the executable; it is not a stable interface.

mod allocator;
mod audit;
mod catalog;
pub mod cli;
mod config;
mod confine;
mod database;
mod demo_shop;
mod mcp;
mod mounts;
mod redact;
mod sandbox;
mod scaffold;
mod suggest;
