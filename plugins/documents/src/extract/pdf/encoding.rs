//! The characters of a font whose codes are single bytes, from its encoding and glyph names.

use super::stream;
use hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use pdf_encoding::{MACEXPERT, MACROMAN, STANDARD, SYMBOL, WINANSI, ZDINGBAT};

/// The text of each of the 256 codes; empty where it is unknown.
pub fn characters(font: &Dict, base_font: &str) -> Vec<String> {
    let encoding = font.get::<Dict>("Encoding").unwrap_or_default();
    let named = font.get::<Name>("Encoding").or_else(|| encoding.get("BaseEncoding"));
    let is_true_type = font.get::<Name>("Subtype").as_deref() == Some(b"TrueType");
    let table = match named.as_ref().map(Name::as_str) {
        _ if base_font == "Symbol" => &SYMBOL,
        _ if base_font == "ZapfDingbats" => &ZDINGBAT,
        Some("WinAnsiEncoding") => &WINANSI,
        Some("MacRomanEncoding") => &MACROMAN,
        Some("MacExpertEncoding") => &MACEXPERT,
        None if is_true_type => &WINANSI,
        _ => &STANDARD,
    };
    let mut characters = Vec::from_iter((0..=255).map(|code| match table.get(code) {
        // The tables give the space and the hyphen their rarer twins.
        Some('\u{A0}') => " ".into(),
        Some('\u{AD}') => "-".into(),
        character => character.filter(|c| !c.is_control()).map_or(String::new(), String::from),
    }));
    let mut rename = |code: usize, name: &str| {
        if let Some(character) = characters.get_mut(code) {
            *character = by_name(name, code);
        }
    };

    if named.is_none() && !font.contains_key("ToUnicode") {
        let descriptor = font.get::<Dict>("FontDescriptor").unwrap_or_default();
        if let Some(program) = descriptor.get::<Stream>("FontFile") {
            built_in(&stream::unpack_leniently(&program), &mut rename);
        }
    }
    let mut code = 0;
    for entry in encoding.get::<Array>("Differences").iter().flat_map(Array::iter::<Object>) {
        match entry {
            Object::Number(number) => code = number.as_i64() as usize,
            Object::Name(name) => {
                rename(code, name.as_str());
                code = code.saturating_add(1);
            }
            _ => {}
        }
    }
    characters
}

/// A Type 1 program lists its own encoding in the clear, as `dup 12 /fi put`.
fn built_in(program: &[u8], rename: &mut dyn FnMut(usize, &str)) {
    let clear = &program[..memchr::memmem::find(program, b"eexec").unwrap_or(0)];
    for entry in String::from_utf8_lossy(clear).split("dup ").skip(1) {
        if let Some((code, rest)) = entry.split_once('/')
            && let Ok(code) = code.trim().parse()
            && let Some((name, _)) = rest.split_once(" put")
        {
            rename(code, name);
        }
    }
}

/// Follows Adobe's rules for glyph names: `eacute`, `f_i`, `a.sc`, `uni20AC`, `u1F600`.
fn by_name(name: &str, code: usize) -> String {
    // TeX's bitmap fonts name each glyph after its code.
    if name.strip_prefix('a').is_some_and(|number| number.parse() == Ok(code)) {
        return String::from_iter(char::from_u32(code as u32).filter(char::is_ascii_graphic));
    }
    let scalar = |hex: &str| char::from_u32(u32::from_str_radix(hex, 16).ok()?);
    let mut text = String::new();
    for part in name.split('.').next().unwrap_or(name).split('_') {
        if let Some(known) = pdf_encoding::glyphname_to_unicode(part) {
            text += known;
        } else if let Some(hex) = part.strip_prefix("uni") {
            text.extend((0..hex.len()).step_by(4).filter_map(|at| scalar(hex.get(at..at + 4)?)));
        } else if let Some(hex) = part.strip_prefix('u').filter(|hex| hex.len() >= 4) {
            text.extend(scalar(hex));
        }
    }
    text
}

/// A string outside a page's contents, such as the value of a form's field.
pub fn text_string(bytes: &[u8]) -> String {
    /// Where PDF's own encoding departs from Latin-1, starting at 0x80.
    const UPPER: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{FFFD}€";
    match bytes {
        [0xFE, 0xFF, rest @ ..] => {
            let units = rest.as_chunks().0.iter().map(|pair| u16::from_be_bytes(*pair));
            String::from_utf16_lossy(&Vec::from_iter(units))
        }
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
        let names = ["eacute", "f_f_i", "a.sc", "uni20AC0041", "u1F600", "a65", "g17", ".notdef"];
        assert_eq!(names.map(|name| by_name(name, 65)), ["é", "ffi", "a", "€A", "😀", "A", "", ""]);
    }

    #[test]
    fn a_type_1_program_gives_its_encoding() {
        let mut found = Vec::new();
        let program = b"/Encoding 256 array\ndup 12 /fi put\ndup 19/acute put\ncurrentfile eexec";
        built_in(program, &mut |code, name| found.push((code, name.to_owned())));
        assert_eq!(found, [(12, "fi".into()), (19, "acute".into())]);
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
