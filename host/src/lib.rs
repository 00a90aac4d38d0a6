//! The enclos host.

pub mod suggest;
