//! Finds a query in text.

use enclos_sdk::{Result, anyhow, ensure};
use enclos_text::Charset;
use memchr::memmem::Finder;
use regex::{Regex, RegexBuilder};
use std::ops::Range;
use unicode_normalization::UnicodeNormalization;

/// Characters that word processors put for one another, and that a reader cannot tell apart.
const LOOK_ALIKES: [&str; 2] = [" \u{A0}\u{202F}", "'’"];

pub struct Query {
    /// The query's own bytes, where they are all that it can match in ASCII text.
    literal: Option<Finder<'static>>,
    /// For all other cases. A plain word has none, and so nothing to compile.
    pattern: Option<Regex>,
}

/// The quickest way to find a [`Query`] in one piece of text.
#[derive(Clone, Copy)]
pub enum Matcher<'a> {
    Literal(&'a Finder<'static>),
    Pattern(&'a Regex),
}

impl Query {
    pub fn new(query: &str, is_regex: bool, ignore_case: bool) -> Result<Self> {
        ensure!(!query.is_empty(), "`query` is empty");
        ensure!(
            !query.contains(['\n', '\r']),
            "`query` has a line break, and a match lies within one line"
        );
        let is_plain = !is_regex && !ignore_case && query.is_ascii();
        let literal = is_plain.then(|| Finder::new(query).into_owned());
        if is_plain && !query.chars().any(|character| look_alikes(character).is_some()) {
            return Ok(Self { literal, pattern: None });
        }
        let source = if is_regex { query.to_owned() } else { any_spelling(query) };
        let built = RegexBuilder::new(&source)
            .case_insensitive(ignore_case)
            .multi_line(true)
            .crlf(true)
            .build();
        let pattern =
            built.map_err(|error| anyhow!("`query` is not a valid regular expression: {error}"))?;
        Ok(Self { literal, pattern: Some(pattern) })
    }

    /// Whether it can be told without decoding that `bytes` hold no match.
    pub fn is_plainly_absent(&self, bytes: &[u8], charset: Charset) -> bool {
        match (&self.literal, &self.pattern) {
            (Some(literal), None) => !charset.is_utf_16() && literal.find(bytes).is_none(),
            _ => false,
        }
    }

    pub fn matcher_for(&self, text: &str) -> Matcher<'_> {
        match (&self.literal, &self.pattern) {
            (Some(literal), pattern) if pattern.is_none() || enclos_text::is_ascii(text) => {
                Matcher::Literal(literal)
            }
            (_, pattern) => {
                Matcher::Pattern(pattern.as_ref().expect("a query has one or the other"))
            }
        }
    }
}

impl Matcher<'_> {
    /// The first match at or after `from`. That of a pattern may run over several lines.
    pub fn find(self, text: &str, from: usize) -> Option<Range<usize>> {
        match self {
            Self::Literal(finder) => {
                let start = from + finder.find(&text.as_bytes()[from..])?;
                Some(start..start + finder.needle().len())
            }
            Self::Pattern(regex) => regex.find_at(text, from).map(|found| found.range()),
        }
    }
}

/// A pattern for `text` with its accents composed or not, and with any look-alike.
fn any_spelling(text: &str) -> String {
    let mut forms = vec![text.to_owned(), text.nfc().collect(), text.nfd().collect()];
    forms.dedup();
    let spell = |character: char| match look_alikes(character) {
        Some(all) => format!("[{all}]"),
        None => regex::escape(character.encode_utf8(&mut [0; 4])),
    };
    Vec::from_iter(forms.iter().map(|form| String::from_iter(form.chars().map(spell)))).join("|")
}

fn look_alikes(character: char) -> Option<&'static str> {
    LOOK_ALIKES.into_iter().find(|all| all.contains(character))
}
