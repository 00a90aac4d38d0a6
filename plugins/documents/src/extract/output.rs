//! Where the readers of all formats write. It numbers the text, and drops what precedes a cursor.

use super::Problem;
use crate::deadline::Deadline;

/// How much text passes between two looks at the clock.
const BYTES_PER_CHECK: usize = 32 << 10;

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
    Unreadable(Problem),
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
    deadline: Deadline,
    from: Position,
    at: Position,
    place: String,
    to_skip: u64,
    unchecked: usize,
}

impl<'a> Output<'a> {
    pub fn new(from: Position, deadline: Deadline, sink: &'a mut dyn Sink) -> Self {
        let at = Position { offset: 0, ..from };
        Self { sink, deadline, from, at, place: String::new(), to_skip: from.offset, unchecked: 0 }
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
        self.deadline
    }

    pub fn begin_part(&mut self, part: u64) {
        self.at = Position { part, offset: 0 };
    }

    pub fn set_place(&mut self, place: String) {
        self.place = place;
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
        self.unchecked += text.len();
        if self.unchecked >= BYTES_PER_CHECK {
            self.unchecked = 0;
            check(self.deadline)?;
        }
        Ok(())
    }
}

pub fn check(deadline: Deadline) -> Flow {
    if deadline.has_passed() { Err(Halt::OutOfTime) } else { Ok(()) }
}

/// Watches the clock for a loop whose steps are short and may write nothing.
pub struct Pace {
    deadline: Deadline,
    steps: u32,
}

impl Pace {
    const STEPS_PER_CHECK: u32 = 2048;

    pub fn new(deadline: Deadline) -> Self {
        Self { deadline, steps: 0 }
    }

    pub fn step(&mut self) -> Flow {
        self.steps = (self.steps + 1) % Self::STEPS_PER_CHECK;
        if self.steps == 0 { check(self.deadline) } else { Ok(()) }
    }
}
