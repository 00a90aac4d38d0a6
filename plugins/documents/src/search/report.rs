//! Writes the answer to a search.

use super::{query::Query, ranking::Hit};
use crate::bookmark;
use enclos_sdk::{context, paths};
use enclos_text::{Budget, Rows, Stop};

pub const MAX_PASSAGES: usize = 10;
const MAX_SKIPS_NAMED: usize = 10;

#[derive(Default)]
pub struct Report {
    /// How many documents.
    pub searched: usize,
    pub failed: usize,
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

    /// Notes why a document was not searched to its end.
    pub fn fail(&mut self, why: String) {
        self.failed += 1;
        self.skip(why);
    }

    /// In a search of one document, why it failed.
    pub fn failure(&self) -> Option<&String> {
        self.skips.last().filter(|_| self.failed > 0)
    }

    /// The answer with the `hits` that follow those already `shown`. `notice` ends it, and is told
    /// how many have then been shown in all.
    pub fn write(
        self,
        query: &Query,
        total: usize,
        shown: usize,
        hits: Vec<Hit>,
        notice: impl Fn(usize) -> String,
    ) -> String {
        let heading = format!(
            "Found {} in {} searched.",
            counted(total, "passage"),
            counted(self.searched, "document")
        );
        let rows = Rows::default().separated_by("\n\n").with_max_chars(context::max_chars());
        let mut rows = rows.with_heading(heading);
        for (index, hit) in (shown..).zip(&hits) {
            if !rows.push(&describe(query, index + 1, hit), index) {
                break;
            }
        }
        let end = shown + hits.len();
        if end < total && rows.stopped().is_none() {
            rows.stop(Stop::Full, end);
        }
        // Later pages of the same search would repeat it.
        let skips = if shown == 0 { self.not_searched() } else { String::new() };
        rows.finish(|next| skips.clone() + &notice(next.map_or(end, |(_, index)| *index)))
    }

    /// It leaves most of the page to the passages.
    fn not_searched(&self) -> String {
        if self.skipped == 0 {
            return String::new();
        }
        let budget = Budget::reply().bytes_only().share(4);
        let (mut text, mut named) = (String::from("\n\nNot searched:"), 0);
        for why in &self.skips {
            let row = format!("\n- {why}");
            if named > 0 && !budget.after(&text).fits(&row) {
                break;
            }
            text += &budget.clip(row);
            named += 1;
        }
        if self.skipped > named {
            text += &format!("\n- and {} more", self.skipped - named);
        }
        text
    }
}

fn describe(query: &Query, rank: usize, hit: &Hit) -> String {
    let Hit { path, version, at, place, text, words } = hit;
    let mut entry = format!("{rank}. {}", paths::shown(path));
    if !place.is_empty() {
        entry += &format!(", {place}");
    }
    // Most pairs of a sentence's characters are not words, so they are not named.
    let absent =
        (0..).zip(&query.words).filter(|(bit, word)| words >> bit & 1 == 0 && !word.is_run());
    let absent = Vec::from_iter(absent.map(|(_, word)| word.folded.as_str()));
    if !absent.is_empty() {
        entry += &format!(" (without: {})", absent.join(", "));
    }
    let cursor = bookmark::encode(path, *version, *at);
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
