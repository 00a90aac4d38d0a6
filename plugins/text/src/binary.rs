//! Says what a file is when it is not text.

use infer::MatcherType;
use std::fmt;

/// What a file is, when it is not text. It prints as words fit to follow "is": "a PNG image".
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Binary {
    Known(infer::Type),
    Utf32,
    /// UTF-8 with many NULs, as exports from fixed-width fields have. Only a document's reader,
    /// which may drop them, takes it for text.
    PaddedText,
    Unknown,
}

impl Binary {
    /// The formats that can start with a long stretch of what looks like text.
    pub(crate) fn despite_text(start: &[u8]) -> Option<Self> {
        // `infer` would also take any text that mentions PDF's signature near its start.
        let is_binary = start.starts_with(b"%PDF-")
            || infer::image::is_png(start)
            || infer::image::is_jpeg(start)
            || infer::archive::is_zip(start);
        let is_utf_32 = start.starts_with(b"\xFF\xFE\0\0") || start.starts_with(b"\0\0\xFE\xFF");
        is_binary.then(|| Self::identify(start)).or(is_utf_32.then_some(Self::Utf32))
    }

    /// Names bytes that are known not to be text.
    pub(crate) fn identify(start: &[u8]) -> Self {
        let known = infer::get(start).filter(|known| known.matcher_type() != MatcherType::Text);
        known.map_or(Self::Unknown, Self::Known)
    }

    pub fn mime_type(&self) -> Option<&'static str> {
        match self {
            Self::Known(known) => Some(known.mime_type()),
            _ => None,
        }
    }
}

impl fmt::Display for Binary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known = match self {
            Self::Known(known) => known,
            Self::Utf32 => return formatter.write_str("UTF-32 text, which is not supported"),
            Self::PaddedText | Self::Unknown => return formatter.write_str("a binary file"),
        };
        let format = known.extension().to_ascii_uppercase().replace("JPG", "JPEG");
        match (known.matcher_type(), &*format) {
            (MatcherType::Image, "JPEG" | "PNG" | "GIF" | "WEBP" | "BMP" | "TIF") => {
                write!(formatter, "a {format} image")
            }
            (_, "PDF") => formatter.write_str("a PDF document"),
            (_, "ZIP") => formatter.write_str("a ZIP archive or an office document"),
            // Their containers all start alike.
            (_, "DOC" | "XLS" | "PPT" | "MSI") => {
                formatter.write_str("an old or encrypted Office document")
            }
            _ => write!(formatter, "a binary file ({format})"),
        }
    }
}
