//! Cells, rows, and batches of bounded size.

use super::{Error, packed};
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

impl Value {
    pub(super) fn into_text(self) -> Option<String> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

pub type Row = Vec<Value>;

pub(super) fn size_of_row(row: &[Value]) -> usize {
    let contents = row.iter().map(|value| match value {
        Value::Decimal(text) | Value::Text(text) => text.len(),
        Value::Blob(bytes) => bytes.len(),
        _ => 0,
    });
    size_of_val(row) + contents.sum::<usize>()
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Batch {
    pub rows: u32,
    /// Their values, as `next-packed` in `wit/database.wit` gives them.
    #[serde(with = "packed")]
    pub packed: Vec<u8>,
    /// Whether the statement has ended.
    pub(super) last: bool,
}

/// Collects one [`Batch`].
pub(super) struct Filling {
    batch: Batch,
    max_rows: u32,
    bytes: usize,
}

impl Filling {
    pub fn new(max_rows: u32) -> Self {
        Self { batch: Batch::default(), max_rows, bytes: 0 }
    }

    pub fn is_full(&self) -> bool {
        self.batch.rows >= self.max_rows || self.bytes >= BATCH_BYTES
    }

    pub fn push(&mut self, row: Row) -> Result<(), Error> {
        let bytes = size_of_row(&row);
        if bytes > MAX_ROW_BYTES {
            return Err(Error::row_too_large());
        }
        self.bytes += bytes;
        self.batch.rows += 1;
        row.iter().for_each(|value| packed::push(&mut self.batch.packed, value));
        Ok(())
    }

    pub fn finish(self, last: bool) -> Batch {
        Batch { last, ..self.batch }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row_of(bytes: usize) -> Row {
        vec![Value::Text("x".into()), Value::Blob(vec![0; bytes - 1 - 2 * size_of::<Value>()])]
    }

    #[test]
    fn a_batch_is_full_at_its_rows_or_its_bytes() {
        for (max_rows, bytes) in [(2, 100), (9, 1 << 19)] {
            let mut batch = Filling::new(max_rows);
            for is_full in [false, true] {
                batch.push(row_of(bytes)).unwrap();
                assert_eq!(batch.is_full(), is_full);
            }
        }
    }

    #[test]
    fn a_row_may_reach_its_limit() {
        assert_eq!(Filling::new(1).push(row_of(32 << 20)), Ok(()));
        assert_eq!(Filling::new(1).push(row_of((32 << 20) + 1)), Err(Error::row_too_large()));
    }
}
