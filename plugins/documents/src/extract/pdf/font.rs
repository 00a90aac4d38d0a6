//! What a font says about each code in a string: its text and its width. Outlines are never read.

use super::program::{Index, Program};
use super::{encoding, metrics, stream};
use crate::extract::symbols;
use hayro_cmap::{BfString, CMap, CMapName, CidFamily, WritingMode, load_embedded};
use hayro_syntax::object::{Array, Dict, Name, Object, Stream, String as PdfString};
use std::cell::OnceCell;

/// How many of a font's glyphs are kept once worked out.
const KEPT_GLYPHS: usize = 256;

#[derive(Clone)]
pub struct Glyph {
    /// Empty if the font does not say.
    pub text: String,
    /// As a fraction of the font's size.
    pub advance: f64,
    /// How many bytes of the string it took.
    pub length: usize,
    code: u32,
}

pub struct Font<'a> {
    /// For a composite font, that of its descendant.
    dictionary: Dict<'a>,
    name: String,
    text_by_code: Option<CMap>,
    codes: Codes,
    kept: Vec<Option<Glyph>>,
    pub is_vertical: bool,
    /// Whether its glyphs hang from their origin, as TeX's large symbols do.
    pub hangs: bool,
    /// How tall its letters are at size 1. Only a Type 3 font chooses its own scale.
    pub height: f64,
}

/// What only a font without a full map to Unicode needs is read when it does.
enum Codes {
    /// Each byte is one.
    Simple {
        widths: Option<Vec<f64>>,
        characters: OnceCell<Vec<String>>,
    },
    Composite(Box<Composite>),
}

/// A font whose codes, of up to four bytes, stand for character identifiers (CIDs).
struct Composite {
    cids: CMap,
    text_by_cid: OnceCell<Option<CMap>>,
    /// With the glyph of each CID, in two bytes, unless their numbers are the same.
    program: OnceCell<Option<(Index, Option<Vec<u8>>)>>,
    /// First CID, last CID and width, sorted.
    widths: Vec<(u32, u32, f64)>,
    default_width: f64,
}

impl<'a> Font<'a> {
    pub fn new(font: Dict<'a>) -> Self {
        let text_by_code = cmap(&font, "ToUnicode");
        let name = font.get::<Name>("BaseFont");
        // A subset's name starts with six letters and a plus sign.
        let name = name
            .as_ref()
            .map_or("", Name::as_str)
            .rsplit('+')
            .next()
            .unwrap_or_default()
            .to_owned();
        let (mut is_vertical, mut height) = (false, 1.0);
        let (dictionary, codes) = if font.get::<Name>("Subtype").as_deref() == Some(b"Type0") {
            let descendants = font.get::<Array>("DescendantFonts");
            let inner = descendants.and_then(|fonts| fonts.iter::<Dict>().next());
            let inner = inner.or_else(|| font.get("DescendantFonts")).unwrap_or_default();
            let composite = Composite {
                cids: cmap(&font, "Encoding").unwrap_or_else(CMap::identity_h),
                text_by_cid: OnceCell::new(),
                program: OnceCell::new(),
                widths: inner.get::<Array>("W").map_or(Vec::new(), |widths| cid_widths(&widths)),
                default_width: inner.get("DW").unwrap_or(1000.0),
            };
            is_vertical = composite.cids.metadata().writing_mode == Some(WritingMode::Vertical);
            (inner, Codes::Composite(composite.into()))
        } else {
            let matrix = font.get::<Array>("FontMatrix");
            let own_scale = matrix.and_then(|matrix| matrix.iter::<f64>().next());
            let widths = byte_widths(&font, own_scale.unwrap_or(0.001));
            height = own_scale.and(widths.as_deref()).map_or(1.0, estimate_height);
            (font, Codes::Simple { widths, characters: OnceCell::new() })
        };
        let hangs = name.starts_with("CMEX") || name.starts_with("LMMathExtension");
        let kept = vec![None; KEPT_GLYPHS];
        Self { dictionary, name, text_by_code, codes, kept, is_vertical, hangs, height }
    }

    /// The glyph at the start of `bytes`, which are not empty.
    pub fn glyph(&mut self, bytes: &[u8]) -> &Glyph {
        let (code, cid, length) = match &self.codes {
            Codes::Simple { .. } => (bytes[0].into(), 0, 1),
            Codes::Composite(composite) => composite.code(bytes),
        };
        let slot = code as usize % KEPT_GLYPHS;
        if self.kept[slot].as_ref().is_some_and(|kept| (kept.code, kept.length) != (code, length)) {
            self.kept[slot] = None;
        }
        let new = self.kept[slot].is_none().then(|| self.describe(code, cid, length));
        self.kept[slot].get_or_insert_with(|| new.expect("the slot was empty"))
    }

