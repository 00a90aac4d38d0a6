//! `enclos:plugin/database`.

use crate::database::{self, Rows};
use crate::sandbox::bindings::Connection;
use crate::sandbox::bindings::database::{Engine, Error, Host, HostConnection, HostRows, Value};
use crate::sandbox::state::State;
use crate::suggest;
use crate::text::one_line;
use wasmtime::component::Resource;

/// Each holds a worker process or a server connection.
const MAX_OPEN_QUERIES: usize = 4;

pub(super) type Attempt<T> = wasmtime::Result<Result<T, Error>>;

impl State {
    pub(super) fn require_room_for_query(&self) -> Result<(), Error> {
        if self.open_queries >= MAX_OPEN_QUERIES {
            let rule = format!("a call may have {MAX_OPEN_QUERIES} queries open; drop one first");
            return Err(Error::Limit(rule));
        }
        Ok(())
    }

    pub(super) fn relay<T>(&mut self, result: Result<T, database::Error>) -> Result<T, Error> {
        result.map_err(|error| match error {
            database::Error::Refused(message) => {
                self.access.note(&message);
                Error::Refused(message)
            }
            database::Error::Invalid(message) => Error::Invalid(message),
            database::Error::Unavailable(message) => Error::Unavailable(message),
            database::Error::Limit(message) => Error::Limit(message),
        })
    }
}

/// The two `Value` types have the same cases.
macro_rules! convert_values {
    ($name:ident: $from:ty => $to:ty) => {
        pub(super) fn $name(value: $from) -> $to {
            type From = $from;
            match value {
                From::Null => <$to>::Null,
                From::Boolean(flag) => <$to>::Boolean(flag),
                From::Integer(integer) => <$to>::Integer(integer),
                From::Real(real) => <$to>::Real(real),
                From::Decimal(digits) => <$to>::Decimal(digits),
                From::Text(text) => <$to>::Text(text),
                From::Blob(bytes) => <$to>::Blob(bytes),
            }
        }
    };
}

convert_values!(to_guest: database::Value => Value);
convert_values!(from_guest: Value => database::Value);

impl Host for State {
    fn names(&mut self) -> wasmtime::Result<Vec<String>> {
        Ok(self.grant.databases.iter().map(|database| database.name().into()).collect())
    }
}

impl HostConnection for State {
    fn open(&mut self, name: String) -> Attempt<Resource<Connection>> {
        let granted = self.grant.databases.iter().find(|database| database.name() == name).cloned();
        let opened = granted.map(Connection).ok_or_else(|| {
            let name = &one_line(&name[..name.floor_char_boundary(100)]);
            let advice =
                suggest::advice(name, self.grant.databases.iter().map(|database| database.name()));
            let message = format!("this call is granted no database named `{name}`: {advice}");
            self.access.note(&message);
            Error::NotGranted(message)
        });
        self.hand_out(opened)
    }

    fn engine(&mut self, connection: Resource<Connection>) -> wasmtime::Result<Engine> {
        let database = &self.table.get(&connection)?.0;
        match database.dialect() {
            "SQLite" => Ok(Engine::Sqlite),
            "PostgreSQL" => Ok(Engine::Postgres),
            // Told the nearest, it would send SQL that means something else there, such as `a || b`.
            other => wasmtime::bail!(
                "the plugin asked whether `{}` is SQLite or PostgreSQL, but it is {other}; \
                 a plugin that supports {other} asks for its `dialect`",
                database.name()
            ),
        }
    }

    fn dialect(&mut self, connection: Resource<Connection>) -> wasmtime::Result<String> {
        Ok(self.table.get(&connection)?.0.dialect().into())
    }

    async fn query(
        &mut self,
        connection: Resource<Connection>,
        sql: String,
        params: Vec<Value>,
        batch_rows: u32,
    ) -> Attempt<Resource<Rows>> {
        if let Err(error) = self.require_room_for_query() {
            return Ok(Err(error));
        }
        // Also if it fails, since an error can quote a row.
        self.has_queried_database = true;
        let database = self.table.get(&connection)?.0.clone();
        let params = params.into_iter().map(from_guest).collect();
        let started = database.query(&sql, params, batch_rows, self.deadline).await;
        self.open_queries += usize::from(started.is_ok());
        let started = self.relay(started);
        self.hand_out(started)
    }

    async fn tables(&mut self, connection: Resource<Connection>) -> Attempt<String> {
        let database = self.table.get(&connection)?.0.clone();
        let tables = database.tables(self.deadline).await;
        Ok(self.relay(tables))
    }

    async fn describe(
        &mut self,
        connection: Resource<Connection>,
        table: String,
    ) -> Attempt<String> {
        let database = self.table.get(&connection)?.0.clone();
        let description = database.describe(&table, self.deadline).await;
        Ok(self.relay(description))
    }

    fn drop(&mut self, connection: Resource<Connection>) -> wasmtime::Result<()> {
        Ok(self.table.delete(connection).map(drop)?)
    }
}

impl HostRows for State {
    fn columns(&mut self, rows: Resource<Rows>) -> wasmtime::Result<Vec<String>> {
        Ok(self.table.get(&rows)?.columns().to_vec())
    }

    async fn next(&mut self, rows: Resource<Rows>) -> Attempt<Vec<Vec<Value>>> {
        let batch = self.table.get_mut(&rows)?.next().await;
        let convert = |row: Vec<database::Value>| row.into_iter().map(to_guest).collect();
        Ok(self.relay(batch).map(|batch| batch.into_iter().map(convert).collect()))
    }

    async fn next_packed(&mut self, rows: Resource<Rows>) -> Attempt<(u32, Vec<u8>)> {
        let batch = self.table.get_mut(&rows)?.next_packed().await;
        Ok(self.relay(batch).map(|batch| (batch.rows, batch.packed)))
    }

    fn drop(&mut self, rows: Resource<Rows>) -> wasmtime::Result<()> {
        self.table.delete(rows)?;
        self.open_queries -= 1;
        Ok(())
    }
}
