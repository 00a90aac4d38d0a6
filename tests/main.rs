//! The one test binary. Its tests drive the real executable, as a user would.

mod authors;
mod database;
mod clients;
mod http;
mod operator;
mod documents;
mod examples;
mod protocol;
mod sandbox;
mod support;
