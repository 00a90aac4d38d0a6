//! The rows of a running statement.

use super::engine::Cursor;
use super::{Batch, Error, Row, packed};

/// A page of an answer seldom takes more. Rows that are dropped while the server works ahead cost
/// their connection.
const BATCHES_BEFORE_WORKING_AHEAD: u64 = 16;

pub struct Rows {
    columns: Vec<String>,
    first: Option<Batch>,
    /// Gone once the statement has ended, so that it holds no lock while the plugin works.
    cursor: Option<Box<dyn Cursor>>,
    /// A failed statement must never look like one that ended.
    error: Option<Error>,
    packed_batches: u64,
}

impl Rows {
    pub(super) fn new(columns: Vec<String>, first: Batch, cursor: Option<Box<dyn Cursor>>) -> Self {
        let cursor = cursor.filter(|_| !first.last);
        Self { columns, first: Some(first), cursor, error: None, packed_batches: 0 }
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The next batch; empty at the end.
    pub async fn next(&mut self) -> Result<Vec<Row>, Error> {
        let batch = self.next_batch().await?;
        let mut packed = &batch.packed[..];
        let row = |_| self.columns.iter().map(|_| packed::next(&mut packed)?.to_value()).collect();
        let rows: Option<_> = (0..batch.rows).map(row).collect();
        rows.ok_or_else(|| Error::Unavailable("the database gave a row that cannot be read".into()))
    }

    pub async fn next_packed(&mut self) -> Result<Batch, Error> {
        if let (Some(cursor), BATCHES_BEFORE_WORKING_AHEAD) =
            (&mut self.cursor, self.packed_batches)
        {
            cursor.work_ahead();
        }
        self.packed_batches += 1;
        self.next_batch().await
    }

    async fn next_batch(&mut self) -> Result<Batch, Error> {
        if let Some(batch) = self.first.take() {
            return Ok(batch);
        }
        // Owned by this future, so that dropping it in mid-flight stops the statement.
        let Some(mut cursor) = self.cursor.take() else {
            return self.error.clone().map_or(Ok(Batch::default()), Err);
        };
        self.error = Some(Error::Limit("the statement was cancelled".into()));
        let batch = cursor.fetch().await;
        self.error = batch.as_ref().err().cloned();
        self.cursor = batch.as_ref().is_ok_and(|batch| !batch.last).then_some(cursor);
        batch
    }
}
