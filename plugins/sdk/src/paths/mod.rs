//! Paths as people and models type them, and a walk through directories.
//!
//! A typed path is absolute, `~/…`, a `file://` URI, or relative to any mount. Nothing here judges
//! a path: the host does, and its refusal is passed on.

mod escaping;
mod reading;
mod spelling;
mod syntax;
mod system;
mod walk;
mod writing;

pub use escaping::{escape_controls, one_line};
pub use reading::{locate, locate_with};
pub use syntax::{file_name, file_uri, join, parent, relative_to};
pub use system::{from_system, shown, to_system};
pub use walk::{Found, Walk};
pub use writing::{locate_for_moving, locate_for_writing};

/// How many paths an error offers to choose from.
const MAX_CHOICES: usize = 10;

/// One path a line, for an error message.
fn choices(paths: &[String]) -> String {
    let mut lines = String::new();
    for path in paths.iter().take(MAX_CHOICES) {
        lines += &format!("\n  {}", shown(path));
        // The URI spells out what cannot be told apart by eye.
        if spelling::fold(path) != *path {
            lines += &format!(" (exactly: {})", file_uri(path));
        }
    }
    if paths.len() > MAX_CHOICES {
        lines += "\n  and more";
    }
    lines
}
