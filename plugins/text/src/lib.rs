//! What the built-in plugins share: text in whatever encoding it was saved, and what it takes to
//! answer in pages.

mod binary;
mod budget;
mod charset;
pub mod cursor;
mod deadline;
mod detection;
mod rows;
mod stream;
mod waypoint;

pub use binary::Binary;
pub use budget::Budget;
pub use charset::Charset;
pub use deadline::{Clock, Deadline};
pub use rows::{Rows, Stop};
pub use stream::{Block, TextFile};
pub use waypoint::Waypoint;

/// The text of a whole file, without its byte order mark, or what the file is instead.
pub fn decode(bytes: &[u8]) -> Result<String, Binary> {
    let mut charset = Charset::sniff(bytes)?;
    Ok(charset.decode(&bytes[charset.bom().len()..]).into_owned())
}

/// `str::is_ascii`, whose loop is a quarter of a search's time when compiled for size.
pub fn is_ascii(text: &str) -> bool {
    let (words, rest) = text.as_bytes().as_chunks::<16>();
    let (groups, words) = words.as_chunks::<4>();
    let word = |bytes: &[u8; 16]| u128::from_ne_bytes(*bytes);
    let bits =
        groups.iter().fold(0, |bits, [a, b, c, d]| bits | word(a) | word(b) | word(c) | word(d));
    bits & word(&[0x80; 16]) == 0 && words.as_flattened().is_ascii() && rest.is_ascii()
}

#[test]
fn an_accent_anywhere_is_not_ascii() {
    for before in 0..150 {
        assert!(is_ascii(&"a".repeat(before)));
        assert!(!is_ascii(&["a".repeat(before), "a".repeat(150 - before)].join("é")));
    }
}
