//! The tools that list directories.

mod sizes;
mod tree;

pub use sizes::list_directory_with_sizes;
pub use tree::directory_tree;

use crate::budget::{Rows, Stop, one_line, reply_room, resume};
use enclos_sdk::files::{self, Kind};
use enclos_sdk::paths::{self, Walk};
use enclos_sdk::{Result, arguments, ensure, tool};

#[arguments]
pub struct ListDirectory {
    /// The directory.
    path: String,
    /// The value that ended a cut reply, to go on from there.
    cursor: Option<String>,
}

/// List a directory by name, with [FILE] or [DIR] before each entry.
#[tool(needs = "read", title = "List Directory")]
pub fn list_directory(args: ListDirectory) -> Result<String> {
    let root = locate_directory(&args.path)?;
    let scope = ["list_directory", &root];
    let mut rows = Rows::new(reply_room());
    for found in walk_from(&root, &scope, &args.cursor)?.max_depth(1) {
        let found = found?;
        if !rows.push(&format!("{} {}", label(found.kind), one_line(found.name()))) {
            return Ok(rows.into_text() + &Stop::Full.notice(&scope, &found.relative()));
        }
    }
    Ok(rows.into_text())
}

pub fn locate_directory(typed: &str) -> Result<String> {
    let (path, info) = paths::locate_with(typed, files::stat)?;
    ensure!(info.kind == Kind::Directory, "{path} is not a directory");
    Ok(path)
}

/// A walk of `root`, from the relative path in `cursor` if there is one.
pub fn walk_from(root: &str, scope: &[&str], cursor: &Option<String>) -> Result<Walk> {
    let relative: String = resume(scope, cursor)?.unwrap_or_default();
    Ok(Walk::new(root).start_at(&paths::join(root, &relative)))
}

fn label(kind: Kind) -> &'static str {
    if kind == Kind::Directory { "[DIR]" } else { "[FILE]" }
}
