//! Whether bytes are text, and in which encoding. chardetng tells the legacy encodings apart, but
//! knows neither binary data, UTF-16 nor damaged UTF-8.

use crate::{Binary, is_ascii, or_all};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How much of a file's start decides whether it is text.
const MAX_SNIFFED_BYTES: usize = 8 << 10;
/// How much text, from its first byte that is not ASCII, decides among the legacy encodings.
const MAX_WEIGHED_BYTES: usize = 16 << 10;

/// The encoding, if a file's first bytes settle it, and the byte order mark.
pub fn by_start(start: &[u8]) -> Result<(Option<&'static Encoding>, &'static [u8]), Binary> {
    if let Some(binary) = Binary::despite_text(start) {
        return Err(binary);
    }
    if let Some((encoding, _)) = Encoding::for_bom(start) {
        let marks: [&[u8]; 3] = [b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"];
        let mark = marks.into_iter().find(|mark| start.starts_with(mark));
        return Ok((Some(encoding), mark.unwrap_or_default()));
    }
    let sample = &start[..start.len().min(MAX_SNIFFED_BYTES)];
    if or_all(sample, |byte| is_stray_control(byte).into()) == 0 {
        return Ok((None, b""));
    }
    let nuls = memchr::memchr_iter(0, sample).count();
    if nuls == 0 {
        return if is_noise(sample) { Err(Binary::identify(sample)) } else { Ok((None, b"")) };
    }
    match unmarked_utf_16(sample) {
        Some(encoding) => Ok((Some(encoding), b"")),
        None if has_other_controls(sample) => Err(Binary::identify(sample)),
        // Exports and crashed loggers leave a NUL here and there.
        None if nuls <= sample.len() / 64 => Ok((None, b"")),
        None if nuls < sample.len() / 4 && is_mostly_utf_8(sample) => Err(Binary::PaddedText),
        None => Err(Binary::identify(sample)),
    }
}

/// The encoding of text that has no mark; `None` if it is all ASCII.
pub fn by_text(bytes: &[u8]) -> Option<&'static Encoding> {
    let first = (!is_ascii(bytes)).then(|| Encoding::ascii_valid_up_to(bytes))?;
    // The letters just before it are evidence too.
    let sample = &bytes[first.saturating_sub(64)..bytes.len().min(first + MAX_WEIGHED_BYTES)];
    Some(if is_mostly_utf_8(sample) { UTF_8 } else { legacy_encoding(sample) })
}

/// A few damaged bytes must not turn all the other accents of a UTF-8 file into nonsense.
fn is_mostly_utf_8(sample: &[u8]) -> bool {
    if simdutf8::basic::from_utf8(sample).is_ok() {
        return true;
    }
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
    if sample.len() < MAX_WEIGHED_BYTES {
        detector.feed(b"\n", true);
    }
    let guess = detector.guess(None, Utf8Detection::Deny);
    // One or two letters cannot tell the code pages apart, so the commonest wins.
    let letters = (0x80..=0xFF).filter(|byte| memchr::memchr(*byte, sample).is_some()).take(3);
    if guess.is_single_byte() && letters.count() < 3 { WINDOWS_1252 } else { guess }
}

fn is_stray_control(byte: u8) -> bool {
    (byte <= 6) | (0x0E..=0x19).contains(&byte)
}

/// Binary data that happens to have no NUL.
fn is_noise(sample: &[u8]) -> bool {
    let strays = || sample.iter().filter(|byte| is_stray_control(**byte)).count();
    simdutf8::basic::from_utf8(sample).is_err() && strays() > 1 + sample.len() / 32
}

fn has_other_controls(sample: &[u8]) -> bool {
    sample.iter().any(|byte| *byte != 0 && is_stray_control(*byte))
}

/// Text in UTF-16 has its NULs on one side, and decodes to no control character.
fn unmarked_utf_16(sample: &[u8]) -> Option<&'static Encoding> {
    let nuls = |side: usize| sample.iter().skip(side).step_by(2).filter(|byte| **byte == 0).count();
    let (even, odd) = (nuls(0), nuls(1));
    let encoding = if odd > even { UTF_16LE } else { UTF_16BE };
    let text = encoding.decode_without_bom_handling(sample).0;
    let text = text.strip_suffix(char::REPLACEMENT_CHARACTER).unwrap_or(&text);
    let clean = !text.contains(char::REPLACEMENT_CHARACTER) && !text.bytes().any(is_stray_control);
    let latin = even.max(odd) * 3 > sample.len();
    // Other scripts have few NULs, but bytes that no 8-bit text has.
    let other_script = text.contains('\n') && has_other_controls(sample);
    (sample.len().is_multiple_of(2) && clean && (latin || other_script)).then_some(encoding)
}
