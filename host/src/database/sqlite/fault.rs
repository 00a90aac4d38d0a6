//! What goes wrong in a worker, and how it is told.

use super::session::MAX_HEAP_BYTES;
use super::wire::{Reply, Target};
use crate::database::Error;
use crate::database::error::Unready;
use rusqlite::{ErrorCode, ffi};
use std::fs::File;
use std::io::{self, Read};

pub enum Fault {
    /// Already worded for the model.
    Told(Error),
    /// The file cannot be served until the operator acts.
    Misconfigured(String),
    /// The trouble is with the file or its locks, not with the statement.
    File(rusqlite::Error),
    HostGone(io::Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Told(error)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::HostGone(error)
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::*;
        Self::Told(match error.sqlite_error_code() {
            Some(OperationInterrupted) => Error::timed_out(),
            Some(OutOfMemory | TooBig) => Error::Limit(format!(
                "the query needs more than its {} MiB of memory; \
                 sort or group fewer rows and columns, or build smaller values",
                MAX_HEAP_BYTES >> 20
            )),
            Some(
                DatabaseBusy
                | DatabaseLocked
                | FileLockingProtocolFailed
                | CannotOpen
                | ReadOnly
                | NotADatabase
                | DatabaseCorrupt
                | SystemIoFailure
                | PermissionDenied,
            ) => return Self::File(error),
            _ => Error::Invalid(match error {
                // Its own wording would repeat the whole statement.
                rusqlite::Error::SqlInputError { msg, .. } => msg,
                other => other.to_string(),
            }),
        })
    }
}

impl Fault {
    /// Whether the connection is as good as before.
    pub fn is_in_statement(&self) -> bool {
        matches!(self, Self::Told(Error::Invalid(_) | Error::Refused(_)))
    }

    pub(in crate::database) fn into_reply(self, target: &Target) -> io::Result<Reply> {
        match self {
            Self::Told(error) => Ok(Reply::Failed(error)),
            Self::Misconfigured(cause) => Ok(Reply::Unready(Unready::Misconfigured(cause))),
            Self::File(error) => Ok(Reply::Unready(diagnose(&error, target))),
            Self::HostGone(error) => Err(error),
        }
    }
}

/// Call this with the connection closed: closing any handle on the file drops the process's locks.
fn diagnose(error: &rusqlite::Error, target: &Target) -> Unready {
    use ErrorCode::*;
    let path = target.path().display();
    if error.sqlite_extended_error_code() == Some(ffi::SQLITE_READONLY_ROLLBACK) {
        return Unready::ForNow(format!(
            "a writer stopped in mid-transaction; a program with write access must open {path}"
        ));
    }
    Unready::Misconfigured(match (error.sqlite_error_code(), is_in_wal_mode(target)) {
        (Some(DatabaseBusy | DatabaseLocked | FileLockingProtocolFailed), _) => {
            return Unready::ForNow("another program keeps the file locked".into());
        }
        (_, Err(error)) => format!("cannot read {path}: {error}"),
        (Some(NotADatabase), _) => format!("{path} is not a SQLite database, or is encrypted"),
        (Some(CannotOpen | ReadOnly), Ok(true)) => format!(
            "{path} is in WAL mode, and its -wal and -shm files cannot be created or opened in its \
             folder\n  help: make the folder writable or, if nothing writes to the database, \
             set `immutable = true` for it in the configuration file"
        ),
        _ => format!("cannot read {path}: {error}"),
    })
}

fn is_in_wal_mode(target: &Target) -> io::Result<bool> {
    const READ_VERSION_AT: usize = 19;
    let mut header = Vec::new();
    File::open(target.path())?.take(100).read_to_end(&mut header)?;
    Ok(header.get(READ_VERSION_AT) == Some(&2))
}
