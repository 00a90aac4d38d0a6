//! What the host and a worker say to each other: [`Options`], then [`Request`]s and [`Reply`]s,
//! each as its length and its postcard encoding.

use crate::database::error::OpenError;
use crate::database::{Batch, Error, Value};
use serde::{Deserialize, Serialize};
use std::time::Duration;

pub const HEADER_BYTES: usize = size_of::<u32>();

/// A pipe's capacity, so that one read takes all that is waiting.
pub const READ_BYTES: usize = 64 << 10;

/// The path is not among them: it is an argument that the launcher fixes.
#[derive(Default, Serialize, Deserialize)]
pub struct Options {
    pub hide: Vec<String>,
    pub immutable: bool,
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
    /// How many rows a statement changed in the store.
    Changed(u64),
    Error(Error),
    NotOpen(OpenError),
    /// The files are no longer those that this worker is confined to. A new one must do the job.
    Stale,
}

impl Reply {
    /// For a reply that is not the one hoped for.
    pub fn into_error(self) -> Error {
        match self {
            Self::Error(error) => error,
            Self::NotOpen(cause) => cause.into(),
            Self::Stale => {
                Error::Unavailable("the database's files cannot be read just now".into())
            }
            _ => Error::Unavailable("the SQLite worker gave an unexpected reply".into()),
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
