//! Markdown, CSV and other text: as written, in any encoding, with LF line ends.

use super::markup::Headings;
use super::{Flow, Input, Output, member};
use enclos_text::{Binary, Charset, TextFile};

pub fn extract(input: Input, output: &mut Output) -> Flow {
    let mut headings = Headings::for_file(input.name());
    let mut write = |text: &str, output: &mut Output| {
        if memchr::memchr2(b'\r', 0, text.as_bytes()).is_none() {
            return headings.write(text, output);
        }
        headings.write(&text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', ""), output)
    };
    let Some(path) = input.path_to_stream() else {
        let bytes = input.into_bytes(member::MAX_SIZE)?;
        let mut charset = match Charset::sniff(&bytes) {
            Err(Binary::PaddedText) => Charset::LOSSY_UTF_8,
            sniffed => sniffed?,
        };
        return write(&charset.decode(&bytes[charset.bom().len()..]), output);
    };
    let mut file = TextFile::open(path)?;
    if let Some(binary) = file.binary().filter(|binary| *binary != Binary::PaddedText) {
        return Err(binary.into());
    }
    file.seek(output.first_part());
    while let Some(block) = file.next_block()? {
        output.begin_part(block.offset);
        write(&file.decode(&block.bytes), output)?;
    }
    Ok(())
}
