//! Windows. Each `unsafe` here is a call of Win32 that the standard library does not offer.
#![allow(unsafe_code)]

pub mod attributes;
pub mod database;
pub mod directory;
pub mod error;
pub mod file;
pub mod file_systems;
mod handle;
pub mod locks;
pub mod paths;
pub mod private;
pub mod process;
mod security;
mod stat;
pub mod stdio;
pub mod worker;
