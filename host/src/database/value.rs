//! Cells, rows, and batches of bounded size.

use super::Error;
use serde::{Deserialize, Serialize};

/// A row is held whole in the host's memory, so one query must not be able to make it any size.
pub(super) const MAX_ROW_BYTES: usize = 32 << 20;

/// A batch ends with the row that takes it past this.
const BATCH_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Null,
    Boolean(bool),
    Integer(i64),
    Real(f64),
    /// An exact number, in digits.
    Decimal(String),
    Text(String),
    Blob(Vec<u8>),
}

pub(super) type Row = Vec<Value>;

pub(super) fn size_of_row(row: &[Value]) -> usize {
    let contents = row.iter().map(|value| match value {
        Value::Decimal(text) | Value::Text(text) => text.len(),
        Value::Blob(bytes) => bytes.len(),
        _ => 0,
    });
    size_of_val(row) + contents.sum::<usize>()
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Batch {
    pub rows: Vec<Row>,
    /// Whether the statement has ended.
    pub last: bool,
}

/// Collects one [`Batch`].
pub(super) struct Filling {
    rows: Vec<Row>,
    max_rows: usize,
    bytes: usize,
}

impl Filling {
    pub fn new(max_rows: u32) -> Self {
        Self { rows: Vec::new(), max_rows: max_rows as usize, bytes: 0 }
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() >= self.max_rows || self.bytes >= BATCH_BYTES
    }

    pub fn push(&mut self, row: Row) -> Result<(), Error> {
        let bytes = size_of_row(&row);
        if bytes > MAX_ROW_BYTES {
            return Err(Error::row_too_large());
        }
        self.bytes += bytes;
        self.rows.push(row);
        Ok(())
    }

    pub fn finish(self, last: bool) -> Batch {
        Batch { rows: self.rows, last }
    }
}
