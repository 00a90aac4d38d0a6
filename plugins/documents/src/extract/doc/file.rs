//! The streams of a Word 97 file, and the tables that its header points to.

use crate::extract::compound::Compound;
use crate::extract::offsets::Offsets;
use crate::extract::{Error, Flow};
use std::ops::Range;

/// Each by its place in the header's list.
#[derive(Clone, Copy)]
pub enum Table {
    Styles = 1,
    FootnoteMarks = 2,
    FootnoteTexts = 3,
    CommentMarks = 4,
    CommentTexts = 5,
    Headers = 11,
    CharacterPages = 12,
    ParagraphPages = 13,
    Fonts = 15,
    Pieces = 33,
    Commenters = 36,
    Shapes = 40,
    EndnoteMarks = 46,
    EndnoteTexts = 47,
    TextBoxes = 56,
    Lists = 73,
    ListInstances = 74,
}

/// The parts of the text, which follow each other in this order.
#[derive(Clone, Copy)]
pub enum Story {
    Main,
    Footnotes,
    Headers,
    Comments = 4,
    Endnotes,
    TextBoxes,
    HeaderTextBoxes,
}

pub struct File {
    pub main: Vec<u8>,
    tables: Vec<u8>,
    pub data: Vec<u8>,
}

/// A stretch of the text that is stored in one place.
pub struct Piece<'a> {
    pub characters: Range<usize>,
    pub offset: usize,
    /// Bytes for a character.
    pub width: usize,
    /// Formatting that a fast save added.
    pub changes: &'a [u8],
}

/// A list of positions, with a record for the stretch that starts at each but the last.
#[derive(Clone, Copy)]
pub struct Stretches<'a> {
    bytes: &'a [u8],
    record_size: usize,
    pub count: usize,
}

impl<'a> Stretches<'a> {
    pub fn new(bytes: &'a [u8], record_size: usize) -> Self {
        Self { bytes, record_size, count: bytes.len().saturating_sub(4) / (4 + record_size) }
    }

    pub fn range(self, index: usize) -> Range<usize> {
        self.bytes.size_at(4 * index)..self.bytes.size_at(4 * index + 4)
    }

    pub fn record(self, index: usize) -> &'a [u8] {
        self.bytes.part(4 * self.count + 4 + index * self.record_size, self.record_size)
    }

    /// The last stretch that starts at `position` or before.
    pub fn find(self, position: usize) -> Option<usize> {
        let starts = self.bytes.part(0, 4 * self.count).as_chunks::<4>().0;
        starts.partition_point(|start| start.size_at(0) <= position).checked_sub(1)
    }

    pub fn starting_at(self, position: usize) -> Option<usize> {
        self.find(position).filter(|index| self.range(*index).start == position)
    }
}

impl File {
    pub fn open(main: Vec<u8>, compound: &mut Compound) -> Flow<Self> {
        let tables =
            compound.stream(if main.u16_at(10) & 0x200 == 0 { "0Table" } else { "1Table" })?;
        // It is mostly pictures, so the text does not wait on its being small or whole.
        let data = compound.stream("Data").unwrap_or_default();
        Ok(Self { main, tables, data })
    }

    pub fn table(&self, table: Table) -> &[u8] {
        self.table_onwards(table).part(0, self.entry(table).size_at(4))
    }

    /// With what follows it, which its length leaves out.
    pub fn table_onwards(&self, table: Table) -> &[u8] {
        self.tables.tail(self.entry(table).size_at(0))
    }

    fn entry(&self, table: Table) -> &[u8] {
        self.main.part(154, 8 * self.main.short_size_at(152)).tail(8 * table as usize)
    }

    pub fn stretches(&self, table: Table, record_size: usize) -> Stretches<'_> {
        Stretches::new(self.table(table), record_size)
    }

    pub fn story(&self, story: Story) -> Range<usize> {
        let length = |index: usize| self.main.size_at(76 + 4 * index);
        let start = (0..story as usize).map(length).sum();
        start..start + length(story as usize)
    }

    pub fn pieces(&self) -> Flow<Vec<Piece<'_>>> {
        let (mut rest, mut changes) = (self.table(Table::Pieces), Vec::new());
        while rest.u8_at(0) == 1 && changes.len() <= usize::from(u16::MAX) {
            changes.push(rest.part(3, rest.short_size_at(1)));
            rest = rest.tail(3 + rest.short_size_at(1));
        }
        let list = Stretches::new(rest.part(5, rest.size_at(1)), 8);
        let piece = |index| {
            let record = list.record(index);
            let (place, change) = (record.u32_at(2), record.short_size_at(6));
            let offset = (place & 0xFFF_FFFF) as usize;
            let (offset, width) = if place & 1 << 30 == 0 { (offset, 2) } else { (offset / 2, 1) };
            let changes = changes.get(change >> 1).filter(|_| change & 1 == 1).copied();
            Piece {
                characters: list.range(index),
                offset,
                width,
                changes: changes.unwrap_or_default(),
            }
        };
        let pieces = Vec::from_iter((0..list.count).map(piece));
        let is_stored =
            |piece: &Piece| piece.offset + piece.characters.len() * piece.width <= self.main.len();
        let in_order = pieces.iter().all(|piece| piece.characters.start <= piece.characters.end);
        if rest.u8_at(0) != 2 || pieces.is_empty() || !in_order || !pieces.iter().all(is_stored) {
            return Err(Error::damaged("its text is not where its index says"));
        }
        Ok(pieces)
    }
}
