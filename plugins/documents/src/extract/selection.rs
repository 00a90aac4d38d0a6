//! The share of a document that a call asks for, and the search for it by name.

use super::Error;
use enclos_sdk::paths;

/// How many of a document's names an error offers, and how much of each.
const MAX_OFFERED: usize = 20;
const MAX_OFFERED_CHARS: usize = 80;

#[derive(Clone, Debug, PartialEq)]
pub enum Selection {
    All,
    Outline,
    /// The first and the last, counted from 1.
    Pages(usize, usize),
    Sheet(String),
    Section(String),
    /// No text, but the bytes of a member.
    Member(String),
}

/// Compares the names that a document announces with the one that is wanted.
#[derive(Default)]
pub struct Finder {
    /// Whether a part of a name will do. That is tried once no name has matched in full.
    pub is_loose: bool,
    pub has_found: bool,
    others: Vec<String>,
    seen: usize,
}

impl Finder {
    pub fn loose() -> Self {
        Self { is_loose: true, ..Self::default() }
    }

    /// Whether another, looser pass could find something.
    pub fn may_retry(&self) -> bool {
        !self.has_found && !self.is_loose && self.seen > 0
    }

    pub fn is_sheet(&mut self, wanted: &str, index: usize, name: &str) -> bool {
        let fits = match wanted.trim().parse::<usize>() {
            Ok(number) if self.is_loose => number == index + 1,
            _ if self.is_loose => plain(name).contains(&plain(wanted)),
            _ => plain(name) == plain(wanted),
        };
        self.note(name, fits)
    }

    /// A heading is also known by its words without its number, and by its number alone.
    pub fn is_section(&mut self, wanted: &str, title: &str) -> bool {
        let (wanted, whole) = (plain(wanted.trim_start().trim_start_matches('#')), plain(title));
        let number = |text: &'_ str| text.trim_end_matches(['.', ')', ':']).to_owned();
        let fits = match whole.split_once(' ') {
            _ if self.is_loose => whole.contains(&wanted),
            Some((first, words)) if first.contains(|c: char| !c.is_alphabetic()) => {
                whole == wanted || words == wanted || number(first) == number(&wanted)
            }
            _ => whole == wanted,
        };
        self.note(title, fits)
    }

    /// What is left of `wanted` for a member of this member, if it starts with `name`.
    pub fn is_member<'w>(&mut self, wanted: &'w str, name: &str) -> Option<&'w str> {
        let alike = |start: &str| match self.is_loose {
            false => start == name,
            true => plain(start.trim_start_matches('/')) == plain(name),
        };
        let mut ends = wanted.match_indices('#').map(|(at, _)| at).chain([wanted.len()]);
        let end = ends.find(|end| alike(&wanted[..*end]));
        self.note(name, end.is_some());
        end.map(|end| wanted.get(end + 1..).unwrap_or_default())
    }

    fn note(&mut self, name: &str, fits: bool) -> bool {
        self.seen += 1;
        self.has_found |= fits;
        if self.others.len() < MAX_OFFERED {
            let name = String::from_iter(name.chars().take(MAX_OFFERED_CHARS));
            self.others.push(format!("\"{}\"", paths::escape_controls(&name)));
        }
        fits
    }

    /// What to say when `selection` was not met.
    pub fn error(&self, selection: &Selection) -> Option<Error> {
        let (kind, wanted) = match selection {
            _ if self.has_found => return None,
            Selection::All | Selection::Outline => return None,
            Selection::Pages(..) => ("fixed page", ""),
            Selection::Sheet(name) => ("sheet", name.as_str()),
            Selection::Section(title) => ("heading", title.as_str()),
            Selection::Member(name) => ("member", name.as_str()),
        };
        let (wanted, others) = (paths::escape_controls(wanted), self.others.join(", "));
        Some(Error::Lacks(match self.seen - self.others.len() {
            _ if self.seen == 0 => format!("has no {kind}s: `outline` shows what it has"),
            0 => format!("has no {kind} \"{wanted}\", only {others}"),
            more => format!(
                "has no {kind} \"{wanted}\", but {others} and {more} more, which `outline` lists"
            ),
        }))
    }
}

/// Without what differs between a name and the way that someone types it.
fn plain(name: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    let name = String::from_iter(name.nfkd()).replace('’', "'").to_lowercase();
    Vec::from_iter(name.split_whitespace()).join(" ")
}