    fn describe(&self, code: u32, cid: u32, length: usize) -> Glyph {
        let mapped = lookup(self.text_by_code.as_ref(), code);
        let (mut text, advance) = match &self.codes {
            Codes::Simple { widths, characters } => {
                let all = || encoding::characters(&self.dictionary, &self.name);
                let text =
                    mapped.unwrap_or_else(|| characters.get_or_init(all)[code as usize].clone());
                let width = widths.as_ref().map(|widths| widths[code as usize]);
                let width = width.unwrap_or_else(|| metrics::width(&self.name, &text));
                (text, width)
            }
            Codes::Composite(composite) => {
                let width = composite.width(cid);
                let text = mapped.or_else(|| composite.text(&self.dictionary, cid));
                let text = text.or_else(|| by_usual_order(&self.name, cid, width));
                (text.unwrap_or_default(), if self.is_vertical { -1.0 } else { width })
            }
        };
        if text.starts_with(symbols::is_private)
            && let Some(font) = encoding::symbol_font(&self.name)
        {
            text = font.decode(&text);
        }
        Glyph { text, advance, length, code }
    }
}

fn byte_widths(font: &Dict, scale: f64) -> Option<Vec<f64>> {
    let listed = font.get::<Array>("Widths")?;
    let missing = font.get::<Dict>("FontDescriptor").and_then(|about| about.get("MissingWidth"));
    let mut widths = vec![missing.unwrap_or(0.0) * scale; 256];
    let from_first = widths.iter_mut().skip(font.get("FirstChar").unwrap_or(0));
    from_first.zip(listed.iter::<f64>()).for_each(|(width, listed)| *width = listed * scale);
    Some(widths)
}

/// Letters are about half as wide as a font is tall.
fn estimate_height(widths: &[f64]) -> f64 {
    let widths = || widths.iter().map(|width| width.abs()).filter(|width| *width > 0.0);
    match widths().count() {
        0 => 1.0,
        count => 1.8 * widths().sum::<f64>() / count as f64,
    }
}

/// Arial and Times New Roman start with ASCII, at glyph 3. The width shows if a subset kept that.
fn by_usual_order(name: &str, glyph: u32, width: f64) -> Option<String> {
    let is_known = name.starts_with("Arial") || name.starts_with("TimesNewRoman");
    let text = char::from_u32(glyph.checked_add(29)?)
        .filter(|c| is_known && matches!(c, ' '..='~'))?
        .to_string();
    ((metrics::width(name, &text) - width).abs() < 0.002).then_some(text)
}

impl Composite {
    /// The first code in `bytes`, its CID and its length.
    fn code(&self, bytes: &[u8]) -> (u32, u32, usize) {
        let mut code = 0;
        let known = (1..=4).zip(bytes).find_map(|(length, byte)| {
            code = code << 8 | u32::from(*byte);
            Some((code, self.cids.lookup_cid_code(code, length)?, length.into()))
        });
        known.unwrap_or((u32::MAX, 0, 1))
    }

    fn width(&self, cid: u32) -> f64 {
        let started = &self.widths[..self.widths.partition_point(|(first, ..)| *first <= cid)];
        let range = started.last().filter(|(_, last, _)| cid <= *last);
        range.map_or(self.default_width, |(.., width)| *width) / 1000.0
    }

    fn text(&self, font: &Dict, cid: u32) -> Option<String> {
        if let Some(collection) = self.text_by_cid.get_or_init(|| collection(font)) {
            return lookup(Some(collection), cid);
        }
        let (index, glyphs) = self
            .program
            .get_or_init(|| {
                let glyphs =
                    font.get::<Stream>("CIDToGIDMap").map(|map| stream::unpack_leniently(&map));
                Some((Program::of(font)?.index(), glyphs))
            })
            .as_ref()?;
        let glyph = match glyphs {
            Some(glyphs) => u16::from_be_bytes(*glyphs.as_chunks().0.get(cid as usize)?),
            None => cid.try_into().ok()?,
        };
        Some(index.text(glyph)).filter(|text| !text.is_empty())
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
        // Ghostscript 10.0 swaps the bytes of the letters in "fi" and its like.
        Some(BfString::String(text))
            if text.starts_with('\u{6600}') && text.chars().all(|c| c as u8 == 0) =>
        {
            Some(text.chars().map(|swapped| char::from((swapped as u32 >> 8) as u8)).collect())
        }
        Some(BfString::String(text)) => Some(text),
        // A map given by the name of an identity says that codes are characters.
        None => map.lookup_cid_code(code, 2).and_then(char::from_u32).map(String::from),
    }
}
