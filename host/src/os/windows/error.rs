//! The system's error codes, with one for each meaning.

use std::{fmt, io};
use windows_sys::Win32::Foundation::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Error(WIN32_ERROR);

impl Error {
    pub const NOT_FOUND: Self = Self(ERROR_FILE_NOT_FOUND);
    pub const EXISTS: Self = Self(ERROR_ALREADY_EXISTS);
    pub const NOT_A_DIRECTORY: Self = Self(ERROR_DIRECTORY);
    pub const IS_A_DIRECTORY: Self = Self(ERROR_DIRECTORY_NOT_SUPPORTED);
    pub const NOT_EMPTY: Self = Self(ERROR_DIR_NOT_EMPTY);
    pub const LINK_LOOP: Self = Self(ERROR_CANT_RESOLVE_FILENAME);
    pub const NAME_TOO_LONG: Self = Self(ERROR_FILENAME_EXCED_RANGE);
    pub const INVALID: Self = Self(ERROR_INVALID_PARAMETER);
    pub const BAD_DESCRIPTOR: Self = Self(ERROR_INVALID_HANDLE);
    pub const OTHER_FILE_SYSTEM: Self = Self(ERROR_NOT_SAME_DEVICE);
    pub const READ_ONLY: Self = Self(ERROR_WRITE_PROTECT);
    pub const OVER_QUOTA: Self = Self(ERROR_DISK_QUOTA_EXCEEDED);
    pub const BUSY: Self = Self(ERROR_BUSY);
    pub const IN_USE: Self = Self(ERROR_SHARING_VIOLATION);
    pub const UNSUPPORTED: Self = Self(ERROR_NOT_SUPPORTED);
    pub(super) const DENIED: Self = Self(ERROR_ACCESS_DENIED);
    pub(super) const ODD_NAME: Self = Self(ERROR_INVALID_NAME);
    pub(super) const TOO_LARGE: Self = Self(ERROR_FILE_TOO_LARGE);

    /// Whether WASI's code for it would leave a model guessing.
    pub fn needs_words(self) -> bool {
        matches!(self, Self::IN_USE | Self::ODD_NAME)
    }

    pub fn is_out_of_space(self) -> bool {
        matches!(self, Self(ERROR_DISK_FULL) | Self::OVER_QUOTA | Self::TOO_LARGE)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.raw_os_error().map_or(ERROR_IO_DEVICE, i32::cast_unsigned) {
            ERROR_PATH_NOT_FOUND | ERROR_DELETE_PENDING => Self::NOT_FOUND,
            ERROR_FILE_EXISTS => Self::EXISTS,
            ERROR_LOCK_VIOLATION | ERROR_USER_MAPPED_FILE => Self::IN_USE,
            ERROR_HANDLE_DISK_FULL => Self(ERROR_DISK_FULL),
            ERROR_NOT_A_REPARSE_POINT => Self::INVALID,
            ERROR_INVALID_FUNCTION | ERROR_CALL_NOT_IMPLEMENTED => Self::UNSUPPORTED,
            code => Self(code),
        }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::from_raw_os_error(error.0.cast_signed())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = io::Error::from(*self).to_string().to_lowercase();
        formatter.write_str(self.usual_words().unwrap_or(match *self {
            Self::DENIED => "permission denied",
            Self::IN_USE => "another program has it open; close it there, and try again",
            Self::ODD_NAME => {
                "on Windows a name cannot hold a colon, a double quote, a wildcard, <, >, | or a \
                 control character, end with a dot or a space, or be a device's, such as NUL"
            }
            _ => own.split(" (os error").next().unwrap_or(&own).trim_end_matches('.'),
        }))
    }
}

impl std::error::Error for Error {}
