//! `directory_tree`.

use super::{locate_directory, tree_page::TreePage};
use crate::gitignore::{self, Filter};
use crate::patterns::Exclusions;
use enclos_sdk::paths::Walk;
use enclos_sdk::{Result, arguments, tool};
use enclos_text::{Clock, Stop, Waypoint, cursor};

#[arguments]
#[serde(rename_all = "camelCase")]
pub struct DirectoryTree {
    path: String,
    /// Names or globs to leave out at any depth.
    #[serde(default)]
    exclude_patterns: Vec<String>,
    /// Leave out what `.gitignore` files list.
    #[serde(default)]
    respect_gitignore: bool,
    /// How many levels to show.
    #[schemars(range(min = 1))]
    depth: Option<u32>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// Show everything under a directory as a JSON tree of `name`, `type` and `children`.
#[tool(needs = "read", title = "Directory Tree")]
pub fn directory_tree(args: DirectoryTree) -> Result<String> {
    let root = locate_directory(&args.path)?;
    let exclusions = Exclusions::new(&args.exclude_patterns, &root)?;
    let max_depth = args.depth.map_or(usize::MAX, |depth| depth as usize);
    let options = format!("{:?}", (&args.exclude_patterns, max_depth, args.respect_gitignore));
    let scope = ["directory_tree", &root, &options];
    let first =
        cursor::decode::<Waypoint>(&scope, &args.cursor)?.unwrap_or_default().path(&root)?;
    let mut walk = Walk::new(&root).max_depth(max_depth).marker(gitignore::NAME).start_at(&first);
    let mut ignored = Filter::new(args.respect_gitignore, &root);
    let (mut page, mut clock, mut next) = (TreePage::new(), Clock::for_this_call(), None);

    while let Some(step) = walk.next() {
        let found = match step {
            Ok(found) => found,
            Err(error) if page.is_empty() => return Err(error.into()),
            Err(error) => {
                page.mark_unreadable(&error.message);
                continue;
            }
        };
        let stop = if clock.is_short_after_entry() {
            Stop::OutOfTime
        } else if exclusions.exclude(&found) || ignored.excludes(&walk, &found) {
            walk.skip_contents();
            continue;
        } else if page.add(&found, found.depth < max_depth) {
            ignored.note_shown(&walk, found);
            continue;
        } else {
            Stop::Full
        };
        next = Some((stop, found.path));
        break;
    }
    let advice = if next.is_some() { ignored.advice() } else { "" };
    Ok(page.finish(next, |stop, path| {
        let cursor = cursor::encode(&scope, &Waypoint::new(&root, path));
        cursor::notice(&[stop.reason(), advice].concat(), &cursor)
    }))
}
