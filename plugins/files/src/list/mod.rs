//! The tools that list directories.

mod sizes;
mod tree;
mod tree_page;

pub use sizes::list_directory_with_sizes;
pub use tree::directory_tree;

use enclos_sdk::files::{self, Kind};
use enclos_sdk::paths::{self, Walk, one_line, shown};
use enclos_sdk::{Result, arguments, ensure, tool};
use enclos_text::{Rows, cursor};

#[arguments]
pub struct ListDirectory {
    path: String,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// List a directory by name, with [FILE] or [DIR] before each entry.
#[tool(needs = "read", title = "List Directory")]
pub fn list_directory(args: ListDirectory) -> Result<String> {
    let root = locate_directory(&args.path)?;
    let scope = ["list_directory", &root];
    let first: String = cursor::decode(&scope, &args.cursor)?.unwrap_or_default();
    let mut rows = Rows::default();
    for found in Walk::new(&root).max_depth(1).start_at(&paths::join(&root, &first)) {
        let found = found?;
        let row = format!("{} {}", label(found.kind), one_line(found.name()));
        if !rows.push(&row, found.name().to_owned()) {
            break;
        }
    }
    Ok(rows.finish_with_notice(&scope))
}

pub fn locate_directory(typed: &str) -> Result<String> {
    let (path, info) = paths::locate_with(typed, files::stat)?;
    ensure!(info.kind == Kind::Directory, "{} is not a directory", shown(&path));
    Ok(path)
}

fn label(kind: Kind) -> &'static str {
    if kind == Kind::Directory { "[DIR]" } else { "[FILE]" }
}
