//! A whole file's bytes, and what type they are.

use enclos_sdk::paths::{self, shown};
use enclos_sdk::{Error, Result, anyhow, context, ensure, files};
use enclos_text::{Binary, Charset};

const ANY_BYTES: &str = "application/octet-stream";

/// A whole file, if it fits in a reply as base64.
pub fn read_for_reply(path: &str) -> Result<Vec<u8>> {
    const ENVELOPE: usize = 16 << 10;
    read_whole(
        path,
        context::max_reply_bytes().saturating_sub(ENVELOPE) / 4 * 3,
        "a reply can hold",
    )
}

/// A whole file of at most `limit` bytes. `limited_by` ends the sentence that refuses a larger one.
pub fn read_whole(path: &str, limit: usize, limited_by: &str) -> Result<Vec<u8>> {
    const PIECE: u32 = 1 << 20;
    let mut bytes = Vec::new();
    loop {
        let chunk = files::read_at(path, bytes.len() as u64, PIECE)?;
        let size = chunk.size.max((bytes.len() + chunk.bytes.len()) as u64);
        ensure!(
            size <= limit as u64,
            "{} is too large: {size} bytes, and {limited_by} {limit}",
            shown(path)
        );
        bytes.reserve_exact(size as usize - bytes.len());
        bytes.extend(&chunk.bytes);
        if chunk.bytes.len() < PIECE as usize {
            return Ok(bytes);
        }
    }
}

/// The bytes of text that is to join a file in `charset`.
pub fn encode(charset: Charset, text: &str) -> Result<Vec<u8>> {
    charset.encode(text).map_err(|lacking| {
        anyhow!(
            "the file is in {}, which has no {lacking:?} (U+{:04X}). Use another character, or \
             save the whole file as UTF-8 with write_file",
            charset.name(),
            u32::from(lacking)
        )
    })
}

/// In lower case; empty if the name has none.
pub fn extension(path: &str) -> String {
    paths::file_name(path).rsplit_once('.').map_or("", |(_, last)| last).to_ascii_lowercase()
}

pub fn type_by_name(path: &str) -> Option<&'static str> {
    match &*extension(path) {
        // Registered for video and sound, but nearly always source code.
        "ts" | "mts" | "mod" => None,
        known => mime_guess::from_ext(known).first_raw().map(usual_name),
    }
}

/// The type of a file that is known to be text, whatever its name says.
pub fn text_type(path: &str) -> &'static str {
    let is_text = |mime_type: &&str| {
        mime_type.starts_with("text/") || mime_type.ends_with("json") || mime_type.ends_with("xml")
    };
    type_by_name(path).filter(is_text).unwrap_or("text/plain")
}

/// The contents win over the name, but only the name says what a container holds.
pub fn mime_type(path: &str, contents: Option<Binary>) -> &'static str {
    match contents.and_then(|binary| binary.mime_type()) {
        None => type_by_name(path).unwrap_or(ANY_BYTES),
        Some(container @ ("application/zip" | "application/msword" | "video/mp4")) => {
            type_by_name(path).unwrap_or(container)
        }
        Some(known) => usual_name(known),
    }
}

/// Clients know these sounds only by their registered names.
fn usual_name(mime_type: &'static str) -> &'static str {
    match mime_type {
        "audio/x-wav" => "audio/wav",
        "audio/x-flac" => "audio/flac",
        "audio/m4a" => "audio/mp4",
        "audio/opus" => "audio/ogg",
        _ => mime_type,
    }
}

/// The error for a file that a text tool cannot take, which names the tool that can.
pub fn not_text(path: &str, binary: Binary) -> Error {
    let mime_type = mime_type(path, Some(binary));
    let advice = if mime_type.starts_with("image/") || mime_type.starts_with("audio/") {
        "use read_media_file"
    } else if mime_type == "application/pdf" || mime_type.contains("document") {
        "use read_document or search_documents for its text"
    } else {
        "read_media_file gives its bytes"
    };
    anyhow!("{} is {binary}, not a text file: {advice}", shown(path))
}
