//! Opens connections, each with its role checked, and keeps the idle ones.

use super::failure::unready;
use super::meter::{Meter, Metered, Socket};
use super::role;
use super::url::{Address, Url};
use crate::database::error::Unready;
use parking_lot::Mutex;
use std::io;
use std::time::{Duration, Instant};
use tokio::net::{TcpStream, UnixStream};
use tokio::runtime::Handle;
use tokio_postgres::Client;
use tokio_postgres::config::SslMode;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_util::task::AbortOnDropHandle;

/// A burst of calls must not keep a crowd of the server's connections.
const MAX_IDLE_CONNECTIONS: usize = 8;

/// After this long, a change to the role or its password takes effect.
const MAX_CONNECTION_AGE: Duration = Duration::from_secs(300);

/// For each address, unless the URL has a `connect_timeout`.
const CONNECT_TIME: Duration = Duration::from_secs(4);

/// Makes the server notice in mid-query that the host has gone. Old servers do not have it.
pub const WATCH_CLIENT: &str = "SET LOCAL client_connection_check_interval = 250;";

type Handshake = <MakeRustlsConnect as MakeTlsConnect<Metered>>::TlsConnect;

pub struct Server {
    pub url: Url,
    tls: MakeRustlsConnect,
    allow_privileged: bool,
    idle: Mutex<Vec<Connection>>,
}

/// Dropping it closes the socket at once.
pub struct Connection {
    pub client: Client,
    pub meter: Meter,
    pub runtime: Handle,
    pub can_watch_client: bool,
    address: Address,
    opened: Instant,
    _driver: AbortOnDropHandle<Result<(), tokio_postgres::Error>>,
}

impl Server {
    pub fn new(url: Url, allow_privileged: bool) -> anyhow::Result<Self> {
        Ok(Self { tls: url.tls.connector()?, url, allow_privileged, idle: Mutex::default() })
    }

    pub fn take_idle(&self) -> Option<Connection> {
        let mut idle = self.idle.lock();
        idle.retain(|kept| !kept.client.is_closed() && kept.opened.elapsed() < MAX_CONNECTION_AGE);
        idle.pop()
    }

    pub fn keep(&self, connection: Connection) {
        let mut idle = self.idle.lock();
        if idle.len() < MAX_IDLE_CONNECTIONS {
            idle.push(connection);
        }
    }

    pub fn forget_idle(&self) {
        self.idle.lock().clear();
    }

    /// Tries each address in turn.
    pub(in crate::database) async fn connect(
        &self,
        deadline: Instant,
    ) -> Result<Connection, Unready> {
        let time = self.url.config.get_connect_timeout().copied().unwrap_or(CONNECT_TIME);
        let mut causes = Vec::new();
        for address in &self.url.addresses {
            let limit = deadline.min(Instant::now() + time);
            match tokio::time::timeout_at(limit.into(), self.connect_to(address)).await {
                Ok(Err(Unready::ForNow(cause))) => causes.push(format!("{address}: {cause}")),
                Err(_) => causes.push(format!("{address}: no answer in time")),
                Ok(outcome) => return outcome,
            }
        }
        Err(Unready::ForNow(format!("cannot connect to {}", causes.join(", or to "))))
    }

    async fn connect_to(&self, address: &Address) -> Result<Connection, Unready> {
        let attempts = match address {
            Address::Tcp { .. } => self.url.tls.mode().attempts(),
            Address::Socket(_) => &[SslMode::Disable],
        };
        let mut outcome = self.log_in(address, attempts[0]).await;
        if let (Err(Unready::Misconfigured(_)), Some(second)) = (&outcome, attempts.get(1)) {
            outcome = self.log_in(address, *second).await.or(outcome);
        }
        let mut connection = outcome?;
        if !self.allow_privileged {
            role::refuse_privileged(&connection.client).await?;
        }
        let trial = format!("{WATCH_CLIENT} SELECT 1");
        connection.can_watch_client = connection.client.batch_execute(&trial).await.is_ok();
        Ok(connection)
    }

    async fn log_in(&self, address: &Address, mode: SslMode) -> Result<Connection, Unready> {
        let opened = self.open_socket(address).await;
        let (socket, handshake) = opened.map_err(|error| Unready::ForNow(error.to_string()))?;
        let meter = socket.meter.clone();
        let mut config = self.url.config.clone();
        let (client, driver) =
            config.ssl_mode(mode).connect_raw(socket, handshake).await.map_err(unready)?;
        Ok(Connection {
            client,
            meter,
            runtime: Handle::current(),
            can_watch_client: false,
            address: address.clone(),
            opened: Instant::now(),
            _driver: AbortOnDropHandle::new(tokio::spawn(driver)),
        })
    }

    async fn open_socket(&self, address: &Address) -> io::Result<(Metered, Handshake)> {
        let (socket, name): (Box<dyn Socket>, &str) = match address {
            Address::Socket(path) => (Box::new(UnixStream::connect(path).await?), "localhost"),
            Address::Tcp { host, ip, port } => {
                let socket = match ip {
                    Some(ip) => TcpStream::connect((*ip, *port)).await?,
                    None => TcpStream::connect((host.as_str(), *port)).await?,
                };
                socket.set_nodelay(true)?;
                (Box::new(socket), host)
            }
        };
        let Ok(handshake) =
            MakeTlsConnect::<Metered>::make_tls_connect(&mut self.tls.clone(), name);
        Ok((Metered { socket, meter: Meter::default() }, handshake))
    }

    /// Closes the connection, and asks the server to stop what it was running.
    pub async fn cancel(&self, connection: Connection) {
        let (token, address) = (connection.client.cancel_token(), connection.address.clone());
        drop(connection);
        // If this fails, the statement's own timeout still ends it.
        if let Ok((socket, handshake)) = self.open_socket(&address).await {
            let _ = token.cancel_query_raw(socket, handshake).await;
        }
    }
}
