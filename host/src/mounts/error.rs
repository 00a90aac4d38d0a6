//! Why a file operation did not happen.

use rustix::io::Errno;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Denied(#[from] Denial),
    #[error("{}", describe(*.0))]
    Os(#[from] Errno),
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Denial {
    #[error("it is outside the allowed directories")]
    Outside,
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
    #[error("the directory holds something hidden or protected, before or after the move")]
    GuardedContents,
    #[error(
        "after the move a symbolic link would lead outside, or to something hidden or protected"
    )]
    RedirectedLink,
    #[error("tools cannot create links")]
    Link,
    #[error("it is neither a regular file nor a directory")]
    Special,
    #[error("a call may write {0} (--max-write)")]
    Quota(bytesize::ByteSize),
    #[error("a call may {0}")]
    TooMany(&'static str),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Os(Errno::from_io_error(&error).unwrap_or(Errno::IO))
    }
}

fn describe(errno: Errno) -> String {
    let text = std::io::Error::from(errno).to_string().to_lowercase();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}
