//! Unpacks a PDF's streams within a limit, which hayro does not have.

use crate::extract::{Error, Flow};
use hayro_syntax::Filter;
use hayro_syntax::object::Stream;
use memchr::memmem;
use miniz_oxide::inflate::{self, TINFLStatus};

/// A page of a detailed map takes a few megabytes; a kilobyte can unpack to a megabyte.
pub const MAX_UNPACKED: usize = 32 << 20;
pub const TOO_LARGE: &str = "it unpacks to more than can be held in memory";

pub enum Unpacked {
    Whole(Vec<u8>),
    /// As much as could be made of it.
    Damaged(Vec<u8>),
    TooLarge,
}

pub fn unpack(stream: &Stream, limit: usize) -> Unpacked {
    let filters = stream.filters();
    let mut bytes = stream.raw_data().into_owned();
    for filter in &filters {
        let step = match filter {
            _ if bytes.is_empty() => break,
            Filter::Crypt => continue,
            Filter::FlateDecode => inflate(&bytes, limit),
            Filter::LzwDecode => lzw(&bytes, limit),
            Filter::Ascii85Decode => Unpacked::Whole(base_85(&bytes)),
            Filter::AsciiHexDecode => Unpacked::Whole(base_16(&bytes)),
            // The others are for images.
            _ => Unpacked::Damaged(Vec::new()),
        };
        let Unpacked::Whole(unpacked) = step else { return step };
        bytes = unpacked;
    }
    if bytes.len() > limit {
        return Unpacked::TooLarge;
    }
    // Its size is now known to be safe, and hayro knows the rare options of each filter.
    if stream.dict().contains_key("DecodeParms") {
        return stream
            .decoded()
            .map_or(Unpacked::Damaged(bytes), |all| Unpacked::Whole(all.into()));
    }
    Unpacked::Whole(bytes)
}

/// Whatever can be had of a font's stream.
pub fn unpack_leniently(stream: &Stream) -> Vec<u8> {
    match unpack(stream, MAX_UNPACKED / 8) {
        Unpacked::Whole(bytes) | Unpacked::Damaged(bytes) => bytes,
        Unpacked::TooLarge => Vec::new(),
    }
}

/// Refuses a file whose object and cross-reference streams are too large, before hayro opens them.
pub fn weigh_object_streams(file: &[u8]) -> Flow {
    /// A stream's data starts about this soon after its type.
    const REACH: usize = 4096;
    let mut budget = MAX_UNPACKED * 2;
    for kind in ["/ObjStm", "/XRef"] {
        for at in memmem::find_iter(file, kind) {
            let rest = &file[at + kind.len()..];
            let Some(keyword) = memmem::find(&rest[..rest.len().min(REACH)], b"stream") else {
                continue;
            };
            let data = rest[keyword + "stream".len()..].trim_ascii_start();
            match inflate::decompress_to_vec_zlib_with_limit(
                &data[..memmem::find(data, b"endstream").unwrap_or(data.len())],
                budget.min(MAX_UNPACKED),
            ) {
                Ok(bytes) => budget -= bytes.len(),
                Err(error) if error.status == TINFLStatus::HasMoreOutput => {
                    return Err(Error::TooLarge(TOO_LARGE.into()).into());
                }
                Err(_) => {}
            }
        }
    }
    Ok(())
}

fn inflate(bytes: &[u8], limit: usize) -> Unpacked {
    match inflate::decompress_to_vec_zlib_with_limit(bytes, limit) {
        Ok(unpacked) => Unpacked::Whole(unpacked),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Unpacked::TooLarge,
        Err(error) if error.status == TINFLStatus::Adler32Mismatch => {
            Unpacked::Damaged(error.output)
        }
        // Some programs leave out the checksum, or the header too.
        Err(error) => [bytes.get(2..).unwrap_or_default(), bytes]
            .iter()
            .find_map(|bare| inflate::decompress_to_vec_with_limit(bare, limit).ok())
            .filter(|unpacked| !unpacked.is_empty())
            .map_or(Unpacked::Damaged(error.output), Unpacked::Whole),
    }
}

fn lzw(mut bytes: &[u8], limit: usize) -> Unpacked {
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let (mut unpacked, mut buffer) = (Vec::new(), [0; 4096]);
    while unpacked.len() <= limit {
        let step = decoder.decode_bytes(bytes, &mut buffer);
        bytes = &bytes[step.consumed_in..];
        unpacked.extend_from_slice(&buffer[..step.consumed_out]);
        match step.status {
            Ok(weezl::LzwStatus::Ok) => {}
            Ok(_) => return Unpacked::Whole(unpacked),
            Err(_) => return Unpacked::Damaged(unpacked),
        }
    }
    Unpacked::TooLarge
}

fn base_85(text: &[u8]) -> Vec<u8> {
    let mut digits = Vec::new();
    for &byte in text.iter().take_while(|byte| **byte != b'~') {
        match byte {
            b'z' if digits.len() < MAX_UNPACKED => digits.extend([0; 5]),
            b'!'..=b'u' => digits.push(byte - b'!'),
            _ => {}
        }
    }
    let groups = digits.chunks(5).flat_map(|group| {
        let padded = group.iter().copied().chain([84; 4]).take(5);
        let value =
            padded.fold(0_u32, |sum, digit| sum.wrapping_mul(85).wrapping_add(digit.into()));
        value.to_be_bytes().into_iter().take(group.len() - 1)
    });
    groups.collect()
}

fn base_16(text: &[u8]) -> Vec<u8> {
    let digits = Vec::from_iter(text.iter().filter_map(|byte| char::from(*byte).to_digit(16)));
    digits.chunks(2).map(|pair| (pair[0] * 16 + pair.get(1).unwrap_or(&0)) as u8).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printable_filters_decode_a_short_last_group() {
        assert_eq!(base_85(b"87cURD]i,\n\"Ebo80~>"), b"Hello World!");
        assert_eq!(base_85(b"z87cURDZ~>"), b"\0\0\0\0Hello");
        assert_eq!(base_16(b"48 69 2>"), b"Hi ");
    }

    #[test]
    fn lzw_stops_at_the_limit() {
        let text = b"BT (abc) Tj ET ".repeat(2000);
        let mut encoder = weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
        let packed = encoder.encode(&text).unwrap();
        assert!(matches!(lzw(&packed, text.len()), Unpacked::Whole(whole) if whole == text));
        assert!(matches!(lzw(&packed, 10_000), Unpacked::TooLarge));
    }
}
