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
        for (index, hit) in hits.iter().enumerate().skip(shown) {
            if index == shown + MAX_PASSAGES {
                rows.stop(Stop::Full, index);
                break;
            }
            if !rows.push(&describe(query, index + 1, hit), index) {
                break;
            }
        }
        // Later pages of the same search would repeat it.
        let skips = if shown == 0 { self.not_searched() } else { String::new() };
        rows.finish(|next| skips.clone() + &notice(next.map_or(hits.len(), |(_, index)| *index)))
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
    let Hit { source, at, place, text, found } = hit;
    let mut entry = format!("{rank}. {}", paths::one_line(&source.path));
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
