//! What a font says about each code in a string: its text and its width. Outlines are never read.

use super::{encoding, metrics, stream};
use hayro_cmap::{BfString, CMap, CMapName, CidFamily, WritingMode, load_embedded};
use hayro_syntax::object::{Array, Dict, Name, Object, Stream, String as PdfString};
use std::borrow::Cow;

pub struct Glyph<'f> {
    /// Empty if the font does not say.
    pub text: Cow<'f, str>,
    /// As a fraction of the font's size.
    pub advance: f64,
    /// How many bytes of the string it took.
    pub length: usize,
}

pub struct Font {
    codes: Codes,
    pub is_vertical: bool,
    /// How tall its letters are at size 1. Only a Type 3 font chooses its own scale.
    pub height: f64,
}

enum Codes {
    /// The text and width of each byte.
    Simple(Vec<(String, f64)>),
    Composite(Box<Composite>),
}

/// A font whose codes, of up to four bytes, stand for character identifiers (CIDs).
struct Composite {
    cids: CMap,
    text_by_code: Option<CMap>,
    text_by_cid: Option<CMap>,
    /// First CID, last CID and width, sorted.
    widths: Vec<(u32, u32, f64)>,
    default_width: f64,
}

impl Font {
    pub fn new(font: &Dict) -> Self {
        let to_unicode = cmap(font, "ToUnicode");
        if font.get::<Name>("Subtype").as_deref() == Some(b"Type0") {
            let composite = Composite::new(font, to_unicode);
            let is_vertical = composite.cids.metadata().writing_mode == Some(WritingMode::Vertical);
            return Self { codes: Codes::Composite(composite.into()), is_vertical, height: 1.0 };
        }

        let base_font = font.get::<Name>("BaseFont");
        let base_font = base_font.as_ref().map_or("", Name::as_str);
        let matrix = font.get::<Array>("FontMatrix");
        let own_scale = matrix.and_then(|matrix| matrix.iter::<f64>().next());
        let scale = own_scale.unwrap_or(0.001);
        let widths = font.get::<Array>("Widths").map(|all| Vec::from_iter(all.iter().take(256)));
        let first = font.get::<usize>("FirstChar").unwrap_or(0);

        let mut glyphs = Vec::with_capacity(256);
        for (code, encoded) in encoding::characters(font, base_font).into_iter().enumerate() {
            let text = lookup(to_unicode.as_ref(), code as u32).unwrap_or(encoded);
            let width = match &widths {
                Some(widths) => widths.get(code.wrapping_sub(first)).unwrap_or(&0.0) * scale,
                None => metrics::width(base_font, &text),
            };
            glyphs.push((text, width));
        }
        let height = own_scale.map_or(1.0, |_| estimate_height(&glyphs));
        Self { codes: Codes::Simple(glyphs), is_vertical: false, height }
    }

    /// The glyph at the start of `bytes`, which are not empty.
    pub fn glyph(&self, bytes: &[u8]) -> Glyph<'_> {
        match &self.codes {
            Codes::Simple(glyphs) => {
                let (text, advance) = &glyphs[usize::from(bytes[0])];
                Glyph { text: text.into(), advance: *advance, length: 1 }
            }
            Codes::Composite(composite) => {
                let glyph = composite.glyph(bytes);
                if self.is_vertical { Glyph { advance: -1.0, ..glyph } } else { glyph }
            }
        }
    }
}

/// Letters are about half as wide as a font is tall.
fn estimate_height(glyphs: &[(String, f64)]) -> f64 {
    let widths = || glyphs.iter().map(|(_, width)| width.abs()).filter(|width| *width > 0.0);
    match widths().count() {
        0 => 1.0,
        count => 1.8 * widths().sum::<f64>() / count as f64,
    }
}

