//! Linux and macOS.

pub mod attributes;
pub mod database;
pub mod directory;
pub mod error;
pub mod file;
pub mod file_systems;
pub mod locks;
#[cfg(target_os = "macos")]
mod macos_acl;
pub mod paths;
pub mod private;
pub mod process;
mod stat;
pub mod stdio;
pub mod worker;
