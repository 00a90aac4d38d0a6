//! Read-only databases. The engine decides what a statement may do; its text is never trusted.
//!
//! Dropping a future or a [`Rows`] stops the work behind it.

mod declared;
mod engine;
mod error;
mod hints;
mod mysql;
mod packed;
mod pool;
mod postgres;
mod prefetch;
mod resolver;
mod rows;
mod schema;
mod source;
mod sqlite;
mod tokens;
mod value;
mod workers;

use crate::os::confine::Rule;
use engine::Engine;
use error::OpenError;
use serde::de::IgnoredAny;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use value::{Batch, MAX_ROW_BYTES, Row};

pub use declared::{Declared, ParamType};
pub use error::Error;
pub use rows::Rows;
pub use source::Source;
pub use sqlite::store;
pub use value::Value;
pub use workers::run_if_worker;

/// Compiling a statement takes many times its size in memory.
const MAX_SQL_BYTES: usize = 1 << 20;

/// Keeps a server from preparing millions of rows that nobody will read.
const MAX_BATCH_ROWS: u32 = 16_384;

/// How long a silent server or a locked file may hold up the start. Some clients wait only five
/// seconds.
const VERIFY_TIMEOUT: Duration = Duration::from_secs(2);

const SUMMARY_TIMEOUT: Duration = Duration::from_secs(10);

/// One database as the operator granted it.
#[derive(Debug, Clone)]
pub struct Spec {
    pub name: String,
    pub source: Source,
    pub hide: Vec<String>,
    pub immutable: bool,
    pub allow_privileged: bool,
}

impl Spec {
    fn refuse_sqlite_options(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.hide.is_empty(),
            "`hide` is for SQLite only\n  \
             help: GRANT the account SELECT on only the tables that it may read"
        );
        anyhow::ensure!(!self.immutable, "`immutable` is for SQLite only");
        Ok(())
    }
}

/// What a database needs from the machine. The host's own process opens no file for it once it has
/// been set up.
#[derive(Debug, Clone, Default)]
pub struct Footprint {
    /// What no plugin may reach as a file: the database, its side files and TLS keys.
    pub own_files: Vec<PathBuf>,
    pub tcp_ports: Vec<u16>,
    /// What its worker processes confine themselves to.
    pub worker_rules: Vec<Rule>,
}

/// What a database grants just now.
pub struct Summary {
    /// `None` on an engine that has no accounts.
    pub account: Option<String>,
    /// The tables and views that can be read.
    pub tables: usize,
}

pub struct Database {
    spec: Spec,
    engine: Box<dyn Engine>,
}

impl Database {
    /// Checks what can be checked without a thread or a connection. Call it before the process
    /// confines itself. With `landlock`, its workers confine themselves too.
    pub fn new(spec: Spec, landlock: bool) -> anyhow::Result<Self> {
        Ok(Self { engine: spec.source.open(&spec, landlock)?, spec })
    }

    /// Fails on what the operator must fix. What may pass by itself is only logged.
    pub async fn verify(&self) -> anyhow::Result<()> {
        match self.engine.verify(Instant::now() + VERIFY_TIMEOUT).await {
            Ok(()) => {}
            Err(OpenError::Temporary(cause) | OpenError::Full(cause)) => {
                tracing::warn!("database \"{}\": {cause}; each call will try again", self.name());
            }
            Err(OpenError::Misconfigured(cause)) => anyhow::bail!(cause),
        }
        Ok(())
    }

    /// Before the process exits: waits a moment for what was cancelled to be stopped on its server.
    pub async fn close(&self) {
        self.engine.close().await;
    }

    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// The engine's usual name, such as "SQLite".
    pub fn dialect(&self) -> &'static str {
        self.engine.dialect()
    }

    /// The path, or the URL without its password.
    pub fn location(&self) -> String {
        self.spec.source.to_string()
    }

    pub fn hidden_tables(&self) -> &[String] {
        &self.spec.hide
    }

    pub fn footprint(&self) -> Footprint {
        self.engine.footprint()
    }

    pub async fn summary(&self) -> Result<Summary, Error> {
        let deadline = Instant::now() + SUMMARY_TIMEOUT;
        let tables = serde_json::from_str::<Vec<IgnoredAny>>(&self.tables(deadline).await?);
        let tables = tables.map_err(|error| Error::Unavailable(error.to_string()))?.len();
        Ok(Summary { account: self.engine.account(deadline).await?, tables })
    }

    /// Starts one reading statement and fetches its first batch.
    pub async fn query(
        &self,
        sql: &str,
        params: Vec<Value>,
        batch_rows: u32,
        deadline: Instant,
    ) -> Result<Rows, Error> {
        check_size(sql, &params)?;
        self.engine.query(sql, params, batch_rows.clamp(1, MAX_BATCH_ROWS), deadline).await
    }

    /// The visible tables and views, as the JSON that `wit/database.wit` describes.
    pub async fn tables(&self, deadline: Instant) -> Result<String, Error> {
        self.engine.tables(deadline).await
    }

    /// One table or view, as the JSON that `wit/database.wit` describes.
    pub async fn describe(&self, table: &str, deadline: Instant) -> Result<String, Error> {
        check_size(table, &[])?;
        self.engine.describe(table, deadline).await
    }

    /// Whether [`query`](Self::query) would accept the statement. Runs nothing.
    pub async fn check_statement(
        &self,
        statement: &Declared,
        deadline: Instant,
    ) -> Result<(), Error> {
        check_size(&statement.sql, &[])?;
        self.engine.check(&statement.sql, statement.bound.len(), deadline).await
    }
}

fn check_size(sql: &str, params: &[Value]) -> Result<(), Error> {
    if sql.len() > MAX_SQL_BYTES {
        return Err(Error::Limit(format!("the statement is over {} MiB", MAX_SQL_BYTES >> 20)));
    }
    if value::size_of_row(params) > MAX_ROW_BYTES {
        return Err(Error::parameters_too_large());
    }
    // An engine would take it for the end of the text.
    if sql.contains('\0') {
        return Err(Error::Invalid("the statement contains a NUL character".into()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_and_its_parameters_may_reach_their_limits() {
        let blob = |bytes| [Value::Blob(vec![0; bytes - size_of::<Value>()])];
        assert_eq!(check_size(&" ".repeat(1 << 20), &blob(32 << 20)), Ok(()));
        assert!(matches!(check_size(&" ".repeat((1 << 20) + 1), &[]), Err(Error::Limit(_))));
        assert!(matches!(check_size("", &blob((32 << 20) + 1)), Err(Error::Limit(_))));
        assert!(matches!(check_size("select 1\0", &[]), Err(Error::Invalid(_))));
    }
}
