//! The words of a search, and how well a text has each.

use super::fold::{fold, is_unspaced};
use enclos_sdk::{Result, ensure};
use memchr::{memchr_iter, memmem::Finder};

const MAX_WORDS: usize = 32;
/// Shorter words, and numbers, would start far too many others.
const MIN_PREFIX: usize = 3;
/// What the start of a longer word is worth, beside the word itself.
const PREFIX_STRENGTH: f32 = 0.7;
/// The most that repeating a word can add.
const REPEAT_STRENGTH: f32 = 0.3;

pub struct Query {
    words: Vec<Word>,
    /// All the words in a row, if there are several.
    phrase: Option<Finder<'static>>,
}

struct Word {
    folded: String,
    /// Finds it at the start of a word, in the singular.
    stem: Finder<'static>,
    may_continue: bool,
    is_unspaced: bool,
}

/// How a text matches.
pub struct Match {
    /// For each word, from 0 if it is absent to a little over 1.
    pub strengths: Vec<f32>,
    pub has_phrase: bool,
}

impl Query {
    pub fn new(typed: &str) -> Result<Self> {
        let mut words: Vec<Word> = Vec::new();
        for folded in typed.split_whitespace().map(fold) {
            for word in String::from_utf8_lossy(&folded).split_whitespace() {
                if words.iter().all(|known| known.folded != word) {
                    words.push(Word::new(word));
                }
                ensure!(words.len() <= MAX_WORDS, "`query` has over {MAX_WORDS} words: use a few");
            }
        }
        ensure!(
            !words.is_empty(),
            "`query` needs at least one word or number; search_text finds other characters"
        );
        let phrase =
            (words.len() > 1).then(|| Finder::new(fold(typed).trim_ascii_end()).into_owned());
        Ok(Self { words, phrase })
    }

    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.words.iter().map(|word| word.folded.as_str())
    }

    /// `None` if `text` has none of the words.
    pub fn find(&self, text: &str) -> Option<Match> {
        let mut folded = fold(text);
        // A hyphen that ends a line may be part of the word or not, so both spellings count.
        for at in memchr_iter(b'-', text.as_bytes()) {
            let Some(next_line) = text[at..].strip_prefix("-\n") else { continue };
            let before = text[..at].rsplit(|c: char| !c.is_alphabetic()).next();
            let after = next_line.split(|c: char| !c.is_alphabetic()).next();
            folded.extend(fold(&String::from_iter([before, after].into_iter().flatten())));
        }
        let folded = &folded[..];
        self.words.iter().any(|word| word.stem.find(folded).is_some()).then_some(())?;
        let strengths = Vec::from_iter(self.words.iter().map(|word| word.strength(folded)));
        let has_phrase = self.phrase.as_ref().is_some_and(|phrase| phrase.find(folded).is_some());
        strengths.iter().any(|strength| *strength > 0.0).then_some(Match { strengths, has_phrase })
    }
}

impl Word {
    fn new(folded: &str) -> Self {
        let is_unspaced = folded.starts_with(is_unspaced);
        let is_long = |word: &str| word.chars().count() >= MIN_PREFIX;
        let may_continue = is_long(folded) && !folded.ends_with(|c: char| c.is_ascii_digit());
        let singular = folded.strip_suffix(['s', 'x']).filter(|stem| stem.len() > MIN_PREFIX);
        let stem = [if is_unspaced { "" } else { " " }, singular.unwrap_or(folded)].concat();
        let stem = Finder::new(&stem).into_owned();
        Self { folded: folded.into(), stem, may_continue, is_unspaced }
    }

    fn strength(&self, text: &[u8]) -> f32 {
        let (mut best, mut count) = (0.0_f32, 0.0);
        for at in self.stem.find_iter(text) {
            let word = &text[at + 1..];
            let strength = match text[at + self.stem.needle().len()..] {
                _ if self.is_unspaced => 1.0,
                [b' ', ..] => 1.0,
                [b's' | b'x', b' ', ..] if self.may_continue => 1.0,
                // A number may have its unit attached.
                [b'a'..=b'z', ..] if self.folded.ends_with(|c: char| c.is_ascii_digit()) => {
                    PREFIX_STRENGTH
                }
                _ if self.may_continue && word.starts_with(self.folded.as_bytes()) => {
                    PREFIX_STRENGTH
                }
                _ => continue,
            };
            (best, count) = (best.max(strength), count + 1.0);
        }
        if count == 0.0 { 0.0 } else { best * (1.0 + REPEAT_STRENGTH * (1.0 - 1.0 / count)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_match_from_their_start() {
        for (query, text, found) in [
            ("retour", "les Retours", true),
            ("retours", "un retour.", true),
            ("rembours", "Remboursement", true),
            ("tour", "retour", false),
            ("cours", "courriel", false),
            ("de", "délai", false),
            ("105", "n° 1050", false),
            ("105", "105kg", true),
            ("remboursement", "rembour-\nsement", true),
            ("mesure", "sur-\nmesure", true),
            ("返品", "商品の返\n品は", true),
        ] {
            assert_eq!(Query::new(query).unwrap().find(text).is_some(), found, "{query} in {text}");
        }
    }
}
