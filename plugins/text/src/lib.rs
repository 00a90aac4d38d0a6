//! What the built-in plugins share: text in whatever encoding it was saved, and cursors.

mod binary;
mod charset;
pub mod cursor;
mod stream;

pub use binary::Binary;
pub use charset::Charset;
pub use stream::{Block, TextFile};

/// The text of a whole file, without its byte order mark, or what the file is instead.
pub fn decode(bytes: &[u8]) -> Result<String, Binary> {
    let mut charset = Charset::sniff(bytes)?;
    Ok(charset.decode(&bytes[charset.bom().len()..]).into_owned())
}
