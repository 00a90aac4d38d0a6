//! Markdown, CSV and other text: as written, in any encoding, with LF line ends.

use super::{Flow, Output};
use enclos_text::TextFile;

pub fn extract(path: &str, output: &mut Output) -> Flow {
    let mut file = TextFile::open(path)?;
    if let Some(binary) = file.binary() {
        return Err(binary.into());
    }
    file.seek(output.first_part());
    while let Some(block) = file.next_block()? {
        output.begin_part(block.offset);
        let text = file.decode(&block.bytes);
        if text.contains('\r') {
            output.write(&text.replace("\r\n", "\n").replace('\r', "\n"))?;
        } else {
            output.write(&text)?;
        }
    }
    Ok(())
}
