//! Markdown, CSV and other text: as written, in any encoding, with LF line ends.

use super::{Flow, Output};
use enclos_text::TextFile;

/// `head` is the start of the file.
pub fn extract(path: &str, head: &[u8], output: &mut Output) -> Flow {
    let mut file = TextFile::open(path)?;
    let is_padded = is_utf_8_with_nuls(head);
    if let Some(binary) = file.binary().filter(|_| !is_padded) {
        return Err(binary.into());
    }
    file.seek(output.first_part());
    while let Some(block) = file.next_block()? {
        output.begin_part(block.offset);
        let bytes = &block.bytes;
        let text = if is_padded { String::from_utf8_lossy(bytes) } else { file.decode(bytes) };
        if memchr::memchr2(b'\r', 0, text.as_bytes()).is_some() {
            output.write(&text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', ""))?;
        } else {
            output.write(&text)?;
        }
    }
    Ok(())
}

/// Exports from fixed-width fields leave a few NULs in what is otherwise clean text.
fn is_utf_8_with_nuls(head: &[u8]) -> bool {
    let nuls = memchr::memchr_iter(0, head).count();
    let is_control =
        |byte: &u8| *byte != 0 && byte.is_ascii_control() && !byte.is_ascii_whitespace();
    // The head may end in the middle of a character.
    let is_utf_8 = str::from_utf8(head).err().is_none_or(|error| error.error_len().is_none());
    (1..head.len() / 4).contains(&nuls) && is_utf_8 && !head.iter().any(is_control)
}
