//! Puts a table's cells in their columns, a row at a time.

use super::Flow;
use super::composer::fits;

/// Only in so many columns can a cell reach down into later rows.
const MAX_SPANNED_COLUMNS: usize = 1000;

#[derive(Default)]
pub struct Table {
    pub cell: Option<Cell>,
    /// The row so far, and how many of its cells are filled.
    row: String,
    filled: usize,
    /// Empty cells, which are written only if a filled one follows.
    blanks: usize,
    column: usize,
    /// For each column, how many rows from this one on a cell above covers.
    covered: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Cell {
    copies: usize,
    pub columns: usize,
    pub rows: usize,
}

impl Table {
    pub fn start_cell(&mut self, copies: usize) {
        while self.covered.get(self.column).is_some_and(|rows| *rows > 0) {
            (self.column, self.blanks) = (self.column + 1, self.blanks + 1);
        }
        self.cell = Some(Cell { copies, columns: 1, rows: 1 });
    }

    pub fn end_cell(&mut self, text: &str) -> Flow {
        let Some(Cell { copies, columns, rows }) = self.cell.take() else { return Ok(()) };
        let width = copies.saturating_mul(columns);
        let end = self.column.saturating_add(width);
        if rows > 1 && end <= MAX_SPANNED_COLUMNS {
            self.covered.resize(self.covered.len().max(end), 0);
            self.covered[self.column..end].fill(rows);
        }
        self.column = end;
        if text.is_empty() {
            self.blanks = self.blanks.saturating_add(width);
            return Ok(());
        }
        let escaped = memchr::memchr3(b'|', b'\n', b'\r', text.as_bytes())
            .map(|_| text.replace('|', "\\|").replace("\r\n", " ").replace(['\n', '\r'], " "));
        let text = escaped.as_deref().unwrap_or(text);
        let added = (text.len() + 3).saturating_mul(copies).max(self.blanks.saturating_mul(2));
        fits(self.row.len().saturating_add(added))?;
        self.row.extend(std::iter::repeat_n("| ", self.blanks));
        (0..copies).for_each(|_| self.row.extend(["| ", text, " "]));
        (self.blanks, self.filled) = (columns - 1, self.filled + copies);
        Ok(())
    }

    /// Gives the row's line, which is empty if its cells are, and how many of them are filled.
    pub fn end_row(&mut self) -> (String, usize) {
        if self.column > 0 {
            self.pass_row();
        }
        (self.blanks, self.column) = (0, 0);
        let line = if self.row.is_empty() { String::new() } else { [&self.row, "|\n"].concat() };
        self.row.clear();
        (line, std::mem::take(&mut self.filled))
    }

    /// Counts the row if it has no cells of its own.
    pub fn end_empty_row(&mut self) {
        if self.cell.is_none() && self.column == 0 {
            self.pass_row();
        }
    }

    pub fn end_row_group(&mut self) {
        self.covered.clear();
    }

    fn pass_row(&mut self) {
        self.covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
    }
}
