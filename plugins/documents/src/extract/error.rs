//! Why a document cannot be read, in words that say what to do about it.

use super::Halt;
use enclos_sdk::{files, paths};
use std::fmt::Display;

/// Follows a path.
pub const TOO_SLOW: &str = "is too large or complex to read any further in the time of one call: \
                            the operator can raise --timeout";

const LOOK: &str =
    "To see a page, use read_document with `image` and `pages`; to search it, run OCR";

#[derive(Debug)]
pub enum Error {
    Scanned,
    /// Its fonts draw shapes without saying which characters they are.
    Unmapped,
    Encrypted,
    Damaged(String),
    TooLarge(String),
    NotADocument(String),
    /// It has not what was selected. The words follow its path.
    Lacks(String),
    File(files::Error),
}

impl Error {
    pub(super) fn damaged(why: impl Display) -> Halt {
        // A parser's message may quote any amount of the file.
        let why = why.to_string();
        Self::Damaged(why.chars().filter(|c| !c.is_control()).take(200).collect()).into()
    }

    pub fn message(&self, path: &str) -> String {
        let path = paths::shown(path);
        match self {
            Self::Scanned => {
                format!("{path} is scanned: its pages are images with no text. {LOOK}")
            }
            Self::Unmapped => {
                format!("{path} has no readable text: its letters are only shapes. {LOOK}")
            }
            Self::Encrypted => format!("{path} is encrypted: save a copy without the password"),
            Self::Damaged(why) => format!("{path} is damaged: {why}"),
            Self::TooLarge(why) => format!("{path} is too large to read: {why}"),
            Self::NotADocument(what) => format!("{path} is {what}, not a document"),
            Self::Lacks(what) => format!("{path} {what}"),
            Self::File(error) => paths::escape_controls(&error.message).into(),
        }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Unreadable(error)
    }
}

impl From<files::Error> for Halt {
    fn from(error: files::Error) -> Self {
        Error::File(error).into()
    }
}

impl From<enclos_text::Binary> for Halt {
    fn from(binary: enclos_text::Binary) -> Self {
        Error::NotADocument(binary.to_string()).into()
    }
}
