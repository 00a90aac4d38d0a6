//! How much text a reply can still take.

use enclos_sdk::context;

const CLIP_MARK: &str = "[…]";

/// Bytes are counted as the text stands in a JSON string, since that is what some clients measure.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Budget {
    pub bytes: usize,
    pub chars: usize,
}

impl Budget {
    /// One whole reply: the page size, within the host's hard cap.
    pub fn reply() -> Self {
        const ENVELOPE_BYTES: usize = 32 << 10;
        let cap = context::max_reply_bytes().saturating_sub(ENVELOPE_BYTES);
        Self { bytes: context::page_bytes().min(cap), chars: context::max_reply_chars() }
    }

    /// A document's text: `--max-chars` of it, and space left for a notice that holds no path.
    pub fn document() -> Self {
        Self::reply().without_notice().with_max_chars(context::max_chars())
    }

    /// Keeps back the bytes of a notice whose cursor holds only numbers.
    pub fn without_notice(self) -> Self {
        const MAX_NOTICE_BYTES: usize = 200;
        Self { bytes: self.bytes.saturating_sub(MAX_NOTICE_BYTES), ..self }
    }

    pub fn with_max_chars(self, chars: usize) -> Self {
        Self { chars: self.chars.min(chars), ..self }
    }

    /// Past a limit in characters the host cuts, and says so. Past the page size a client does, unseen.
    pub fn bytes_only(self) -> Self {
        Self { chars: usize::MAX, ..self }
    }

    /// One of `parts` equal shares.
    pub fn share(self, parts: usize) -> Self {
        Self { bytes: self.bytes / parts, chars: self.chars / parts }
    }

    /// What is left after `text`; nothing if it does not fit.
    pub fn after(self, text: &str) -> Self {
        self.checked_after(text).unwrap_or(Self { bytes: 0, chars: 0 })
    }

    pub fn checked_after(self, text: &str) -> Option<Self> {
        let (length, left) = self.measure(text);
        (length == text.len()).then_some(left)
    }

    pub fn fits(self, text: &str) -> bool {
        self.prefix(text).len() == text.len()
    }

    /// The longest start of `text` that fits.
    pub fn prefix(self, text: &str) -> &str {
        if text.len() <= self.chars.min(self.bytes / MAX_ESCAPE_BYTES) {
            return text;
        }
        &text[..self.measure(text).0]
    }

    /// `text`, with a mark in place of its middle if it does not fit.
    pub fn clip(self, text: String) -> String {
        if self.fits(&text) {
            return text;
        }
        let budget = self.after(CLIP_MARK);
        let start = budget.share(2).prefix(&text);
        let reversed = String::from_iter(text.chars().rev().take(budget.bytes));
        let end_length = budget.after(start).prefix(&reversed).len();
        [start, CLIP_MARK, &text[text.len() - end_length..]].concat()
    }

    /// The length of the longest start of `text` that fits, and what is left after it.
    fn measure(mut self, text: &str) -> (usize, Self) {
        let mut at = 0;
        loop {
            let plain = plain_run(&text.as_bytes()[at..], self.bytes.min(self.chars));
            (at, self.bytes, self.chars) = (at + plain, self.bytes - plain, self.chars - plain);
            let Some(character) = text[at..].chars().next() else { return (at, self) };
            let bytes = escaped_length(character);
            if bytes > self.bytes || self.chars == 0 {
                return (at, self);
            }
            at += character.len_utf8();
            (self.bytes, self.chars) = (self.bytes - bytes, self.chars - 1);
        }
    }
}

const MAX_ESCAPE_BYTES: usize = "\\u0000".len();

fn escaped_length(character: char) -> usize {
    match character {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..' ' | '\u{85}' | '\u{2028}' | '\u{2029}' => MAX_ESCAPE_BYTES,
        _ => character.len_utf8(),
    }
}

/// How many of the first `limit` bytes are known to be ASCII that needs no escape. Every read is
/// measured, so this looks at eight at once, and leaves the last few to the caller.
fn plain_run(bytes: &[u8], limit: usize) -> usize {
    let each = |byte: u8| u64::from_ne_bytes([byte; 8]);
    let mut length = 0;
    for word in bytes[..limit.min(bytes.len())].as_chunks().0 {
        let word = u64::from_le_bytes(*word);
        // A subtraction sets the high bit of the first byte that it takes below zero.
        let equal = |byte| (word ^ each(byte)).wrapping_sub(each(1));
        let special = word | word.wrapping_sub(each(b' ')) | equal(b'"') | equal(b'\\');
        match special & each(0x80) {
            0 => length += 8,
            flags => return length + flags.trailing_zeros() as usize / 8,
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    const ODD: [char; 11] = ['"', '\\', '\n', '\0', '\u{1F}', ' ', '!', '\u{7F}', 'é', '語', '😀'];

    fn in_json(text: &str) -> usize {
        enclos_sdk::serde_json::Value::from(text).to_string().len() - 2
    }

    #[test]
    fn a_prefix_is_the_longest_start_that_fits_in_json() {
        for (odd, before) in ODD.into_iter().flat_map(|odd| (0..18).map(move |at| (odd, at))) {
            let text = format!("{}{odd}{}{odd}", "a".repeat(before), "b".repeat(17));
            for (bytes, chars) in (0..50).flat_map(|bytes| [(bytes, 99), (99, bytes)]) {
                let starts = (0..=text.len()).rev().filter_map(|end| text.get(..end));
                let mut fitting = starts
                    .filter(|start| in_json(start) <= bytes && start.chars().count() <= chars);
                assert_eq!(Some(Budget { bytes, chars }.prefix(&text)), fitting.next(), "{text:?}");
            }
        }
    }

    #[test]
    fn clipping_keeps_both_ends() {
        let budget = Budget { bytes: 21, chars: 99 };
        assert_eq!(budget.clip("short".into()), "short");
        assert_eq!(budget.clip(format!("/a/é{}\"end", "x".repeat(50))), "/a/éxxx[…]xxx\"end");
    }
}
