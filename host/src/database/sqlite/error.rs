//! What goes wrong in a worker, and how it is told.

use super::files::Target;
use super::session::MAX_HEAP_BYTES;
use super::wire::Reply;
use crate::database;
use crate::database::error::{OpenError, relayed};
use rusqlite::{ErrorCode, ffi};
use std::fs::File;
use std::io::{self, Read};

pub enum Error {
    /// Already worded for the model.
    Statement(database::Error),
    /// The file cannot be served until the operator acts.
    Misconfigured(String),
    /// The trouble is with the file or its locks, not with the statement.
    File(rusqlite::Error),
    /// The path leads to another file than the one that this worker is confined to.
    Replaced,
    HostGone(io::Error),
}

impl From<database::Error> for Error {
    fn from(error: database::Error) -> Self {
        Self::Statement(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::HostGone(error)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::*;
        Self::Statement(match error.sqlite_error_code() {
            Some(OperationInterrupted) => database::Error::timed_out(),
            Some(OutOfMemory | TooBig) => database::Error::Limit(format!(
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
            _ => database::Error::Invalid(relayed(&match error {
                // Its own wording would repeat the whole statement.
                rusqlite::Error::SqlInputError { msg, .. } => msg,
                other => other.to_string(),
            })),
        })
    }
}

impl Error {
    /// Whether the connection is as good as before.
    pub fn is_in_statement(&self) -> bool {
        matches!(self, Self::Statement(database::Error::Invalid(_) | database::Error::Refused(_)))
    }

    /// Whether a new worker may fare better, being confined to the side files as they are now.
    pub fn may_be_stale(&self) -> bool {
        use ErrorCode::{CannotOpen, PermissionDenied, ReadOnly, SystemIoFailure};
        let Self::File(error) = self else { return false };
        matches!(
            error.sqlite_error_code(),
            Some(CannotOpen | PermissionDenied | ReadOnly | SystemIoFailure)
        )
    }

    pub(in crate::database) fn into_reply(self, target: &Target) -> io::Result<Reply> {
        match self {
            Self::Statement(error) => Ok(Reply::Error(error)),
            Self::Misconfigured(cause) => Ok(Reply::NotOpen(OpenError::Misconfigured(cause))),
            Self::File(error) => Ok(Reply::NotOpen(diagnose(&error, target))),
            Self::Replaced => Ok(Reply::Stale),
            Self::HostGone(error) => Err(error),
        }
    }
}

/// Call this with the connection closed: closing any handle on the file drops the process's locks.
fn diagnose(error: &rusqlite::Error, target: &Target) -> OpenError {
    use ErrorCode::*;
    let path = target.path.display();
    if error.sqlite_extended_error_code() == Some(ffi::SQLITE_READONLY_ROLLBACK) {
        return OpenError::Temporary(format!(
            "a writer stopped in mid-transaction; a program with write access must open {path}"
        ));
    }
    OpenError::Misconfigured(match (error.sqlite_error_code(), is_in_wal_mode(target)) {
        (Some(DatabaseBusy | DatabaseLocked | FileLockingProtocolFailed), _) => {
            return OpenError::Temporary("another program keeps the file locked".into());
        }
        (_, Err(error)) => format!("cannot read {path}: {error}"),
        (Some(NotADatabase), _) => format!("{path} is not a SQLite database, or is encrypted"),
        (Some(CannotOpen | ReadOnly), Ok(true)) => format!(
            "{path} is in WAL mode, and its -wal and -shm files cannot be created or opened in its \
             folder\n  help: make the folder writable or, if nothing writes to the database, \
             set `immutable = true` for it in the configuration file"
        ),
        _ => format!("cannot read {path}: {}", relayed(&error.to_string())),
    })
}

fn is_in_wal_mode(target: &Target) -> io::Result<bool> {
    const READ_VERSION_AT: usize = 19;
    let mut header = Vec::new();
    File::open(&target.path)?.take(100).read_to_end(&mut header)?;
    Ok(header.get(READ_VERSION_AT) == Some(&2))
}
