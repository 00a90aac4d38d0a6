//! Whether two words are forms of one. A folder mixes languages, so each stemmer gets a say.

use frostem::{Algorithm, Stemmer};

/// With each, the endings that it knows only with the accents that folding took off.
const LANGUAGES: &[(Algorithm, &[(&str, &str)])] = &[
    (Algorithm::English, &[]),
    (
        Algorithm::French,
        &[
            ("ee", "ée"),
            ("ees", "ées"),
            ("ite", "ité"),
            ("ites", "ités"),
            ("iere", "ière"),
            ("ieres", "ières"),
        ],
    ),
    (Algorithm::German, &[]),
    (Algorithm::Spanish, &[("acion", "ación"), ("ucion", "ución")]),
    (Algorithm::Italian, &[]),
    (Algorithm::Portuguese, &[("cao", "ções"), ("coes", "ções")]),
    (Algorithm::Dutch, &[]),
    (Algorithm::Swedish, &[]),
    (Algorithm::Danish, &[]),
    (Algorithm::Polish, &[]),
    (Algorithm::Russian, &[("ыи", "ый"), ("ои", "ой"), ("еи", "ей")]),
];

/// A short stem from the wrong language would join words that have nothing in common.
const MIN_STEM: usize = 4;
/// English is the likeliest, and Russian is alone in its script.
const MIN_TRUSTED_STEM: usize = 3;

/// A folded word's stem in each language that has one for it.
pub struct Stems {
    stems: Vec<(usize, String)>,
    /// What all its forms start with.
    start: String,
}

impl Stems {
    pub fn of(word: &str) -> Self {
        let stems = (0..LANGUAGES.len()).map(|language| (language, stem(language, word)));
        let is_telling = |(language, stem): &(usize, String)| {
            let is_trusted =
                matches!(LANGUAGES[*language].0, Algorithm::English | Algorithm::Russian);
            stem.chars().count() >= if is_trusted { MIN_TRUSTED_STEM } else { MIN_STEM }
                && word.chars().all(char::is_alphabetic)
        };
        let stems = Vec::from_iter(stems.filter(is_telling));
        // A stem's last letter can differ from the word's, as in "deliveri" for "delivery".
        let shared = stems.iter().map(|(_, stem)| {
            let same = stem.chars().zip(word.chars()).take_while(|(a, b)| a == b).count();
            same.min(stem.chars().count() - usize::from(stem.ends_with('i')))
        });
        let length = shared.min().unwrap_or(usize::MAX).max(MIN_TRUSTED_STEM);
        Self { start: word.chars().take(length).collect(), stems }
    }

    pub fn start(&self) -> &str {
        &self.start
    }

    pub fn fit(&self, word: &str) -> bool {
        self.stems.iter().any(|(language, own)| {
            // Stemming costs much more than this.
            let is_near = own.chars().zip(word.chars()).take(MIN_STEM - 1).all(|(a, b)| a == b);
            is_near && stem(*language, word) == *own
        })
    }
}

fn stem(language: usize, word: &str) -> String {
    let (algorithm, endings) = LANGUAGES[language];
    let restore =
        |(plain, accented): &(&str, &str)| Some([word.strip_suffix(plain)?, accented].concat());
    let restored = endings.iter().find_map(restore);
    Stemmer::new(algorithm).stem(restored.as_deref().unwrap_or(word)).into()
}
