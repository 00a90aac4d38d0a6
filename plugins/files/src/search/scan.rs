//! Searches one file block by block, and writes its rows.

use super::matcher::Query;
use super::piece::{OVERLAP, Piece};
use enclos_sdk::{arguments, data, files, paths::shown};
use enclos_text::{Clock, Rows, Stop, TextFile, Waypoint};
use std::{collections::VecDeque, ops::Range};

/// How many bytes of a line a row shows.
const MAX_ROW_BYTES: usize = 400;

#[arguments]
#[derive(Clone, Copy, Debug, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    Lines,
    Files,
    Counts,
}

/// Where the search of a file starts.
#[data]
#[derive(Clone, Copy)]
pub struct Place {
    /// Far enough back to give the context again.
    byte: u64,
    /// The number of the line at `byte`.
    line: u64,
    /// The last line that an earlier page showed or counted.
    shown: u64,
    /// How many matching lines earlier pages counted.
    count: u64,
}

impl Place {
    pub const START: Self = Self { byte: 0, line: 1, shown: 0, count: 0 };
}

/// What the searches of all the files share.
pub struct Search<'a> {
    /// Empty for every mount.
    pub root: &'a str,
    pub query: &'a Query,
    pub output: Output,
    pub context: usize,
    pub rows: Rows<(Waypoint, Place)>,
    pub clock: Clock,
}

impl Search<'_> {
    /// Adds a file's rows, or as many as there is space and time for.
    pub fn file(&mut self, file: &mut TextFile, from: Place) -> Result<(), files::Error> {
        let count = self.scan(file, from)?;
        if count > 0 && self.rows.stopped().is_none() {
            let row = match self.output {
                Output::Counts => format!("{}:{count}", shown(file.path())),
                _ => shown(file.path()).into(),
            };
            let _ = self.rows.push(&row, (Waypoint::new(self.root, file.path()), from));
        }
        Ok(())
    }

    /// Adds a row for each matching line, or else counts them.
    fn scan(&mut self, file: &mut TextFile, from: Place) -> Result<u64, files::Error> {
        file.seek(from.byte);
        let (line, before) = (from.line, VecDeque::new());
        let mut scan = Scan { search: self, place: from, line, adjoins: false, owed: 0, before };
        // Whether this block starts within a line.
        let mut continues = false;
        // The byte and the line of the blocks that start after `scan.place`.
        let mut starts = VecDeque::new();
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
                break;
            }
            if unfinished && text.len() > OVERLAP {
                let again = text.floor_char_boundary(text.len() - OVERLAP);
                file.seek(block.offset + file.charset().encoded_length(&block.bytes, again) as u64);
            }
            starts.extend((!continues).then_some(start));
            continues = unfinished;
            while let Some(passed) =
                starts.pop_front_if(|(_, line)| *line + (scan.search.context as u64) < scan.line)
            {
                (scan.place.byte, scan.place.line) = passed;
            }
            if !block.is_last
                && block.offset > from.byte
                && scan.search.clock.is_short_after(block.bytes.len())
            {
                // Lines so long that they take a whole call must not keep it from advancing.
                if scan.place.byte == from.byte {
                    (scan.place.byte, scan.place.line) = start;
                }
                let at = (Waypoint::new(scan.search.root, file.path()), scan.place);
                scan.search.rows.stop(Stop::OutOfTime, at);
                break;
            }
        }
        Ok(scan.place.count)
    }
}

struct Scan<'a, 'q> {
    search: &'a mut Search<'q>,
    /// The number of the line at hand.
    line: u64,
    /// Where a later page would go on: at a block that starts before all the context at hand.
    place: Place,
    /// Whether this page's last row is from this file.
    adjoins: bool,
    /// How many lines of context the last match still needs.
    owed: usize,
    /// The lines just before the one at hand, for the next match's context.
    before: VecDeque<(u64, String)>,
}

impl Scan<'_, '_> {
    /// `None` when the reply is full, or needs no more of this file.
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
        if self.search.output != Output::Lines {
            if found.is_some() && self.line > self.place.shown {
                (self.place.shown, self.place.count) = (self.line, self.place.count + 1);
            }
            return (self.search.output == Output::Counts || self.place.count == 0).then_some(());
        }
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
        if number <= self.place.shown {
            return Some(());
        }
        let follows = self.adjoins && number == self.place.shown + 1;
        let gap = self.search.context > 0 && !follows && !self.search.rows.is_empty();
        let row =
            format!("{}{}{mark}{number}{mark}{text}", if gap { "--\n" } else { "" }, shown(path));
        let at = (Waypoint::new(self.search.root, path), self.place);
        self.search.rows.push(&row, at).then(|| (self.place.shown, self.adjoins) = (number, true))
    }
}

/// The line, or the part of a long one that is around `focus`.
fn excerpt(line: &str, focus: usize, continues: bool) -> String {
    let start = if line.len() > MAX_ROW_BYTES {
        line.floor_char_boundary(focus.saturating_sub(MAX_ROW_BYTES / 4))
    } else {
        0
    };
    let end = line.ceil_char_boundary(start + MAX_ROW_BYTES);
    let mark = |cut: bool| if cut { "[…]" } else { "" };
    [mark(start > 0 || continues), &line[start..end], mark(end < line.len())].concat()
}
