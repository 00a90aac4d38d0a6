//! Finds files by name.

use super::Unreadable;
use crate::gitignore::{self, Filter};
use crate::list::locate_directory;
use crate::patterns::{Exclusions, Pattern};
use enclos_sdk::paths::{Walk, shown};
use enclos_sdk::{Result, arguments, tool};
use enclos_text::{Clock, Rows, Stop, Waypoint, cursor};

#[arguments]
#[serde(rename_all = "camelCase")]
pub struct SearchFiles {
    /// The directory to search under.
    path: String,
    /// A glob, in any letter case. "*report*" matches names at any depth; one with a slash, such as
    /// "src/**/*.ts", matches the path from `path`.
    pattern: String,
    /// Names or globs to leave out at any depth.
    #[serde(default)]
    exclude_patterns: Vec<String>,
    /// Leave out what `.gitignore` files list.
    #[serde(default)]
    respect_gitignore: bool,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// Find files and directories by name. To search inside files, use search_text.
#[tool(needs = "read", title = "Search Files")]
pub fn search_files(args: SearchFiles) -> Result<String> {
    let root = locate_directory(&args.path)?;
    let pattern = Pattern::wanted(&args.pattern, &root)?;
    let exclusions = Exclusions::new(&args.exclude_patterns, &root)?;
    let options = format!("{:?}", (&args.exclude_patterns, args.respect_gitignore));
    let scope = ["search_files", &root, &args.pattern, &options];
    let first =
        cursor::decode::<Waypoint>(&scope, &args.cursor)?.unwrap_or_default().path(&root)?;
    let mut walk = Walk::new(&root).marker(gitignore::NAME).start_at(&first).listing_ahead();
    let mut ignored = Filter::new(args.respect_gitignore, &root);
    let (mut rows, mut clock) = (Rows::default(), Clock::for_this_call());
    let mut unreadable = Unreadable::default();

    while rows.stopped().is_none()
        && let Some(step) = walk.next()
    {
        let Ok(found) = step.map_err(|error| unreadable.note(error)) else { continue };
        if clock.is_short_after_entry() {
            rows.stop(Stop::OutOfTime, Waypoint::new(&root, &found.path));
        } else if exclusions.exclude(&found) || ignored.excludes(&walk, &found) {
            walk.skip_contents();
        } else if pattern.matches(&found)
            && rows.push(&shown(&found.path), Waypoint::new(&root, &found.path))
        {
            ignored.note_shown(&walk, found);
        }
    }
    let advice = if rows.stopped().is_some() { ignored.advice() } else { "" };
    let found_nothing = rows.is_empty();
    Ok(rows.finish(|next| {
        let notice = next.map(|(why, at)| {
            cursor::notice(&[why.reason(), advice].concat(), &cursor::encode(&scope, at))
        });
        unreadable.ending(found_nothing, next.is_some()) + &notice.unwrap_or_default()
    }))
}
