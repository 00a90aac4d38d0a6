//! PostgreSQL. The login role is the boundary. Within it, each statement is a cursor in a read-only
//! transaction that is rolled back.

mod connect;
mod cursor;
mod describe;
mod failure;
mod lease;
mod meter;
mod role;
mod statement;
mod tls;
mod url;
mod values;

use super::error::{Unready, until};
use super::schema::to_json;
use super::{Engine, Error, Footprint, Rows, Spec, Value};
use anyhow::ensure;
use connect::Server;
use failure::Failure;
use lease::Lease;
use statement::Statement;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};
use url::Address;

pub use cursor::Cursor;
pub use url::Url;

/// How long a silent server may hold up the start. Some clients wait only five seconds.
const VERIFY_TIME: Duration = Duration::from_secs(2);

/// What the C library reads to look up a host, or the user's name.
const RESOLVER_FILES: [&str; 6] = [
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/hosts",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/resolv.conf",
];

pub struct Pool(Arc<Server>);

impl Pool {
    pub fn new(url: &Url, spec: &Spec) -> anyhow::Result<Self> {
        ensure!(
            spec.hide.is_empty(),
            "`hide` is for SQLite only\n  \
             help: on PostgreSQL, GRANT the role SELECT on only the tables that it may read"
        );
        ensure!(!spec.immutable, "`immutable` is for SQLite only");
        Ok(Self(Arc::new(Server::new(url.clone(), spec.allow_privileged)?)))
    }

    pub fn footprint(&self) -> Footprint {
        let url = &self.0.url;
        let keys = url.tls.key.iter().flat_map(|key| [Some(key.clone()), key.canonicalize().ok()]);
        let ports = url.addresses.iter().filter_map(|address| match address {
            Address::Tcp { port, .. } => Some(*port),
            Address::Socket(_) => None,
        });
        Footprint {
            own_files: keys.flatten().collect(),
            read: RESOLVER_FILES.iter().map(PathBuf::from).filter(|path| path.exists()).collect(),
            side_file_dirs: Vec::new(),
            tcp_ports: ports.collect(),
        }
    }

    pub async fn verify(&self) -> Result<(), Unready> {
        let connection = self.0.connect(Instant::now() + VERIFY_TIME).await?;
        self.0.keep(connection);
        Ok(())
    }

    pub async fn query(
        &self,
        sql: &str,
        params: Vec<Value>,
        batch_rows: u32,
        deadline: Instant,
    ) -> Result<Rows, Error> {
        let statement = Statement::wrap(sql)?;
        let lease = Lease::begin(&self.0, deadline).await?;
        let started = cursor::start(lease, &statement, &params, batch_rows);
        self.explained(&statement, deadline, started).await
    }

    pub async fn check(&self, sql: &str, params: usize, deadline: Instant) -> Result<(), Error> {
        let statement = Statement::wrap(sql)?.declaration_only();
        let mut lease = Lease::begin(&self.0, deadline).await?;
        let nulls = vec![Value::Null; params];
        let declared = async { cursor::run_whole(&mut lease, &statement, &nulls).await.map(drop) };
        self.explained(&statement, deadline, declared).await
    }

    pub async fn tables(&self, deadline: Instant) -> Result<String, Error> {
        let mut lease = Lease::begin(&self.0, deadline).await?;
        Ok(to_json(&until(deadline, describe::tables(&mut lease)).await?))
    }

    pub async fn describe(&self, table: &str, deadline: Instant) -> Result<String, Error> {
        let mut lease = Lease::begin(&self.0, deadline).await?;
        Ok(to_json(&until(deadline, describe::table(&mut lease, table)).await?))
    }

    /// Runs `work` until the deadline, and words its failure, with near names for an unknown one.
    async fn explained<T>(
        &self,
        statement: &Statement<'_>,
        deadline: Instant,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Error> {
        let failure = match until(deadline, async { Ok(work.await) }).await? {
            Ok(outcome) => return Ok(outcome),
            Err(failure) => failure,
        };
        let error = failure.about(&statement.text);
        let Some(unknown) = failure.unknown(statement) else { return Err(error) };
        let tables = async { describe::tables(&mut Lease::begin(&self.0, deadline).await?).await };
        Err(match until(deadline, tables).await {
            Ok(tables) => {
                unknown.explain(&error.to_string(), statement.query, Engine::Postgres, &tables)
            }
            Err(_) => error,
        })
    }
}
