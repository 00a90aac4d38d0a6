//! Writes the answer to a search.

use super::{query::Query, ranking::Hit};
use crate::bookmark;
use enclos_sdk::context;

pub const MAX_PASSAGES: usize = 10;
const MAX_SKIPS_NAMED: usize = 10;

#[derive(Default)]
pub struct Report {
    /// How many documents.
    pub searched: usize,
    skips: Vec<String>,
    skipped: usize,
}

impl Report {
    /// Notes why something was not searched.
    pub fn skip(&mut self, why: String) {
        self.skipped += 1;
        if self.skips.len() < MAX_SKIPS_NAMED {
            self.skips.push(why);
        }
    }

    /// The answer with the `hits` that follow those already `shown`, and how many it holds.
    pub fn write(
        self,
        query: &Query,
        total: usize,
        shown: usize,
        hits: Vec<Hit>,
    ) -> (String, usize) {
        let mut text = format!(
            "Found {} in {} searched.",
            counted(total, "passage"),
            counted(self.searched, "document")
        );
        let (mut count, mut room) = (0, context::max_chars());
        for (rank, hit) in (1..).zip(&hits).skip(shown).take(MAX_PASSAGES) {
            let entry = describe(query, rank, hit);
            let length = entry.chars().count();
            if length > room && count > 0 {
                break;
            }
            (count, room) = (count + 1, room.saturating_sub(length));
            text += &entry;
        }
        // Later pages of the same search would repeat it.
        if self.skipped > 0 && shown == 0 {
            text += &format!("\n\nNot searched:\n- {}", self.skips.join("\n- "));
            if self.skipped > self.skips.len() {
                text += &format!("\n- and {} more", self.skipped - self.skips.len());
            }
        }
        (text, count)
    }
}

fn describe(query: &Query, rank: usize, hit: &Hit) -> String {
    let Hit { source, at, place, text, found } = hit;
    let mut entry = format!("\n\n{rank}. {}", source.path);
    if !place.is_empty() {
        entry += &format!(", {place}");
    }
    let absent = query.words().zip(&found.strengths).filter(|(_, strength)| **strength == 0.0);
    let absent = Vec::from_iter(absent.map(|(word, _)| word));
    if !absent.is_empty() {
        entry += &format!(" (without: {})", absent.join(", "));
    }
    let cursor = bookmark::encode(&source.path, source.version, *at);
    entry += &format!("\nread_document cursor: {cursor}");
    // A cut at this limit keeps a small reply from losing its last line, the cursor.
    let end = text.char_indices().nth(context::max_chars()).map_or(text.len(), |(end, _)| end);
    for line in text[..end].lines().filter(|line| !line.trim().is_empty()) {
        entry += &format!("\n> {line}");
    }
    if end < text.len() { entry + "…" } else { entry }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
