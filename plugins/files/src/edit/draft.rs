//! A file's bytes and its text, changed in step. Bytes are spliced and never decoded and encoded
//! again, so even damaged ones survive.

use enclos_sdk::{Result, anyhow};
use enclos_text::{Binary, Charset};
use std::ops::Range;

pub struct Draft {
    bytes: Vec<u8>,
    /// Without the byte order mark, and with LF for every line end.
    text: String,
    charset: Charset,
}

impl Draft {
    pub fn new(bytes: Vec<u8>) -> Result<Self, Binary> {
        let mut charset = Charset::sniff(&bytes)?;
        let (mut rest, mut text) = (&bytes[charset.bom().len()..], String::new());
        // In pieces, since a decoder sets aside three times the size of what it is given.
        while !rest.is_empty() {
            let length = charset.line_ends(rest).find(|end| *end > 1 << 20).unwrap_or(rest.len());
            let piece = plain_line_ends(&charset.decode(&rest[..length]), charset);
            text.reserve_exact(piece.len());
            text += &piece;
            rest = &rest[length..];
        }
        Ok(Self { bytes, text, charset })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn with_plain_line_ends(&self, text: &str) -> String {
        plain_line_ends(text, self.charset)
    }

    /// Replaces a range of the text. What the two have in common at either end keeps its bytes.
    pub fn replace(&mut self, range: Range<usize>, new: &str) -> Result<()> {
        let (prefix, suffix) = common_ends(&self.text[range.clone()], new);
        let (range, new) =
            (range.start + prefix..range.end - suffix, &new[prefix..new.len() - suffix]);
        let byte_range = self.byte_offset(range.start)..self.byte_offset(range.end);
        let encoded = self.charset.encode(&new.replace('\n', self.line_end_near(byte_range.start)));
        let encoded = encoded.map_err(|lacking| {
            anyhow!(
                "the file is in {}, which has no {lacking:?} (U+{:04X}). Use another character, or \
                 save the whole file as UTF-8 with write_file",
                self.charset.name(),
                u32::from(lacking)
            )
        })?;
        // Growing by doubling would take too much memory for a large file.
        self.bytes.reserve_exact(encoded.len());
        self.text.reserve_exact(new.len());
        self.bytes.splice(byte_range, encoded);
        self.text.replace_range(range, new);
        Ok(())
    }

    /// The text and the bytes have the same lines, and differ within one only by the encoding.
    fn byte_offset(&self, text_offset: usize) -> usize {
        let before = &self.text.as_bytes()[..text_offset];
        let column = text_offset - memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
        let previous_line = memchr::memchr_iter(b'\n', before).count().checked_sub(1);
        let line_start =
            previous_line.and_then(|line| self.charset.line_ends(&self.bytes).nth(line));
        let line_start = line_start.unwrap_or(self.charset.bom().len());
        line_start + self.charset.encoded_length(&self.bytes[line_start..], column)
    }

    /// How the line at byte `at` ends, or else the line before it.
    fn line_end_near(&self, at: usize) -> &'static str {
        if self.charset.line_end() == b'\r' {
            return "\r";
        }
        let following = self.charset.line_ends(&self.bytes[at..]).next().map(|end| at + end);
        let end = following.or_else(|| self.charset.line_ends(&self.bytes[..at]).next_back());
        let crlf = self.charset.encode("\r\n").unwrap_or_default();
        if end.is_some_and(|end| self.bytes[..end].ends_with(&crlf)) { "\r\n" } else { "\n" }
    }
}

fn plain_line_ends(text: &str, charset: Charset) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut copied = 0;
    for at in memchr::memchr_iter(b'\r', text.as_bytes()) {
        let before_lf = text.as_bytes().get(at + 1) == Some(&b'\n');
        if before_lf || charset.line_end() == b'\r' {
            plain += &text[copied..at];
            plain += if before_lf { "" } else { "\n" };
            copied = at + 1;
        }
    }
    plain + &text[copied..]
}

/// How many bytes two texts share at their start, and then at their end, in whole characters.
pub fn common_ends(a: &str, b: &str) -> (usize, usize) {
    let same = |(a, b): &(u8, u8)| a == b;
    let prefix = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(same).count());
    let suffix = a[prefix..].bytes().rev().zip(b[prefix..].bytes().rev()).take_while(same).count();
    (prefix, a.len() - a.ceil_char_boundary(a.len() - suffix))
}
