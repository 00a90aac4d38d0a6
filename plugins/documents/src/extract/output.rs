//! Where the readers of all formats write. It numbers the text, and drops what precedes a cursor.

use super::Error;
use enclos_sdk::paths;
use enclos_text::{Clock, Deadline};

/// Extracting a byte of text takes about as long as searching this many.
const WORK_PER_BYTE: usize = 8;
/// The same for one step of a parser.
const WORK_PER_STEP: usize = 128;

/// A place in a document's text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Position {
    /// Something that a reader can jump to: a page, a sheet, a byte of a text file.
    pub part: u64,
    /// Bytes of text since then.
    pub offset: u64,
}

impl Position {
    pub const START: Self = Self { part: 0, offset: 0 };

    pub fn advanced(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as u64, ..self }
    }
}

/// Ends an extraction early, through `?`.
#[derive(Debug)]
pub enum Halt {
    Full(Position),
    OutOfTime,
    Unreadable(Error),
}

pub type Flow<T = ()> = Result<T, Halt>;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The document's own words.
    Text,
    /// Ours, such as a page number.
    Label,
    /// Ours, where some of the document cannot be read.
    Gap,
}

pub struct Piece<'a> {
    pub at: Position,
    /// "page 3", "sheet Prix", or nothing.
    pub place: &'a str,
    pub role: Role,
    pub text: &'a str,
}

pub trait Sink {
    fn accept(&mut self, piece: Piece) -> Flow;
}

pub struct Output<'a> {
    sink: &'a mut dyn Sink,
    clock: Clock,
    from: Position,
    at: Position,
    place: String,
    to_skip: u64,
}

impl<'a> Output<'a> {
    pub fn new(from: Position, deadline: Deadline, sink: &'a mut dyn Sink) -> Self {
        let at = Position { offset: 0, ..from };
        let clock = Clock::new(deadline);
        Self { sink, clock, from, at, place: String::new(), to_skip: from.offset }
    }

    /// The part with which the reader must start.
    pub fn first_part(&self) -> u64 {
        self.from.part
    }

    /// Where the text that the sink has not seen starts.
    pub fn reached(&self) -> Position {
        if self.to_skip > 0 { self.from } else { self.at }
    }

    pub fn deadline(&self) -> Deadline {
        self.clock.deadline()
    }

    pub fn begin_part(&mut self, part: u64) {
        self.at = Position { part, offset: 0 };
    }

    pub fn set_place(&mut self, place: String) {
        self.place = paths::escape_controls(&place).into();
    }

    pub fn write(&mut self, text: &str) -> Flow {
        self.write_as(Role::Text, text)
    }

    pub fn write_as(&mut self, role: Role, text: &str) -> Flow {
        let skipped = self.to_skip.min(text.len() as u64);
        self.to_skip -= skipped;
        let start = text.ceil_char_boundary(skipped as usize);
        if start < text.len() {
            let at = self.at.advanced(start);
            self.sink.accept(Piece { at, place: &self.place, role, text: &text[start..] })?;
        }
        self.at = self.at.advanced(text.len());
        in_time(self.clock.is_short_after(text.len().saturating_mul(WORK_PER_BYTE)))
    }
}

pub fn check(deadline: Deadline) -> Flow {
    in_time(deadline.has_passed())
}

/// Counts one step of a loop whose steps are short and may write nothing.
pub fn step(clock: &mut Clock) -> Flow {
    in_time(clock.is_short_after(WORK_PER_STEP))
}

fn in_time(is_short: bool) -> Flow {
    if is_short { Err(Halt::OutOfTime) } else { Ok(()) }
}
