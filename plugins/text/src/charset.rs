//! Converts between a file's bytes and its text, both ways.

use crate::{Binary, detection, is_ascii};
use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use std::borrow::Cow;

/// A file's encoding, byte order mark and line end.
///
/// Without a mark, the encoding stays open for as long as the text is ASCII, since a log's first
/// accent may come after megabytes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Charset {
    encoding: Option<&'static Encoding>,
    bom: &'static [u8],
    line_end: u8,
}

impl Charset {
    /// For reading any bytes as if they were text.
    pub const LOSSY_UTF_8: Self = Self { encoding: Some(UTF_8), bom: b"", line_end: b'\n' };

    /// Judges a file by its first bytes.
    pub fn sniff(start: &[u8]) -> Result<Self, Binary> {
        let (encoding, bom) = detection::by_start(start)?;
        let charset = Self { encoding, bom, line_end: b'\n' };
        let old_mac = Self { line_end: b'\r', ..charset };
        let has_lines = |charset: &Self| charset.line_ends(start).next().is_some();
        Ok(if !has_lines(&charset) && has_lines(&old_mac) { old_mac } else { charset })
    }

    pub fn name(&self) -> &'static str {
        self.encoding().name()
    }

    /// Every other encoding writes ASCII as it is.
    pub fn is_utf_16(&self) -> bool {
        self.encoding == Some(UTF_16LE) || self.encoding == Some(UTF_16BE)
    }

    /// The byte order mark that the file starts with; empty if it has none.
    pub fn bom(&self) -> &'static [u8] {
        self.bom
    }

    /// The character that ends a line: LF, or CR in a file that has only those.
    pub fn line_end(&self) -> u8 {
        self.line_end
    }

    /// Whether any text so far has told the encoding.
    pub fn is_settled(&self) -> bool {
        self.encoding.is_some()
    }

    /// How the last whole line of `bytes` ends.
    pub fn last_line_end(&self, bytes: &[u8]) -> Option<&'static str> {
        let end = self.line_ends(bytes).next_back()?;
        let crlf = self.encode("\r\n").unwrap_or_default();
        Some(match self.line_end {
            b'\r' => "\r",
            _ if bytes[..end].ends_with(&crlf) => "\r\n",
            _ => "\n",
        })
    }

    /// `text` with LF for every line end.
    pub fn plain_line_ends(&self, text: &str) -> String {
        let mut plain = String::with_capacity(text.len());
        let mut copied = 0;
        for at in memchr::memchr_iter(b'\r', text.as_bytes()) {
            let before_lf = text.as_bytes().get(at + 1) == Some(&b'\n');
            if before_lf || self.line_end == b'\r' {
                plain += &text[copied..at];
                plain += if before_lf { "" } else { "\n" };
                copied = at + 1;
            }
        }
        plain + &text[copied..]
    }

    /// Decodes whole characters, and settles the encoding if they are the first to tell.
    pub fn decode<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, str> {
        if self.encoding() == UTF_8
            && let Ok(text) = simdutf8::basic::from_utf8(bytes)
        {
            if self.encoding.is_none() && !is_ascii(text) {
                self.encoding = Some(UTF_8);
            }
            return text.into();
        }
        self.settle(bytes);
        self.encoding().decode_without_bom_handling(bytes).0
    }

    /// The bytes of `text`, or its first character that the encoding lacks.
    pub fn encode(&self, text: &str) -> Result<Vec<u8>, char> {
        let encoding = self.encoding();
        if self.is_utf_16() {
            let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Ok(text.encode_utf16().flat_map(bytes).collect());
        }
        // An encoder writes some characters as others, such as ¥ as a backslash in Shift-JIS.
        let exactly = |text: &str| {
            let bytes = encoding.encode(text).0;
            (encoding.decode_without_bom_handling(&bytes).0 == text).then(|| bytes.into_owned())
        };
        exactly(text).ok_or_else(|| {
            let lacking = |character: &char| exactly(character.encode_utf8(&mut [0; 4])).is_none();
            text.chars().find(lacking).unwrap_or(char::REPLACEMENT_CHARACTER)
        })
    }

    /// How many of `bytes` stand for the first `text_length` bytes of their decoded text.
    pub fn encoded_length(&self, bytes: &[u8], text_length: usize) -> usize {
        let mut decoder = self.encoding().new_decoder_without_bom_handling();
        let mut scratch = [0; 4096];
        let (mut read, mut written) = (0, 0);
        while written < text_length && read < bytes.len() {
            // A byte decodes to at most three, so this step cannot pass the goal.
            let step = ((text_length - written).saturating_sub(4) / 3).clamp(1, 1024);
            let input = &bytes[read..bytes.len().min(read + step)];
            let (result, taken, given) =
                decoder.decode_to_utf8_without_replacement(input, &mut scratch, false);
            read += taken;
            written += given;
            if let DecoderResult::Malformed(_, read_ahead) = result {
                written += char::REPLACEMENT_CHARACTER.len_utf8();
                if written >= text_length {
                    return read - usize::from(read_ahead);
                }
            }
        }
        read
    }

    /// The offset just past each line end in `bytes`, which start at a character.
    pub fn line_ends<'a>(
        &self,
        bytes: &'a [u8],
    ) -> impl DoubleEndedIterator<Item = usize> + use<'a> {
        let (wide, low) = (self.is_utf_16(), usize::from(self.encoding == Some(UTF_16BE)));
        memchr::memchr_iter(self.line_end, bytes).filter_map(move |at| match wide {
            false => Some(at + 1),
            true => (at % 2 == low && bytes.get(at ^ 1) == Some(&0)).then_some((at | 1) + 1),
        })
    }

    pub fn count_line_ends(&self, bytes: &[u8]) -> usize {
        match self.is_utf_16() {
            false => memchr::memchr_iter(self.line_end, bytes).count(),
            true => self.line_ends(bytes).count(),
        }
    }

    /// The length of `bytes` without a last character that is cut short.
    pub fn whole_characters(&mut self, bytes: &[u8]) -> usize {
        self.settle(bytes);
        let text = self.encoding().decode_without_bom_handling(bytes).0;
        match text.strip_suffix(char::REPLACEMENT_CHARACTER) {
            Some(whole) => self.encoded_length(bytes, whole.len()),
            None => bytes.len(),
        }
    }

    /// Decides the encoding if it is still open and `bytes` are not all ASCII.
    pub(crate) fn settle(&mut self, bytes: &[u8]) {
        self.encoding = self.encoding.or_else(|| detection::by_text(bytes));
    }

    fn encoding(&self) -> &'static Encoding {
        self.encoding.unwrap_or(UTF_8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decode;
    use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

    fn charset(encoding: &'static Encoding) -> Charset {
        Charset { encoding: Some(encoding), ..Charset::LOSSY_UTF_8 }
    }

    const SAMPLES: &[(&Encoding, &str)] = &[
        (WINDOWS_1252, "Prix : 5 €, déjà payé"),
        (WINDOWS_1252, "café"),
        (WINDOWS_1252, "naïve\n"),
        (WINDOWS_1252, "price: £5\n"),
        (WINDOWS_1252, "Größe: 5 µm, 20 °C\n"),
        (WINDOWS_1252, "it’s “done” – really…\n"),
        (WINDOWS_1252, "où est le cœur ? À Noël\n"),
        (WINDOWS_1252, "mañana São Paulo\n"),
        (WINDOWS_1252, "crème\n"),
        (WINDOWS_1250, "Příliš žluťoučký kůň úpěl ďábelské ódy\n"),
        (WINDOWS_1251, "Привет, как дела? Всё хорошо.\n"),
        (SHIFT_JIS, "こんにちは、世界。表示のテストです。"),
        (GBK, "你好，这是一个中文的测试文件。\n"),
        (EUC_KR, "안녕하세요. 한국어 파일입니다.\n"),
        (UTF_16LE, "Prix : 5 €, déjà payé"),
        (UTF_16BE, "こんにちは、😀\n"),
        (UTF_16LE, "Привет, мир\n"),
        (UTF_8, "Conditions de retour\0\n\nPrix : 5 €, déjà payé\n  Délai : 30 jours\nFin\n"),
        (UTF_8, "déjà 😀"),
    ];

    #[test]
    fn unmarked_text_is_recognised() {
        let misread = Vec::from_iter(SAMPLES.iter().filter_map(|(encoding, text)| {
            let read = decode(&charset(encoding).encode(text).unwrap());
            (read.as_deref() != Ok(text)).then_some((text, read))
        }));
        assert_eq!(misread, []);
    }

    #[test]
    fn every_text_offset_maps_to_its_bytes() {
        for (encoding, text) in SAMPLES {
            let charset = charset(encoding);
            let bytes = charset.encode(text).unwrap();
            for (offset, _) in text.char_indices() {
                let expected = charset.encode(&text[..offset]).unwrap().len();
                assert_eq!(charset.encoded_length(&bytes, offset), expected, "{text} at {offset}");
            }
        }
    }

    #[test]
    fn a_damaged_byte_leaves_utf_8_and_its_offsets_alone() {
        let bytes = b"d\xC3\xA9j\xC3\xA0 \xE2\x82x";
        assert_eq!(decode(bytes).unwrap(), "déjà \u{FFFD}x");
        assert_eq!(charset(UTF_8).encoded_length(bytes, "déjà \u{FFFD}".len()), bytes.len() - 1);
    }

    #[test]
    fn binary_data_is_not_taken_for_utf_16() {
        for bytes in [&b"abc\0def\n"[..], b"\x01\0\x02\0\x03\0", b"\0\0\0\0", b"needle\0\n"] {
            assert!(decode(bytes).is_err(), "{bytes:?}");
        }
    }
}
