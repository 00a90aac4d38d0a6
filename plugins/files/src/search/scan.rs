//! Searches one file block by block, and writes its rows.

use super::matcher::{Matcher, Query};
use crate::budget::{Clock, Rows, Stop, one_line};
use enclos_sdk::files;
use enclos_text::TextFile;
use std::{collections::VecDeque, ops::Range};

/// How many bytes of a line a row shows.
const ROW_WIDTH: usize = 400;
/// How much of a line that is longer than a block is searched again with the next one.
const OVERLAP: usize = 32 << 10;

/// Where the search of a file starts: a byte, the number of its line, and the last line that an
/// earlier page showed. The byte lies far enough back to give the context again.
pub type Place = (u64, u64, u64);
pub const START: Place = (0, 1, 0);

/// What the searches of all the files share.
pub struct Search<'q> {
    pub query: &'q Query,
    pub context: usize,
    pub rows: Rows,
    pub clock: Clock,
}

impl Search<'_> {
    /// Adds a file's rows, or says why and where it stopped.
    pub fn file(
        &mut self,
        file: &mut TextFile,
        from: Place,
    ) -> Result<Option<(Stop, Place)>, files::Error> {
        let (byte, line, shown) = from;
        file.seek(byte);
        let mut scan =
            Scan { search: self, line, shown, adjoins: false, owed: 0, before: VecDeque::new() };
        // Where the previous block started, and whether this one starts within a line.
        let (mut back, mut continues) = ((byte, line), false);
        let line_end = file.charset().line_end();
        while let Some(block) = file.next_block()? {
            let may_skip = block.is_last && scan.owed == 0;
            if may_skip && scan.search.query.is_plainly_absent(&block.bytes, file.charset()) {
                break;
            }
            let start = (block.offset, scan.line);
            let text = file.decode(&block.bytes);
            let unfinished = !block.is_last && text.as_bytes().last() != Some(&line_end);
            let piece = Piece {
                path: file.path(),
                text: &text,
                line_end,
                continues,
                unfinished,
                is_last: block.is_last,
            };
            if scan.piece(&piece).is_none() {
                return Ok(Some((Stop::Full, (back.0, back.1, scan.shown))));
            }
            if unfinished && text.len() > OVERLAP {
                let again = text.floor_char_boundary(text.len() - OVERLAP);
                file.seek(block.offset + file.charset().encoded_length(&block.bytes, again) as u64);
            }
            (back, continues) = (start, unfinished);
            if !block.is_last
                && back.0 > byte
                && scan.search.clock.is_short_after(block.bytes.len())
            {
                return Ok(Some((Stop::OutOfTime, (back.0, back.1, scan.shown))));
            }
        }
        Ok(None)
    }
}

/// The text of a block.
struct Piece<'a> {
    path: &'a str,
    text: &'a str,
    line_end: u8,
    /// Whether it starts, and whether it ends, within a line.
    continues: bool,
    unfinished: bool,
    is_last: bool,
}

impl Piece<'_> {
    /// Where the line that holds `at` starts.
    fn line_start(&self, at: usize) -> usize {
        memchr::memrchr(self.line_end, &self.text.as_bytes()[..at]).map_or(0, |end| end + 1)
    }

    /// The line that starts at `start`, without its end, and where the next starts.
    fn line(&self, start: usize) -> (&str, usize) {
        let rest = &self.text[start..];
        let length = memchr::memchr(self.line_end, rest.as_bytes());
        let line = &rest[..length.unwrap_or(rest.len())];
        (
            line.strip_suffix('\r').unwrap_or(line),
            start + length.map_or(rest.len(), |length| length + 1),
        )
    }

    /// The match in the line at `start`. The edges of a block are not those of a long line.
    fn find_in_line(&self, matcher: Matcher, start: usize, line: &str) -> Option<Range<usize>> {
        let from = if start == 0 && self.continues { line.ceil_char_boundary(1) } else { 0 };
        let searched_again = |found: &Range<usize>| {
            self.unfinished && found.end == line.len() && found.len() < OVERLAP / 2
        };
        matcher.find(line, from).filter(|found| !searched_again(found))
    }
}

