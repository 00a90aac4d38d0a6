//! Sends rows to a table of the store.

use crate::batch::Cell;
use enclos_sdk::Result;
use enclos_sdk::store::{self, Packed};

const BYTES_AT_ONCE: usize = 1 << 20;

pub struct Inserter {
    sql: String,
    values: Packed,
}

impl Inserter {
    pub fn new(table: &str, width: usize) -> Self {
        let sql = format!("INSERT INTO {table} VALUES ({})", vec!["?"; width].join(","));
        Self { sql, values: Packed::default() }
    }

    #[inline]
    pub fn push(&mut self, cell: Cell) {
        match cell {
            Cell::Null => self.values.null(),
            Cell::Boolean(truth) => self.values.integer(truth.into()),
            Cell::Integer(number) => self.values.integer(number),
            Cell::Real(number) => self.values.real(number),
            Cell::Text(_, text) => self.values.text(text),
            Cell::Blob(bytes) => self.values.blob(bytes),
        }
    }

    pub fn end_row(&mut self) -> Result<()> {
        if self.values.len() < BYTES_AT_ONCE { Ok(()) } else { self.flush() }
    }

    pub fn flush(&mut self) -> Result<()> {
        if !self.values.is_empty() {
            store::execute_many(&self.sql, &mut self.values)?;
        }
        Ok(())
    }
}
