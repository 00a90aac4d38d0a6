//! Some rows as a reader found them, before any column has a type.

use enclos_sdk::{Result, ensure};
use std::ops::Range;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// SQLite's own limit, less one for `_file`.
pub const MAX_COLUMNS: usize = 1999;
const MAX_CELLS: usize = 32 << 10;
const MAX_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    Null,
    Boolean(bool),
    Integer(i64),
    Real(f64),
    Text(Form, &'a str),
    Blob(&'a [u8]),
}

/// What the file's format says about a text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    /// Nothing: it may stand for a number, a date or a truth value.
    Loose,
    /// It is no number. It may be a date, since JSON has no other way to write one.
    String,
    /// Digits that a number would change.
    Code,
    /// A date, perhaps with a time, in ISO form.
    Date,
    Json,
}

#[derive(Clone)]
enum Stored {
    Plain(Cell<'static>),
    Text(Form, Range<usize>),
    Blob(Range<usize>),
}

#[derive(Default)]
pub struct Batch {
    pub names: Vec<Name>,
    pub rows: usize,
    /// What the reader assumed, in sentences.
    pub notes: Vec<String>,
    /// Whether the file is of a kind that is usual where decimals have a comma.
    pub favours_comma: bool,
    columns: Vec<Vec<Stored>>,
    text: String,
    blobs: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Name {
    /// As a person typed it: another file may have it in another letter case.
    Heading(String),
    Key(String),
    /// The column has none.
    Missing,
}

impl Batch {
    pub fn add_column(&mut self, name: Name) -> Result<usize> {
        ensure!(self.names.len() < MAX_COLUMNS, "it has more than {MAX_COLUMNS} columns");
        self.names.push(name);
        self.columns.push(Vec::new());
        Ok(self.names.len() - 1)
    }

    /// Sets a cell of the row that is being read. Those that are not set are null.
    #[inline]
    pub fn set(&mut self, column: usize, cell: Cell) {
        let stored = match cell {
            Cell::Null => Stored::Plain(Cell::Null),
            Cell::Boolean(truth) => Stored::Plain(Cell::Boolean(truth)),
            Cell::Integer(number) => Stored::Plain(Cell::Integer(number)),
            Cell::Real(number) => Stored::Plain(Cell::Real(number)),
            Cell::Text(form, text) => {
                let start = self.text.len();
                match form {
                    // An accent could join the letter of an escape.
                    Form::Json => self.text.push_str(text),
                    _ => push_composed(&mut self.text, text),
                }
                Stored::Text(form, start..self.text.len())
            }
            Cell::Blob(bytes) => {
                self.blobs.extend(bytes);
                Stored::Blob(self.blobs.len() - bytes.len()..self.blobs.len())
            }
        };
        let cells = &mut self.columns[column];
        if cells.len() != self.rows {
            cells.resize(self.rows, Stored::Plain(Cell::Null));
        }
        cells.push(stored);
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> Cell<'_> {
        match self.columns[column].get(row) {
            None => Cell::Null,
            Some(Stored::Plain(cell)) => *cell,
            Some(Stored::Text(form, span)) => Cell::Text(*form, &self.text[span.clone()]),
            Some(Stored::Blob(span)) => Cell::Blob(&self.blobs[span.clone()]),
        }
    }

    pub fn is_full(&self) -> bool {
        self.rows * self.names.len().max(1) >= MAX_CELLS
            || self.text.len() + self.blobs.len() >= MAX_BYTES
    }

    /// Keeps the columns.
    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Vec::clear);
        self.text.clear();
        self.blobs.clear();
        self.notes.clear();
        self.rows = 0;
    }
}

/// An accent that is saved apart from its letter would not equal the one that a query has.
pub fn push_composed(to: &mut String, text: &str) {
    match text.is_ascii() || is_nfc_quick(text.chars()) != IsNormalized::Maybe {
        true => to.push_str(text),
        false => to.extend(text.nfc()),
    }
}
