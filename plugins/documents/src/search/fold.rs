//! One spelling for words that differ only in case, accents or typography.

use std::sync::LazyLock;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Characters below this, which make up most Latin text, are folded by table.
const TABLED: usize = 0x180;
const GAP: u8 = b' ';
const NOT_ONE_LETTER: u8 = 0;

static TABLE: LazyLock<[u8; TABLED]> = LazyLock::new(|| {
    std::array::from_fn(|code| {
        let mut alone = Folder::default();
        alone.fold(char::from_u32(code as u32).unwrap_or_default());
        match alone.bytes[..] {
            [] if alone.after_gap => GAP,
            [letter] => letter,
            _ => NOT_ONE_LETTER,
        }
    })
});

/// Keeps a phrase from running on into what is added to a text. No word folds to it.
const BREAK: &str = "¶";

/// The terms of a passage: its folded words, and then some that should count besides.
pub fn terms(text: &str) -> String {
    let mut terms = fold(text);
    // A hyphen that ends a line may be part of the word or not, so both spellings count.
    for at in memchr::memmem::find_iter(text.as_bytes(), "-\n") {
        let before = text[..at].rsplit(|c: char| !c.is_alphabetic()).next();
        let after = text[at + 2..].split(|c: char| !c.is_alphabetic()).next();
        terms.extend([BREAK, &fold(&String::from_iter([before, after].into_iter().flatten()))]);
    }
    // A passage has a heading only near its start, and its words count twice.
    for heading in text.lines().take(3).filter(|line| line.starts_with('#')) {
        terms.extend([BREAK, &fold(heading)]);
    }
    terms
}

/// The words of `text` in lower case and without accents, with one space around each. In a script
/// without spaces, each character is a word.
pub fn fold(text: &str) -> String {
    let bytes = Vec::with_capacity(text.len() + 2);
    let mut folder = Folder { bytes, after_gap: true, after_unspaced: false };
    let table = &*TABLE;
    for character in text.chars() {
        match table.get(character as usize) {
            Some(&GAP) => folder.after_gap = true,
            None | Some(&NOT_ONE_LETTER) => folder.fold(character),
            Some(&letter) => {
                if folder.after_gap || folder.after_unspaced {
                    folder.start_word();
                }
                folder.bytes.push(letter);
            }
        }
    }
    folder.start_word();
    String::from_utf8(folder.bytes).expect("it is made of whole characters")
}

/// Scripts with no space between words, and Korean, which joins particles to them.
pub fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{11FF}' | '\u{1780}'..='\u{17FF}'
        | '\u{3005}' | '\u{3040}'..='\u{9FFF}' | '\u{20000}'..='\u{3FFFF}')
}

#[derive(Default)]
struct Folder {
    bytes: Vec<u8>,
    after_gap: bool,
    /// Whether the last letter is of an unspaced script.
    after_unspaced: bool,
}

impl Folder {
    fn fold(&mut self, character: char) {
        match character {
            // These would pass for letters, and join the word before them.
            '™' | '℠' | 'ʼ' => self.after_gap = true,
            _ => decompose_compatible(character, |part| {
                part.to_lowercase().for_each(|lower| self.push(lower));
            }),
        }
    }

    fn push(&mut self, character: char) {
        let mut buffer = [0; 4];
        let plain = match character {
            // Accents, Hebrew and Arabic vowel points, and marks that are never seen.
            '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5BD}' | '\u{5BF}'..='\u{5C7}' => return,
            '\u{640}' | '\u{64B}'..='\u{65F}' | '\u{670}' => return,
            '\u{AD}' | '\u{200C}'..='\u{200F}' | '\u{2060}' | '\u{FE00}'..='\u{FE0F}' => return,
            'œ' => "oe",
            'æ' => "ae",
            'ß' => "ss",
            'ø' => "o",
            'ł' => "l",
            'đ' => "d",
            'ı' => "i",
            'ς' => "σ",
            _ if character.is_alphanumeric() || is_combining_mark(character) => {
                character.encode_utf8(&mut buffer)
            }
            _ => {
                self.after_gap = true;
                return;
            }
        };
        let unspaced = is_unspaced(character);
        if unspaced || self.after_unspaced || self.after_gap {
            self.start_word();
        }
        self.after_unspaced = unspaced;
        self.bytes.extend(plain.bytes());
    }

    fn start_word(&mut self) {
        self.bytes.push(GAP);
        (self.after_gap, self.after_unspaced) = (false, false);
    }
}

#[cfg(test)]
mod tests {
    use super::fold;

    #[test]
    fn spellings_of_the_same_words_fold_alike() {
        for (text, folded) in [
            ("DÉJÀ payé", " deja paye "),
            ("de\u{301}ja\u{300}", " deja "),
            ("L’Œuvre, l'oeuvre", " l oeuvre l oeuvre "),
            ("Straße ŁÓDŹ İzmir", " strasse lodz izmir "),
            ("ﬁn rem\u{AD}bourse\u{A0}Ｘ１ Marque™", " fin rembourse x1 marque "),
            ("ΟΔΌΣ οδός", " οδοσ οδοσ "),
            ("これはRustの\n本", " こ れ は rust の 本 "),
        ] {
            assert_eq!(fold(text), folded);
        }
    }
}
