//! Sorts the server's errors by their codes, which unlike its messages are never translated.

use super::statement::Statement;
use crate::database::error::Unready;
use crate::database::hints::Unknown;
use crate::database::tokens::{self, Token};
use crate::database::{Engine, Error};
use std::error::Error as _;
use std::io;
use tokio_postgres::error::{DbError, ErrorPosition, SqlState};

/// A syntax error at one of these is a statement of another kind where only a query can stand.
const COMMANDS: &str = "abort alter analyze begin call checkpoint close cluster comment commit copy \
    create deallocate declare delete discard do drop execute grant import insert listen load lock \
    merge notify prepare reassign refresh reindex release reset revoke rollback savepoint set start \
    truncate unlisten update vacuum";

/// An error can quote a value of any size.
const MAX_MESSAGE_CHARS: usize = 2000;

pub enum Failure {
    Server(tokio_postgres::Error),
    Told(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Told(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.about("")
    }
}

impl Failure {
    /// The error, given the `sql` that was sent.
    pub fn about(&self, sql: &str) -> Error {
        match self {
            Self::Told(error) => error.clone(),
            Self::Server(error) => match error.as_db_error() {
                Some(report) => sort(report, sql),
                None => Unready::ForNow(with_causes(error)).into(),
            },
        }
    }

    /// The table or column that the server did not know, if that is what went wrong.
    pub fn unknown(&self, statement: &Statement<'_>) -> Option<Unknown> {
        let Self::Server(error) = self else { return None };
        let report = error.as_db_error().filter(|report| report.hint().is_none())?;
        let mut tokens = tokens_at_fault(report, &statement.text)?;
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
}

fn tokens_at_fault<'a>(report: &DbError, sql: &'a str) -> Option<impl Iterator<Item = Token<'a>>> {
    let ErrorPosition::Original(position) = report.position()? else { return None };
    let (start, _) = sql.char_indices().nth((*position as usize).checked_sub(1)?)?;
    Some(tokens::code(&sql[start..], Engine::Postgres))
}

fn sort(report: &DbError, sql: &str) -> Error {
    let parts = [Some(report.message()), report.detail(), report.hint()];
    let message = Vec::from_iter(parts.into_iter().flatten()).join(". ");
    let message: String = message.chars().take(MAX_MESSAGE_CHARS).collect();
    let at_command = || {
        let token = tokens_at_fault(report, sql).and_then(|mut tokens| tokens.next());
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
        ("08P01", _) => Error::Invalid(format!("wrong number of parameters: {message}")),
        ("57014" | "25P03", _) => Error::timed_out(),
        (code, _) => match code.get(..2) {
            Some("08" | "40" | "57" | "58") => Unready::ForNow(message).into(),
            Some("53" | "54") => Error::Limit(message),
            _ => Error::Invalid(message),
        },
    }
}

/// Sorts a failure to log in: a wrong password or certificate will not pass by itself.
pub(in crate::database) fn unready(error: tokio_postgres::Error) -> Unready {
    if let Some(report) = error.as_db_error() {
        let message = report.message().into();
        return match report.code().code().get(..2) {
            Some("28" | "3D" | "42") => Unready::Misconfigured(message),
            _ => Unready::ForNow(message),
        };
    }
    let network = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    // rustls reports a certificate that it rejects as invalid data.
    if error.is_closed() || network.is_some_and(|cause| cause.kind() != io::ErrorKind::InvalidData)
    {
        Unready::ForNow(with_causes(&error))
    } else {
        Unready::Misconfigured(with_causes(&error))
    }
}

pub fn with_causes(error: &tokio_postgres::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}
