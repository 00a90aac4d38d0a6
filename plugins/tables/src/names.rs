//! Names of columns and tables.

use enclos_sdk::paths;
use std::collections::HashMap;

/// `name` as SQLite reads it, whatever it holds.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A name or a value from a file, fit to stand in a sentence.
pub fn cited(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let end = text.char_indices().nth(MAX_CHARS).map_or(text.len(), |(end, _)| end);
    let mark = if end < text.len() { "…" } else { "" };
    format!("\"{}{mark}\"", paths::escape_controls(&text[..end]))
}

/// The first few of `names`, for a message.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    const MAX_NAMES: usize = 40;
    let mut names = names.into_iter();
    let list = Vec::from_iter(names.by_ref().take(MAX_NAMES).map(|name| cited(name))).join(", ");
    match names.count() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

/// Numbers the names that come again, in any letter case: `a`, `a_2`, `a_3`.
pub fn distinct(names: &[String]) -> Vec<String> {
    // For each name that is in use, how often it has come.
    let mut uses: HashMap<String, usize> =
        names.iter().map(|name| (name.to_ascii_lowercase(), 0)).collect();
    let mut rename = |name: &String| loop {
        let count = uses.entry(name.to_ascii_lowercase()).or_default();
        *count += 1;
        if *count == 1 {
            return name.clone();
        }
        let numbered = format!("{name}_{count}");
        if !uses.contains_key(&numbered.to_ascii_lowercase()) {
            return numbered;
        }
    };
    names.iter().map(&mut rename).collect()
}

#[test]
fn a_doubled_name_gets_a_number_that_is_free() {
    let names = ["a", "A", "a_2", "b", "a"].map(String::from);
    assert_eq!(distinct(&names), ["a", "A_3", "a_2", "b", "a_4"]);
}
