//! Keeps a call within its reply's size and its time, so that it can end with a cursor instead of
//! being cut off by the host.

use enclos_sdk::{Result, context};
use enclos_text::cursor;
use serde::de::DeserializeOwned;
use std::{borrow::Cow, time::Duration};

/// How many characters of a reply are left once a notice and its cursor have their place.
pub fn reply_room() -> usize {
    /// A cursor may hold a path of the greatest length, in base64.
    const LONGEST_NOTICE: usize = 6000;
    let whole = context::max_reply_chars();
    whole - LONGEST_NOTICE.min(whole / 2)
}

/// Where to go on from, if the call has a cursor. Some clients send an empty one for none.
pub fn resume<T: DeserializeOwned>(scope: &[&str], given: &Option<String>) -> Result<Option<T>> {
    given
        .as_deref()
        .filter(|given| !given.is_empty())
        .map(|given| cursor::decode(scope, given))
        .transpose()
}

/// A name or path that is fit for one row: as a JSON string if it has a line break or the like.
pub fn one_line(name: &str) -> Cow<'_, str> {
    match name.contains(char::is_control) {
        true => serde_json::Value::from(name).to_string().into(),
        false => name.into(),
    }
}

/// The rows of a reply, up to a number of characters.
pub struct Rows {
    text: String,
    separator: &'static str,
    room: usize,
}

impl Rows {
    pub fn new(room: usize) -> Self {
        Self::separated_by("\n", room)
    }

    pub fn separated_by(separator: &'static str, room: usize) -> Self {
        Self { text: String::new(), separator, room }
    }

    /// Adds a row if it fits. The first always does, so that every page makes progress.
    #[must_use]
    pub fn push(&mut self, row: &str) -> bool {
        let length = row.chars().count() + self.separator.len();
        if !self.is_empty() {
            if length > self.room {
                return false;
            }
            self.text += self.separator;
        }
        self.room = self.room.saturating_sub(length);
        self.text += row;
        true
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn into_text(self) -> String {
        self.text
    }
}

/// Tells long work when to stop. Asking the host for the time has a cost, so it goes by work done.
#[derive(Default)]
pub struct Clock {
    unchecked_bytes: usize,
    /// The time to keep for answering; set at the first check.
    reserve: Option<Duration>,
    left_at_last_check: Duration,
}

impl Clock {
    const BYTES_BETWEEN_CHECKS: usize = 256 << 10;
    const BYTES_FOR_AN_ENTRY: usize = 4 << 10;

    /// Counts one directory entry as handled, and says whether to stop.
    pub fn is_short_after_entry(&mut self) -> bool {
        self.is_short_after(Self::BYTES_FOR_AN_ENTRY)
    }

    /// Counts `bytes` as handled, and says whether to stop. The first check never says so.
    pub fn is_short_after(&mut self, bytes: usize) -> bool {
        self.unchecked_bytes += bytes;
        if self.unchecked_bytes < Self::BYTES_BETWEEN_CHECKS {
            return false;
        }
        self.unchecked_bytes = 0;
        let left = context::time_left();
        let last_stretch =
            std::mem::replace(&mut self.left_at_last_check, left).saturating_sub(left);
        left < *self.reserve.get_or_insert(left / 3) + last_stretch
    }
}

/// Why a walk ended early.
#[derive(Clone, Copy)]
pub enum Stop {
    Full,
    OutOfTime,
}

impl Stop {
    pub fn notice(self, scope: &[&str], position: &impl serde::Serialize) -> String {
        let why = match self {
            Self::Full => "Cut: there is more than fits in one reply.",
            Self::OutOfTime => "Cut: time ran short, and there may be more.",
        };
        cursor::notice(why, &cursor::encode(scope, position))
    }
}
