//! A file's bytes and its text, changed in step. Bytes are spliced and never decoded and encoded
//! again, so even damaged ones survive.

use super::{MAX_BYTES, matching::Replacement};
use crate::contents::encode;
use enclos_sdk::{Result, ensure};
use enclos_text::{Binary, Charset};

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
            let piece = charset.decode(&rest[..length]);
            let piece = charset.plain_line_ends(&piece);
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
        self.charset.plain_line_ends(text)
    }

    /// The draft after `replacements`, which are in order and do not overlap. What the old and the
    /// new text of each have in common at either end keeps its bytes.
    pub fn with<'a>(
        &self,
        replacements: impl Iterator<Item = Result<Replacement<'a>>>,
    ) -> Result<Self> {
        let mut next = Self { bytes: Vec::new(), text: String::new(), charset: self.charset };
        let mut copied = Offsets { text: 0, bytes: 0 };
        // Where the line of the last replacement ends, and how.
        let mut line = (0, "\n");
        for replacement in replacements {
            let (range, new) = replacement?;
            let (prefix, suffix) = common_ends(&self.text[range.clone()], &new);
            let new = &new[prefix..new.len() - suffix];
            let start = self.advance(copied, range.start + prefix);
            if start.bytes >= line.0 {
                let rest = &self.bytes[start.bytes..];
                let end =
                    start.bytes + self.charset.line_ends(rest).next().unwrap_or(rest.len() + 1);
                let ending = self.charset.last_line_end(&self.bytes[..end.min(self.bytes.len())]);
                line = (end, ending.unwrap_or("\n"));
            }
            let encoded = encode(self.charset, &new.replace('\n', line.1))?;
            let length = next.bytes.len() + encoded.len() + self.bytes.len() - copied.bytes;
            ensure!(length <= 2 * MAX_BYTES, "the file would grow past {} MiB", MAX_BYTES >> 19);
            // All that is left fits, unless the file grows again.
            next.bytes.reserve(length - next.bytes.len());
            next.text.reserve(new.len() + self.text.len() - copied.text);
            next.bytes.extend_from_slice(&self.bytes[copied.bytes..start.bytes]);
            next.bytes.extend_from_slice(&encoded);
            next.text.extend([&self.text[copied.text..start.text], new]);
            copied = self.advance(start, range.end - suffix);
        }
        next.bytes.extend_from_slice(&self.bytes[copied.bytes..]);
        next.text += &self.text[copied.text..];
        Ok(next)
    }

    /// The text and the bytes have the same lines, and differ within one only by the encoding.
    fn advance(&self, from: Offsets, text: usize) -> Offsets {
        let passed = &self.text.as_bytes()[from.text..text];
        let column = passed.len() - memchr::memrchr(b'\n', passed).map_or(0, |end| end + 1);
        let mut bytes = from.bytes.max(self.charset.bom().len());
        if let Some(line) = memchr::memchr_iter(b'\n', passed).count().checked_sub(1) {
            bytes += self.charset.line_ends(&self.bytes[bytes..]).nth(line).unwrap_or(0);
        }
        Offsets { text, bytes: bytes + self.charset.encoded_length(&self.bytes[bytes..], column) }
    }
}

/// One place, in the text and in the bytes.
#[derive(Clone, Copy)]
struct Offsets {
    text: usize,
    bytes: usize,
}

/// How many bytes two texts share at their start, and then at their end, in whole characters.
pub fn common_ends(a: &str, b: &str) -> (usize, usize) {
    let same = |(a, b): &(u8, u8)| a == b;
    let prefix = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(same).count());
    let suffix = a[prefix..].bytes().rev().zip(b[prefix..].bytes().rev()).take_while(same).count();
    (prefix, a.len() - a.ceil_char_boundary(a.len() - suffix))
}
