//! Sorts the server's errors by their codes, which unlike its messages are never translated.

use super::SYNTAX;
use crate::database::Error;
use crate::database::error::{OpenError, relayed};
use crate::database::hints::Unknown;
use crate::database::tokens::Token;
use std::error::Error as _;
use std::io;
use tokio_postgres::error::{DbError, ErrorPosition, SqlState};

/// A syntax error at one of these is a statement of another kind where only a query can stand.
const COMMANDS: &str = "abort alter analyze begin call checkpoint close cluster comment commit copy \
    create deallocate declare delete discard do drop execute grant import insert listen load lock \
    merge notify prepare reassign refresh reindex release reset revoke rollback savepoint set start \
    truncate unlisten update vacuum";

/// PgBouncer gives all of its own errors one code, and never translates them.
const POOLER_MISCONFIGURED: [&str; 5] = [
    "authentication failed",
    "no such database",
    "no such user",
    "SSL required",
    "unsupported startup",
];

/// The table or column in `sql` that the server did not know, if that is what went wrong.
pub fn unknown(error: &tokio_postgres::Error, sql: &str) -> Option<Unknown> {
    let report = error.as_db_error().filter(|report| report.hint().is_none())?;
    let mut tokens = tokens_at_error(report, sql)?;
    let mut name = tokens.next()?;
    while tokens.next().is_some_and(|token| token.is(".")) {
        name = tokens.next()?;
    }
    match *report.code() {
        SqlState::UNDEFINED_TABLE => Some(Unknown::Table(name.unquoted())),
        SqlState::UNDEFINED_COLUMN => Some(Unknown::Column(name.unquoted())),
        _ => None,
    }
}

fn tokens_at_error<'a>(report: &DbError, sql: &'a str) -> Option<impl Iterator<Item = Token<'a>>> {
    let ErrorPosition::Original(position) = report.position()? else { return None };
    let (start, _) = sql.char_indices().nth((*position as usize).checked_sub(1)?)?;
    Some(SYNTAX.code(&sql[start..]))
}

/// `sql` is what was sent.
pub fn sort(error: &tokio_postgres::Error, sql: &str) -> Error {
    let Some(report) = error.as_db_error() else {
        return OpenError::Temporary(with_causes(error)).into();
    };
    let parts = [Some(report.message()), report.detail(), report.hint()];
    let message = relayed(&Vec::from_iter(parts.into_iter().flatten()).join(". "));
    let at_command = || {
        let token = tokens_at_error(report, sql).and_then(|mut tokens| tokens.next());
        token.is_some_and(|token| COMMANDS.split(' ').any(|command| token.is(command)))
    };
    match (report.code().code(), report.routine().unwrap_or_default()) {
        ("42601", "exec_parse_message") => Error::several_statements(),
        ("42601", _) if at_command() => {
            Error::Refused(format!("{} ({message})", Error::not_a_read()))
        }
        ("0A000", "transformDeclareCursorStmt") => Error::not_a_read(),
        ("25001" | "25006" | "42501", _) => Error::Refused(format!("refused: {message}")),
        ("42P18" | "42P08", _) => Error::Invalid(format!(
            "{message}; use every parameter, and cast one whose type is unclear, as in $1::text"
        )),
        ("08P01", "exec_bind_message") => {
            Error::Invalid(format!("wrong number of parameters: {message}"))
        }
        ("57014" | "25P03", _) => Error::timed_out(),
        (code, _) => match code.get(..2) {
            Some("08" | "40" | "57" | "58") => OpenError::Temporary(message).into(),
            Some("53" | "54") => Error::Limit(message),
            _ => Error::Invalid(message),
        },
    }
}

/// Sorts an error in logging in: a wrong password or certificate will not pass by itself.
pub(in crate::database) fn open_error(error: tokio_postgres::Error) -> OpenError {
    if let Some(report) = error.as_db_error() {
        let message = relayed(report.message());
        let code = report.code().code();
        return match code.get(..2) {
            _ if code == "53300" || message.contains("max_client_conn") => OpenError::Full(message),
            Some("28" | "3D" | "42") => OpenError::Misconfigured(message),
            Some("08") if POOLER_MISCONFIGURED.iter().any(|words| message.contains(words)) => {
                OpenError::Misconfigured(message)
            }
            _ => OpenError::Temporary(message),
        };
    }
    let network = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    // rustls reports a certificate that it rejects as invalid data.
    if error.is_closed() || network.is_some_and(|cause| cause.kind() != io::ErrorKind::InvalidData)
    {
        OpenError::Temporary(with_causes(&error))
    } else {
        OpenError::Misconfigured(with_causes(&error))
    }
}

pub fn with_causes(error: &tokio_postgres::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}
