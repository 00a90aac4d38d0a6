//! Adds to the end of a text file, in the encoding and line ends that it has.

use super::mistakes::refuse_binary;
use crate::contents::encode;
use enclos_sdk::files::{self, ErrorKind};
use enclos_sdk::{Result, ensure};
use enclos_text::{Clock, TextFile};

pub fn text(path: &str, content: &str) -> Result<()> {
    let file = match TextFile::open(path) {
        Err(error) if error.kind == ErrorKind::NotFound => None,
        opened => Some(opened?),
    };
    refuse_binary(path, file.as_ref(), content)?;
    Ok(match file {
        Some(file) => files::append(path, &in_the_style_of(file, content)?),
        None => files::append(path, content.as_bytes()),
    }?)
}

fn in_the_style_of(mut file: TextFile, content: &str) -> Result<Vec<u8>> {
    const TAIL: u64 = 64 << 10;
    // The first accent, which tells the encoding, can be anywhere.
    let mut clock = Clock::for_this_call();
    while !content.is_ascii()
        && !file.charset().is_settled()
        && let Some(block) = file.next_block()?
    {
        file.decode(&block.bytes);
        ensure!(
            !clock.is_short_after(block.bytes.len()),
            "the file is too long to find its encoding in time, so only ASCII can be appended"
        );
    }
    let charset = file.charset();
    // An even offset is also the start of a UTF-16 unit.
    let start = file.size().saturating_sub(TAIL) & !1;
    let tail = files::read_at(file.path(), start, TAIL as u32 + 1)?.bytes;
    match charset.last_line_end(&tail) {
        Some(end) => encode(charset, &charset.plain_line_ends(content).replace('\n', end)),
        None => encode(charset, content),
    }
}
