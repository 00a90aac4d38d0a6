//! The one test binary. Its tests drive the real executable, as a user would.

mod authors;
mod changes;
mod clients;
mod database;
mod documents;
mod examples;
mod files;
mod http;
mod operator;
mod paging;
mod protocol;
mod pull;
mod sandbox;
mod scripts;
mod store;
mod support;
mod tables;
