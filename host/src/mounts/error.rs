//! Why a file operation did not happen.

use crate::os::fs as os;
use std::sync::Arc;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Denied(#[from] Denial),
    #[error("{0}")]
    Os(#[from] os::Error),
    #[error("another program holds a lock on it, or keeps changing it")]
    Busy,
    #[error("another program changed it while this call was working on it; read it again")]
    Conflict,
    /// The gate then writes it in place.
    #[error("a new file could not have all the attributes of the old one")]
    Irreplaceable,
    #[error("the call is being stopped")]
    Stopped,
    #[error("{0}")]
    Other(String),
}

/// A rule refused it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Denial {
    #[error("it is outside the allowed directories")]
    Outside,
    /// The mount itself is not there. This says which, and what became of it.
    #[error("{0}")]
    Missing(Arc<str>),
    #[error("the operator hides this name")]
    Hidden,
    /// Reads exactly like a file that is missing, so as not to give it away.
    #[error("no such file or directory (only files that end in {allowed} exist here)")]
    Unlisted { allowed: String, exists: bool },
    #[error("only files that end in {0} may be written here")]
    Extension(String),
    #[error("the operator protects it from changes")]
    Protected,
    #[error("it is read-only for this tool")]
    ReadOnly,
    #[error("it is or holds a mount or one of the server's own files, and must stay where it is")]
    Pinned,
    #[error("the directory holds something hidden or protected, or would after a move")]
    GuardedContents,
    #[error(
        "after the move a symbolic link would lead outside, or to something hidden or protected"
    )]
    RedirectedLink,
    #[error("this call is not granted the history")]
    NoHistory,
    #[error("tools cannot create links")]
    Link,
    #[error(
        "it has {0} hard links, and replacing it would part it from the others; write a new file \
         under another name, or remove this name first"
    )]
    HardLinked(u64),
    #[error("it is neither a regular file nor a directory")]
    Special,
    #[error("a call may write {0} (--max-write)")]
    Quota(bytesize::ByteSize),
    #[error("a call's temporary files may hold {0} at once (--max-memory)")]
    TemporarySpace(bytesize::ByteSize),
    #[error("a call may {0}")]
    TooMany(&'static str),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Os(error.into())
    }
}
