//! The `store` interface, natively. It needs the server's SQLite, so only `stamps` answers.

use super::database::{Error, Rows};
use crate::database::Value;
use std::hash::{DefaultHasher, Hash, Hasher};

fn unavailable<T>() -> Result<T, Error> {
    Err(Error::Unavailable("the test host has no store; use `enclos call`".into()))
}

pub fn attach(_schema: &str, _key: &str, _sources: &[String]) -> Result<bool, Error> {
    unavailable()
}

pub fn attach_scratch(_schema: &str) -> Result<(), Error> {
    unavailable()
}

pub fn detach(_schema: &str) -> Result<(), Error> {
    unavailable()
}

pub fn execute(_sql: &str, _params: &[Value]) -> Result<u64, Error> {
    unavailable()
}

pub fn execute_many(_sql: &str, _packed: &[u8]) -> Result<(), Error> {
    unavailable()
}

pub fn query(_sql: &str, _params: &[Value], _batch_rows: u32) -> Result<Rows, Error> {
    unavailable()
}

pub fn on_crash(_sql: &str, _params: &[Value]) {}

pub fn stamps(paths: &[String]) -> Vec<Option<u64>> {
    let stamp = |path| {
        let (metadata, mut hasher) = (std::fs::metadata(path).ok()?, DefaultHasher::new());
        (metadata.len(), metadata.modified().ok()).hash(&mut hasher);
        Some(hasher.finish())
    };
    paths.iter().map(stamp).collect()
}
