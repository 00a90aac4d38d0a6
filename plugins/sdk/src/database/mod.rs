//! Read-only SQL. Parameters are `$1`, `$2` and so on, on every engine.
//!
//! ```no_run
//! # use enclos_sdk::{data, database::Database};
//! #[data]
//! struct Order {
//!     id: i64,
//!     statut: String,
//! }
//!
//! let orders: Vec<Order> = Database::only()?
//!     .query_as("select id, statut from commandes where client_id = $1", &[7.into()])?;
//! # enclos_sdk::Result::<()>::Ok(())
//! ```

mod row;
mod rows;
mod schema;

use crate::{Result, bail, host::database as host};
use serde::de::DeserializeOwned;

pub use crate::bindings::enclos::plugin::database::{Engine, Value};
pub use row::Row;
pub use rows::Rows;
pub use schema::{Column, ForeignKey, Index, Table};

const DEFAULT_BATCH_ROWS: u32 = 4096;

/// Why the host did not run a statement.
#[derive(Debug, Clone, PartialEq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The call holds no database of that name.
    NotGranted,
    /// The statement is not one that only reads, or it reads something hidden.
    Refused,
    /// A syntax error, an unknown table or column, the wrong parameters.
    Invalid,
    /// The database cannot be reached just now.
    Unavailable,
    /// The statement took too much time or memory, or too many are open.
    Limit,
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<host::Error> for Error {
    fn from(error: host::Error) -> Self {
        let (kind, message) = match error {
            host::Error::NotGranted(message) => (ErrorKind::NotGranted, message),
            host::Error::Refused(message) => (ErrorKind::Refused, message),
            host::Error::Invalid(message) => (ErrorKind::Invalid, message),
            host::Error::Unavailable(message) => (ErrorKind::Unavailable, message),
            host::Error::Limit(message) => (ErrorKind::Limit, message),
        };
        Self { kind, message }
    }
}

/// The names of the databases that this call holds.
pub fn names() -> Vec<String> {
    host::names()
}

pub struct Database(host::Connection);

impl Database {
    pub fn open(name: &str) -> Result<Self, Error> {
        Ok(Self(host::Connection::open(name)?))
    }

    /// The one database that this call holds.
    pub fn only() -> Result<Self> {
        match &names()[..] {
            [name] => Ok(Self::open(name)?),
            [] => bail!("no database is granted; the tool must declare `needs = \"database\"`"),
            several => bail!("name one of the databases: {}", several.join(", ")),
        }
    }

    /// Ends the call with an error on MySQL and MariaDB. [`dialect`](Self::dialect) names them too.
    pub fn engine(&self) -> Engine {
        self.0.engine()
    }

    /// The SQL that it speaks, by its usual name, such as "SQLite".
    pub fn dialect(&self) -> String {
        self.0.dialect()
    }

    /// Runs one reading statement. Rows arrive in batches, so there may be millions.
    pub fn query(&self, sql: &str, params: &[Value]) -> Result<Rows, Error> {
        self.query_in_batches(sql, params, DEFAULT_BATCH_ROWS)
    }

    /// Like [`query`](Self::query), but the engine works at most `batch_rows` rows ahead, or twice
    /// that after 16 batches.
    pub fn query_in_batches(
        &self,
        sql: &str,
        params: &[Value],
        batch_rows: u32,
    ) -> Result<Rows, Error> {
        Ok(Rows::new(self.0.query(sql, params, batch_rows)?))
    }

    /// All rows: as structs by column name, as tuples by position, or one column as plain values.
    pub fn query_as<T: DeserializeOwned>(&self, sql: &str, params: &[Value]) -> Result<Vec<T>> {
        self.query(sql, params)?.map(|row| row?.parse()).collect()
    }

    /// The first row, if there is one.
    pub fn query_first<T: DeserializeOwned>(
        &self,
        sql: &str,
        params: &[Value],
    ) -> Result<Option<T>> {
        self.query_in_batches(sql, params, 1)?.next().map(|row| row?.parse()).transpose()
    }

    /// The visible tables and views, with only the names, types and comments of their columns.
    pub fn tables(&self) -> Result<Vec<Table>> {
        Ok(serde_json::from_str(&self.0.tables().map_err(Error::from)?)?)
    }

    /// One table or view, with its keys and indexes.
    pub fn describe(&self, table: &str) -> Result<Table> {
        Ok(serde_json::from_str(&self.0.describe(table).map_err(Error::from)?)?)
    }
}

macro_rules! values_from {
    ($($source:ty => $case:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$case(value.into())
            }
        }
    )*};
}

values_from! {
    bool => Boolean, i32 => Integer, u32 => Integer, i64 => Integer, f64 => Real,
    &str => Text, String => Text, &[u8] => Blob, Vec<u8> => Blob
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
