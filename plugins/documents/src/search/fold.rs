//! One spelling for words that differ only in case, accents or typography.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// The words of `text` in lower case and without accents, with one space around each.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len() + 2);
    folded.push(' ');
    for character in text.chars() {
        if character.is_ascii_alphanumeric() {
            if ends_unspaced(&folded) {
                folded.push(' ');
            }
            folded.push(character.to_ascii_lowercase());
        } else if character.is_ascii() || is_sign(character) {
            separate(&mut folded);
        } else {
            decompose_compatible(character, |part| {
                part.to_lowercase().for_each(|lower| push(&mut folded, lower));
            });
        }
    }
    separate(&mut folded);
    folded
}

/// Scripts with no space between words, and Korean, which joins particles to them.
pub fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{11FF}' | '\u{1780}'..='\u{17FF}'
        | '\u{3005}' | '\u{3040}'..='\u{9FFF}' | '\u{20000}'..='\u{3FFFF}')
}

/// These would decompose to letters, and join the word before them.
fn is_sign(character: char) -> bool {
    matches!(character, '™' | '℠' | '´' | 'ʼ')
}

fn push(folded: &mut String, character: char) {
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
        _ => return separate(folded),
    };
    if is_unspaced(character) {
        // A line may break anywhere in these scripts, so a break parts no words.
        if folded.strip_suffix(' ').is_some_and(ends_unspaced) {
            folded.pop();
        } else if !ends_unspaced(folded) {
            separate(folded);
        }
    } else if ends_unspaced(folded) {
        folded.push(' ');
    }
    folded.push_str(plain);
}

fn ends_unspaced(folded: &str) -> bool {
    folded.as_bytes().last().is_some_and(|byte| !byte.is_ascii()) && folded.ends_with(is_unspaced)
}

fn separate(folded: &mut String) {
    if !folded.ends_with(' ') {
        folded.push(' ');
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
            ("これはRustの\n本", " これは rust の本 "),
        ] {
            assert_eq!(fold(text), folded);
        }
    }
}
