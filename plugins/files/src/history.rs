//! The tools that list and take back what calls have changed.

use enclos_sdk::history::{self, Entry};
use enclos_sdk::paths::{self, one_line};
use enclos_sdk::{Result, arguments, tool};
use enclos_text::{Budget, Rows, Stop, cursor};

const MAX_ENTRIES: usize = 50;
const MAX_PATHS_OF_AN_ENTRY: usize = 20;

#[arguments]
pub struct ListChanges {
    /// Only changes to this file, or under this directory.
    path: Option<String>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// List what tools have changed in files, newest first, with the ids that undo_change takes.
#[tool(needs = "read, history", title = "List Changes")]
pub fn list_changes(args: ListChanges) -> Result<String> {
    // What was deleted has a history too, so the path need not exist.
    let typed = args.path.as_deref().filter(|path| !path.is_empty());
    let path = typed.map(paths::locate_for_writing).transpose()?;
    let scope = ["list_changes", path.as_deref().unwrap_or("")];
    let mut before: Option<String> = cursor::decode(&scope, &args.cursor)?.flatten();
    let entries = history::entries(path.as_deref(), before.as_deref(), MAX_ENTRIES as u32 + 1)?;
    if entries.is_empty() {
        return Ok("No changes found".into());
    }
    let mut rows = Rows::default();
    for (index, entry) in entries.into_iter().enumerate() {
        if index == MAX_ENTRIES {
            rows.stop(Stop::Full, before);
            break;
        }
        if !rows.push(&describe(&entry), before) {
            break;
        }
        before = Some(entry.id);
    }
    Ok(rows.finish_with_notice(&scope))
}

#[arguments]
pub struct UndoChange {
    /// From list_changes. By default the latest change that still stands.
    id: Option<String>,
}

/// Take back all that one call changed. It fails, and changes nothing, if a file has changed since.
#[tool(needs = "read, write, history", takes_turns, title = "Undo Change")]
pub fn undo_change(args: UndoChange) -> Result<String> {
    let mut entry = history::undo(args.id.as_deref().filter(|id| !id.is_empty()))?;
    entry.undone_by = None;
    Ok(Budget::reply().bytes_only().clip(format!("Successfully undid {}", describe(&entry))))
}

fn describe(entry: &Entry) -> String {
    let mut text = format!("change {}: {} at {}", entry.id, one_line(&entry.tool), entry.time);
    for (label, value) in
        [("from", &entry.client), ("undoes", &entry.undoes), ("undone by", &entry.undone_by)]
    {
        text.extend(value.as_deref().map(|value| format!(", {label} {}", one_line(value))));
    }
    for changed in entry.changed.iter().take(MAX_PATHS_OF_AN_ENTRY) {
        text += &format!("\n  {} {}", changed.action, one_line(&changed.path));
        text.extend(changed.to.as_deref().map(|to| format!(" to {}", one_line(to))));
    }
    if entry.changed.len() > MAX_PATHS_OF_AN_ENTRY {
        text += &format!("\n  and {} more", entry.changed.len() - MAX_PATHS_OF_AN_ENTRY);
    }
    text
}
