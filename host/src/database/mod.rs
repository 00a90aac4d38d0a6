//! Read-only databases. The engine decides what a statement may do; its text is never trusted.
//!
//! Dropping a future or a [`Rows`] stops the work behind it.

mod error;
mod hints;
mod postgres;
mod schema;
mod source;
mod sqlite;
mod tokens;
mod value;

use std::fmt;
use std::path::PathBuf;
use std::time::Instant;
use value::{Batch, MAX_ROW_BYTES, Row};

pub use error::Error;
pub use source::Source;
pub use sqlite::{WORKER_COMMAND, run_sqlite_worker};
pub use value::Value;

/// Compiling a statement takes many times its size in memory.
const MAX_SQL_BYTES: usize = 1 << 20;

/// Keeps a server from preparing millions of rows that nobody will read.
const MAX_BATCH_ROWS: u32 = 16_384;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Sqlite,
    Postgres,
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Sqlite => "SQLite",
            Self::Postgres => "PostgreSQL",
        })
    }
}

/// One database as the operator granted it.
#[derive(Debug, Clone)]
pub struct Spec {
    pub name: String,
    pub source: Source,
    pub hide: Vec<String>,
    pub immutable: bool,
    pub allow_privileged: bool,
}

/// What a database needs from the machine.
#[derive(Debug, Clone, Default)]
pub struct Footprint {
    /// What no plugin may reach as a file: the database, its side files and TLS keys.
    pub own_files: Vec<PathBuf>,
    /// Files and folders that are read while serving.
    pub read: Vec<PathBuf>,
    /// Where SQLite reads the database, and creates and writes its side files.
    pub side_file_dirs: Vec<PathBuf>,
    pub tcp_ports: Vec<u16>,
}

pub struct Database {
    spec: Spec,
    backend: Backend,
}

enum Backend {
    Sqlite(sqlite::Pool),
    Postgres(postgres::Pool),
}

impl Database {
    /// Checks what can be checked without a thread, a process or a connection.
    pub fn new(spec: Spec) -> anyhow::Result<Self> {
        let backend = match &spec.source {
            Source::Sqlite(path) => sqlite::Pool::new(path, &spec).map(Backend::Sqlite),
            Source::Postgres(url) => postgres::Pool::new(url, &spec).map(Backend::Postgres),
        }?;
        Ok(Self { spec, backend })
    }

    /// Fails on what the operator must fix. What may pass by itself is only logged.
    pub async fn verify(&self) -> anyhow::Result<()> {
        let outcome = match &self.backend {
            Backend::Sqlite(pool) => pool.verify().await,
            Backend::Postgres(pool) => pool.verify().await,
        };
        let name = self.name();
        match outcome {
            Ok(()) => {}
            Err(error::Unready::ForNow(cause)) => {
                tracing::warn!("database \"{name}\": {cause}; each call will try again");
            }
            Err(error::Unready::Misconfigured(cause)) => anyhow::bail!(cause),
        }
        Ok(())
    }

    pub fn name(&self) -> &str {
        &self.spec.name
    }

    pub fn engine(&self) -> Engine {
        match self.backend {
            Backend::Sqlite(_) => Engine::Sqlite,
            Backend::Postgres(_) => Engine::Postgres,
        }
    }

    /// The path, or the URL without its password.
    pub fn location(&self) -> String {
        self.spec.source.to_string()
    }

    pub fn hidden_tables(&self) -> &[String] {
        &self.spec.hide
    }

    pub fn footprint(&self) -> Footprint {
        match &self.backend {
            Backend::Sqlite(pool) => pool.footprint(),
            Backend::Postgres(pool) => pool.footprint(),
        }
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
        let batch_rows = batch_rows.clamp(1, MAX_BATCH_ROWS);
        match &self.backend {
            Backend::Sqlite(pool) => pool.query(sql, params, batch_rows, deadline).await,
            Backend::Postgres(pool) => pool.query(sql, params, batch_rows, deadline).await,
        }
    }

    /// The visible tables and views, as the JSON that `wit/database.wit` describes.
    pub async fn tables(&self, deadline: Instant) -> Result<String, Error> {
        match &self.backend {
            Backend::Sqlite(pool) => pool.tables(deadline).await,
            Backend::Postgres(pool) => pool.tables(deadline).await,
        }
    }

    /// One table or view, as the JSON that `wit/database.wit` describes.
    pub async fn describe(&self, table: &str, deadline: Instant) -> Result<String, Error> {
        check_size(table, &[])?;
        match &self.backend {
            Backend::Sqlite(pool) => pool.describe(table, deadline).await,
            Backend::Postgres(pool) => pool.describe(table, deadline).await,
        }
    }

    /// Whether [`query`](Self::query) would accept the statement. Runs nothing.
    pub async fn check_statement(
        &self,
        sql: &str,
        param_count: usize,
        deadline: Instant,
    ) -> Result<(), Error> {
        check_size(sql, &[])?;
        match &self.backend {
            Backend::Sqlite(pool) => pool.check(sql, param_count, deadline).await,
            Backend::Postgres(pool) => pool.check(sql, param_count, deadline).await,
        }
    }
}

fn check_size(sql: &str, params: &[Value]) -> Result<(), Error> {
    if sql.len() > MAX_SQL_BYTES {
        return Err(Error::Limit(format!("the statement is over {} MiB", MAX_SQL_BYTES >> 20)));
    }
    if value::size_of_row(params) > MAX_ROW_BYTES {
        return Err(Error::Limit(format!("the parameters are over {} MiB", MAX_ROW_BYTES >> 20)));
    }
    // Both engines would take it for the end of the text.
    if sql.contains('\0') {
        return Err(Error::Invalid("the statement contains a NUL character".into()));
    }
    Ok(())
}

/// The rows of a running statement.
pub struct Rows {
    columns: Vec<String>,
    first: Option<Vec<Row>>,
    /// Gone once the statement has ended, so that it holds no lock while the plugin works.
    cursor: Option<Cursor>,
    /// A failed statement must never look like one that ended.
    failure: Option<Error>,
}

enum Cursor {
    Sqlite(sqlite::Cursor),
    Postgres(Box<postgres::Cursor>),
}

impl Rows {
    fn new(columns: Vec<String>, first: Batch, cursor: Option<Cursor>) -> Self {
        let cursor = cursor.filter(|_| !first.last);
        Self { columns, first: Some(first.rows), cursor, failure: None }
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The next batch; empty at the end.
    pub async fn next(&mut self) -> Result<Vec<Vec<Value>>, Error> {
        if let Some(rows) = self.first.take() {
            return Ok(rows);
        }
        // Owned by this future, so that dropping it in mid-flight stops the statement.
        let Some(mut cursor) = self.cursor.take() else {
            return self.failure.clone().map_or(Ok(Vec::new()), Err);
        };
        self.failure = Some(Error::Limit("the statement was cancelled".into()));
        let batch = match &mut cursor {
            Cursor::Sqlite(cursor) => cursor.fetch().await,
            Cursor::Postgres(cursor) => cursor.fetch().await,
        };
        self.failure = batch.as_ref().err().cloned();
        let Batch { rows, last } = batch?;
        self.cursor = (!last).then_some(cursor);
        Ok(rows)
    }
}
