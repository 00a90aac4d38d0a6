//! The rows of a running statement.

use super::engine::Cursor;
use super::{Batch, Error, Row};

pub struct Rows {
    columns: Vec<String>,
    first: Option<Vec<Row>>,
    /// Gone once the statement has ended, so that it holds no lock while the plugin works.
    cursor: Option<Box<dyn Cursor>>,
    /// A failed statement must never look like one that ended.
    error: Option<Error>,
}

impl Rows {
    pub(super) fn new(columns: Vec<String>, first: Batch, cursor: Option<Box<dyn Cursor>>) -> Self {
        let cursor = cursor.filter(|_| !first.last);
        Self { columns, first: Some(first.rows), cursor, error: None }
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The next batch; empty at the end.
    pub async fn next(&mut self) -> Result<Vec<Row>, Error> {
        if let Some(rows) = self.first.take() {
            return Ok(rows);
        }
        // Owned by this future, so that dropping it in mid-flight stops the statement.
        let Some(mut cursor) = self.cursor.take() else {
            return self.error.clone().map_or(Ok(Vec::new()), Err);
        };
        self.error = Some(Error::Limit("the statement was cancelled".into()));
        let batch = cursor.fetch().await;
        self.error = batch.as_ref().err().cloned();
        let Batch { rows, last } = batch?;
        self.cursor = (!last).then_some(cursor);
        Ok(rows)
    }
}
