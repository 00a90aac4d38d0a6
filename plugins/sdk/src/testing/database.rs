//! The `database` interface, natively, on the test's own answers.

use super::{Answerer, HOST};
use crate::database::{Engine, Value};
use std::cell::Cell;

pub use crate::bindings::enclos::plugin::database::Error;

pub fn names() -> Vec<String> {
    HOST.with_borrow(|host| host.databases.iter().map(|(name, _)| name.clone()).collect())
}

pub struct Connection(Answerer);

impl Connection {
    pub fn open(name: &str) -> Result<Self, Error> {
        HOST.with_borrow(|host| {
            let found = host.databases.iter().find(|(known, _)| known == name);
            let missing = || Error::NotGranted(format!("the test host has no database `{name}`"));
            found.map(|(_, answer)| Self(answer.clone())).ok_or_else(missing)
        })
    }

    pub fn engine(&self) -> Engine {
        Engine::Sqlite
    }

    pub fn dialect(&self) -> String {
        "SQLite".into()
    }

    pub fn query(&self, sql: &str, params: &[Value], _batch_rows: u32) -> Result<Rows, Error> {
        let (columns, rows) = (self.0)(sql, params);
        Ok(Rows { columns, rows: Cell::new(rows) })
    }

    pub fn tables(&self) -> Result<String, Error> {
        Err(Error::Unavailable("the test host's databases have no schema".into()))
    }

    pub fn describe(&self, _table: &str) -> Result<String, Error> {
        self.tables()
    }
}

pub struct Rows {
    columns: Vec<&'static str>,
    rows: Cell<Vec<Vec<Value>>>,
}

impl Rows {
    pub fn columns(&self) -> Vec<String> {
        self.columns.iter().map(ToString::to_string).collect()
    }

    pub fn next_packed(&self) -> Result<(u32, Vec<u8>), Error> {
        let counted =
            |tag, bytes: &[u8]| [&[tag][..], &(bytes.len() as u32).to_le_bytes(), bytes].concat();
        let pack = |value: &Value| match value {
            Value::Null => vec![0],
            Value::Integer(number) => [&[1][..], &number.to_le_bytes()].concat(),
            Value::Real(number) => [&[2][..], &number.to_le_bytes()].concat(),
            Value::Text(text) => counted(3, text.as_bytes()),
            Value::Blob(bytes) => counted(4, bytes),
            Value::Decimal(digits) => counted(5, digits.as_bytes()),
            Value::Boolean(truth) => vec![6 + u8::from(*truth)],
        };
        let mut rows = self.rows.take();
        rows.iter_mut().for_each(|row| row.resize(self.columns.len(), Value::Null));
        Ok((rows.len() as u32, rows.iter().flatten().flat_map(pack).collect()))
    }
}
