//! One connection, and the read-only session in which a call has it.

use super::error;
use crate::database::Error;
use futures::FutureExt;
use mysql_async::prelude::Queryable;
use mysql_async::{BinaryProtocol, Conn, DriverError, QueryResult, Row};
use std::time::{Duration, Instant};

/// The server's timeout is for when the host has died. It must not come first: a function that it
/// interrupts, such as `BENCHMARK`, returns as if it had finished.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(1);

/// Other modes change what a quote or a backslash means, or switch to another dialect altogether.
const SQL_MODE: &str =
    "IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), 'ONLY_FULL_GROUP_BY', '')";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Idle,
    /// Between two rows of a result.
    HasRows,
    /// A request has not been answered, and the server may still be working.
    Busy,
}

pub struct Connection {
    /// Taken only on drop.
    driver: Option<Conn>,
    pub state: State,
    /// As `user@host`.
    pub account: String,
    pub is_mariadb: bool,
    /// The account's or the server's time limit, which is never raised.
    own_timeout: Option<Duration>,
}

impl Connection {
    pub async fn new(mut driver: Conn) -> mysql_async::Result<Self> {
        let identity = driver.query_first("SELECT CURRENT_USER(), VERSION()").await?;
        let (account, version): (String, String) = identity.ok_or(DriverError::ConnectionClosed)?;
        let is_mariadb = version.contains("MariaDB");
        let seconds =
            if is_mariadb { "@@max_statement_time" } else { "@@max_execution_time / 1e3" };
        let seconds: Option<f64> = driver.query_first(format!("SELECT {seconds}")).await?;
        let own_timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let own_timeout = own_timeout.filter(|timeout| !timeout.is_zero());
        Ok(Self { driver: Some(driver), state: State::Idle, account, is_mariadb, own_timeout })
    }

    pub async fn begin(&mut self, deadline: Instant) -> Result<(), Error> {
        let left = deadline.saturating_duration_since(Instant::now()) + TIMEOUT_MARGIN;
        let timeout = self.own_timeout.unwrap_or(left).min(left);
        let timeout = match self.is_mariadb {
            true => format!("max_statement_time = {:.6}", timeout.as_secs_f64()),
            false => format!("max_execution_time = {}", timeout.as_millis()),
        };
        // The session is read-only too, for a statement that would commit its way out.
        let sql = format!(
            "SET NAMES utf8mb4, SESSION sql_mode = {SQL_MODE}, SESSION {timeout}; \
             SET SESSION TRANSACTION READ ONLY; START TRANSACTION READ ONLY"
        );
        let begun = self.request().query_drop(sql).await;
        self.settle(begun)
    }

    /// Rolls back, and drops the session's locks, variables and statements. Whether that worked.
    pub async fn reset(&mut self) -> bool {
        // After a plain reset, MariaDB no longer counts the session against its account's limits.
        if self.is_mariadb {
            return self.driver().change_user(Default::default()).await.is_ok();
        }
        matches!(self.driver().reset().await, Ok(true))
    }

    pub fn driver(&mut self) -> &mut Conn {
        self.driver.as_mut().expect("a connection has its driver until it is dropped")
    }

    /// For a request whose outcome then goes through [`settle`](Self::settle).
    pub fn request(&mut self) -> &mut Conn {
        self.state = State::Busy;
        self.driver()
    }

    /// Notes that the server has finished a request.
    pub fn settle<T>(&mut self, outcome: mysql_async::Result<T>) -> Result<T, Error> {
        if matches!(outcome, Ok(_) | Err(mysql_async::Error::Server(_))) {
            self.state = State::Idle;
        }
        outcome.map_err(error::sort)
    }

    /// The next row of the statement that was executed last.
    pub async fn next_row(&mut self) -> Result<Option<Row>, Error> {
        let row = QueryResult::<BinaryProtocol>::new(self.request()).next().await;
        let row = self.settle(row)?;
        if row.is_some() {
            self.state = State::HasRows;
        }
        Ok(row)
    }

    pub async fn drain(&mut self) {
        while let Ok(Some(_)) = self.next_row().await {
            // Rows that are buffered already would never let a timeout in.
            tokio::task::coop::consume_budget().await;
        }
    }
}

impl Drop for Connection {
    /// Left to itself, the driver would read all remaining rows in the background.
    fn drop(&mut self) {
        let _ = self.driver.take().map(|driver| driver.disconnect().now_or_never());
    }
}
