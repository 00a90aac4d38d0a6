//! What an engine provides. A new one is a folder that implements this, and a case of `Source`.

use super::error::OpenError;
use super::{Batch, Error, Footprint, Rows, Value};
use async_trait::async_trait;
use std::time::Instant;

/// Dropping one of these futures must stop the work behind it. [`Database`](super::Database) has
/// the contract of each method, and has checked the sizes of its arguments.
#[async_trait]
pub(super) trait Engine: Send + Sync {
    fn dialect(&self) -> &'static str;

    fn footprint(&self) -> Footprint;

    /// Opens the database once, at start-up.
    async fn verify(&self, deadline: Instant) -> Result<(), OpenError>;

    async fn close(&self) {}

    /// Who is logged in, on an engine that has accounts.
    async fn account(&self, deadline: Instant) -> Result<Option<String>, Error>;

    async fn query(
        &self,
        sql: &str,
        params: Vec<Value>,
        batch_rows: u32,
        deadline: Instant,
    ) -> Result<Rows, Error>;

    async fn check(&self, sql: &str, params: usize, deadline: Instant) -> Result<(), Error>;

    async fn tables(&self, deadline: Instant) -> Result<String, Error>;

    async fn describe(&self, table: &str, deadline: Instant) -> Result<String, Error>;
}

/// A statement that has more rows. Dropping it stops the statement.
#[async_trait]
pub(super) trait Cursor: Send {
    /// Only the last batch may be empty.
    async fn fetch(&mut self) -> Result<Batch, Error>;

    /// From now on it may fetch batches before they are asked for.
    fn work_ahead(&mut self) {}
}
