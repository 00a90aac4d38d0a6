//! PostgreSQL. The login role is the boundary. Within it, each statement is a cursor in a read-only
//! transaction that is rolled back.

mod connect;
mod connection;
mod cursor;
mod describe;
mod error;
mod nulls;
mod options;
mod role;
mod statement;
mod tap;
mod tls;
mod url;
mod values;

use super::engine::Engine;
use super::error::{OpenError, until};
use super::pool::{self, Pool, Server as _};
use super::resolver::Resolver;
use super::schema::to_json;
use super::tokens::Syntax;
use super::{Error, Footprint, Rows, Spec, Value};
use async_trait::async_trait;
use connect::Server;
use futures::TryStreamExt;
use statement::Statement;
use std::sync::Arc;
use std::time::Instant;
use tokio_postgres::{Client, Row};
use url::Address;

pub use nulls::with_types;
pub use options::key_value_pairs;
pub use url::Url;

pub const SYNTAX: Syntax = Syntax {
    bracketed_names: false,
    nested_comments: true,
    line_comment_ends: &['\n', '\r'],
    hash_comments: false,
    backslash_escapes: false,
    postgres_strings: true,
};

type Lease = pool::Lease<Server>;

pub struct Postgres(Arc<Pool<Server>>);

impl Postgres {
    pub fn new(url: &Url, spec: &Spec, landlock: bool) -> anyhow::Result<Self> {
        spec.refuse_sqlite_options()?;
        let server = Server::new(url.clone(), spec.allow_privileged, landlock)?;
        Ok(Self(Pool::new(server, url.max_connections)))
    }

    /// The outcome of sending `statement`, with near names for one that the server did not know.
    async fn explained<T: Send>(
        &self,
        lease: &mut Lease,
        statement: &Statement<'_>,
        outcome: Result<T, tokio_postgres::Error>,
    ) -> Result<T, Error> {
        let unknown =
            outcome.as_ref().err().and_then(|error| error::unknown(error, &statement.text));
        let (error, unknown) = match (lease.settle(outcome, &statement.text), unknown) {
            (Err(error), Some(unknown)) => (error, unknown),
            (outcome, _) => return outcome,
        };
        let tables = async {
            // The error has spoilt the transaction.
            let deadline = lease.deadline;
            lease.reset().await.ok()?;
            self.0.server.begin(lease, deadline).await.ok()?;
            describe::tables(lease).await.ok()
        };
        Err(match tables.await {
            Some(tables) => unknown.explain(&error, statement.query, &SYNTAX, &tables),
            None => error,
        })
    }
}

/// Declaring a cursor plans its query, and gives no rows.
async fn send(
    client: &Client,
    statement: &Statement<'_>,
    params: &[Value],
) -> Result<Vec<Row>, tokio_postgres::Error> {
    let params = Vec::from_iter(values::typed(params));
    client.query_typed_raw(&statement.text, params).await?.try_collect().await
}

#[async_trait]
impl Engine for Postgres {
    fn dialect(&self) -> &'static str {
        "PostgreSQL"
    }

    fn footprint(&self) -> Footprint {
        let Server { url, resolvers, .. } = &self.0.server;
        let ports = url.addresses.iter().filter_map(|address| match address {
            Address::Tcp { port, .. } => Some(*port),
            Address::Socket(_) => None,
        });
        Footprint {
            own_files: url.tls.key.iter().cloned().collect(),
            tcp_ports: ports.collect(),
            worker_rules: resolvers.iter().flatten().filter_map(Resolver::worker_rule).collect(),
        }
    }

    async fn verify(&self, deadline: Instant) -> Result<(), OpenError> {
        self.0.verify(deadline).await
    }

    async fn close(&self) {
        self.0.close().await;
    }

    async fn account(&self, deadline: Instant) -> Result<Option<String>, Error> {
        // Behind a pooler it need not be the URL's user.
        let mut rows = self.query("SELECT session_user", Vec::new(), 2, deadline).await?;
        Ok(rows.next().await?.concat().pop().and_then(Value::into_text))
    }

    async fn query(
        &self,
        sql: &str,
        params: Vec<Value>,
        batch_rows: u32,
        deadline: Instant,
    ) -> Result<Rows, Error> {
        let statement = Statement::wrap(sql)?;
        let mut lease = self.0.lease(deadline).await?;
        let started = async move {
            let client = lease.request();
            let sent = send(client, &statement, &params);
            if !statement.is_cursor {
                let printed = sent.await;
                return values::printed_rows(
                    &self.explained(&mut lease, &statement, printed).await?,
                );
            }
            // In one round trip. If the declaration fails, so does the fetch.
            let first =
                futures::future::try_join(sent, cursor::send_fetch(client, batch_rows)).await;
            let (_, first) = self.explained(&mut lease, &statement, first).await?;
            cursor::start(lease, first, batch_rows).await
        };
        until(deadline, started).await
    }

    async fn check(&self, sql: &str, params: usize, deadline: Instant) -> Result<(), Error> {
        let statement = Statement::wrap(sql)?.declaration_only();
        let mut lease = self.0.lease(deadline).await?;
        let checked = async {
            let declared = send(lease.request(), &statement, &vec![Value::Null; params]).await;
            self.explained(&mut lease, &statement, declared).await.map(drop)
        };
        until(deadline, checked).await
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
