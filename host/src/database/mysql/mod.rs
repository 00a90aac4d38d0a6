//! MySQL and MariaDB. The account is the boundary. Within it, each statement is a prepared query in
//! a read-only session that is reset afterwards.

mod account;
mod connect;
mod connection;
mod cursor;
mod describe;
mod error;
mod names;
mod nulls;
mod statement;
mod tls;
mod url;
mod values;

use super::engine::Engine;
use super::error::{OpenError, engine_deadline, until};
use super::pool::{self, Pool};
use super::resolver::Resolver;
use super::schema::to_json;
use super::tokens::Syntax;
use super::{Error, Footprint, Rows, Spec, Value};
use async_trait::async_trait;
use connect::Server;
use mysql_async::prelude::Queryable;
use statement::Statement;
use std::sync::Arc;
use std::time::Instant;
use url::Address;

pub use nulls::with_types;
pub use url::Url;

/// True of every session, since each sets its `sql_mode` and its character set.
const SYNTAX: Syntax = Syntax {
    bracketed_names: false,
    nested_comments: false,
    line_comment_ends: &['\n'],
    hash_comments: true,
    backslash_escapes: true,
    postgres_strings: false,
};

type Lease = pool::Lease<Server>;

pub struct Mysql(Arc<Pool<Server>>);

impl Mysql {
    pub fn new(url: &Url, spec: &Spec, landlock: bool) -> anyhow::Result<Self> {
        spec.refuse_sqlite_options()?;
        let server = Server::new(url.clone(), spec.allow_privileged, landlock)?;
        Ok(Self(Pool::new(server, url.max_connections)))
    }
}

/// The server prepares one statement only, and runs none of it yet.
async fn prepare(
    lease: &mut Lease,
    statement: &Statement,
) -> Result<mysql_async::Statement, Error> {
    if let Some(query) = &statement.query {
        let prepared = prepare_text(lease, query).await?;
        // The server's own word that the rows go to the client, and not to a file or a table.
        if prepared.num_columns() == 0 {
            return Err(Error::not_a_read());
        }
        if *query == statement.text {
            return Ok(prepared);
        }
    }
    prepare_text(lease, &statement.text).await
}

async fn prepare_text(lease: &mut Lease, sql: &str) -> Result<mysql_async::Statement, Error> {
    let prepared = lease.request().prep(sql).await;
    let unknown = prepared.as_ref().err().and_then(error::unknown);
    match (lease.settle(prepared), unknown) {
        (Err(error), Some(unknown)) => Err(match describe::tables(lease).await {
            Ok(tables) => unknown.explain(&error, sql, &SYNTAX, &tables),
            Err(_) => error,
        }),
        (outcome, _) => outcome,
    }
}

#[async_trait]
impl Engine for Mysql {
    fn dialect(&self) -> &'static str {
        if self.0.server.is_mariadb() { "MariaDB" } else { "MySQL" }
    }

    fn footprint(&self) -> Footprint {
        let Server { url, resolver, .. } = &self.0.server;
        Footprint {
            own_files: url.tls.key.iter().cloned().collect(),
            tcp_ports: match url.address {
                Address::Tcp { port, .. } => vec![port],
                Address::Socket(_) => Vec::new(),
            },
            worker_rules: resolver.iter().filter_map(Resolver::worker_rule).collect(),
        }
    }

    async fn verify(&self, deadline: Instant) -> Result<(), OpenError> {
        self.0.verify(deadline).await
    }

    async fn close(&self) {
        self.0.close().await;
    }

    async fn account(&self, deadline: Instant) -> Result<Option<String>, Error> {
        Ok(Some(self.0.lease(deadline).await?.account.clone()))
    }

    async fn query(
        &self,
        sql: &str,
        params: Vec<Value>,
        batch_rows: u32,
        deadline: Instant,
    ) -> Result<Rows, Error> {
        let mut statement = Statement::read(sql, &params)?;
        let mut lease = self.0.lease(deadline).await?;
        let started = async move {
            let prepared = prepare(&mut lease, &statement).await?;
            cursor::start(lease, &prepared, std::mem::take(&mut statement.params), batch_rows).await
        };
        until(engine_deadline(deadline), started).await
    }

    async fn check(&self, sql: &str, params: usize, deadline: Instant) -> Result<(), Error> {
        let statement = Statement::read(sql, &vec![Value::Null; params])?;
        let mut lease = self.0.lease(deadline).await?;
        until(deadline, prepare(&mut lease, &statement)).await.map(drop)
    }

    async fn tables(&self, deadline: Instant) -> Result<String, Error> {
        let mut lease = self.0.lease(deadline).await?;
        Ok(to_json(&until(deadline, describe::tables(&mut lease)).await?))
    }

    async fn describe(&self, table: &str, deadline: Instant) -> Result<String, Error> {
        let mut lease = self.0.lease(deadline).await?;
        Ok(to_json(&until(deadline, describe::table(&mut lease, table)).await?))
    }
}
