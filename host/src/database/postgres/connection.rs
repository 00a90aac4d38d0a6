//! One connection, and the read-only transaction in which a call has it.
//!
//! Nothing is set or prepared outside that transaction: behind a pooler, the next one may run on
//! another of the server's connections, and this one may serve another program.

use super::connect::Peer;
use super::error;
use super::tap::Tap;
use crate::database::Error;
use crate::database::error::engine_time;
use crate::database::pool::RESPONSE_TIMEOUT;
use crate::database::tokens::quote;
use std::time::Instant;
use tokio::task::JoinHandle;
use tokio_postgres::Client;
use tokio_util::task::AbortOnDropHandle;

/// Makes the server notice in mid-query that the host has gone. Old servers do not have it.
const WATCH_CLIENT: &str = "SET LOCAL client_connection_check_interval = 250;";

const OWN_TIMEOUT: &str =
    "SELECT setting::int FROM pg_catalog.pg_settings WHERE name = 'statement_timeout'";

/// The rollback undoes settings, roles and notifications, but not advisory locks. As one message,
/// both parts reach the same connection through a pooler.
const RESET: &str = "ROLLBACK; SELECT pg_catalog.pg_advisory_unlock_all()";

type Outcome<T> = Result<T, tokio_postgres::Error>;

/// Dropping it closes the socket at once.
pub struct Connection {
    pub client: Client,
    pub tap: Tap,
    pub peer: Peer,
    /// Whether the server may still be working, or has rows that were not read.
    pub busy: bool,
    can_watch_client: bool,
    /// The role's or the server's `statement_timeout`, in milliseconds, which is never raised.
    own_timeout: Option<u128>,
    _driver: AbortOnDropHandle<Outcome<()>>,
}

impl Connection {
    pub fn new(client: Client, driver: JoinHandle<Outcome<()>>, tap: Tap, peer: Peer) -> Self {
        let _driver = AbortOnDropHandle::new(driver);
        Self { client, tap, peer, busy: false, can_watch_client: false, own_timeout: None, _driver }
    }

    pub async fn learn_settings(&mut self) -> Outcome<()> {
        let trial = format!("{WATCH_CLIENT} SELECT 1");
        self.can_watch_client = self.client.batch_execute(&trial).await.is_ok();
        let timeout: i32 = self.client.query_typed_one(OWN_TIMEOUT, &[]).await?.try_get(0)?;
        self.own_timeout = (timeout > 0).then_some(timeout as u128);
        Ok(())
    }

    pub async fn begin(&mut self, schema: Option<&str>, deadline: Instant) -> Result<(), Error> {
        // Zero would mean no timeout.
        let left = engine_time(deadline).as_millis().clamp(1, i32::MAX as u128 / 2);
        let (timeout, idle) =
            (self.own_timeout.unwrap_or(left).min(left), left + RESPONSE_TIMEOUT.as_millis());
        let watch = if self.can_watch_client { WATCH_CLIENT } else { "" };
        let path = schema.map(|schema| format!("SET LOCAL search_path = {};", quote(schema)));
        // The last statement takes a snapshot, after which the transaction cannot be made writable.
        let sql = format!(
            "BEGIN READ ONLY; SET LOCAL statement_timeout = {timeout}; \
             SET LOCAL idle_in_transaction_session_timeout = {idle}; {watch} {} \
             SET LOCAL DateStyle = ISO; SET LOCAL bytea_output = hex; \
             SET LOCAL extra_float_digits = 3; SELECT 1",
            path.unwrap_or_default()
        );
        let begun = self.request().batch_execute(&sql).await;
        self.settle(begun, "")
    }

    pub async fn reset(&self) -> Outcome<()> {
        self.client.batch_execute(RESET).await
    }

    /// For a request whose outcome then goes through [`settle`](Self::settle).
    pub fn request(&mut self) -> &Client {
        self.busy = true;
        self.tap.took_row();
        &self.client
    }

    /// Notes that the server has finished with `sql`.
    pub fn settle<T>(&mut self, outcome: Outcome<T>, sql: &str) -> Result<T, Error> {
        self.busy = outcome.as_ref().is_err_and(|error| error.as_db_error().is_none());
        outcome.map_err(|error| match self.tap.has_overflowed() {
            true => Error::row_too_large(),
            false => error::sort(&error, sql),
        })
    }
}
