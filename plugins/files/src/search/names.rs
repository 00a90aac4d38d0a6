//! Finds files by name.

use super::Unreadable;
use crate::budget::{Clock, Rows, Stop, one_line, reply_room};
use crate::list::{locate_directory, walk_from};
use crate::patterns::{Exclusions, Pattern};
use enclos_sdk::{Result, arguments, tool};

#[arguments]
#[serde(rename_all = "camelCase")]
pub struct SearchFiles {
    /// The directory to search under.
    path: String,
    /// A glob, in any letter case. "*.py" or "*report*" matches names at any depth; one with a
    /// slash, such as "src/**/*.ts", matches the path from `path`.
    pattern: String,
    /// Names or globs to leave out at any depth, such as "node_modules" or "*.log".
    #[serde(default)]
    exclude_patterns: Vec<String>,
    /// The value that ended a cut reply, to go on from there.
    cursor: Option<String>,
}

/// Find files and directories by name, and give their full paths. To search inside files, use
/// search_text.
#[tool(needs = "read", title = "Search Files")]
pub fn search_files(args: SearchFiles) -> Result<String> {
    let root = locate_directory(&args.path)?;
    let pattern = Pattern::wanted(&args.pattern, &root)?;
    let exclusions = Exclusions::new(&args.exclude_patterns, &root)?;
    let scope = ["search_files", &root, &args.pattern, &args.exclude_patterns.join("\0")];
    let mut walk = walk_from(&root, &scope, &args.cursor)?;
    let (mut rows, mut clock) = (Rows::new(reply_room()), Clock::default());
    let mut unreadable = Unreadable::default();

    while let Some(step) = walk.next() {
        let Ok(found) = step.map_err(|error| unreadable.note(error)) else { continue };
        let stop = if clock.is_short_after_entry() {
            Stop::OutOfTime
        } else if exclusions.exclude(&found) {
            walk.skip_contents();
            continue;
        } else if !pattern.matches(&found) || rows.push(&one_line(&found.path)) {
            continue;
        } else {
            Stop::Full
        };
        return Ok(unreadable.after(rows, Some(stop)) + &stop.notice(&scope, &found.relative()));
    }
    Ok(unreadable.after(rows, None))
}
