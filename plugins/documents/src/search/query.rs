//! What a search asks for, and how a text has it.

use super::fold::{fold, is_unspaced};
use super::word::{Occurrences, Word};
use enclos_sdk::{Result, ensure};

const MAX_TYPED_WORDS: usize = 32;
/// A set of words is the bits of a `u64`.
const MAX_WORDS: usize = 64;
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// A phrase is folded, with a space at each end.
pub struct Query {
    pub words: Vec<Word>,
    /// A passage must have each of these.
    pub quoted: Vec<String>,
    /// All the words in a row, if there are several.
    pub whole: Option<String>,
}

impl Query {
    pub fn new(typed: &str) -> Result<Self> {
        let mut words: Vec<Word> = Vec::new();
        let mut pairs = Vec::new();
        for folded in typed.split_whitespace().map(fold) {
            let terms = Vec::from_iter(folded.split_whitespace());
            for run in
                terms.chunk_by(|a, b| a.starts_with(is_unspaced) && b.starts_with(is_unspaced))
            {
                match run {
                    [word] if !word.starts_with(is_unspaced) => {
                        add_new(&mut words, Word::spaced(word))
                    }
                    [_, _, _, ..]
                        if run.iter().all(|term| term.starts_with(is_chinese_or_japanese)) =>
                    {
                        pairs.extend(telling_pairs(run).into_iter().take(MAX_WORDS).map(Word::run));
                        pairs.truncate(MAX_WORDS);
                    }
                    _ => add_new(&mut words, Word::run(run)),
                }
                ensure!(
                    words.len() <= MAX_TYPED_WORDS,
                    "`query` has over {MAX_TYPED_WORDS} words: use a few"
                );
            }
        }
        pairs.into_iter().for_each(|pair| add_new(&mut words, pair));
        words.truncate(MAX_WORDS);
        ensure!(
            !words.is_empty(),
            "`query` needs at least one word or number; search_text finds other characters"
        );
        // A last quote with no partner, as in 5" nail, opens nothing.
        let parts = Vec::from_iter(typed.split(QUOTES));
        let quoted = parts[..parts.len() - 1].iter().skip(1).step_by(2).map(|phrase| fold(phrase));
        let mut quoted = Vec::from_iter(quoted.filter(|phrase| !phrase.trim().is_empty()));
        quoted.dedup();
        ensure!(
            quoted.len() <= MAX_TYPED_WORDS,
            "`query` has over {MAX_TYPED_WORDS} phrases: use a few"
        );
        Ok(Self { whole: (words.len() > 1).then(|| fold(typed)), words, quoted })
    }

    /// For each word, in order.
    pub fn occurrences(&self, terms: &str) -> Vec<Occurrences> {
        self.words.iter().map(|word| word.occurrences(terms)).collect()
    }
}

fn add_new(words: &mut Vec<Word>, word: Word) {
    if words.iter().all(|known| known.folded != word.folded) {
        words.push(word);
    }
}

fn is_chinese_or_japanese(character: char) -> bool {
    character >= '\u{3005}'
}

/// Most words of these languages have two characters, so a sentence is searched as its pairs. Those
/// of hiragana alone are mostly grammar.
fn telling_pairs<'a>(run: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let is_hiragana =
        |term: &&str| term.starts_with(|first| matches!(first, '\u{3040}'..='\u{309F}'));
    let is_all_hiragana = run.iter().all(is_hiragana);
    run.windows(2).filter(|pair| is_all_hiragana || !pair.iter().all(is_hiragana)).collect()
}

#[cfg(test)]
mod tests {
    use super::super::fold::terms;
    use super::*;

    #[test]
    fn words_match_from_their_start_and_in_their_other_forms() {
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
            ("deliveries", "Delivery", true),
            ("delivery", "deliveries", true),
            ("cancelling", "cancelled", true),
            ("running", "it runs", true),
            ("universe", "unit", false),
            ("rembourser", "remboursés", true),
            ("livrer", "livrée", true),
            ("Häusern", "das Haus", true),
            ("entregamos", "entregado", true),
            ("consegnare", "consegnato", true),
            ("devoluções", "devolução", true),
            ("leveringen", "levering", true),
            ("fakturorna", "faktura", true),
            ("dostawy", "dostawa", true),
            ("новая", "новый", true),
            ("返品", "商品の返\n品は", true),
            ("退货需要几天内申请", "可以申请退货", true),
            ("返品するときの送料", "するとき", false),
            ("배송", "배송은 무료", true),
            ("배송", "배가 소중", false),
        ] {
            let occurrences = Query::new(query).unwrap().occurrences(&terms(text));
            assert_eq!(occurrences.iter().any(|word| word.count > 0), found, "{query} in {text}");
        }
    }

    #[test]
    fn only_paired_quotes_make_a_phrase() {
        let quoted = |typed| Query::new(typed).unwrap().quoted;
        assert_eq!(quoted("a \"Free  délivery\" “b” \"\" 5\" nail"), [" free delivery ", " b "]);
        assert!(quoted("5\" nail").is_empty());
    }
}
