//! Files that are sent as bytes, and what type they are.

use enclos_sdk::{Content, Contents, Result, arguments, context, ensure, files, paths, tool};
use enclos_text::{Binary, Charset};

const ANY_BYTES: &str = "application/octet-stream";

const TYPES: &[(&str, &str)] = &[
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("bmp", "image/bmp"),
    ("svg", "image/svg+xml"),
    ("mp3", "audio/mpeg"),
    ("wav", "audio/wav"),
    ("ogg", "audio/ogg"),
    ("flac", "audio/flac"),
    ("m4a", "audio/mp4"),
    ("pdf", "application/pdf"),
    ("docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
    ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    ("odt", "application/vnd.oasis.opendocument.text"),
    ("json", "application/json"),
    ("csv", "text/csv"),
    ("html", "text/html"),
    ("md", "text/markdown"),
    ("txt", "text/plain"),
];

#[arguments]
pub struct ReadMediaFile {
    /// The image or sound.
    path: String,
}

/// Read an image or a sound, to see or hear it. Any other file comes back as an embedded resource.
#[tool(needs = "read", title = "Read Media File")]
pub fn read_media_file(args: ReadMediaFile) -> Result<Content> {
    let path = paths::locate(&args.path)?;
    let bytes = read_for_reply(&path)?;
    let mime_type = mime_type(&path, Charset::sniff(&bytes).err());
    Ok(match mime_type.split('/').next() {
        Some("image") => Content::image(mime_type, bytes),
        Some("audio") => Content::audio(mime_type, bytes),
        _ => Content::resource(&paths::file_uri(&path), Contents::blob(mime_type, bytes)),
    })
}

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
            "{path} is too large: {size} bytes, and {limited_by} {limit}"
        );
        bytes.reserve_exact(size as usize - bytes.len());
        bytes.extend(&chunk.bytes);
        if chunk.bytes.len() < PIECE as usize {
            return Ok(bytes);
        }
    }
}

pub fn type_by_name(path: &str) -> Option<&'static str> {
    let (_, extension) = paths::file_name(path).rsplit_once('.')?;
    TYPES.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension)).map(|(_, mime)| *mime)
}

/// The contents win over the name, since models refuse an image that has the wrong type. But only
/// the name says what a container holds.
pub fn mime_type(path: &str, contents: Option<Binary>) -> &'static str {
    let by_contents = contents.map_or(ANY_BYTES, |binary| binary.mime_type);
    match by_contents {
        ANY_BYTES | "application/zip" | "video/mp4" => type_by_name(path).unwrap_or(by_contents),
        _ => by_contents,
    }
}

/// The error for a file that a text tool cannot take, which names the tool that can.
pub fn not_text(path: &str, binary: Binary) -> enclos_sdk::Error {
    let mime_type = mime_type(path, Some(binary));
    let advice = if mime_type.starts_with("image/") || mime_type.starts_with("audio/") {
        "use read_media_file"
    } else if mime_type == "application/pdf" || mime_type.contains("document") {
        "use read_document or search_documents for its text"
    } else {
        "read_media_file gives its bytes"
    };
    enclos_sdk::anyhow!("{path} is {}, not a text file: {advice}", binary.description)
}
