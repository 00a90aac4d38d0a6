//! A block of a file as lines.

use super::matcher::Matcher;
use std::ops::Range;

/// How much of a line that is longer than a block is searched again with the next one.
pub const OVERLAP: usize = 32 << 10;

/// The text of a block.
pub struct Piece<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub line_end: u8,
    /// Whether it starts, and whether it ends, within a line.
    pub continues: bool,
    pub unfinished: bool,
    pub is_last: bool,
}

impl Piece<'_> {
    /// Where the line that holds `at` starts.
    pub fn line_start(&self, at: usize) -> usize {
        memchr::memrchr(self.line_end, &self.text.as_bytes()[..at]).map_or(0, |end| end + 1)
    }

    /// The line that starts at `start`, without its end, and where the next starts.
    pub fn line(&self, start: usize) -> (&str, usize) {
        let rest = &self.text[start..];
        let length = memchr::memchr(self.line_end, rest.as_bytes());
        let line = &rest[..length.unwrap_or(rest.len())];
        (
            line.strip_suffix('\r').unwrap_or(line),
            start + length.map_or(rest.len(), |length| length + 1),
        )
    }

    /// The match in the line at `start`. The edges of a block are not those of a long line.
    pub fn find_in_line(&self, matcher: Matcher, start: usize, line: &str) -> Option<Range<usize>> {
        let from = if start == 0 && self.continues { line.ceil_char_boundary(1) } else { 0 };
        let searched_again = |found: &Range<usize>| {
            self.unfinished && found.end == line.len() && found.len() < OVERLAP / 2
        };
        matcher.find(line, from).filter(|found| !searched_again(found))
    }
}
