//! The tools that search a tree, by name and by contents.

mod candidates;
mod gitignore;
mod matcher;
mod names;
mod scan;
mod text;

pub use names::search_files;
pub use text::search_text;

use crate::budget::{Rows, Stop};
use enclos_sdk::files;

/// What a search could not read. It goes on, and says so at the end.
#[derive(Default)]
struct Unreadable {
    count: usize,
    first: Option<String>,
}

impl Unreadable {
    fn note(&mut self, error: files::Error) {
        self.count += 1;
        self.first.get_or_insert(error.message);
    }

    /// The reply up to its cursor.
    fn after(self, rows: Rows, stop: Option<Stop>) -> String {
        let mut text = match (rows.is_empty(), stop) {
            (true, None) => "No matches found".into(),
            (true, Some(_)) => "No matches so far".into(),
            (false, _) => rows.into_text(),
        };
        if let Some(first) = self.first {
            text += &format!(
                "\n\n[Could not read {} of the paths. The first: {first:.300}]",
                self.count
            );
        }
        text
    }
}
