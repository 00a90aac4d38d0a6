//! Why a statement did not run, in words that are the same on every engine.

use crate::text::one_line;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// How much sooner than the call an engine gives up, so that its own account of why gets through.
const ENGINE_HEAD_START: Duration = Duration::from_millis(40);

/// An engine's message can quote a value of any size.
const MAX_MESSAGE_CHARS: usize = 2000;

/// Each case holds a message that is fit to show to a model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    /// The statement is not one that only reads, or it reads something hidden.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    Limit(String),
}

impl Error {
    pub(super) fn not_a_read() -> Self {
        Self::Refused(
            "refused: the database is read-only; only SELECT, WITH, VALUES and EXPLAIN run".into(),
        )
    }

    pub(super) fn several_statements() -> Self {
        Self::Refused("refused: send one statement at a time".into())
    }

    pub(super) fn no_statement() -> Self {
        Self::Invalid("the query holds no statement".into())
    }

    pub(super) fn wrong_parameter_count(wanted: usize, given: usize) -> Self {
        Self::Invalid(format!("the statement takes {wanted} parameters, but {given} were given"))
    }

    pub(super) fn parameters_too_large() -> Self {
        Self::Limit(format!("the parameters are over {} MiB", super::MAX_ROW_BYTES >> 20))
    }

    pub(super) fn timed_out() -> Self {
        Self::Limit(
            "the query reached the time limit and was stopped; filter or join on indexed columns"
                .into(),
        )
    }

    pub(super) fn row_too_large() -> Self {
        Self::Limit(format!(
            "one row is over {} MiB; select fewer columns, or length() or substr() of the large ones",
            super::MAX_ROW_BYTES >> 20
        ))
    }
}

/// Why a database cannot be opened.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum OpenError {
    /// A server that is down, a file that is locked.
    Temporary(String),
    /// The account or the server has all the connections that it may have.
    Full(String),
    /// Only the operator can put it right.
    Misconfigured(String),
}

impl From<OpenError> for Error {
    fn from(error: OpenError) -> Self {
        let (OpenError::Temporary(cause)
        | OpenError::Full(cause)
        | OpenError::Misconfigured(cause)) = error;
        Self::Unavailable(format!("the database is unavailable: {cause}"))
    }
}

/// An engine's own words, made safe to pass on: they quote names and values as they are.
pub(super) fn relayed(message: &str) -> String {
    one_line(&String::from_iter(message.chars().take(MAX_MESSAGE_CHARS)))
}

/// The time that an engine may spend on a call that ends at `deadline`.
pub(super) fn engine_time(deadline: Instant) -> Duration {
    let left = deadline.saturating_duration_since(Instant::now());
    left - ENGINE_HEAD_START.min(left / 4)
}

pub(super) fn engine_deadline(deadline: Instant) -> Instant {
    Instant::now() + engine_time(deadline)
}

/// Drops `work` at the deadline.
pub(super) async fn until<T>(
    deadline: Instant,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    tokio::time::timeout_at(deadline.into(), work).await.unwrap_or_else(|_| Err(Error::timed_out()))
}
