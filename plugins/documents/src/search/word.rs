//! One word of a search, and the terms that count as it.

use super::stems::Stems;
use memchr::memmem::Finder;

/// Shorter words, and numbers, would start far too many others.
const MIN_PREFIX: usize = 3;
/// What a longer word that starts with it, or another form of it, is worth beside the word itself.
const RELATED_STRENGTH: f32 = 0.7;

/// How a text has a word.
#[derive(Clone, Copy, Default)]
pub struct Occurrences {
    /// That of the best one, up to 1.
    pub strength: f32,
    pub count: u32,
}

impl Occurrences {
    pub fn add(&mut self, strength: f32) {
        if strength > 0.0 {
            *self = Self { strength: self.strength.max(strength), count: self.count + 1 };
        }
    }
}

pub struct Word {
    /// Without the spaces around it.
    pub folded: String,
    /// `None` for a run of characters in a script without spaces, which match only as they are.
    forms: Option<Forms>,
    finder: Finder<'static>,
}

struct Forms {
    singular: String,
    may_continue: bool,
    stems: Stems,
}

impl Word {
    pub fn spaced(folded: &str) -> Self {
        let may_continue = folded.chars().count() >= MIN_PREFIX && !ends_in_digit(folded);
        let singular = folded.strip_suffix(['s', 'x']).filter(|stem| stem.len() > MIN_PREFIX);
        let forms = Forms {
            singular: singular.unwrap_or(folded).into(),
            may_continue,
            stems: Stems::of(folded),
        };
        let finder = Finder::new(&format!(" {}", forms.start())).into_owned();
        Self { folded: folded.into(), forms: Some(forms), finder }
    }

    pub fn run(characters: &[&str]) -> Self {
        let folded = characters.join(" ");
        Self { finder: Finder::new(&format!(" {folded} ")).into_owned(), folded, forms: None }
    }

    pub fn is_run(&self) -> bool {
        self.forms.is_none()
    }

    /// The first and the last term of each range in which its terms lie.
    pub fn ranges(&self) -> Vec<[String; 2]> {
        let Some(forms) = &self.forms else { return Vec::new() };
        let word = &self.folded;
        let itself = [word.clone(), word.clone()];
        match forms.may_continue {
            true => vec![[forms.start().into(), format!("{}{}", forms.start(), char::MAX)]],
            false if ends_in_digit(word) => vec![itself, [format!("{word}a"), format!("{word}{{")]],
            false => vec![itself],
        }
    }

    /// What one term is worth: 0 if it is another word.
    pub fn strength(&self, term: &str) -> f32 {
        let Some(Forms { singular, may_continue, stems }) = &self.forms else { return 0.0 };
        let is_related = || match term.strip_prefix(&self.folded) {
            // A number may have its unit attached.
            Some(rest) if ends_in_digit(&self.folded) => {
                rest.starts_with(|c: char| c.is_ascii_lowercase())
            }
            Some(_) => *may_continue,
            None => *may_continue && stems.fit(term),
        };
        match term.strip_prefix(singular.as_str()) {
            Some("") => 1.0,
            Some("s" | "x") if *may_continue => 1.0,
            _ if is_related() => RELATED_STRENGTH,
            _ => 0.0,
        }
    }

    pub fn occurrences(&self, terms: &str) -> Occurrences {
        let mut found = Occurrences::default();
        for at in self.finder.find_iter(terms.as_bytes()) {
            // The index tells only whether a passage has a run, and both ways must agree.
            if self.is_run() {
                return Occurrences { strength: 1.0, count: 1 };
            }
            found.add(self.strength(terms[at + 1..].split(' ').next().unwrap_or_default()));
        }
        found
    }
}

impl Forms {
    fn start(&self) -> &str {
        std::cmp::min_by_key(self.stems.start(), &self.singular, |start| start.len())
    }
}

fn ends_in_digit(word: &str) -> bool {
    word.ends_with(|last: char| last.is_ascii_digit())
}
