//! The one seam to the operating system. `unix/` and `windows/` have the same names, so each rule
//! above them is written once. Nothing outside names a system's API.

pub mod allocator;
pub mod confine;
pub mod cores;
pub mod folders;
pub mod fs;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
#[cfg(any(windows, test))]
mod windows_paths;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub use system::{database, file_systems, paths, process, stdio, worker};
