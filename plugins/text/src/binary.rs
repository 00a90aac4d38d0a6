//! Recognises files that are not text by their first bytes.

/// What a file is, when it is not text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Binary {
    /// Fit to follow "is": "a PNG image".
    pub description: &'static str,
    pub mime_type: &'static str,
}

const UNKNOWN: &str = "application/octet-stream";

/// Offset, signature, description, MIME type.
type Signature = (usize, &'static [u8], &'static str, &'static str);

/// These settle it even when the rest looks like text.
const CERTAIN: &[Signature] = &[
    (0, b"%PDF-", "a PDF document", "application/pdf"),
    (0, b"\x89PNG\r\n", "a PNG image", "image/png"),
    (0, b"\xFF\xD8\xFF", "a JPEG image", "image/jpeg"),
    (0, b"PK\x03\x04", "a ZIP archive or an office document", "application/zip"),
    (0, b"\xFF\xFE\0\0", "UTF-32 text, which is not supported", UNKNOWN),
    (0, b"\0\0\xFE\xFF", "UTF-32 text, which is not supported", UNKNOWN),
];

/// Text could begin with some of these, so they only name what is known to be binary.
const LIKELY: &[Signature] = &[
    (0, b"GIF8", "a GIF image", "image/gif"),
    (8, b"WEBP", "a WebP image", "image/webp"),
    (0, b"BM", "a BMP image", "image/bmp"),
    (8, b"WAVE", "a WAV sound", "audio/wav"),
    (0, b"ID3", "an MP3 sound", "audio/mpeg"),
    (0, b"OggS", "an Ogg sound", "audio/ogg"),
    (0, b"fLaC", "a FLAC sound", "audio/flac"),
    (4, b"ftyp", "an MP4 media file", "video/mp4"),
    (0, b"\x1F\x8B", "a gzip archive", "application/gzip"),
    (0, b"SQLite format 3", "an SQLite database", "application/vnd.sqlite3"),
    (0, b"\xD0\xCF\x11\xE0", "an old or encrypted Office document", UNKNOWN),
    (0, b"\x7FELF", "a program", UNKNOWN),
];

impl Binary {
    pub(crate) fn by_signature(start: &[u8]) -> Option<Self> {
        find(CERTAIN, start)
    }

    /// Names bytes that are known not to be text.
    pub(crate) fn name(start: &[u8]) -> Self {
        find(LIKELY, start).unwrap_or(Self { description: "a binary file", mime_type: UNKNOWN })
    }
}

fn find(signatures: &[Signature], start: &[u8]) -> Option<Binary> {
    signatures
        .iter()
        .find(|(offset, magic, ..)| start.get(*offset..).is_some_and(|at| at.starts_with(magic)))
        .map(|&(_, _, description, mime_type)| Binary { description, mime_type })
}
