//! Finds a query in text.

use enclos_sdk::{Result, anyhow, ensure};
use memchr::memmem::Finder;
use regex::{Regex, RegexBuilder};
use std::ops::Range;
use unicode_normalization::UnicodeNormalization;

pub enum Matcher {
    /// Needs no compiling, which matters when every call starts afresh.
    Literal(Box<Finder<'static>>),
    Pattern(Regex),
}

impl Matcher {
    pub fn new(query: &str, is_regex: bool, ignore_case: bool) -> Result<Self> {
        ensure!(!query.is_empty(), "`query` is empty");
        ensure!(
            !query.contains(['\n', '\r']),
            "`query` has a line break, and a match lies within one line"
        );
        // The same accent may be saved as one character or two.
        let mut forms = vec![query.to_owned(), query.nfc().collect(), query.nfd().collect()];
        forms.dedup();
        if !is_regex && !ignore_case && forms.len() == 1 {
            return Ok(Self::Literal(Box::new(Finder::new(query).into_owned())));
        }
        let pattern = match is_regex {
            true => query.to_owned(),
            false => Vec::from_iter(forms.iter().map(|form| regex::escape(form))).join("|"),
        };
        let built = RegexBuilder::new(&pattern)
            .case_insensitive(ignore_case)
            .multi_line(true)
            .crlf(true)
            .build();
        Ok(Self::Pattern(
            built.map_err(|error| anyhow!("`query` is not a valid regular expression: {error}"))?,
        ))
    }

    /// The first match at or after `from`. That of a pattern may run over several lines.
    pub fn find(&self, text: &str, from: usize) -> Option<Range<usize>> {
        match self {
            Self::Literal(finder) => {
                let start = from + finder.find(&text.as_bytes()[from..])?;
                Some(start..start + finder.needle().len())
            }
            Self::Pattern(regex) => regex.find_at(text, from).map(|found| found.range()),
        }
    }
}
