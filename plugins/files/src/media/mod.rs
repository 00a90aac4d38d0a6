//! `read_media_file`. One picture that a model's API refuses ends the conversation, so an image
//! block holds only what those APIs take.

mod canvas;
mod decode;

use crate::contents::{mime_type, read_for_reply, read_whole};
use crate::read::Page;
use enclos_sdk::paths::{self, shown};
use enclos_sdk::{Content, Contents, Context, Result, arguments, bail, ensure, tool};
use enclos_text::{Binary, Budget, TextFile};
use imagesize::ImageSize;
use memchr::memmem;

/// As base64, this is 5 MiB.
const MAX_IMAGE_BYTES: usize = (5 << 20) / 4 * 3;
const MAX_SIDE: usize = 8000;
/// The file and a decoder's buffers share a call's memory, 256 MiB by default.
const MAX_SOURCE_BYTES: usize = 160 << 20;

#[arguments]
pub struct ReadMediaFile {
    path: String,
}

/// Read an image or a sound, to see or hear it. A large image is shrunk, and an SVG comes as text.
/// Any other file comes as an embedded resource.
#[tool(needs = "read", title = "Read Media File")]
pub fn read_media_file(args: ReadMediaFile) -> Result<Vec<Content>> {
    let (path, mut file) = paths::locate_with(&args.path, TextFile::open)?;
    let mime_type = mime_type(&path, file.binary());
    Ok(match (mime_type.split('/').next(), file.binary()) {
        (Some("image"), Some(binary)) => picture(&path, binary)
            .with_context(|| format!("{} cannot be shown as a picture", shown(&path)))?,
        (Some("image"), None) => {
            let heading = "[This file is text, so it cannot be shown as a picture. It reads:]\n";
            let page = Page::first(&mut file, Budget::document().after(heading))?;
            vec![Content::text(heading.to_owned() + &page.for_other_tool())]
        }
        (Some("audio"), _) => vec![Content::audio(mime_type, read_for_reply(&path)?)],
        _ => {
            let contents = Contents::blob(mime_type, read_for_reply(&path)?);
            vec![Content::resource(&paths::file_uri(&path), contents)]
        }
    })
}

fn picture(path: &str, binary: Binary) -> Result<Vec<Content>> {
    const CONVERT: &str = "Save a copy as PNG or JPEG";
    let mime_type = binary.mime_type().unwrap_or_default();
    let format = mime_type.strip_prefix("image/").unwrap_or_default();
    ensure!(
        ["png", "jpeg", "gif", "webp", "bmp"].contains(&format),
        "it is {binary}, which models do not take. {CONVERT}"
    );
    let bytes = read_whole(path, MAX_SOURCE_BYTES, "a picture may have")?;
    let size = imagesize::blob_size(&bytes).ok().filter(|size| size.width.min(size.height) > 0);
    let ImageSize { width, height } =
        size.filter(|_| has_its_end(format, &bytes)).context("it is damaged or cut short")?;
    if format != "bmp" && bytes.len() <= MAX_IMAGE_BYTES && width.max(height) <= MAX_SIDE {
        return Ok(vec![Content::image(mime_type, bytes)]);
    }

    let original = format!("{binary} of {width} × {height} pixels and {} bytes", bytes.len());
    let canvas = match format {
        "jpeg" => decode::jpeg(&bytes),
        "png" => decode::png(&bytes),
        "bmp" => decode::bmp(&bytes),
        _ => bail!(
            "it is {original}, and models take {MAX_SIDE} pixels a side and {MAX_IMAGE_BYTES} \
             bytes. {CONVERT}, which can be shrunk"
        ),
    };
    let canvas = canvas.context("it cannot be decoded")?;
    drop(bytes);
    let (width, height) = canvas.size();
    let note = format!(
        "[Shrunk to a JPEG of {width} × {height} pixels that models take. The file is {original}.]"
    );
    Ok(vec![Content::image("image/jpeg", canvas.into_jpeg(MAX_IMAGE_BYTES)?), Content::text(note)])
}

/// Catches a download that stopped halfway, without the cost of decoding.
fn has_its_end(format: &str, bytes: &[u8]) -> bool {
    match format {
        "png" => memmem::rfind(bytes, b"IEND").is_some(),
        "jpeg" => {
            // A thumbnail in the headers has an end marker too, so the search starts after them.
            decode::after_jpeg_headers(bytes)
                .is_some_and(|rest| memmem::rfind(rest, b"\xFF\xD9").is_some())
        }
        "webp" => {
            let length =
                bytes[4..].first_chunk().map_or(u32::MAX, |four| u32::from_le_bytes(*four));
            length as usize <= bytes.len()
        }
        "gif" => memmem::rfind(bytes, b"\0;").is_some(),
        _ => true,
    }
}
