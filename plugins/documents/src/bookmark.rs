//! The cursors of `read_document`, which searches hand out too.

use crate::extract::Position;
use enclos_sdk::{Result, ensure, files::Info, paths};
use enclos_text::cursor;

const TOOL: &str = "read_document";

/// Tells one state of a file from another.
pub fn version(file: &Info) -> u32 {
    cursor::checksum(file.size.to_le_bytes().into_iter().chain(file.modified.to_le_bytes()))
}

pub fn encode(path: &str, version: u32, at: Position) -> String {
    cursor::encode(&[TOOL, path], &(version, at.part, at.offset))
}

/// Where a read starts.
pub fn decode(path: &str, version: u32, cursor: &Option<String>) -> Result<Position> {
    let Some((marked, part, offset)) = cursor::decode::<(u32, _, _)>(&[TOOL, path], cursor)? else {
        return Ok(Position::START);
    };
    ensure!(
        marked == version,
        "{} has changed since this cursor was given: search again, or leave `cursor` out",
        paths::shown(path)
    );
    Ok(Position { part, offset })
}
