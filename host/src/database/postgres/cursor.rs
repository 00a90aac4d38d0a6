//! Runs a statement, and fetches its rows in batches.

use super::failure::Failure;
use super::lease::Lease;
use super::statement::{CURSOR, Statement};
use super::values::{self, Printed};
use crate::database::error::until;
use crate::database::value::Filling;
use crate::database::{self, Batch, Error, Rows, Value};
use futures::{StreamExt, TryStreamExt};
use std::pin::Pin;
use tokio_postgres::types::Type;
use tokio_postgres::{Column, Row, SimpleQueryMessage, SimpleQueryRow, SimpleQueryStream};

pub struct Cursor {
    lease: Lease,
    types: Vec<Type>,
    batch_rows: u32,
    /// A `FETCH` whose rows were too large for one batch.
    unread: Option<Pin<Box<SimpleQueryStream>>>,
}

pub async fn start(
    mut lease: Lease,
    statement: &Statement<'_>,
    params: &[Value],
    batch_rows: u32,
) -> Result<Rows, Failure> {
    let printed = run_whole(&mut lease, statement, params).await?;
    if !statement.is_cursor {
        return printed_rows(&printed);
    }
    // The simple protocol gives text but no types, so they come from describing a fetch.
    let described = lease.client().prepare(&format!("FETCH {CURSOR}")).await;
    let described = lease.settle(described)?;
    let types = described.columns().iter().map(|column| column.type_().clone()).collect();
    let columns = names(described.columns());
    drop(described);

    let mut cursor = Cursor { lease, types, batch_rows, unread: None };
    let first = cursor.next_batch().await?;
    Ok(Rows::new(columns, first, Some(database::Cursor::Postgres(Box::new(cursor)))))
}

/// Sends the statement. Declaring a cursor plans its query, and gives no rows.
pub async fn run_whole(
    lease: &mut Lease,
    statement: &Statement<'_>,
    params: &[Value],
) -> Result<Vec<Row>, Failure> {
    let (client, params) = (lease.client(), Vec::from_iter(values::typed(params)));
    let rows = async { client.query_typed_raw(&statement.text, params).await?.try_collect().await };
    let rows = rows.await;
    lease.settle(rows)
}

fn names(columns: &[Column]) -> Vec<String> {
    columns.iter().map(|column| column.name().into()).collect()
}

fn printed_rows(printed: &[Row]) -> Result<Rows, Failure> {
    let mut batch = Filling::new(u32::MAX);
    for row in printed {
        let cells = (0..row.len()).map(|column| row.try_get(column).map(|Printed(value)| value));
        batch.push(cells.collect::<Result<_, _>>().map_err(Failure::Server)?)?;
    }
    let columns = printed.first().map(|row| names(row.columns()));
    Ok(Rows::new(columns.unwrap_or_default(), batch.finish(true), None))
}

impl Cursor {
    pub(in crate::database) async fn fetch(&mut self) -> Result<Batch, Error> {
        until(self.lease.deadline, async { Ok(self.next_batch().await?) }).await
    }

    async fn next_batch(&mut self) -> Result<Batch, Failure> {
        let mut batch = Filling::new(self.batch_rows);
        let mut stream = match self.unread.take() {
            Some(stream) => stream,
            None => self.send_fetch().await?,
        };
        let mut taken = 0;
        loop {
            match stream.next().await {
                Some(Ok(SimpleQueryMessage::Row(row))) => {
                    self.lease.took_row();
                    batch.push(self.convert(&row)?)?;
                    taken += 1;
                    // After its last row a fetch is read to its end, which frees the connection.
                    if batch.is_full() && taken < self.batch_rows {
                        self.unread = Some(stream);
                        return Ok(batch.finish(false));
                    }
                }
                Some(Ok(SimpleQueryMessage::CommandComplete(fetched))) => {
                    self.lease.settle(Ok(()))?;
                    let last = fetched < u64::from(self.batch_rows);
                    if last || taken > 0 {
                        return Ok(batch.finish(last));
                    }
                    // An empty batch would read as the end.
                    stream = self.send_fetch().await?;
                }
                Some(Ok(_)) => {}
                Some(Err(error)) => return self.lease.settle(Err(error)),
                None => return Err(Error::Unavailable("the server broke off".into()).into()),
            }
        }
    }

    async fn send_fetch(&mut self) -> Result<Pin<Box<SimpleQueryStream>>, Failure> {
        let fetch = format!("FETCH {} FROM {CURSOR}", self.batch_rows);
        Ok(Box::pin(self.lease.client().simple_query_raw(&fetch).await.map_err(Failure::Server)?))
    }

    fn convert(&self, row: &SimpleQueryRow) -> Result<Vec<Value>, Failure> {
        let cells = self.types.iter().enumerate().map(|(at, column)| {
            let text = row.try_get(at).map_err(Failure::Server)?;
            Ok(text.map_or(Value::Null, |text| values::parse(text, column)))
        });
        cells.collect()
    }
}
