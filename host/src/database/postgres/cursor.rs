//! Fetches a cursor's rows in batches, over the simple protocol, which gives every type as text.

use super::statement::CURSOR;
use super::{Lease, values};
use crate::database::error::until;
use crate::database::prefetch::Prefetching;
use crate::database::value::Filling;
use crate::database::{Batch, Error, Rows, Value, engine};
use async_trait::async_trait;
use futures::{StreamExt, TryFutureExt};
use std::pin::Pin;
use tokio_postgres::types::Type;
use tokio_postgres::{Client, SimpleQueryMessage, SimpleQueryRow, SimpleQueryStream};

/// The answer to one `FETCH`.
pub type Fetch = Pin<Box<SimpleQueryStream>>;

struct Cursor {
    lease: Lease,
    columns: Vec<String>,
    types: Vec<Type>,
    batch_rows: u32,
    /// A fetch that was sent ahead, or whose rows were too large for one batch.
    unread: Option<Fetch>,
    works_ahead: bool,
    /// The one after, so that the server works on while its rows are read.
    following: Option<Fetch>,
}

/// Does not wait for the answer.
pub async fn send_fetch(client: &Client, rows: u32) -> Result<Fetch, tokio_postgres::Error> {
    Ok(Box::pin(client.simple_query_raw(&format!("FETCH {rows} FROM {CURSOR}")).await?))
}

pub async fn start(mut lease: Lease, first: Fetch, batch_rows: u32) -> Result<Rows, Error> {
    lease.busy = true;
    let (columns, types) = (Vec::new(), Vec::new());
    let mut cursor = Cursor {
        lease,
        columns,
        types,
        batch_rows,
        unread: Some(first),
        works_ahead: false,
        following: None,
    };
    let first = cursor.next_batch().await?;
    Ok(Rows::new(std::mem::take(&mut cursor.columns), first, Some(Prefetching::new(cursor))))
}

#[async_trait]
impl engine::Cursor for Cursor {
    async fn fetch(&mut self) -> Result<Batch, Error> {
        until(self.lease.deadline, self.next_batch()).await
    }

    fn work_ahead(&mut self) {
        self.works_ahead = true;
    }
}

impl Cursor {
    async fn next_batch(&mut self) -> Result<Batch, Error> {
        let mut batch = Filling::new(self.batch_rows);
        let mut fetch = match self.unread.take() {
            Some(fetch) => fetch,
            None => self.fetch_more().await?,
        };
        let mut taken = 0;
        loop {
            match fetch.next().await {
                Some(Ok(SimpleQueryMessage::RowDescription(columns))) => {
                    self.columns = columns.iter().map(|column| column.name().into()).collect();
                    let types = self.lease.tap.column_types().into_iter().map(Type::from_oid);
                    self.types = types.map(|built_in| built_in.unwrap_or(Type::TEXT)).collect();
                }
                Some(Ok(SimpleQueryMessage::Row(row))) => {
                    self.lease.tap.took_row();
                    batch.push(self.convert(&row)?)?;
                    taken += 1;
                    // After its last row a fetch is read to its end, which frees the connection.
                    if batch.is_full() && taken < self.batch_rows {
                        self.unread = Some(fetch);
                        return Ok(batch.finish(false));
                    }
                }
                Some(Ok(SimpleQueryMessage::CommandComplete(fetched))) => {
                    let last = fetched < u64::from(self.batch_rows);
                    self.lease.busy = !last && self.following.is_some();
                    if last || taken > 0 {
                        return Ok(batch.finish(last));
                    }
                    // An empty batch would read as the end.
                    fetch = self.fetch_more().await?;
                }
                Some(Ok(_)) => {}
                Some(Err(error)) => return self.lease.settle(Err(error), ""),
                None => return Err(broke_off()),
            }
        }
    }

    async fn fetch_more(&mut self) -> Result<Fetch, Error> {
        let client = self.lease.request();
        let send = || send_fetch(client, self.batch_rows).map_err(|_| broke_off());
        let fetch = match self.following.take() {
            Some(fetch) => fetch,
            None => send().await?,
        };
        if self.works_ahead {
            self.following = Some(send().await?);
        }
        Ok(fetch)
    }

    fn convert(&self, row: &SimpleQueryRow) -> Result<Vec<Value>, Error> {
        let cells = (0..row.len()).map(|at| match (row.try_get(at), self.types.get(at)) {
            (Ok(None), _) => Ok(Value::Null),
            (Ok(Some(text)), Some(column)) => Ok(values::parse(text, column)),
            _ => Err(Error::Unavailable("the server sent a row that cannot be read".into())),
        });
        cells.collect()
    }
}

fn broke_off() -> Error {
    Error::Unavailable("the database is unavailable: the server broke off".into())
}
