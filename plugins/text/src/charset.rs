//! Works out how a file's bytes stand for text, and converts both ways.

use crate::{Binary, is_ascii};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::borrow::Cow;

/// How much of a file's start decides whether it is text.
const SNIFFED: usize = 8 << 10;
/// How much text, from its first byte that is not ASCII, decides among the legacy encodings.
const WEIGHED: usize = 16 << 10;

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
        if let Some(binary) = Binary::by_signature(start) {
            return Err(binary);
        }
        let sample = &start[..start.len().min(SNIFFED)];
        let (encoding, bom): (_, &[u8]) = match sample {
            [0xEF, 0xBB, 0xBF, ..] => (Some(UTF_8), b"\xEF\xBB\xBF"),
            [0xFF, 0xFE, ..] => (Some(UTF_16LE), b"\xFF\xFE"),
            [0xFE, 0xFF, ..] => (Some(UTF_16BE), b"\xFE\xFF"),
            _ if memchr::memchr(0, sample).is_some() => match unmarked_utf_16(sample) {
                None if !has_only_stray_nuls(sample) => return Err(Binary::name(sample)),
                encoding => (encoding, b""),
            },
            _ if is_noise(sample) => return Err(Binary::name(sample)),
            _ => (None, b""),
        };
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
    pub(crate) fn whole_characters(&mut self, bytes: &[u8]) -> usize {
        self.settle(bytes);
        let text = self.encoding().decode_without_bom_handling(bytes).0;
        match text.strip_suffix(char::REPLACEMENT_CHARACTER) {
            Some(whole) => self.encoded_length(bytes, whole.len()),
            None => bytes.len(),
        }
    }

    /// Decides the encoding if it is still open and `bytes` are not all ASCII.
    pub(crate) fn settle(&mut self, bytes: &[u8]) {
        if self.encoding.is_some() {
            return;
        }
        let first = Encoding::ascii_valid_up_to(bytes);
        if first == bytes.len() {
            return;
        }
        // The letters just before it are evidence too.
        let sample = &bytes[first.saturating_sub(64)..bytes.len().min(first + WEIGHED)];
        self.encoding = Some(if is_mostly_utf_8(sample) { UTF_8 } else { legacy_encoding(sample) });
    }

    fn encoding(&self) -> &'static Encoding {
        self.encoding.unwrap_or(UTF_8)
    }
}

/// A few damaged bytes must not turn all the other accents of a UTF-8 file into nonsense.
fn is_mostly_utf_8(sample: &[u8]) -> bool {
    let (mut valid, mut invalid) = (0, 0);
    for chunk in sample.utf8_chunks() {
        valid += chunk.valid().bytes().filter(|byte| *byte >= 0xC0).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    valid >= invalid
}

fn legacy_encoding(sample: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    // Ends the last word, without ruling out an encoding whose last character the sample cuts.
    if sample.len() < WEIGHED {
        detector.feed(b"\n", true);
    }
    let guess = detector.guess(None, Utf8Detection::Deny);
    // One or two letters cannot tell the code pages apart, so the commonest wins.
    let letters = (0x80..=0xFF).filter(|byte| memchr::memchr(*byte, sample).is_some()).take(3);
    if guess.is_single_byte() && letters.count() < 3 { WINDOWS_1252 } else { guess }
}

fn is_stray_control(code: u32) -> bool {
    matches!(code, 0..=6 | 0x0E..=0x19)
}

/// Binary data that happens to have no NUL.
fn is_noise(sample: &[u8]) -> bool {
    let strays = || sample.iter().filter(|byte| is_stray_control((**byte).into())).count();
    simdutf8::basic::from_utf8(sample).is_err() && strays() > 1 + sample.len() / 32
}

/// Text with a NUL here and there, as exports and crashed loggers leave.
fn has_only_stray_nuls(sample: &[u8]) -> bool {
    memchr::memchr_iter(0, sample).count() <= sample.len() / 64 && !has_other_controls(sample)
}

fn has_other_controls(sample: &[u8]) -> bool {
    sample.iter().any(|byte| *byte != 0 && is_stray_control((*byte).into()))
}

/// Text in UTF-16 has its NULs on one side, and decodes to no control character.
fn unmarked_utf_16(sample: &[u8]) -> Option<&'static Encoding> {
    let nuls = |side: usize| sample.iter().skip(side).step_by(2).filter(|byte| **byte == 0).count();
    let (even, odd) = (nuls(0), nuls(1));
    let encoding = if odd > even { UTF_16LE } else { UTF_16BE };
    let text = encoding.decode_without_bom_handling(sample).0;
    let text = text.strip_suffix(char::REPLACEMENT_CHARACTER).unwrap_or(&text);
    let clean =
        !text.chars().any(|c| c == char::REPLACEMENT_CHARACTER || is_stray_control(c.into()));
    let latin = even.max(odd) * 3 > sample.len();
    // Other scripts have few NULs, but bytes that no 8-bit text has.
    let other_script = text.contains('\n') && has_other_controls(sample);
    (sample.len().is_multiple_of(2) && clean && (latin || other_script)).then_some(encoding)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decode;
    use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251};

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
