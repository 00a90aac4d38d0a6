//! The one test binary. Its tests drive the real executable, as a user would.
// Some helpers serve only tests that need Unix.
#![cfg_attr(windows, allow(dead_code, unused_imports))]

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
mod platforms;
mod protocol;
mod pull;
mod sandbox;
mod scripts;
mod store;
mod support;
mod tables;
