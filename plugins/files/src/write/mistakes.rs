//! Writes that would succeed, and ruin a file.

use crate::contents::extension;
use enclos_sdk::paths::shown;
use enclos_sdk::{Result, bail};
use enclos_text::{TextFile, cursor};

/// Extensions that no text file has, and what to write instead. Those with a use as text too, such
/// as `db`, `key`, `obj` and `ts`, are judged only by an existing file's contents.
const BINARY_FORMATS: [(&str, &str); 4] = [
    ("xlsx xlsm xlsb xltx xls ods ots numbers parquet", "Write a .csv file instead"),
    (
        "docx docm dotx doc odt ott odg pages pdf epub pptx pptm ppsx ppt odp vsdx",
        "Write a .md, .html or .txt file instead",
    ),
    ("png jpg jpeg gif webp bmp tif tiff ico heic avif psd", "For a drawing, write a .svg file"),
    (
        "zip gz tgz bz2 xz zst 7z rar tar jar whl apk sqlite sqlite3 mp3 m4a wav flac ogg opus mp4 \
         mov mkv avi webm ttf otf woff woff2 exe dll so dylib wasm class pyc",
        "Give the file a name for text, such as .txt",
    ),
];

/// Fails if text would replace or join what is not text, or be saved under a name that promises
/// another format.
pub fn refuse_binary(path: &str, existing: Option<&TextFile>, content: &str) -> Result<()> {
    let (name, extension) = (shown(path), extension(path));
    let known = BINARY_FORMATS.iter().find(|(all, _)| all.split(' ').any(|one| one == extension));
    let instead = known.map(|(_, instead)| *instead);
    if let Some(binary) = existing.and_then(TextFile::binary) {
        bail!(
            "{name} is {binary}, and writing text to it would destroy it. Nothing was changed. {}",
            instead.unwrap_or("Write to another name, or move this file away first")
        );
    }
    // A PDF can be written as text.
    if let Some(instead) = instead.filter(|_| extension != "pdf" || !content.starts_with("%PDF-")) {
        bail!(
            "{name} was not written: .{extension} is a binary format, so no program could open \
             text under that name. {instead}"
        );
    }
    Ok(())
}

/// Fails if `new` has the notice that ends a cut reply, unless the text that it replaces has too.
pub fn refuse_cut_page(argument: &str, new: &str, old: &str) -> Result<()> {
    match cursor::notices_in(new).find(|notice| !old.contains(notice)) {
        None => Ok(()),
        Some(notice) => bail!(
            "`{argument}` holds the notice of a cut reply ({notice:.60}), so it is only a part of \
             what was read, and the rest would be lost. Nothing was changed. Change a long file \
             with edit_file, or copy it with copy_file; else read every page, and leave the notices out"
        ),
    }
}
