//! Finds the places that an edit means.

use super::indentation;
use enclos_sdk::{Result, bail, ensure};
use memchr::memmem::Finder;
use std::{borrow::Cow, ops::Range};
use unicode_normalization::UnicodeNormalization;

/// How many places an error lists.
const MAX_LISTED: usize = 5;

/// A range of the text, and what to put there.
pub type Replacement<'a> = (Range<usize>, Cow<'a, str>);

/// The one place that has `old`, or with `all` every place, in order. The texts have LF line ends.
pub fn find<'a>(
    path: &str,
    text: &'a str,
    old: &'a str,
    new: &'a str,
    all: bool,
) -> Result<Box<dyn Iterator<Item = Result<Replacement<'a>>> + 'a>> {
    ensure!(
        !old.is_empty(),
        "`oldText` is empty. To insert, give a nearby line and repeat it in `newText`"
    );
    let finder = Finder::new(old);
    let next_from = move |from: usize| finder.find(&text.as_bytes()[from..]).map(|at| from + at);
    // Overlapping matches make a single edit ambiguous too.
    let step = if all { old.len() } else { 1 };
    let starts = std::iter::successors(next_from(0), move |at| next_from(at + step));
    let must_indent = indentation::has_meaning_in(path);
    if let Some(exact) = places(text, starts.map(|at| at..at + old.len()), all)? {
        return Ok(Box::new(exact.map(move |range| {
            if must_indent {
                indentation::check_added_lines(&text[..range.start], old, new)?;
            }
            Ok((range, new.into()))
        })));
    }

    let mut end = 0;
    let loose = loose_matches(text, old).filter(move |range| {
        let is_free = !all || range.start >= end;
        end = if is_free { range.end } else { end };
        is_free
    });
    let Some(loose) = places(text, loose, all)? else {
        bail!("`oldText` was not found{}", nearest(text, old));
    };
    Ok(Box::new(loose.map(move |mut range| {
        let mut new = indentation::adapt(&text[range.clone()], old, new)?;
        match (text[range.clone()].ends_with('\n'), old.ends_with('\n')) {
            (true, false) => range.end -= 1,
            (false, true) if new.ends_with('\n') => new.truncate(new.len() - 1),
            _ => {}
        }
        Ok((range, new.into()))
    })))
}

/// The matches, if there are any. Without `all`, a second one is an error.
fn places<I: Iterator<Item = Range<usize>>>(
    text: &str,
    mut matches: I,
    all: bool,
) -> Result<Option<impl Iterator<Item = Range<usize>> + use<I>>> {
    let first = Vec::from_iter(matches.by_ref().take(MAX_LISTED + 1));
    if first.len() > 1 && !all {
        let lines =
            first.iter().take(MAX_LISTED).map(|range| line_number(text, range.start).to_string());
        bail!(
            "`oldText` is found more than once, at lines {}{}. Add neighbouring lines to make it \
             unique, or set `replaceAll`",
            Vec::from_iter(lines).join(", "),
            if first.len() > MAX_LISTED { " and more" } else { "" }
        );
    }
    Ok((!first.is_empty()).then(|| first.into_iter().chain(matches)))
}

/// The runs of whole lines that differ from `old` only in the space around each line, or in their
/// Unicode form.
fn loose_matches<'a>(text: &'a str, old: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let wanted = Vec::from_iter(old.lines().map(str::trim));
    let searched = if old.trim().is_empty() { "" } else { text };
    line_starts(searched).filter_map(move |start| {
        let mut lines = text[start..].split_inclusive('\n');
        let end = wanted.iter().try_fold(start, |end, wanted| {
            lines.next().filter(|line| same_words(line.trim(), wanted)).map(|line| end + line.len())
        })?;
        Some(start..end)
    })
}

fn same_words(a: &str, b: &str) -> bool {
    a == b || !a.is_ascii() && !b.is_ascii() && a.nfc().eq(b.nfc())
}

fn line_starts(text: &str) -> impl Iterator<Item = usize> + '_ {
    let after_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
    [0].into_iter().chain(after_ends).filter(|start| *start < text.len())
}

fn line_number(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

/// Where the file comes closest to `old`, to end the error with.
fn nearest(text: &str, old: &str) -> String {
    let first = old.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or(old);
    match text.find(first) {
        Some(at) => {
            let start = text[..at].rfind('\n').map_or(0, |end| end + 1).max(at.saturating_sub(100));
            let lines = text[text.floor_char_boundary(start)..].split_inclusive('\n');
            let there = lines.take(old.lines().count()).flat_map(str::chars).take(1000);
            // Quoted with escapes, which shows up odd and trailing spaces.
            let there = String::from_iter(there);
            format!(
                ". Its first line is at line {}, where the file has {there:?}",
                line_number(text, at)
            )
        }
        None => {
            format!(". No line holds its start, {:?}: read the file again", format!("{first:.200}"))
        }
    }
}
