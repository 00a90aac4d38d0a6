//! Keeps the best of the passages that are read without the index, and ranks them with its own.

use super::fold::terms;
use super::index::Matches;
use super::query::Query;
use super::scoring::{Corpus, Length, Score};
use super::word::Occurrences;
use crate::extract::Position;
use enclos_sdk::database::Error;
use std::cell::OnceCell;
use std::rc::Rc;

/// Which words are rare is known only at the end, so this many more are kept than are wanted.
const SPARE: usize = 1000;

pub struct Source {
    pub path: String,
    pub version: u32,
    /// Its place in the order of the search.
    pub ordinal: u32,
    /// Known once it has been read, since its title counts too.
    pub in_name: OnceCell<Vec<Occurrences>>,
}

/// A passage to show.
pub struct Hit {
    pub path: String,
    pub version: u32,
    pub at: Position,
    pub place: String,
    pub text: String,
    /// One bit for each word that it has.
    pub words: u64,
}

struct Candidate {
    source: Rc<Source>,
    at: Position,
    place: String,
    text: String,
    length: Length,
    found: Vec<Occurrences>,
    has_phrase: bool,
}

pub struct Ranking<'q> {
    query: &'q Query,
    wanted: usize,
    candidates: Vec<Candidate>,
    corpus: Corpus,
    matches: usize,
    /// How many passages have each word.
    frequencies: Vec<usize>,
}

impl<'q> Ranking<'q> {
    pub fn new(query: &'q Query, wanted: usize) -> Self {
        let frequencies = vec![0; query.words.len()];
        Self {
            query,
            wanted,
            candidates: Vec::new(),
            corpus: Corpus::default(),
            matches: 0,
            frequencies,
        }
    }

    pub fn consider(&mut self, source: &Rc<Source>, at: Position, place: &str, text: &str) {
        let terms = terms(text);
        self.corpus.add(Corpus { passages: 1, bytes: terms.len() as u64 });
        let found = self.query.occurrences(&terms);
        for (frequency, word) in self.frequencies.iter_mut().zip(&found) {
            *frequency += usize::from(word.count > 0);
        }
        let has = |phrase: &String| terms.contains(phrase);
        if found.iter().all(|word| word.count == 0) || !self.query.quoted.iter().all(has) {
            return;
        }
        self.matches += 1;
        let (source, place, text) = (source.clone(), place.into(), text.into());
        let (length, has_phrase) = (Length::of(&terms), self.query.whole.as_ref().is_some_and(has));
        self.candidates.push(Candidate { source, at, place, text, length, found, has_phrase });
        if self.candidates.len() == 2 * (self.wanted + SPARE) {
            let rarities =
                Vec::from_iter(self.frequencies.iter().map(|with| self.corpus.rarity(*with)));
            self.candidates
                .sort_by_cached_key(|one| one.score(self.corpus, &rarities).order(rarities.len()));
            self.candidates.truncate(self.wanted + SPARE);
        }
    }

    /// What an index must count beside its own passages.
    pub fn statistics(&self) -> (Corpus, &[usize]) {
        (self.corpus, &self.frequencies)
    }

    /// How many passages match, and the wanted ones after the first `shown`. Equal ones stay in the
    /// order of the documents.
    pub fn finish(
        self,
        indexed: Option<Matches>,
        shown: usize,
    ) -> Result<(usize, Vec<Hit>), Error> {
        enum Entry<'a> {
            Read(&'a Candidate),
            Indexed(i64),
        }
        let indexed = indexed.unwrap_or_else(|| Matches {
            corpus: self.corpus,
            rarities: self.frequencies.iter().map(|with| self.corpus.rarity(*with)).collect(),
            passages: Vec::new(),
        });
        let total = self.matches + indexed.passages.len();
        let read = self.candidates.iter().map(|one| {
            (one.score(indexed.corpus, &indexed.rarities), one.source.ordinal, Entry::Read(one))
        });
        let known =
            indexed.passages.iter().map(|one| (one.score, one.ordinal, Entry::Indexed(one.id)));
        let mut all = Vec::from_iter(read.chain(known));
        let order = |(score, ordinal, entry): &(Score, u32, Entry)| {
            let within = match entry {
                Entry::Read(one) => (one.at.part, one.at.offset),
                Entry::Indexed(id) => (0, *id as u64),
            };
            (score.order(self.query.words.len()), *ordinal, within)
        };
        if all.len() > self.wanted {
            all.select_nth_unstable_by_key(self.wanted, order);
            all.truncate(self.wanted);
        }
        all.sort_unstable_by_key(order);
        let hits = all.iter().skip(shown).map(|(Score { words, .. }, _, entry)| match entry {
            Entry::Indexed(id) => Matches::hit(*id, *words),
            Entry::Read(Candidate { source, at, place, text, .. }) => Ok(Hit {
                path: source.path.clone(),
                version: source.version,
                at: *at,
                place: place.clone(),
                text: text.clone(),
                words: *words,
            }),
        });
        Ok((total, hits.collect::<Result<_, _>>()?))
    }
}

impl Candidate {
    fn score(&self, corpus: Corpus, rarities: &[f32]) -> Score {
        let mut score = Score { has_phrase: self.has_phrase, ..Score::default() };
        for (index, (found, rarity)) in self.found.iter().zip(rarities).enumerate() {
            score.words |= u64::from(found.count > 0) << index;
            score.in_text += rarity * corpus.relevance(*found, self.length);
            score.in_name +=
                self.source.in_name.get().map_or(0.0, |name| rarity * name[index].strength);
        }
        score
    }
}
