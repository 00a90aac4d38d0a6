//! Markdown, CSV and other text: as written, in any encoding, with LF line ends.

use super::{Flow, Output};
use enclos_text::{Binary, TextFile};

pub fn extract(path: &str, output: &mut Output) -> Flow {
    let mut file = TextFile::open(path)?;
    if let Some(binary) = file.binary().filter(|binary| *binary != Binary::PaddedText) {
        return Err(binary.into());
    }
    file.seek(output.first_part());
    while let Some(block) = file.next_block()? {
        output.begin_part(block.offset);
        let text = file.decode(&block.bytes);
        if memchr::memchr2(b'\r', 0, text.as_bytes()).is_some() {
            output.write(&text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', ""))?;
        } else {
            output.write(&text)?;
        }
    }
    Ok(())
}
