//! Opens connections, each with its role checked, and cancels what they run.

use super::connection::Connection;
use super::error::open_error;
use super::role;
use super::tap::{Handshake, Tap, Tapped};
use super::url::{Address, Url};
use crate::database::Error;
use crate::database::error::OpenError;
use crate::database::pool::{self, CONNECT_TIMEOUT};
use crate::database::resolver::Resolver;
use crate::os::database::{LocalSocket, connect_local};
use async_trait::async_trait;
use std::io;
use std::net::SocketAddr;
use std::time::Instant;
use tokio::net::TcpStream;
use tokio::time::timeout_at;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_util::either::Either;

type Socket = Either<TcpStream, LocalSocket>;

pub struct Server {
    pub url: Url,
    /// For each of the URL's addresses that is not a socket.
    pub resolvers: Vec<Option<Resolver>>,
    tls: MakeRustlsConnect,
    allow_privileged: bool,
}

/// Where a connection leads. A name may stand for several servers, and only one can cancel for it.
#[derive(Clone, Copy)]
pub struct Peer {
    address: usize,
    ip: Option<SocketAddr>,
}

impl Server {
    pub fn new(mut url: Url, allow_privileged: bool, landlock: bool) -> anyhow::Result<Self> {
        // The driver would look this up on each connection, in files that are closed by then.
        if url.config.get_user().is_none() {
            url.config.user(whoami::username()?);
        }
        let resolver = |address: &Address| match address {
            Address::Tcp { ip: Some(ip), .. } => Ok(Some(Resolver::Fixed(*ip))),
            Address::Tcp { host, .. } => Resolver::new(host, landlock).map(Some),
            Address::Socket(_) => Ok(None),
        };
        let resolvers = url.addresses.iter().map(resolver).collect::<anyhow::Result<_>>()?;
        Ok(Self { tls: url.tls.connector()?, url, resolvers, allow_privileged })
    }

    async fn log_in(&self, address: usize) -> Result<Connection, OpenError> {
        let attempts = match self.url.addresses[address] {
            Address::Tcp { .. } => self.url.tls.mode().attempts(),
            Address::Socket(_) => &[SslMode::Disable],
        };
        let outcome = self.log_in_with(address, attempts[0]).await;
        let (Err(OpenError::Misconfigured(_)), Some(second)) = (&outcome, attempts.get(1)) else {
            return outcome;
        };
        match self.log_in_with(address, *second).await {
            Err(OpenError::Misconfigured(_) | OpenError::Temporary(_)) => outcome,
            second => second,
        }
    }

    async fn log_in_with(&self, address: usize, mode: SslMode) -> Result<Connection, OpenError> {
        let opened = self.open_socket(Peer { address, ip: None }).await;
        let (stream, handshake, peer) =
            opened.map_err(|error| OpenError::Temporary(error.to_string()))?;
        let tap = Tap::new(mode != SslMode::Disable);
        let mut config = self.url.config.clone();
        let logged_in =
            config.ssl_mode(mode).connect_raw(Tapped { stream, tap: tap.clone() }, handshake);
        let (client, driver) = logged_in.await.map_err(open_error)?;
        Ok(Connection::new(client, tokio::spawn(driver), tap, peer))
    }

    async fn open_socket(&self, peer: Peer) -> io::Result<(Socket, Handshake, Peer)> {
        let (host, port) = match &self.url.addresses[peer.address] {
            Address::Socket(path) => {
                let socket = Either::Right(connect_local(path).await?);
                return Ok((socket, Handshake::new(&self.tls, "localhost"), peer));
            }
            Address::Tcp { host, port, .. } => (host, *port),
        };
        let candidates = match (peer.ip, &self.resolvers[peer.address]) {
            (None, Some(resolver)) => {
                resolver.addresses().await?.into_iter().map(|ip| (ip, port).into()).collect()
            }
            (known, _) => Vec::from_iter(known),
        };
        let socket = TcpStream::connect(&candidates[..]).await?;
        socket.set_nodelay(true)?;
        let peer = Peer { ip: Some(socket.peer_addr()?), ..peer };
        Ok((Either::Left(socket), Handshake::new(&self.tls, host), peer))
    }

    async fn admit(&self, mut connection: Connection) -> Result<Connection, OpenError> {
        if !self.allow_privileged {
            role::refuse_privileged(&connection.client).await?;
        }
        connection.learn_settings().await.map_err(open_error)?;
        Ok(connection)
    }

    /// If this fails, the statement's own timeout still ends it.
    async fn cancel(&self, connection: &Connection) {
        let Ok((stream, handshake, _)) = self.open_socket(connection.peer).await else { return };
        let socket = Tapped { stream, tap: Tap::default() };
        let _ = connection.client.cancel_token().cancel_query_raw(socket, handshake).await;
    }
}

#[async_trait]
impl pool::Server for Server {
    type Connection = Connection;

    /// Tries each address in turn.
    async fn connect(&self, deadline: Instant) -> Result<Connection, OpenError> {
        let time = self.url.config.get_connect_timeout().copied().unwrap_or(CONNECT_TIMEOUT);
        let (mut causes, mut is_full) = (Vec::new(), false);
        for (at, address) in self.url.addresses.iter().enumerate() {
            let attempt = async {
                let limit = deadline.min(Instant::now() + time);
                let logged_in = timeout_at(limit.into(), self.log_in(at)).await.ok()?;
                // Behind a busy pooler the first statement waits, for as long as the call may.
                timeout_at(deadline.into(), async { self.admit(logged_in?).await }).await.ok()
            };
            let cause = match attempt.await {
                None => "no answer in time".into(),
                Some(Err(OpenError::Temporary(cause))) => cause,
                Some(Err(OpenError::Full(cause))) => {
                    is_full = true;
                    cause
                }
                Some(outcome) => return outcome,
            };
            causes.push(format!("{address}: {cause}"));
        }
        let cause = format!("cannot connect to {}", causes.join(", or to "));
        Err(if is_full { OpenError::Full(cause) } else { OpenError::Temporary(cause) })
    }

    async fn begin(&self, connection: &mut Connection, deadline: Instant) -> Result<(), Error> {
        connection.begin(self.url.schema.as_deref(), deadline).await
    }

    async fn end(&self, connection: Connection) -> Option<Connection> {
        if !connection.busy {
            return connection.reset().await.is_ok().then_some(connection);
        }
        // A pooler passes a cancellation on only while the client is there. It may also
        // come late and hit the next statement, so the connection is never used again.
        if !connection.client.is_closed() {
            self.cancel(&connection).await;
        }
        None
    }
}
