//! The system's error codes.

use rustix::io::Errno;
use std::{fmt, io};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Error(Errno);

impl Error {
    pub const NOT_FOUND: Self = Self(Errno::NOENT);
    pub const EXISTS: Self = Self(Errno::EXIST);
    pub const NOT_A_DIRECTORY: Self = Self(Errno::NOTDIR);
    pub const IS_A_DIRECTORY: Self = Self(Errno::ISDIR);
    pub const NOT_EMPTY: Self = Self(Errno::NOTEMPTY);
    pub const LINK_LOOP: Self = Self(Errno::LOOP);
    pub const NAME_TOO_LONG: Self = Self(Errno::NAMETOOLONG);
    pub const INVALID: Self = Self(Errno::INVAL);
    pub const BAD_DESCRIPTOR: Self = Self(Errno::BADF);
    pub const OTHER_FILE_SYSTEM: Self = Self(Errno::XDEV);
    pub const READ_ONLY: Self = Self(Errno::ROFS);
    pub const OVER_QUOTA: Self = Self(Errno::DQUOT);
    /// Also what a mount point answers to being replaced.
    pub const BUSY: Self = Self(Errno::BUSY);
    /// It may work when another program has closed the file.
    pub const IN_USE: Self = Self(Errno::TXTBSY);
    pub const UNSUPPORTED: Self = Self(Errno::NOTSUP);

    /// Whether WASI's code for it would leave a model guessing.
    pub fn needs_words(self) -> bool {
        false
    }

    pub fn is_out_of_space(self) -> bool {
        matches!(self.0, Errno::NOSPC | Errno::DQUOT | Errno::FBIG)
    }

    /// Kernels and file systems say this in several ways.
    pub(super) fn is_unsupported(self) -> bool {
        matches!(self.0, Errno::INVAL | Errno::NOSYS | Errno::NOTSUP)
    }
}

impl From<Errno> for Error {
    fn from(errno: Errno) -> Self {
        Self(errno)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self(Errno::from_io_error(&error).unwrap_or(Errno::IO))
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        error.0.into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = io::Error::from(self.0).to_string().to_lowercase();
        let own = text.split(" (os error").next().unwrap_or(&text);
        formatter.write_str(self.usual_words().unwrap_or(own))
    }
}

impl std::error::Error for Error {}
