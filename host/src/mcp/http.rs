//! Streamable HTTP at `/mcp`, and `/healthz` for load balancers.

use super::{MOST_REQUEST_BYTES, Server, handler::Handler};
use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http::{Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use sha2::{Digest, Sha256};
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::{convert::Infallible, sync::Arc, time::Duration};
use subtle::ConstantTimeEq;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

pub const TOKEN_VARIABLE: &str = "ENCLOS_TOKEN";

/// Further ones wait in the kernel's queue.
const MOST_CONNECTIONS: usize = 256;
/// Only clients of the `initialize` era have them.
const MOST_SESSIONS: usize = 1024;
const HEADER_TIME: Duration = Duration::from_secs(30);
/// For the last replies to be written, once no call is running.
const SETTLING_TIME: Duration = Duration::from_millis(500);

type Reply = Response<BoxBody<Bytes, Infallible>>;

/// A bound socket, and who may use it.
pub struct Endpoint {
    listener: TcpListener,
    hosts: Vec<String>,
    token: Option<String>,
}

impl Endpoint {
    pub fn bind(address: &str, allowed_hosts: &[String]) -> Result<Self> {
        let resolved = address.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
        let address: SocketAddr = resolved.with_context(|| {
            format!("`{address}` is not an address\n  help: write one such as 127.0.0.1:8080")
        })?;
        let token =
            std::env::var_os(TOKEN_VARIABLE).map(|token| token.to_string_lossy().trim().to_owned());
        ensure!(
            token.as_deref() != Some(""),
            "{TOKEN_VARIABLE} is empty\n  help: set it to a long random secret, or unset it"
        );
        ensure!(
            token.is_some() || address.ip().is_loopback(),
            "{address} can be reached from other machines\n  help: set {TOKEN_VARIABLE} to a long random secret, or listen on 127.0.0.1"
        );
        let listener =
            TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        listener.set_nonblocking(true)?;

        let own = address
            .to_string()
            .rsplit_once(':')
            .map(|(host, _)| host.to_owned())
            .filter(|_| !address.ip().is_unspecified());
        let mut hosts = Vec::from_iter(
            ["localhost", "127.0.0.1", "[::1]"].map(String::from).into_iter().chain(own),
        );
        for host in allowed_hosts {
            let is_name = host
                .parse::<http::uri::Authority>()
                .is_ok_and(|authority| authority.host() == host);
            ensure!(
                is_name,
                "`{host}` is not a host name\n  help: give --allow-host a name alone, such as mcp.example.com"
            );
            hosts.push(host.clone());
        }
        Ok(Self { listener, hosts, token })
    }
}

struct Routes {
    mcp: StreamableHttpService<Handler, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    token: Option<String>,
    server: Server,
}

pub async fn serve(server: Server, Endpoint { listener, hosts, token }: Endpoint) -> Result<()> {
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let ends_streams = CancellationToken::new();
    let origins =
        hosts.iter().flat_map(|host| [format!("http://{host}:*"), format!("https://{host}:*")]);
    let config = StreamableHttpServerConfig::default()
        .with_allowed_origins(origins)
        .with_allowed_hosts(hosts)
        .with_max_request_body_bytes(MOST_REQUEST_BYTES)
        .with_cancellation_token(ends_streams.clone());
    let (sessions, for_handlers) = (Arc::new(LocalSessionManager::default()), server.clone());
    let mcp = StreamableHttpService::new(
        move || Ok(Handler::new(for_handlers.clone())),
        sessions.clone(),
        config,
    );
    let routes = Arc::new(Routes { mcp, sessions, token, server: server.clone() });
    tracing::info!("listening on http://{}/mcp", listener.local_addr()?);

    let (room, connections) = (Arc::new(Semaphore::new(MOST_CONNECTIONS)), GracefulShutdown::new());
    let accept = || async { (room.clone().acquire_owned().await, listener.accept().await) };
    while let Some((permit, accepted)) = server.closing.run_until_cancelled(accept()).await {
        let Ok((stream, _)) = accepted else {
            // Out of descriptors, most likely. Trying again at once would spin.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let routes = routes.clone();
        let service = service_fn(move |request| routes.clone().answer(request));
        let mut builder = http1::Builder::new();
        let connection = builder
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIME)
            .serve_connection(TokioIo::new(stream), service);
        let connection = connections.watch(connection);
        tokio::spawn(async move { (connection.await, drop(permit)) });
    }

    drop(listener);
    // Calls end by their deadlines, but a session's event stream never ends by itself.
    let winding_down = async {
        server.busy.close();
        loop {
            server.busy.wait().await;
            tokio::time::sleep(SETTLING_TIME).await;
            if server.busy.is_empty() {
                break;
            }
        }
        ends_streams.cancel();
        tokio::time::sleep(SETTLING_TIME).await;
    };
    tokio::select! { () = connections.shutdown() => {}, () = winding_down => {} }
    Ok(())
}

impl Routes {
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Reply, Infallible> {
        Ok(match request.uri().path() {
            // Probes carry no token, and this tells them nothing else.
            "/healthz" if self.server.catalog.loaded_offer().is_some() => {
                plain(StatusCode::OK, "ok")
            }
            "/healthz" => plain(StatusCode::SERVICE_UNAVAILABLE, "loading plugins"),
            _ if !self.is_authorised(&request) => {
                let mut reply = plain(
                    StatusCode::UNAUTHORIZED,
                    "send the header `Authorization: Bearer TOKEN`",
                );
                reply
                    .headers_mut()
                    .insert(header::WWW_AUTHENTICATE, header::HeaderValue::from_static("Bearer"));
                reply
            }
            "/mcp" if self.would_exceed_sessions(&request).await => {
                plain(StatusCode::SERVICE_UNAVAILABLE, "too many sessions")
            }
            "/mcp" => self.mcp.handle(request).await,
            _ => plain(StatusCode::NOT_FOUND, "MCP is at /mcp"),
        })
    }

    fn is_authorised(&self, request: &Request<Incoming>) -> bool {
        let Some(token) = &self.token else { return true };
        let credentials = request
            .headers()
            .get(header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        // Digests, so that not even the length shows in the timing.
        credentials.is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer")
                && Sha256::digest(given.trim())[..].ct_eq(&Sha256::digest(token)[..]).into()
        })
    }

    async fn would_exceed_sessions(&self, request: &Request<Incoming>) -> bool {
        let headers = request.headers();
        let is_stateless = headers
            .get("mcp-protocol-version")
            .is_some_and(|version| version.as_bytes() >= &b"2026-07-28"[..]);
        !is_stateless
            && !headers.contains_key("mcp-session-id")
            && self.sessions.sessions.read().await.len() >= MOST_SESSIONS
    }
}

fn plain(status: StatusCode, text: &str) -> Reply {
    let mut reply = Response::new(Full::new(Bytes::from(format!("{text}\n"))).boxed());
    *reply.status_mut() = status;
    reply
}
