//! Which pictures may reach a model. One that its API refuses ends the conversation, as the client
//! sends it again with every later message.

use super::reply::MAX_JSON_BYTES;
use crate::sandbox::{Body, Content, Media};
use base64::{Engine, engine::general_purpose::STANDARD};
use imagesize::{ImageSize, ImageType};
use serde_json::Value;

const MAX_BASE64_BYTES: usize = 5 << 20;
const MAX_SIDE: usize = 8000;

/// Gives a picture its true type, or puts a text in its place. Clients hand the model any block
/// whose type starts with `image/` as one.
pub fn screen(mut content: Content) -> Content {
    let checked = match &mut content {
        Content::Image(Media { mime_type, data }) => relabel(mime_type, data),
        Content::Audio(Media { mime_type, data }) if is_picture(mime_type) => {
            relabel(mime_type, data)
        }
        Content::Embedded(contents) => match (&mut contents.mime_type, &contents.body) {
            (Some(mime_type), Body::Blob(data)) if is_picture(mime_type) => {
                relabel(mime_type, data)
            }
            _ => Ok(()),
        },
        // A longer one is refused for its size.
        Content::Json(json) if json.len() <= MAX_JSON_BYTES => screen_json(json),
        _ => Ok(()),
    };
    checked.map_or_else(Content::Text, |()| content)
}

fn screen_json(json: &mut String) -> Result<(), String> {
    let Ok(mut block) = serde_json::from_str::<Value>(json) else { return Ok(()) };
    let is_image = block["type"] == "image";
    let (holder, key) =
        if block["type"] == "resource" { ("/resource", "blob") } else { ("", "data") };
    let Some(holder) = block.pointer_mut(holder) else { return Ok(()) };
    if let Some(data) = holder[key].as_str()
        && (is_image || holder["mimeType"].as_str().is_some_and(is_picture))
    {
        holder["mimeType"] = check(&STANDARD.decode(data).unwrap_or_default())?.into();
        *json = block.to_string();
    }
    Ok(())
}

fn is_picture(mime_type: &str) -> bool {
    mime_type.trim_start().get(..6).is_some_and(|start| start.eq_ignore_ascii_case("image/"))
}

fn relabel(mime_type: &mut String, bytes: &[u8]) -> Result<(), String> {
    check(bytes).map(|true_type| *mime_type = true_type.into())
}

/// The picture's true MIME type, or the text that takes its place.
fn check(bytes: &[u8]) -> Result<&'static str, String> {
    let withheld = |reason: &str| format!("[A picture was left out: {reason}.]");
    let (mime_type, is_whole) =
        format(bytes).ok_or_else(|| withheld("it is not a PNG, JPEG, GIF or WebP"))?;
    let size = imagesize::blob_size(bytes).ok();
    let ImageSize { width, height } = size
        .filter(|size| is_whole && size.width > 0 && size.height > 0)
        .ok_or_else(|| withheld("it is damaged or cut short"))?;
    if width.max(height) > MAX_SIDE {
        let reason = format!("it is {width} × {height} pixels, and a side may be {MAX_SIDE}");
        return Err(withheld(&reason));
    }
    if bytes.len().div_ceil(3) * 4 > MAX_BASE64_BYTES {
        let reason = format!("its {} bytes are over 5 MiB in base64", bytes.len());
        return Err(withheld(&reason));
    }
    Ok(mime_type)
}

/// The MIME type, and whether the file has its end. Cameras and editors append data after it.
fn format(bytes: &[u8]) -> Option<(&'static str, bool)> {
    let has = |mark: &[u8]| bytes.windows(mark.len()).rev().any(|window| window == mark);
    Some(match imagesize::image_type(bytes).ok()? {
        ImageType::Png => ("image/png", bytes.get(12..16) == Some(b"IHDR") && has(b"IEND")),
        ImageType::Jpeg => ("image/jpeg", has(b"\xff\xd9")),
        ImageType::Gif => ("image/gif", has(b"\0;")),
        ImageType::Webp => {
            let length = u32::from_le_bytes(bytes.get(4..8)?.try_into().ok()?);
            ("image/webp", length as usize <= bytes.len())
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn png(width: u32, height: u32, length: usize) -> Vec<u8> {
        let head = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
        let mut bytes = [&head[..], &width.to_be_bytes(), &height.to_be_bytes()].concat();
        bytes.resize(length - 8, 0);
        [&bytes[..], b"IEND\xae\x42\x60\x82"].concat()
    }

    #[test]
    fn the_limits_are_exact() {
        let largest = MAX_BASE64_BYTES / 4 * 3;
        assert_eq!(check(&png(8000, 8000, largest)), Ok("image/png"));
        assert!(check(&png(1, 1, largest + 1)).unwrap_err().contains("5 MiB"));
        assert!(check(&png(20, 8001, 99)).unwrap_err().contains("20 × 8001"));
        assert!(check(&png(8001, 20, 99)).unwrap_err().contains("8001 × 20"));
        assert!(check(&png(0, 20, 99)).unwrap_err().contains("damaged"));
    }

    #[test]
    fn each_format_is_known_by_its_bytes_and_needs_its_end() {
        let jpeg =
            b"\xff\xd8\xff\xc0\0\x0b\x08\0\x01\0\x01\x01\x01\x11\0\0\0\0\0\0\0\0\0\0\xff\xd9";
        let gif = b"GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
        let webp =
            b"RIFF\x1a\0\0\0WEBPVP8L\x0d\0\0\0\x2f\0\0\0\x10\x07\x10\x11\x11\x88\x88\xfe\x07\0";
        for (bytes, name) in
            [(&png(1, 1, 99)[..], "png"), (jpeg, "jpeg"), (gif, "gif"), (webp, "webp")]
        {
            assert_eq!(check(bytes), Ok(&*format!("image/{name}")));
            assert!(check(&bytes[..bytes.len() - 9]).unwrap_err().contains("cut short"), "{name}");
        }
        for other in
            [&b"<svg xmlns='http://www.w3.org/2000/svg'/>"[..], b"BM\0\0\0\0\0\0\0\0\0\0\0", b""]
        {
            assert!(check(other).unwrap_err().contains("not a PNG"));
        }
    }
}
