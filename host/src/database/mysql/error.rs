//! Sorts the server's errors by their numbers, which unlike its messages are never translated.

use crate::database::Error;
use crate::database::error::{OpenError, relayed};
use crate::database::hints::{Unknown, unqualified};
use mysql_async::{DriverError, IoError, ServerError};
use std::io;

const UNKNOWN_COLUMN: u16 = 1054;
const UNKNOWN_TABLE: u16 = 1146;

/// Access denied to a database, table, column, routine, view or operation; a read-only transaction.
const REFUSED: &[u16] = &[1044, 1045, 1142, 1143, 1227, 1290, 1345, 1370, 1792];

/// Waiting for a lock; MariaDB's and MySQL's time limits.
const TIMED_OUT: &[u16] = &[1205, 1969, 3024];

/// Memory, temporary tables, the size of a join, a packet or a recursion; the account's quotas.
const LIMITS: &[u16] = &[1037, 1038, 1041, 1104, 1114, 1153, 1226, 3170, 3636];

/// A shutdown, a deadlock, a killed query or session.
const TEMPORARY: &[u16] = &[1053, 1213, 1317, 1927];

/// A wrong password, database, host or login method; an expired or locked account; no TLS.
const MISCONFIGURED: &[u16] = &[1044, 1045, 1049, 1130, 1251, 1698, 1820, 1862, 3118, 3159, 4151];

/// All of the server's connections, or of one user's, are taken.
const FULL: &[u16] = &[1040, 1203];

/// The table or column that the server did not know, if that is what went wrong.
pub fn unknown(error: &mysql_async::Error) -> Option<Unknown> {
    let mysql_async::Error::Server(ServerError { code, message, .. }) = error else { return None };
    let name = unqualified(message.split('\'').nth(1)?).into();
    match *code {
        UNKNOWN_TABLE => Some(Unknown::Table(name)),
        UNKNOWN_COLUMN => Some(Unknown::Column(name)),
        _ => None,
    }
}

pub fn sort(error: mysql_async::Error) -> Error {
    let mysql_async::Error::Server(ServerError { code, message, .. }) = &error else {
        // The driver does not export the type of this error.
        return match cause(&error) {
            cause if cause.contains("max_allowed_packet") => Error::row_too_large(),
            cause => OpenError::Temporary(cause).into(),
        };
    };
    let message = relayed(message);
    match code {
        _ if REFUSED.contains(code) => Error::Refused(format!("refused: {message}")),
        _ if TIMED_OUT.contains(code) => Error::timed_out(),
        _ if LIMITS.contains(code) => Error::Limit(message),
        _ if TEMPORARY.contains(code) => OpenError::Temporary(message).into(),
        _ => Error::Invalid(message),
    }
}

/// Sorts an error in logging in: a wrong password or certificate will not pass by itself.
pub(in crate::database) fn open_error(error: mysql_async::Error) -> OpenError {
    use mysql_async::Error::{Driver, Io, Server};
    let message = cause(&error);
    match &error {
        Server(error)
            if FULL.contains(&error.code) || message.contains("'max_user_connections'") =>
        {
            OpenError::Full(message)
        }
        Server(error) if MISCONFIGURED.contains(&error.code) => OpenError::Misconfigured(message),
        Server(_) | Driver(DriverError::ConnectionClosed) => OpenError::Temporary(message),
        // rustls reports a certificate that it rejects as invalid data.
        Io(IoError::Io(error)) if error.kind() != io::ErrorKind::InvalidData => {
            OpenError::Temporary(message)
        }
        _ => OpenError::Misconfigured(message),
    }
}

/// Without the prefixes that the driver adds at each level.
fn cause(error: &mysql_async::Error) -> String {
    relayed(&match error {
        mysql_async::Error::Server(error) => error.message.clone(),
        mysql_async::Error::Io(IoError::Io(error)) => error.to_string(),
        mysql_async::Error::Driver(DriverError::NoClientSslFlagFromServer) => {
            "the server does not support TLS".into()
        }
        mysql_async::Error::Driver(error) => error.to_string(),
        other => other.to_string(),
    })
}
