//! Splits stdin into lines of bounded length.

use crate::{mcp::MAX_REQUEST_BYTES, os::stdio::Reader};
use tokio::io::{AsyncBufReadExt, BufReader};

/// How much of each end of an overlong line is kept, to look for its id.
const END_BYTES: usize = 256;
const BUFFER_BYTES: usize = 64 << 10;

pub enum Line<'a> {
    Whole(&'a [u8]),
    TooLong { start: &'a [u8], end: &'a [u8] },
}

pub struct Input {
    reader: BufReader<Reader>,
    line: Vec<u8>,
    is_too_long: bool,
    is_complete: bool,
}

impl Input {
    pub fn new(reader: Reader) -> Self {
        Self {
            reader: BufReader::with_capacity(BUFFER_BYTES, reader),
            line: Vec::new(),
            is_too_long: false,
            is_complete: false,
        }
    }

    /// `None` at the end. Dropping the future loses nothing.
    pub async fn next_line(&mut self) -> Option<Line<'_>> {
        if std::mem::take(&mut self.is_complete) {
            self.line.clear();
            self.line.shrink_to(BUFFER_BYTES);
            self.is_too_long = false;
        }
        while !self.is_complete {
            let available = self.reader.fill_buf().await.ok()?;
            if available.is_empty() && self.line.is_empty() {
                return None;
            }
            let length =
                available.iter().position(|byte| *byte == b'\n').map(|newline| newline + 1);
            self.is_complete = length.is_some() || available.is_empty();
            let length = length.unwrap_or(available.len());
            self.line.extend_from_slice(&available[..length]);
            self.reader.consume(length);
            self.is_too_long |= self.line.len() > MAX_REQUEST_BYTES;
            if self.is_too_long {
                self.line.drain(END_BYTES..self.line.len() - END_BYTES);
            }
        }
        Some(if self.is_too_long {
            Line::TooLong { start: &self.line[..END_BYTES], end: &self.line[END_BYTES..] }
        } else {
            Line::Whole(&self.line)
        })
    }
}
