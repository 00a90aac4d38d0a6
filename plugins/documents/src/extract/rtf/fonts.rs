//! Each font has a code page of its own, or is all symbols.

use crate::extract::symbols;
use encoding_rs::{Encoding, WINDOWS_1252};
use std::collections::BTreeMap;

const MAX_FONTS: usize = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Font {
    encoding: Option<&'static Encoding>,
    symbols: Option<symbols::Font>,
}

#[derive(Default)]
pub struct Fonts {
    all: BTreeMap<i32, Font>,
    pub default: i32,
    document_encoding: Option<&'static Encoding>,
    /// The font that the table is describing, and its name so far.
    open: (i32, String),
}

impl Fonts {
    pub fn set_code_page(&mut self, page: i32) {
        self.document_encoding = by_code_page(page).or(self.document_encoding);
    }

    /// Takes a control word of the font table.
    pub fn describe(&mut self, word: &str, number: i32) {
        let page = match (word, number) {
            ("f", _) => return self.open = (number, String::new()),
            ("cpg", page) => page,
            ("fcharset", 77) => 10000,
            ("fcharset", 128) => 932,
            ("fcharset", 129) => 949,
            ("fcharset", 134) => 936,
            ("fcharset", 136) => 950,
            ("fcharset", 161) => 1253,
            ("fcharset", 162) => 1254,
            ("fcharset", 163) => 1258,
            ("fcharset", 177) => 1255,
            ("fcharset", 178) => 1256,
            ("fcharset", 186) => 1257,
            ("fcharset", 204) => 1251,
            ("fcharset", 222) => 874,
            ("fcharset", 238) => 1250,
            ("fcharset", 0) if self.document_encoding != Some(encoding_rs::UTF_8) => 1252,
            _ => return,
        };
        self.change(|font| font.encoding = by_code_page(page));
    }

    /// Takes text of the font table.
    pub fn name(&mut self, text: &str) {
        self.open.1.extend(text.chars().take(64_usize.saturating_sub(self.open.1.len())));
        if let Some(symbols) =
            symbols::Font::named(self.open.1.split(';').next().unwrap_or_default())
        {
            self.change(|font| font.symbols = Some(symbols));
        }
    }

    fn change(&mut self, change: impl FnOnce(&mut Font)) {
        if self.all.len() < MAX_FONTS {
            change(self.all.entry(self.open.0).or_default());
        }
    }

    pub fn decode(&self, font: Option<i32>, bytes: &[u8]) -> String {
        let font = self.font(font);
        match font.symbols {
            Some(symbols) => {
                symbols.decode(&String::from_iter(bytes.iter().map(|byte| char::from(*byte))))
            }
            None => {
                let encoding = font.encoding.or(self.document_encoding).unwrap_or(WINDOWS_1252);
                encoding.decode_without_bom_handling(bytes).0.into()
            }
        }
    }

    /// For text that has no font.
    pub fn decode_plain(&self, bytes: &[u8]) -> String {
        self.document_encoding.unwrap_or(WINDOWS_1252).decode_without_bom_handling(bytes).0.into()
    }

    pub fn symbol(&self, font: Option<i32>, character: char) -> char {
        let symbols = self.font(font).symbols.filter(|_| symbols::is_private(character));
        symbols.and_then(|font| font.character(character.into())).unwrap_or(character)
    }

    fn font(&self, number: Option<i32>) -> Font {
        self.all.get(&number.unwrap_or(self.default)).copied().unwrap_or_default()
    }
}

fn by_code_page(page: i32) -> Option<&'static Encoding> {
    codepage::to_encoding_no_replacement(page.try_into().ok()?)
        .filter(|encoding| encoding.is_ascii_compatible())
}
