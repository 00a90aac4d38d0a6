//! A window on the text of a file, which may be gzipped.

use super::Sink;
use super::input::Input;
use enclos_sdk::{Context, Result, anyhow, ensure};
use enclos_text::Charset;
use flate2::bufread::MultiGzDecoder;
use std::io::{BufRead, BufReader, Read};

const BLOCK_BYTES: usize = 512 << 10;
/// One row is held whole.
const MAX_ROW_BYTES: usize = 8 << 20;
/// Real data shrinks some 5 to 50 times. A small file may do so by any factor.
const MAX_RATIO: u64 = 250;
const MAX_BYTES_AT_ANY_RATIO: u64 = 64 << 20;

pub struct Text {
    source: Box<dyn Read>,
    bytes_allowed: u64,
    charset: Charset,
    undecoded: Vec<u8>,
    window: String,
    /// How much text came before the window, and how much of the window is done with.
    before: u64,
    done: usize,
    is_complete: bool,
}

impl Text {
    pub fn open(path: &str) -> Result<Self> {
        let input = Input::open(path)?;
        let bytes_allowed = input.size.saturating_mul(MAX_RATIO).max(MAX_BYTES_AT_ANY_RATIO);
        let mut input = BufReader::with_capacity(64 << 10, input);
        let source: Box<dyn Read> = match input.fill_buf()? {
            [0x1F, 0x8B, ..] => Box::new(MultiGzDecoder::new(input)),
            _ => Box::new(input),
        };
        let mut text = Self {
            source,
            bytes_allowed,
            charset: Charset::LOSSY_UTF_8,
            undecoded: Vec::new(),
            window: String::new(),
            before: 0,
            done: 0,
            is_complete: false,
        };
        text.read_block()?;
        text.charset = Charset::sniff(&text.undecoded).map_err(|binary| {
            anyhow!("it is {binary}, not CSV, TSV, JSON, Parquet or a spreadsheet")
        })?;
        text.undecoded.drain(..text.charset.bom().len());
        text.decode();
        Ok(text)
    }

    /// What is at hand, from the current offset on.
    pub fn rest(&self) -> &str {
        &self.window[self.done..]
    }

    /// Whether [`rest`](Self::rest) reaches the end of the file.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub fn offset(&self) -> u64 {
        self.before + self.done as u64
    }

    pub fn advance(&mut self, bytes: usize) {
        self.done += bytes;
    }

    /// Adds to the rest, which is the start of a row that begins on `line`.
    pub fn read_more(&mut self, line: u64) -> Result<()> {
        ensure!(
            self.rest().len() <= MAX_ROW_BYTES,
            "the row that starts on line {line} is longer than {} MiB, or a quote in it is never closed",
            MAX_ROW_BYTES >> 20
        );
        self.before = self.offset();
        self.window.drain(..std::mem::take(&mut self.done));
        self.read_block()?;
        self.decode();
        Ok(())
    }

    /// Decodes all that comes before `offset` again, since that is what settled the encoding.
    pub fn skip_to(&mut self, offset: u64, sink: &mut dyn Sink) -> Result<()> {
        while self.before + (self.window.len() as u64) < offset && !self.is_complete {
            sink.wait()?;
            self.done = self.window.len();
            self.read_more(0)?;
        }
        self.done = offset.saturating_sub(self.before) as usize;
        ensure!(self.window.is_char_boundary(self.done), "it changed while it was read");
        Ok(())
    }

    fn read_block(&mut self) -> Result<()> {
        self.undecoded.reserve(BLOCK_BYTES);
        let mut block = self.source.by_ref().take(BLOCK_BYTES as u64);
        let length =
            block.read_to_end(&mut self.undecoded).context("it cannot be read to its end")?;
        self.is_complete = length < BLOCK_BYTES;
        self.bytes_allowed = self.bytes_allowed.checked_sub(length as u64).with_context(|| {
            format!("it unpacks to more than {MAX_RATIO} times its size; unpack it first")
        })?;
        Ok(())
    }

    fn decode(&mut self) {
        let bytes = &self.undecoded;
        let length = match self.charset.line_ends(bytes).next_back() {
            _ if self.is_complete => bytes.len(),
            Some(end) => end,
            None => self.charset.whole_characters(bytes),
        };
        self.window += &self.charset.decode(&bytes[..length]);
        self.undecoded.drain(..length);
    }
}
