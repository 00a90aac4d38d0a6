//! Why a statement did not run, in words that are the same on both engines.

use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// How much sooner than the call an engine gives up, so that its own account of why gets through.
const ENGINE_HEAD_START: Duration = Duration::from_millis(40);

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
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Unready {
    /// A server that is down, a file that is locked.
    ForNow(String),
    /// Only the operator can put it right.
    Misconfigured(String),
}

impl From<Unready> for Error {
    fn from((Unready::ForNow(cause) | Unready::Misconfigured(cause)): Unready) -> Self {
        Self::Unavailable(format!("the database is unavailable: {cause}"))
    }
}

/// The time that an engine may spend on a call that ends at `deadline`.
pub(super) fn engine_time(deadline: Instant) -> Duration {
    let left = deadline.saturating_duration_since(Instant::now());
    left - ENGINE_HEAD_START.min(left / 4)
}

/// Drops `work` at the deadline.
pub(super) async fn until<T>(
    deadline: Instant,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    tokio::time::timeout_at(deadline.into(), work).await.unwrap_or_else(|_| Err(Error::timed_out()))
}
