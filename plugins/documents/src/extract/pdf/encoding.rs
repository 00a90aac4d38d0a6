//! The characters of a font whose codes are single bytes, from its encoding and glyph names.

use super::program::Program;
use crate::extract::symbols;
use hayro_syntax::object::{Array, Dict, Name, Object};
use pdf_encoding::{GLYPH_LIST, MACEXPERT, MACROMAN, STANDARD, SYMBOL, WINANSI, ZDINGBAT};

/// Names in TeX's fonts that Adobe's list lacks, or gives a private character.
#[rustfmt::skip]
const TEX_NAMES: &[(&str, &str)] = &[
    ("angbracketleft", "⟨"), ("angbracketright", "⟩"), ("arrowbothv", "↕"), ("bardbl", "‖"),
    ("ceilingleft", "⌈"), ("ceilingright", "⌉"), ("check", "✓"), ("circledot", "⊙"),
    ("circleminus", "⊖"), ("circlecopyrt", "○"), ("coproduct", "∐"), ("contintegral", "∮"),
    ("dotlessj", "ȷ"), ("epsilon1", "ϵ"), ("equivasymptotic", "≍"), ("floorleft", "⌊"),
    ("floorright", "⌋"), ("greatermuch", "≫"), ("greaterorequalslant", "⩾"), ("Ifractur", "ℑ"),
    ("latticetop", "⊤"), ("lessmuch", "≪"), ("lessorequalslant", "⩽"), ("lscript", "ℓ"),
    ("mapsto", "↦"), ("negationslash", "\u{338}"), ("owner", "∋"), ("pi1", "ϖ"), ("prime", "′"),
    ("Rfractur", "ℜ"), ("rho1", "ϱ"), ("similarequal", "≃"), ("square", "□"),
    ("squaresolid", "■"), ("star", "⋆"), ("triangle", "△"), ("turnstileleft", "⊢"),
    ("vector", "\u{20D7}"), ("visiblespace", "␣"), ("Delta", "Δ"), ("Omega", "Ω"),
];
/// Endings that name a size or a style of a glyph.
const VARIANTS: [&str; 10] =
    ["big", "Big", "bigg", "Bigg", "text", "display", "small", "oldstyle", "wide", "tab"];

/// The text of each of the 256 codes; empty where it is unknown.
pub fn characters(font: &Dict, base_font: &str) -> Vec<String> {
    let encoding = font.get::<Dict>("Encoding").unwrap_or_default();
    let named = font.get::<Name>("Encoding").or_else(|| encoding.get("BaseEncoding"));
    let subtype = font.get::<Name>("Subtype");
    let is_true_type = subtype.as_deref() == Some(b"TrueType");
    let table = match named.as_ref().map(Name::as_str) {
        _ if matches!(base_font, "Symbol" | "SymbolMT") => &SYMBOL,
        _ if base_font == "ZapfDingbats" => &ZDINGBAT,
        Some("WinAnsiEncoding") => &WINANSI,
        Some("MacRomanEncoding") => &MACROMAN,
        Some("MacExpertEncoding") => &MACEXPERT,
        None if is_true_type => &WINANSI,
        _ => &STANDARD,
    };
    let pictures = symbol_font(base_font).filter(|font| *font != symbols::Font::Symbol);
    let mut characters = Vec::from_iter((0..=255).map(|code| {
        match pictures.map_or(table.get(code), |font| font.character(code.into())) {
            // The tables give the space and the hyphen their rarer twins.
            Some('\u{A0}') => " ".into(),
            Some('\u{AD}') => "-".into(),
            character => character.filter(|c| !c.is_control()).map_or(String::new(), String::from),
        }
    }));
    if named.is_none()
        && pictures.is_none()
        && let Some(program) = Program::of(font)
    {
        program.apply_encoding(&mut characters);
    }

    let mut code = 0;
    for entry in encoding.get::<Array>("Differences").iter().flat_map(Array::iter::<Object>) {
        match entry {
            Object::Number(number) => code = number.as_i64() as usize,
            Object::Name(name) => {
                if let (Some(character), Ok(byte)) = (characters.get_mut(code), code.try_into()) {
                    *character = match by_name(name.as_str()) {
                        _ if base_font == "ZapfDingbats" => std::mem::take(character),
                        text if text.is_empty() => by_code(name.as_str(), byte),
                        text => text,
                    };
                }
                code = code.saturating_add(1);
            }
            _ => {}
        }
    }
    characters
}

