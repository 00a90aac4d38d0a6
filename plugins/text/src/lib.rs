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

/// `str::is_ascii`, whose own loop is a quarter of a search's time.
pub fn is_ascii(text: impl AsRef<[u8]>) -> bool {
    or_all(text.as_ref(), |byte| byte).is_ascii()
}

/// Written for the compiler to vectorise and unroll: the sandbox checks its clock at each turn of a loop.
#[inline]
fn or_all(bytes: &[u8], bits: impl Fn(u8) -> u8) -> u8 {
    let of = |bytes: &[u8]| bytes.iter().fold(0, |all, byte| all | bits(*byte));
    let (turns, rest) = bytes.as_chunks::<128>();
    turns.iter().fold(of(rest), |all, turn| all | of(turn))
}

#[test]
fn an_accent_anywhere_is_not_ascii() {
    for before in 0..150 {
        assert!(is_ascii("a".repeat(before)));
        assert!(!is_ascii(["a".repeat(before), "a".repeat(150 - before)].join("é")));
    }
}