impl Composite {
    fn new(font: &Dict, text_by_code: Option<CMap>) -> Self {
        let descendants = font.get::<Array>("DescendantFonts");
        let inner = descendants.and_then(|fonts| fonts.iter::<Dict>().next()).unwrap_or_default();
        Self {
            cids: cmap(font, "Encoding").unwrap_or_else(CMap::identity_h),
            text_by_cid: text_by_code.is_none().then(|| collection(&inner)).flatten(),
            text_by_code,
            widths: inner.get::<Array>("W").map_or(Vec::new(), |widths| cid_widths(&widths)),
            default_width: inner.get("DW").unwrap_or(1000.0),
        }
    }

    fn glyph(&self, bytes: &[u8]) -> Glyph<'static> {
        let mut code = 0;
        let known = (1..=4).zip(bytes).find_map(|(length, byte)| {
            code = code << 8 | u32::from(*byte);
            Some((self.cids.lookup_cid_code(code, length)?, length))
        });
        let Some((cid, length)) = known else {
            return Glyph { text: "".into(), advance: 0.0, length: 1 };
        };
        let text = lookup(self.text_by_code.as_ref(), code)
            .or_else(|| lookup(self.text_by_cid.as_ref(), cid));
        let started = &self.widths[..self.widths.partition_point(|(first, ..)| *first <= cid)];
        let range = started.last().filter(|(_, last, _)| cid <= *last);
        let advance = range.map_or(self.default_width, |(.., width)| *width) / 1000.0;
        Glyph { text: text.unwrap_or_default().into(), advance, length: length.into() }
    }
}

/// The list mixes `first [width width…]` and `first last width`.
fn cid_widths(list: &Array) -> Vec<(u32, u32, f64)> {
    const MAX_CIDS: usize = 1 << 16;
    let (mut widths, mut numbers) = (Vec::new(), Vec::new());
    for entry in list.iter::<Object>() {
        match (entry, &numbers[..]) {
            _ if widths.len() > MAX_CIDS => break,
            (Object::Number(width), &[first, last]) => widths.push((first, last, width.as_f64())),
            (Object::Number(cid), _) => {
                numbers.push(cid.as_i64() as u32);
                continue;
            }
            (Object::Array(each), &[first]) => {
                let each = (first..=u32::MAX).zip(each.iter::<f64>().take(MAX_CIDS));
                widths.extend(each.map(|(cid, width)| (cid, cid, width)));
            }
            _ => {}
        }
        numbers.clear();
    }
    widths.sort_unstable_by_key(|(first, ..)| *first);
    widths
}

/// The characters of one of Adobe's Chinese, Japanese and Korean collections.
fn collection(font: &Dict) -> Option<CMap> {
    let system = font.get::<Dict>("CIDSystemInfo")?;
    let (registry, ordering) =
        (system.get::<PdfString>("Registry")?, system.get::<PdfString>("Ordering")?);
    let family = CidFamily::from_registry_ordering(registry.as_bytes(), ordering.as_bytes());
    CMap::parse(load_embedded(family.ucs2_cmap()?)?, load_embedded)
}

fn cmap(font: &Dict, key: &str) -> Option<CMap> {
    if let Some(stream) = font.get::<Stream>(key) {
        return CMap::parse(&stream::unpack_leniently(&stream), load_embedded);
    }
    match CMapName::from_bytes(&font.get::<Name>(key)?) {
        CMapName::IdentityH => Some(CMap::identity_h()),
        CMapName::IdentityV => Some(CMap::identity_v()),
        name => CMap::parse(load_embedded(name)?, load_embedded),
    }
}

fn lookup(map: Option<&CMap>, code: u32) -> Option<String> {
    let map = map?;
    match map.lookup_bf_string(code) {
        Some(BfString::Char('\0' | char::REPLACEMENT_CHARACTER)) => None,
        Some(BfString::Char(character)) => Some(character.into()),
        Some(BfString::String(text)) => Some(text),
        // A map given by the name of an identity says that codes are characters.
        None => map.lookup_cid_code(code, 2).and_then(char::from_u32).map(String::from),
    }
}
