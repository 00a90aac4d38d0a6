//! A directory as nested JSON. Each page is a whole tree from the root.

use super::{locate_directory, walk_from};
use crate::budget::{Clock, Stop, reply_room};
use crate::patterns::Exclusions;
use enclos_sdk::files::Kind;
use enclos_sdk::{Result, arguments, paths::Found, tool};
use serde_json::{Value, json};

#[arguments]
#[serde(rename_all = "camelCase")]
pub struct DirectoryTree {
    /// The directory.
    path: String,
    /// Names or globs to leave out at any depth, such as "node_modules" or "*.log".
    #[serde(default)]
    exclude_patterns: Vec<String>,
    /// How many levels to show. A directory on the last has no `children`.
    #[schemars(range(min = 1))]
    depth: Option<u32>,
    /// The value that ended a cut reply, to go on from there.
    cursor: Option<String>,
}

/// Show everything under a directory as a JSON tree of `name`, `type` and `children`.
#[tool(needs = "read", title = "Directory Tree")]
pub fn directory_tree(args: DirectoryTree) -> Result<String> {
    let root = locate_directory(&args.path)?;
    let exclusions = Exclusions::new(&args.exclude_patterns, &root)?;
    let max_depth = args.depth.map_or(usize::MAX, |depth| depth as usize);
    let scope =
        ["directory_tree", &root, &args.exclude_patterns.join("\0"), &max_depth.to_string()];
    let mut walk = walk_from(&root, &scope, &args.cursor)?.max_depth(max_depth);
    let mut tree = Tree { top: json!([]), depth: 0, room: reply_room() };
    let (mut clock, mut notice) = (Clock::default(), String::new());

    while let Some(step) = walk.next() {
        let found = match step {
            Ok(found) => found,
            Err(error) if tree.depth == 0 => return Err(error.into()),
            Err(error) => {
                tree.mark_unreadable(error.message);
                continue;
            }
        };
        let stop = if clock.is_short_after_entry() {
            Stop::OutOfTime
        } else if exclusions.exclude(&found) {
            walk.skip_contents();
            continue;
        } else if tree.add(&found, found.depth < max_depth) {
            continue;
        } else {
            Stop::Full
        };
        notice = stop.notice(&scope, &found.relative());
        break;
    }
    Ok(serde_json::to_string_pretty(&tree.top)? + &notice)
}

struct Tree {
    top: Value,
    /// That of the last entry.
    depth: usize,
    room: usize,
}

impl Tree {
    /// Adds an entry if it fits. The first always does, with the directories above it.
    fn add(&mut self, found: &Found, with_children: bool) -> bool {
        if self.depth == 0 {
            for name in found.relative().split('/').take(found.depth - 1) {
                let node = json!({ "name": name, "type": "directory", "children": [] });
                self.push(self.depth + 1, node);
            }
        } else if printed_length(found.depth, found.name()) > self.room {
            return false;
        }
        let is_directory = found.kind == Kind::Directory;
        let mut node = json!({ "name": found.name(), "type": if is_directory { "directory" } else { "file" } });
        if is_directory && with_children {
            node["children"] = json!([]);
        }
        self.push(found.depth, node);
        true
    }

    fn push(&mut self, depth: usize, node: Value) {
        self.room =
            self.room.saturating_sub(printed_length(depth, node["name"].as_str().unwrap_or("")));
        self.depth = depth;
        if let Some(siblings) = self.level(depth) {
            siblings.push(node);
        }
    }

    /// The last entry is a directory that could not be listed.
    fn mark_unreadable(&mut self, message: String) {
        self.room = self.room.saturating_sub(printed_length(self.depth, &message));
        if let Some(Value::Object(node)) = self.level(self.depth).and_then(|level| level.last_mut())
        {
            node.shift_remove("children");
            node.insert("error".into(), message.into());
        }
    }

    /// The list that the next entry of this depth joins.
    fn level(&mut self, depth: usize) -> Option<&mut Vec<Value>> {
        (1..depth).try_fold(self.top.as_array_mut()?, |level, _| {
            level.last_mut()?.get_mut("children")?.as_array_mut()
        })
    }
}

/// At most what an entry takes: six indented lines, its keys and its name.
fn printed_length(depth: usize, name: &str) -> usize {
    6 * 4 * depth + 56 + Value::from(name).to_string().chars().count()
}
