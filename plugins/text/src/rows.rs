//! A reply made of rows, which ends where the next row, or the notice, would not fit.

use crate::{Budget, cursor};
use serde::Serialize;

/// Why a reply ends early.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Full,
    OutOfTime,
}

impl Stop {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Full => "Cut: there is more than fits in one reply.",
            Self::OutOfTime => "Cut: time ran short, and there may be more.",
        }
    }

    pub fn notice(self, scope: &[&str], position: &impl Serialize) -> String {
        cursor::notice(self.reason(), &cursor::encode(scope, position))
    }
}

/// `P` is a position from which a later call gives a row again.
pub struct Rows<P> {
    text: String,
    separator: &'static str,
    reply: Budget,
    left: Budget,
    /// For each row, the length of `text` before it, and its position.
    starts: Vec<(usize, P)>,
    next: Option<(Stop, P)>,
}

impl<P> Default for Rows<P> {
    fn default() -> Self {
        Self::within(Budget::reply())
    }
}

impl<P> Rows<P> {
    fn within(reply: Budget) -> Self {
        let (text, starts) = (String::new(), Vec::new());
        Self { text, separator: "\n", reply, left: reply, starts, next: None }
    }

    pub fn separated_by(self, separator: &'static str) -> Self {
        Self { separator, ..self }
    }

    /// A limit on the rows alone, without the heading and the notice.
    pub fn with_max_chars(self, chars: usize) -> Self {
        Self { left: self.left.with_max_chars(chars), ..self }
    }

    pub fn with_heading(self, heading: String) -> Self {
        Self { text: heading, ..self }
    }

    /// Adds a row, or ends the page before it. The first is always taken, so that paging advances.
    #[must_use]
    pub fn push(&mut self, row: &str, at: P) -> bool {
        let separator = if self.text.is_empty() { "" } else { self.separator };
        let left = self.left.checked_after(separator).and_then(|left| left.checked_after(row));
        if left.is_none() && !self.is_empty() {
            self.stop(Stop::Full, at);
            return false;
        }
        self.left = left.unwrap_or(Budget { bytes: 0, chars: 0 });
        self.starts.push((self.text.len(), at));
        self.text.extend([separator, row]);
        true
    }

    /// Ends the page. The next starts `at`.
    pub fn stop(&mut self, why: Stop, at: P) {
        self.next = Some((why, at));
    }

    pub fn stopped(&self) -> Option<Stop> {
        self.next.as_ref().map(|(why, _)| *why)
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// The rows and their `ending`, which is told where the next page starts, if there is one. Rows
    /// move to that page until the ending fits. A lone row that is still too long loses its middle.
    pub fn finish(mut self, ending: impl Fn(Option<(Stop, &P)>) -> String) -> String {
        loop {
            let ending = ending(self.next.as_ref().map(|(why, at)| (*why, at)));
            if self.starts.len() <= 1 {
                return self.reply.bytes_only().after(&ending).clip(self.text) + &ending;
            }
            if self.reply.after(&ending).fits(&self.text) {
                return self.text + &ending;
            }
            if let Some((length, at)) = self.starts.pop() {
                self.text.truncate(length);
                self.stop(Stop::Full, at);
            }
        }
    }

    /// The rows, and the usual notice if there are more.
    pub fn finish_with_notice(self, scope: &[&str]) -> String
    where
        P: Serialize,
    {
        self.finish(|next| next.map(|(why, at)| why.notice(scope, at)).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(bytes: usize, all: &[&str]) -> String {
        let mut rows = Rows::within(Budget { bytes, chars: 99 });
        let _ = (0..).zip(all).all(|(at, row)| rows.push(row, at));
        rows.finish(|next| next.map(|(_, at)| format!(" >{at}")).unwrap_or_default())
    }

    #[test]
    fn rows_make_way_for_the_notice_only_when_there_is_one() {
        assert_eq!(page(10, &["aa", "bb", "cc"]), "aa\nbb\ncc");
        assert_eq!(page(10, &["aa", "bb", "cc", "dd"]), "aa\nbb >2");
    }

    #[test]
    fn a_row_longer_than_the_page_is_clipped_and_passed() {
        assert_eq!(page(12, &["abcdefghijklmnop", "q"]), "ab[…]op >1");
    }
}
