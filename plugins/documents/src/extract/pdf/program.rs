//! What an embedded font says about its glyphs, for a PDF that does not give their text itself.

use super::encoding::by_name;
use super::stream;
use hayro_syntax::object::{Dict, Stream};
use ttf_parser::{GlyphId, PlatformId, RawFace, Tag, cff, cmap, post};

/// A font's bytes: Type 1, CFF, TrueType or OpenType.
pub struct Program(Vec<u8>);

impl Program {
    pub fn of(font: &Dict) -> Option<Self> {
        let descriptor = font.get::<Dict>("FontDescriptor")?;
        let mut keys = ["FontFile", "FontFile2", "FontFile3"].into_iter();
        Some(Self(stream::unpack_leniently(&keys.find_map(|key| descriptor.get::<Stream>(key))?)))
    }

    /// Replaces the text of each code for which the font has an encoding of its own.
    pub fn apply_encoding(&self, characters: &mut [String]) {
        let (compact, maps) = (self.compact(), self.maps());
        if compact.is_none() && maps.is_empty() {
            return apply_type_1_encoding(&self.0, characters);
        }
        for (code, character) in (0..=u8::MAX).zip(characters) {
            let own = maps.iter().filter(|map| !map.is_unicode()).find_map(|map| {
                let start = if map.platform_id == PlatformId::Windows { 0xF000 } else { 0 };
                [start, 0].into_iter().find_map(|start| map.glyph_index(start + u32::from(code)))
            });
            let glyph = own.or_else(|| compact?.glyph_index(code));
            let text = glyph.map(|glyph| self.by_name(glyph, compact.as_ref()));
            match text {
                Some(text) if !text.is_empty() || own.is_none() => *character = text,
                _ => {
                    *character = own
                        .and_then(|glyph| Some(by_map(&maps, glyph)?.into()))
                        .unwrap_or(std::mem::take(character))
                }
            }
        }
    }

    /// Finds the text of a glyph from its number.
    pub fn index(self) -> Index {
        let mut characters = Vec::new();
        if let Some(map) = self.maps().iter().find(|map| map.is_unicode() || is_symbol(map)) {
            // Backwards, so that a glyph keeps the first of its characters, which is the usual one.
            for character in ('\u{20}'..='\u{FFFD}').rev() {
                let Some(GlyphId(glyph @ 1..)) = map.glyph_index(character.into()) else {
                    continue;
                };
                characters.resize(characters.len().max(usize::from(glyph) + 1), None);
                characters[usize::from(glyph)] = Some(character);
            }
        }
        Index { program: self, characters }
    }

    fn table(&self, tag: &[u8; 4]) -> Option<&[u8]> {
        RawFace::parse(&self.0, 0).ok()?.table(Tag::from_bytes(tag))
    }

    fn compact(&self) -> Option<cff::Table<'_>> {
        cff::Table::parse(self.table(b"CFF ").unwrap_or(&self.0))
    }

    fn maps(&self) -> Vec<cmap::Subtable<'_>> {
        const MAX_MAPS: usize = 8;
        let table = self.table(b"cmap").and_then(cmap::Table::parse);
        table.into_iter().flat_map(|table| table.subtables).take(MAX_MAPS).collect()
    }

    fn by_name(&self, glyph: GlyphId, compact: Option<&cff::Table>) -> String {
        match compact {
            Some(compact) => compact.glyph_name(glyph).map(by_name),
            None => self
                .table(b"post")
                .and_then(post::Table::parse)
                .and_then(|names| names.glyph_name(glyph).map(by_name)),
        }
        .unwrap_or_default()
    }
}

pub struct Index {
    program: Program,
    characters: Vec<Option<char>>,
}

impl Index {
    /// Empty if the font does not say.
    pub fn text(&self, glyph: u16) -> String {
        match self.characters.get(usize::from(glyph)) {
            Some(Some(character)) => character.to_string(),
            _ => self.program.by_name(GlyphId(glyph), self.program.compact().as_ref()),
        }
    }
}

fn is_symbol(map: &cmap::Subtable) -> bool {
    map.platform_id == PlatformId::Windows && map.encoding_id == 0
}

/// A font with single-byte codes is for an alphabet, and those come early in Unicode.
fn by_map(maps: &[cmap::Subtable], glyph: GlyphId) -> Option<char> {
    let map = maps.iter().find(|map| map.is_unicode()).filter(|_| glyph.0 > 0)?;
    (' '..'\u{2800}').find(|character| map.glyph_index((*character).into()) == Some(glyph))
}

/// A Type 1 program lists its own encoding in the clear, as `dup 12 /fi put`.
fn apply_type_1_encoding(program: &[u8], characters: &mut [String]) {
    let clear = &program[..memchr::memmem::find(program, b"eexec").unwrap_or(0)];
    for entry in String::from_utf8_lossy(clear).split("dup").skip(1) {
        if let Some((code, rest)) = entry.split_once('/')
            && let Some(code) = code
                .trim()
                .strip_prefix("8#")
                .map_or(code.trim().parse(), |octal| usize::from_str_radix(octal, 8))
                .ok()
            && let Some((name, rest)) = rest.split_once(char::is_whitespace)
            && let Some(character) =
                characters.get_mut(code).filter(|_| rest.trim_start().starts_with("put"))
        {
            *character = by_name(name);
        }
    }
}

#[test]
fn a_type_1_program_gives_its_encoding() {
    let mut characters = vec![String::from("?"); 4];
    let program =
        b"/Encoding 256 array\ndup 1 /fi put\ndup\t2/acute\rput dup 8#3 /A put currentfile eexec";
    Program(program.into()).apply_encoding(&mut characters);
    assert_eq!(characters, ["?", "\u{FB01}", "´", "A"]);
}
