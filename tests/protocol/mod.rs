//! MCP on stdio.

mod arguments;
mod lifecycle;
mod roots;
mod shop;