struct Scan<'a, 'q> {
    search: &'a mut Search<'q>,
    /// The number of the line at hand.
    line: u64,
    /// The number of the last line that has a row.
    shown: u64,
    /// Whether this page's last row is from this file.
    adjoins: bool,
    /// How many lines of context the last match still needs.
    owed: usize,
    /// The lines just before the one at hand, for the next match's context.
    before: VecDeque<(u64, String)>,
}

impl Scan<'_, '_> {
    /// `None` when the reply is full.
    fn piece(&mut self, piece: &Piece) -> Option<()> {
        let matcher = self.search.query.matcher_for(piece.text);
        // Lines that start before `checked_to` are looked at one by one; the rest are leapt over.
        let (mut at, mut checked_to) = (0, 0);
        while at < piece.text.len() {
            if at >= checked_to && self.owed == 0 {
                let found = matcher.find(piece.text, at);
                if found.is_none() && piece.is_last {
                    break;
                }
                let found = found.unwrap_or(piece.text.len()..piece.text.len());
                checked_to = found.end + 1;
                let mut landing = piece.line_start(found.start);
                for _ in 0..self.search.context {
                    landing = piece.line_start(landing.saturating_sub(1));
                }
                if landing > at {
                    let leapt = &piece.text.as_bytes()[at..landing];
                    self.line += memchr::memchr_iter(piece.line_end, leapt).count() as u64;
                    self.before.clear();
                    at = landing;
                }
                continue;
            }
            let (line, next) = piece.line(at);
            let found = piece.find_in_line(matcher, at, line);
            self.visit(piece, line, found, at == 0 && piece.continues)?;
            self.line += u64::from(!piece.unfinished);
            at = next;
        }
        Some(())
    }

    fn visit(
        &mut self,
        piece: &Piece,
        line: &str,
        found: Option<Range<usize>>,
        continues: bool,
    ) -> Option<()> {
        if let Some(found) = found {
            while let Some((number, text)) = self.before.pop_front() {
                self.row(piece.path, number, '-', &text)?;
            }
            self.owed = self.search.context + usize::from(piece.unfinished);
            return self.row(piece.path, self.line, ':', &excerpt(line, found.start, continues));
        }
        // A long line is context only once it is known not to match.
        if piece.unfinished || self.search.context == 0 && self.owed == 0 {
            return Some(());
        }
        let text = excerpt(line, 0, continues);
        if self.owed > 0 {
            self.owed -= 1;
            return self.row(piece.path, self.line, '-', &text);
        }
        if self.before.len() == self.search.context {
            self.before.pop_front();
        }
        self.before.push_back((self.line, text));
        Some(())
    }

    fn row(&mut self, path: &str, number: u64, mark: char, text: &str) -> Option<()> {
        if number <= self.shown {
            return Some(());
        }
        let follows = self.adjoins && number == self.shown + 1;
        let gap = self.search.context > 0 && !follows && !self.search.rows.is_empty();
        let row = format!(
            "{}{}{mark}{number}{mark}{text}",
            if gap { "--\n" } else { "" },
            one_line(path)
        );
        self.search.rows.push(&row).then(|| (self.shown, self.adjoins) = (number, true))
    }
}

/// The line, or the part of a long one that is around `focus`.
fn excerpt(line: &str, focus: usize, continues: bool) -> String {
    let start = if line.len() > ROW_WIDTH {
        line.floor_char_boundary(focus.saturating_sub(ROW_WIDTH / 4))
    } else {
        0
    };
    let end = line.ceil_char_boundary(start + ROW_WIDTH);
    let mark = |cut: bool| if cut { "[…]" } else { "" };
    [mark(start > 0 || continues), &line[start..end], mark(end < line.len())].concat()
}
