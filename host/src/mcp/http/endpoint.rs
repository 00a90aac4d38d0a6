//! The address and who may use it, checked before anything is loaded.

use super::{origins::Origins, tokens::Tokens};
use crate::config;
use anyhow::{Context, Result, ensure};
use std::net::{TcpListener, ToSocketAddrs};

pub struct Endpoint {
    pub(super) listener: TcpListener,
    pub(super) origins: Origins,
    pub(super) tokens: Tokens,
}

impl Endpoint {
    pub fn bind(address: &str, allowed_hosts: &[String], http: &config::Http) -> Result<Self> {
        let resolved = address.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
        let address = resolved.with_context(|| {
            format!("`{address}` is not an address\n  help: write one such as 127.0.0.1:8080")
        })?;
        let tokens = Tokens::from_environment(&http.tokens)?;
        ensure!(
            tokens.are_required() || address.ip().is_loopback(),
            "{address} can be reached from other machines\n  \
             help: set {} to a long random secret, or listen on 127.0.0.1",
            super::TOKEN_VARIABLE
        );
        let origins = Origins::new(address.ip(), allowed_hosts, &http.allow_origin)?;
        let listener =
            TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener, origins, tokens })
    }
}
