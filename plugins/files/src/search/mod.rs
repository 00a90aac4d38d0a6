//! The tools that search a tree, by name and by contents.

mod candidates;
mod matcher;
mod names;
mod piece;
mod scan;
mod sieve;
mod text;

pub use names::search_files;
pub use text::search_text;

use enclos_sdk::{files, paths};
use enclos_text::Budget;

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

    /// What follows the rows, up to the cursor.
    fn ending(&self, found_nothing: bool, is_cut: bool) -> String {
        let mut text = String::from(match (found_nothing, is_cut) {
            (true, false) => "No matches found",
            (true, true) => "No matches so far",
            (false, _) => "",
        });
        if let Some(first) = &self.first {
            let budget = Budget::reply().share(8).with_max_chars(300);
            let first = budget.clip(paths::escape_controls(first).into());
            text +=
                &format!("\n\n[Could not read {} of the paths. The first: {first}]", self.count);
        }
        text
    }
}
