//! Opens connections, each with its account checked, and stops what they run.

use super::account;
use super::connection::{Connection, State};
use super::error::open_error;
use super::tls::Mode;
use super::url::{Address, Url};
use crate::database::error::OpenError;
use crate::database::pool::{self, CONNECT_TIMEOUT};
use crate::database::resolver::Resolver;
use crate::database::{Error, MAX_ROW_BYTES};
use async_trait::async_trait;
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, DriverError, Opts, OptsBuilder};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use tokio::time::{timeout, timeout_at};

/// The largest row, with room for the lengths of its cells. The driver refuses more unread.
const MAX_PACKET_BYTES: usize = MAX_ROW_BYTES + (1 << 20);

/// For this long, reading the rows that nobody wants is cheaper than a new connection.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(50);

pub struct Server {
    pub url: Url,
    /// `None` for a socket.
    pub resolver: Option<Resolver>,
    options: OptsBuilder,
    allow_privileged: bool,
    /// What the URL says, until the server has said it.
    is_mariadb: AtomicBool,
}

impl Server {
    pub fn new(url: Url, allow_privileged: bool, landlock: bool) -> anyhow::Result<Self> {
        // With no handler for `LOAD DATA LOCAL`, a server cannot ask for a file of this machine.
        let options = OptsBuilder::default()
            .user(Some(&url.user))
            .pass(url.password.as_ref())
            .db_name(url.database.as_ref())
            .prefer_socket(false)
            .stmt_cache_size(0)
            .max_allowed_packet(Some(MAX_PACKET_BYTES))
            // Only the driver's own pool needs it, and would ask the server for it.
            .wait_timeout(Some(0));
        let (options, resolver) = match &url.address {
            Address::Socket(path) => (options.socket(Some(path.to_string_lossy())), None),
            Address::Tcp { host, port } => (
                options.ip_or_hostname(host).tcp_port(*port).ssl_opts(url.tls.driver_options()?),
                Some(Resolver::new(host, landlock)?),
            ),
        };
        let is_mariadb = url.names_mariadb.into();
        Ok(Self { url, resolver, options, allow_privileged, is_mariadb })
    }

    pub fn is_mariadb(&self) -> bool {
        self.is_mariadb.load(Relaxed)
    }

    /// Each connection is tied to one IP address, since only that server can stop its query.
    async fn log_in(&self) -> Result<Conn, OpenError> {
        let Some(resolver) = &self.resolver else {
            return Conn::new(self.options.clone()).await.map_err(open_error);
        };
        let ips = resolver.addresses().await;
        let mut outcome = Err(OpenError::Temporary("its name has no address".into()));
        for ip in ips.map_err(|error| OpenError::Temporary(error.to_string()))? {
            outcome = self.log_in_with(self.options.clone().resolved_ips(Some([ip]))).await;
            if !matches!(outcome, Err(OpenError::Temporary(_))) {
                break;
            }
        }
        outcome
    }

    async fn log_in_with(&self, options: OptsBuilder) -> Result<Conn, OpenError> {
        match Conn::new(options.clone()).await {
            Err(mysql_async::Error::Driver(DriverError::NoClientSslFlagFromServer))
                if self.url.tls.mode() == Mode::Preferred =>
            {
                Conn::new(options.ssl_opts(None)).await
            }
            outcome => outcome,
        }
        .map_err(open_error)
    }

    async fn open(&self) -> Result<Connection, OpenError> {
        let mut connection = Connection::new(self.log_in().await?).await.map_err(open_error)?;
        self.is_mariadb.store(connection.is_mariadb, Relaxed);
        if !self.allow_privileged {
            let grants: Vec<String> =
                connection.driver().query("SHOW GRANTS").await.map_err(open_error)?;
            account::judge(&connection.account, self.url.database.as_deref(), &grants)?;
        }
        Ok(connection)
    }
}

#[async_trait]
impl pool::Server for Server {
    type Connection = Connection;

    async fn connect(&self, deadline: Instant) -> Result<Connection, OpenError> {
        let limit = Instant::now() + self.url.connect_timeout.unwrap_or(CONNECT_TIMEOUT);
        let placed = |cause| format!("cannot connect to {}: {cause}", self.url.address);
        match timeout_at(limit.min(deadline).into(), self.open()).await {
            Err(_) => Err(OpenError::Temporary(placed("no answer in time".into()))),
            Ok(Err(OpenError::Temporary(cause))) => Err(OpenError::Temporary(placed(cause))),
            Ok(outcome) => outcome,
        }
    }

    async fn begin(&self, connection: &mut Connection, deadline: Instant) -> Result<(), Error> {
        connection.begin(deadline).await
    }

    async fn end(&self, mut connection: Connection) -> Option<Connection> {
        if connection.state == State::HasRows {
            let _ = timeout(DRAIN_TIMEOUT, connection.drain()).await;
        }
        if connection.state == State::Idle {
            return connection.reset().await.then_some(connection);
        }
        let (options, id) = (connection.driver().opts().clone(), connection.driver().id());
        // If this fails, the session's own timeout still ends the query.
        let _ = kill(options, id).await;
        None
    }
}

/// Closing a connection does not stop its query. An account may always end its own sessions.
async fn kill(options: Opts, id: u32) -> mysql_async::Result<()> {
    let mut second = Conn::new(options).await?;
    second.query_drop(format!("KILL CONNECTION {id}")).await?;
    second.disconnect().await
}
