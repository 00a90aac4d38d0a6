//! A connection on loan, inside a read-only transaction. It goes back to the pool only once it has
//! been reset; one that is dropped while the server is working is cancelled and closed.

use super::connect::{Connection, Server, WATCH_CLIENT};
use super::failure::Failure;
use crate::database::Error;
use crate::database::error::{engine_time, until};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::time::timeout;
use tokio_postgres::Client;

/// How long an idle connection has to prove that it is alive, and a used one to clean up.
const RESPONSE_TIME: Duration = Duration::from_secs(2);

/// The rollback undoes settings, roles and notifications, but not advisory locks. `DISCARD ALL`
/// would also drop the statements with which the driver looks up types.
const RESET: &str = "ROLLBACK; SELECT pg_catalog.pg_advisory_unlock_all()";

pub struct Lease {
    server: Arc<Server>,
    /// Taken only on drop.
    connection: Option<Connection>,
    /// Whether the server may still be working, or has rows that were not read.
    pub busy: bool,
    pub deadline: Instant,
}

impl Lease {
    pub async fn begin(server: &Arc<Server>, deadline: Instant) -> Result<Self, Error> {
        let lease = |connection| Self {
            server: server.clone(),
            connection: Some(connection),
            busy: false,
            deadline,
        };
        if let Some(connection) = server.take_idle() {
            let begun = async { Ok(timeout(RESPONSE_TIME, begin(&connection, deadline)).await) };
            if let Ok(Ok(())) = until(deadline, begun).await? {
                return Ok(lease(connection));
            }
            // The server has restarted or moved, so the others are dead too.
            server.forget_idle();
        }
        let connection = server.connect(Instant::now() + engine_time(deadline)).await?;
        let begun = async { Ok(begin(&connection, deadline).await.map_err(Failure::Server)?) };
        until(deadline, begun).await?;
        Ok(lease(connection))
    }

    fn connection(&self) -> &Connection {
        self.connection.as_ref().expect("a lease has its connection until it is dropped")
    }

    /// For a request whose outcome then goes through [`settle`](Self::settle).
    pub fn client(&mut self) -> &Client {
        self.busy = true;
        self.took_row();
        &self.connection().client
    }

    pub fn took_row(&self) {
        self.connection().meter.reset();
    }

    /// Notes that the server has finished a request.
    pub fn settle<T>(&mut self, outcome: Result<T, tokio_postgres::Error>) -> Result<T, Failure> {
        self.busy = outcome.as_ref().is_err_and(|error| error.as_db_error().is_none());
        outcome.map_err(|error| match self.connection().meter.has_tripped() {
            true => Error::row_too_large().into(),
            false => Failure::Server(error),
        })
    }
}

async fn begin(connection: &Connection, deadline: Instant) -> Result<(), tokio_postgres::Error> {
    // Zero would mean no timeout.
    let milliseconds = engine_time(deadline).as_millis().clamp(1, i32::MAX as u128 / 2);
    let idle = milliseconds + RESPONSE_TIME.as_millis();
    let watch = if connection.can_watch_client { WATCH_CLIENT } else { "" };
    // The last statement takes a snapshot, after which the transaction cannot be made writable.
    let sql = format!(
        "BEGIN READ ONLY; SET LOCAL statement_timeout = {milliseconds}; \
         SET LOCAL idle_in_transaction_session_timeout = {idle}; {watch} \
         SET LOCAL DateStyle = ISO; SET LOCAL bytea_output = hex; \
         SET LOCAL extra_float_digits = 3; SELECT 1"
    );
    connection.client.batch_execute(&sql).await
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(connection) = self.connection.take() else { return };
        let (server, busy) = (self.server.clone(), self.busy);
        connection.runtime.clone().spawn(async move {
            if busy {
                let _ = timeout(RESPONSE_TIME, server.cancel(connection)).await;
            } else if let Ok(Ok(())) =
                timeout(RESPONSE_TIME, connection.client.batch_execute(RESET)).await
            {
                server.keep(connection);
            }
        });
    }
}
