//! What the host and a worker say to each other: a [`Target`], then [`Request`]s and [`Reply`]s,
//! each as its length and its postcard encoding.

use crate::database::error::Unready;
use crate::database::{Batch, Error, Value};
use serde::{Deserialize, Serialize};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

pub const HEADER_BYTES: usize = size_of::<u32>();

/// A pipe's capacity, so that one read takes all that is waiting.
pub const READ_BYTES: usize = 64 << 10;

#[derive(Serialize, Deserialize)]
pub struct Target {
    /// As bytes, because a path need not be UTF-8.
    pub path: Vec<u8>,
    pub hide: Vec<String>,
    pub immutable: bool,
}

impl Target {
    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.path))
    }
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    Start {
        job: Job,
        time: Duration,
    },
    /// Asks for the open statement's next batch.
    Fetch,
    /// Abandons the open statement. It has no reply.
    Close,
}

#[derive(Serialize, Deserialize)]
pub enum Job {
    Open,
    Query { sql: String, params: Vec<Value>, batch_rows: u32 },
    Check { sql: String, params: usize },
    Tables,
    Describe(String),
}

#[derive(Serialize, Deserialize)]
pub(in crate::database) enum Reply {
    /// Only the first batch comes with the columns.
    Rows {
        columns: Vec<String>,
        batch: Batch,
    },
    Done(String),
    Failed(Error),
    Unready(Unready),
}

impl Reply {
    /// For a reply that is not the one hoped for.
    pub fn into_error(self) -> Error {
        match self {
            Self::Failed(error) => error,
            Self::Unready(cause) => cause.into(),
            _ => Error::Unavailable("the SQLite worker answered out of turn".into()),
        }
    }
}

pub fn frame(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(256);
    bytes.resize(HEADER_BYTES, 0);
    let mut bytes = postcard::to_extend(message, bytes).expect("a vector takes any message");
    let length = u32::try_from(bytes.len() - HEADER_BYTES).unwrap_or(u32::MAX);
    bytes[..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
    bytes
}

pub fn body_length(header: [u8; HEADER_BYTES]) -> usize {
    u32::from_le_bytes(header) as usize
}
