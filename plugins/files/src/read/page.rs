//! One reply's worth of a text file, and the cursor for the rest.

use super::lines::{self, Skipped};
use enclos_sdk::paths::shown;
use enclos_sdk::{Result, bail, ensure, files};
use enclos_text::{Budget, TextFile, cursor};

/// Where a read starts, and how far it goes.
pub struct Position {
    byte: u64,
    /// The number of the line at `byte`; unknown when counting from the end.
    line: Option<u64>,
    /// How many lines to pass over first.
    skip: u64,
    /// How many lines to give, the last without its end; `None` for all the text as it is.
    take: Option<u64>,
}

impl Position {
    pub const WHOLE_FILE: Self = Self { byte: 0, line: Some(1), skip: 0, take: None };

    pub fn lines(first: u64, count: u64) -> Self {
        Self { skip: first.saturating_sub(1), take: Some(count), ..Self::WHOLE_FILE }
    }

    pub fn lines_from_byte(byte: u64, count: u64) -> Self {
        Self { byte, line: None, skip: 0, take: Some(count) }
    }

    pub fn resume(file: &TextFile, given: &Option<String>) -> Result<Option<Self>> {
        let Some((byte, line, skip, take, before)) =
            cursor::decode::<(_, _, _, _, u32)>(&scope(file), given)?
        else {
            return Ok(None);
        };
        ensure!(
            fingerprint(file, byte)? == before,
            "{} has changed since that `cursor`: read it again without one",
            shown(file.path())
        );
        Ok(Some(Self { byte, line, skip, take }))
    }

    fn cursor(&self, file: &TextFile) -> Result<String> {
        let Self { byte, line, skip, take } = self;
        Ok(cursor::encode(&scope(file), &(byte, line, skip, take, fingerprint(file, *byte)?)))
    }
}

fn scope(file: &TextFile) -> [&str; 2] {
    ["read_text_file", file.path()]
}

/// Sums up what comes just before `byte`: a log may grow under a cursor, but text may not shift.
fn fingerprint(file: &TextFile, byte: u64) -> Result<u32> {
    let length = byte.min(256);
    Ok(cursor::checksum(files::read_at(file.path(), byte - length, length as u32)?.bytes))
}

pub struct Page {
    text: String,
    /// Why it is cut, and the cursor.
    cut: Option<(String, String)>,
}

impl Page {
    pub fn first(file: &mut TextFile, budget: Budget) -> Result<Self> {
        Self::read(file, Position::WHOLE_FILE, budget)
    }

    pub fn read(file: &mut TextFile, mut at: Position, budget: Budget) -> Result<Self> {
        file.seek(at.byte);
        if at.skip > 0 {
            let line = at.line.unwrap_or(1);
            match lines::skip(file, at.skip)? {
                Skipped::All => (at.line, at.skip) = (Some(line + at.skip), 0),
                Skipped::PastEnd(lines) => {
                    bail!(
                        "`offset` is past the end: {} has {} lines",
                        shown(file.path()),
                        line - 1 + lines
                    )
                }
                Skipped::Only(lines) => {
                    (at.byte, at.line, at.skip) =
                        (file.position(), Some(line + lines), at.skip - lines);
                    let why = format!("Time ran short at line {}, before `offset`.", line + lines);
                    return Ok(Self { text: String::new(), cut: Some((why, at.cursor(file)?)) });
                }
            }
        }
        Self::fill(file, at, budget)
    }

    fn fill(file: &mut TextFile, mut at: Position, mut budget: Budget) -> Result<Self> {
        let line_end = file.charset().line_end();
        let mut text = String::new();
        while let Some(block) = file.next_block()? {
            let decoded = file.decode(&block.bytes);
            let last_wanted = at.take.and_then(|take| {
                memchr::memchr_iter(line_end, decoded.as_bytes())
                    .nth(usize::try_from(take.checked_sub(1)?).ok()?)
            });
            let wanted = last_wanted.map_or(&*decoded, |end| &decoded[..=end]);
            let shown = fitting(wanted, budget, line_end, text.is_empty());
            text += shown;
            if shown.len() == wanted.len() && (last_wanted.is_some() || block.is_last) {
                break;
            }
            let lines = memchr::memchr_iter(line_end, shown.as_bytes()).count() as u64;
            (at.line, at.take) =
                (at.line.map(|line| line + lines), at.take.map(|take| take - lines));
            if shown.len() < wanted.len() {
                at.byte =
                    block.offset + file.charset().encoded_length(&block.bytes, shown.len()) as u64;
                let why = why_cut(&at, text.ends_with(char::from(line_end)), file.size());
                return Ok(Self { text, cut: Some((why, at.cursor(file)?)) });
            }
            budget = budget.after(shown);
        }
        if at.take.is_some() && text.ends_with(char::from(line_end)) {
            text.truncate(text.len() - if text.ends_with("\r\n") { 2 } else { 1 });
        }
        Ok(Self { text, cut: None })
    }

    /// The reply of `read_text_file`.
    pub fn for_same_tool(self) -> String {
        match self.cut {
            Some((why, cursor)) => self.text + &cursor::notice(&why, &cursor),
            None => self.text,
        }
    }

    /// The text for a reply that cannot itself be continued.
    pub fn for_other_tool(self) -> String {
        match self.cut {
            Some((why, cursor)) => self.text + &cursor::notice_to_read_on(&why, &cursor),
            None => self.text,
        }
    }
}

/// The whole lines of `text` that fit; or, for a page that would otherwise be empty, the start of
/// a line.
pub fn fitting(text: &str, budget: Budget, line_end: u8, page_is_empty: bool) -> &str {
    let start = budget.prefix(text);
    if start.len() == text.len() {
        return text;
    }
    match memchr::memrchr(line_end, start.as_bytes()) {
        Some(end) => &text[..=end],
        None if page_is_empty => &text[..text.ceil_char_boundary(start.len().max(1))],
        None => "",
    }
}

fn why_cut(at: &Position, between_lines: bool, size: u64) -> String {
    let place = match (at.line, between_lines) {
        (Some(line), true) => format!(" before line {line},"),
        (Some(line), false) => format!(" within line {line},"),
        (None, _) => String::new(),
    };
    format!("Cut{place} at byte {} of {size}.", at.byte)
}
