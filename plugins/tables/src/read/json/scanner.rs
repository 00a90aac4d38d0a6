//! Steps through the outer layers of JSON of any size. serde_json reads the values in them.

use crate::names::cited;
use crate::read::fields::count_line_ends;
use crate::read::{Position, text::Text};
use enclos_sdk::{Context, Error, Result, anyhow};
use serde::Deserialize;
use serde_json::value::RawValue;

pub struct Scanner {
    text: Text,
    lines: u64,
}

impl Scanner {
    pub fn new(text: Text, lines: u64) -> Self {
        Self { text, lines }
    }

    pub fn position(&self) -> Position {
        Position { offset: self.text.offset(), lines: self.lines }
    }

    /// The next byte that is not blank.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let rest = self.text.rest();
            self.advance(rest.len() - rest.trim_ascii_start().len());
            match self.text.rest().bytes().next() {
                None if !self.text.is_complete() => self.text.read_more(self.lines + 1)?,
                next => return Ok(next),
            }
        }
    }

    pub fn take(&mut self, mark: u8) -> Result<bool> {
        let is_next = self.peek()? == Some(mark);
        self.text.advance(is_next.into());
        Ok(is_next)
    }

    pub fn expect(&mut self, mark: u8) -> Result<()> {
        match self.take(mark)? {
            true => Ok(()),
            false if self.peek()?.is_none() => Err(self.broken(0, "the file is cut short")),
            false => Err(self.broken(0, &format!("expected `{}`", char::from(mark)))),
        }
    }

    pub fn expect_end(&mut self) -> Result<()> {
        self.peek()?.map_or(Ok(()), |_| Err(self.broken(0, "there is more after the list")))
    }

    /// Moves to the next item of a list or an object, or past its `end`. A last comma is let pass.
    pub fn has_item(&mut self, end: u8, is_first: bool) -> Result<bool> {
        if !is_first && self.peek()? != Some(end) {
            self.expect(b',')?;
        }
        Ok(!self.take(end)?)
    }

    /// Gives `read` the text of the next value, which is well formed.
    pub fn value<T>(&mut self, read: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        self.peek()?;
        let length = loop {
            let (rest, is_complete) = (self.text.rest(), self.text.is_complete());
            match <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest)) {
                // A number at the very end may go on.
                Ok(raw) if is_complete || raw.get().len() < rest.len() => break raw.get().len(),
                Err(error) if error.is_eof() && is_complete => {
                    return Err(self.broken(0, "the value that starts there is cut short"));
                }
                Err(error) if !error.is_eof() && (is_complete || !is_at_end(&error, rest)) => {
                    return Err(self.invalid(&error));
                }
                _ => self.text.read_more(self.lines + 1)?,
            }
        };
        let line = self.lines + 1;
        let value = read(&self.text.rest()[..length]).with_context(|| format!("line {line}"))?;
        self.advance(length);
        Ok(value)
    }

    fn advance(&mut self, bytes: usize) {
        self.lines += count_line_ends(&self.text.rest()[..bytes]);
        self.text.advance(bytes);
    }

    /// Words an error in the value that starts here.
    fn invalid(&self, error: &serde_json::Error) -> Error {
        let message = error.to_string();
        let mut cause = message.split(" at line ").next().unwrap_or_default().to_owned();
        // serde_json counts a line end that it trips over to the next line.
        let below = error.line().saturating_sub(1 + usize::from(error.column() == 0));
        let line = self.text.rest().lines().nth(below);
        if let Some(found) = line.and_then(|line| line.get(error.column().checked_sub(1)?..)) {
            cause += &format!(" at {}", cited(found));
        }
        if below > 0 {
            cause += &format!(", in the value that starts on line {}", self.lines + 1);
        }
        self.broken(below as u64, &cause)
    }

    fn broken(&self, lines_below: u64, cause: &str) -> Error {
        anyhow!("line {} is not valid JSON: {cause}", self.lines + lines_below + 1)
    }
}

/// A number that is cut after its sign or its point is reported as invalid, not as unfinished.
fn is_at_end(error: &serde_json::Error, text: &str) -> bool {
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    error.column() >= last_line.len() && error.line() == text.split('\n').count()
}
