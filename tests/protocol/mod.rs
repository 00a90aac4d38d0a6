//! MCP on stdio.

mod arguments;
mod lifecycle;
mod memory;
mod pictures;
mod roots;
mod shop;
mod tolerance;
