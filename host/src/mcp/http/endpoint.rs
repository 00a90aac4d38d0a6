//! The address, host names and token, checked before anything is loaded.

use anyhow::{Context, Result, ensure};
use std::net::{IpAddr, TcpListener, ToSocketAddrs};

const TOKEN_VARIABLE: &str = "ENCLOS_TOKEN";

/// A bound socket, and who may use it.
pub struct Endpoint {
    pub(super) listener: TcpListener,
    pub(super) hosts: Vec<String>,
    pub(super) token: Option<String>,
}

impl Endpoint {
    pub fn bind(address: &str, allowed_hosts: &[String]) -> Result<Self> {
        let resolved = address.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
        let address = resolved.with_context(|| {
            format!("`{address}` is not an address\n  help: write one such as 127.0.0.1:8080")
        })?;
        let token = token()?;
        ensure!(
            token.is_some() || address.ip().is_loopback(),
            "{address} can be reached from other machines\n  \
             help: set {TOKEN_VARIABLE} to a long random secret, or listen on 127.0.0.1"
        );
        let hosts = hosts(address.ip(), allowed_hosts)?;
        let listener =
            TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener, hosts, token })
    }
}

fn token() -> Result<Option<String>> {
    let Some(token) = std::env::var_os(TOKEN_VARIABLE) else { return Ok(None) };
    // One that comes from a file often ends with a line break.
    let token = token.to_string_lossy().trim().to_owned();
    ensure!(
        !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()),
        "{TOKEN_VARIABLE} is empty, or holds a space or a character that is not ASCII\n  \
         help: set it to what `openssl rand -hex 32` prints, or unset it"
    );
    Ok(Some(token))
}

fn hosts(own: IpAddr, allowed: &[String]) -> Result<Vec<String>> {
    let mut hosts = Vec::from(["localhost", "127.0.0.1", "[::1]"].map(String::from));
    match own {
        _ if own.is_unspecified() => {}
        IpAddr::V4(ip) => hosts.push(ip.to_string()),
        IpAddr::V6(ip) => hosts.push(format!("[{ip}]")),
    }
    for host in allowed {
        let is_name = host.parse().is_ok_and(|parsed: http::uri::Authority| parsed.host() == host);
        ensure!(
            is_name && !host.contains(['*', ',']),
            "`{host}` is not a host name\n  \
             help: give each --allow-host one name alone, such as mcp.example.com"
        );
        hosts.push(host.clone());
    }
    Ok(hosts)
}
