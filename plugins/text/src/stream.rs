//! Reads a text file of any size in blocks of whole lines.

use crate::{Binary, Charset};
use enclos_sdk::files::{self, Error};
use std::borrow::Cow;

/// Small, so that the first read of most files touches little memory.
const FIRST_READ: u32 = 64 << 10;
const LATER_READ: u32 = 256 << 10;

/// An open file and a position in it. It holds one block at a time.
pub struct TextFile {
    path: String,
    size: u64,
    charset: Charset,
    binary: Option<Binary>,
    position: u64,
    /// What has been read from `position` on.
    ahead: Vec<u8>,
    /// Whether `ahead` reaches the end of the file.
    at_end: bool,
}

/// Whole lines of a file; or, of a line too long for a block, whole characters.
pub struct Block {
    /// Where it starts in the file.
    pub offset: u64,
    pub bytes: Vec<u8>,
    /// Whether it ends the file.
    pub is_last: bool,
}

impl TextFile {
    /// Opens an absolute path. For a small file, this is the only host call.
    pub fn open(path: &str) -> Result<Self, Error> {
        let files::Chunk { mut bytes, size } = files::read_at(path, 0, FIRST_READ)?;
        let at_end = bytes.len() < FIRST_READ as usize;
        let sniffed = Charset::sniff(&bytes);
        let mut charset = sniffed.unwrap_or(Charset::LOSSY_UTF_8);
        // So that every page of a long file is read the same way.
        if !at_end && let Some(end) = charset.line_ends(&bytes).next_back() {
            charset.settle(&bytes[..end]);
        }
        bytes.drain(..charset.bom().len());
        let position = charset.bom().len() as u64;
        Ok(Self {
            path: path.into(),
            size,
            charset,
            binary: sniffed.err(),
            position,
            ahead: bytes,
            at_end,
        })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// What the file is, if it is not text. It can still be read, as damaged UTF-8.
    pub fn binary(&self) -> Option<Binary> {
        self.binary
    }

    pub fn charset(&self) -> Charset {
        self.charset
    }

    /// Where the next block starts.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// Moves to the character at byte `offset`.
    pub fn seek(&mut self, offset: u64) {
        let offset = offset.max(self.charset.bom().len() as u64);
        match offset.checked_sub(self.position) {
            Some(skipped) if skipped <= self.ahead.len() as u64 => {
                self.ahead.drain(..skipped as usize);
            }
            _ => (self.ahead, self.at_end) = (Vec::new(), false),
        }
        self.position = offset;
    }

    pub fn next_block(&mut self) -> Result<Option<Block>, Error> {
        let last_line_end = |file: &Self| file.charset.line_ends(&file.ahead).next_back();
        if !self.at_end && last_line_end(self).is_none() {
            // Reading the unfinished line again costs less than joining two buffers.
            self.ahead = files::read_at(&self.path, self.position, LATER_READ)?.bytes;
            self.at_end = self.ahead.len() < LATER_READ as usize;
        }
        if self.ahead.is_empty() {
            return Ok(None);
        }
        let length = match self.at_end {
            true => self.ahead.len(),
            false => {
                last_line_end(self).unwrap_or_else(|| self.charset.whole_characters(&self.ahead))
            }
        };
        let mut bytes = std::mem::take(&mut self.ahead);
        bytes.truncate(length);
        let offset = self.position;
        self.position += length as u64;
        Ok(Some(Block { offset, bytes, is_last: self.at_end }))
    }

    /// The text of some of this file's bytes.
    pub fn decode<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, str> {
        self.charset.decode(bytes)
    }
}