/// A PDF writes "Wingdings 2" as `Wingdings2`, and adds a maker or a style to other names.
pub fn symbol_font(base_font: &str) -> Option<symbols::Font> {
    let family = base_font.split(['-', ',']).next()?.trim_end_matches("MT");
    symbols::Font::named(&family.replace("s2", "s 2").replace("s3", "s 3"))
}

/// Follows Adobe's rules for glyph names: `eacute`, `f_i`, `a.sc`, `uni20AC`, `u1F600`.
pub fn by_name(name: &str) -> String {
    let scalar = |hex: &str| char::from_u32(u32::from_str_radix(hex, 16).ok()?);
    let mut text = String::new();
    for part in name.split('.').next().unwrap_or(name).split('_').take(16) {
        let plain = VARIANTS.iter().find_map(|variant| listed(part.strip_suffix(variant)?));
        if let Some(known) = plain.or_else(|| listed(part)) {
            text += known;
        } else if let Some(hex) = part.strip_prefix("uni") {
            text.extend(
                (0..hex.len().min(64)).step_by(4).filter_map(|at| scalar(hex.get(at..at + 4)?)),
            );
        } else if let Some(hex) = part.strip_prefix('u').filter(|hex| hex.len() >= 4) {
            text.extend(scalar(hex));
        }
    }
    text
}

fn listed(name: &str) -> Option<&'static str> {
    let in_tex = TEX_NAMES.iter().find(|(known, _)| *known == name);
    let in_list =
        || GLYPH_LIST.get(GLYPH_LIST.binary_search_by_key(&name, |(known, _)| known).ok()?);
    in_tex.or_else(in_list).map(|(_, text)| *text)
}

/// Bitmap fonts and some printer drivers name a glyph after its code: `a65`, `C65`, `G41`.
fn by_code(name: &str, code: u8) -> String {
    const TEX_LIGATURES: [&str; 5] = ["ff", "fi", "fl", "ffi", "ffl"];
    let is = |prefixes: &[char], radix| {
        name.strip_prefix(prefixes)
            .is_some_and(|number| u8::from_str_radix(number, radix) == Ok(code))
    };
    match code {
        11..=15 if is(&['a'], 10) => TEX_LIGATURES[usize::from(code - 11)].into(),
        27..=31 if is(&['a'], 10) => TEX_LIGATURES[usize::from(code - 27)].into(),
        128..192 if is(&['a'], 10) => String::new(),
        32.. if is(&['a', 'c', 'C'], 10) || is(&['G', 'x', 'c'], 16) => {
            String::from_iter(WINANSI.get(code))
        }
        _ => String::new(),
    }
}

/// A string outside a page's contents, such as the value of a form's field.
pub fn text_string(bytes: &[u8]) -> String {
    /// Where PDF's own encoding departs from Latin-1, starting at 0x80.
    const UPPER: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{FFFD}€";
    match bytes {
        [0xFE, 0xFF, ..] | [0xFF, 0xFE, ..] => encoding_rs::UTF_16BE.decode(bytes).0.into(),
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest).into(),
        _ => String::from_iter(bytes.iter().map(|&byte| {
            let upper = byte.checked_sub(0x80).and_then(|at| UPPER.chars().nth(at.into()));
            upper.unwrap_or(byte.into())
        })),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glyph_names_give_their_text() {
        let names =
            ["eacute", "f_f_i", "a.sc", "uni20AC0041", "u1F600", "parenleftBig", "g17", ".notdef"];
        assert_eq!(names.map(by_name), ["é", "ffi", "a", "€A", "😀", "(", "", ""]);
        assert_eq!(
            ["a65", "G41", "C65", "g65", "a66"].map(|name| by_code(name, 65)),
            ["A", "A", "A", "", ""]
        );
        assert!(GLYPH_LIST.is_sorted());
    }

    #[test]
    fn text_strings_come_in_three_encodings() {
        for bytes in
            [&b"\x9C\xE9\xA0"[..], b"\xFE\xFF\x01\x53\0\xE9\x20\xAC", "\u{FEFF}œé€".as_bytes()]
        {
            assert_eq!(text_string(bytes), "œé€");
        }
    }
}
