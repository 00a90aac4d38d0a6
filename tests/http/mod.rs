//! `serve --http`, through bare sockets on loopback.

mod access;
mod bounds;
mod protocol;
#[cfg(unix)]
mod stopping;
mod tolerance;
pub mod wire;
