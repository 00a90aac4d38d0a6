//! Reads a statement's rows in batches. The server sends no more than the socket's buffers hold.

use super::connection::State;
use super::{Lease, values};
use crate::database::error::{engine_deadline, until};
use crate::database::prefetch::Prefetching;
use crate::database::value::Filling;
use crate::database::{Batch, Error, Rows, engine};
use async_trait::async_trait;
use mysql_async::Column;
use mysql_async::prelude::Queryable;
use std::sync::Arc;

struct Cursor {
    lease: Lease,
    columns: Arc<[Column]>,
    batch_rows: u32,
}

pub async fn start(
    mut lease: Lease,
    statement: &mysql_async::Statement,
    params: Vec<mysql_async::Value>,
    batch_rows: u32,
) -> Result<Rows, Error> {
    let columns = lease.request().exec_iter(statement, params).await.map(|rows| rows.columns());
    let columns = lease.settle(columns)?.unwrap_or_default();
    lease.state = State::HasRows;
    let names = columns.iter().map(|column| column.name_str().into_owned()).collect();
    let mut cursor = Cursor { lease, columns, batch_rows };
    let first = cursor.next_batch().await?;
    Ok(Rows::new(names, first, Some(Prefetching::new(cursor))))
}

#[async_trait]
impl engine::Cursor for Cursor {
    async fn fetch(&mut self) -> Result<Batch, Error> {
        until(engine_deadline(self.lease.deadline), self.next_batch()).await
    }
}

impl Cursor {
    async fn next_batch(&mut self) -> Result<Batch, Error> {
        let mut batch = Filling::new(self.batch_rows);
        while !batch.is_full() {
            let Some(row) = self.lease.next_row().await? else { return Ok(batch.finish(true)) };
            let cells = row.unwrap().into_iter().zip(self.columns.iter());
            batch.push(cells.map(|(cell, column)| values::from_cell(cell, column)).collect())?;
        }
        Ok(batch.finish(false))
    }
}
