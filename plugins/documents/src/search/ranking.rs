//! Keeps the best passages: those with every word, then those with the rarest words.

use super::query::{Match, Query};
use crate::extract::Position;
use std::rc::Rc;

/// Which words are rare is known only at the end, so this many more are kept than are wanted.
const SPARE: usize = 1000;
/// What a word in the file's name adds, beside 1 for a word in the passage.
const NAME_STRENGTH: f32 = 0.3;
/// How much more the words are worth in a row.
const PHRASE_FACTOR: f32 = 1.5;

pub struct Source {
    pub path: String,
    pub version: u32,
    pub in_name: Option<Match>,
}

pub struct Hit {
    pub source: Rc<Source>,
    pub at: Position,
    pub place: String,
    pub text: String,
    pub found: Match,
}

pub struct Ranking<'q> {
    query: &'q Query,
    kept: usize,
    hits: Vec<Hit>,
    passages: usize,
    matches: usize,
    /// How many passages have each word.
    frequencies: Vec<usize>,
}

impl<'q> Ranking<'q> {
    pub fn new(query: &'q Query, wanted: usize) -> Self {
        let frequencies = vec![0; query.words().len()];
        Self { query, kept: wanted + SPARE, hits: Vec::new(), passages: 0, matches: 0, frequencies }
    }

    pub fn query(&self) -> &Query {
        self.query
    }

    /// How many passages have any of the words.
    pub fn matches(&self) -> usize {
        self.matches
    }

    pub fn consider(&mut self, source: &Rc<Source>, at: Position, place: &str, text: &str) {
        self.passages += 1;
        let Some(found) = self.query.find(text) else { return };
        self.matches += 1;
        for (frequency, strength) in self.frequencies.iter_mut().zip(&found.strengths) {
            *frequency += usize::from(*strength > 0.0);
        }
        let (source, place, text) = (source.clone(), place.into(), text.into());
        self.hits.push(Hit { source, at, place, text, found });
        if self.hits.len() == 2 * self.kept {
            self.sort();
            self.hits.truncate(self.kept);
        }
    }

    /// Best first. Equal ones stay in the order of the documents.
    pub fn best(mut self) -> Vec<Hit> {
        self.sort();
        self.hits
    }

    fn sort(&mut self) {
        // As in BM25.
        let rarity = |with: &usize| ((self.passages as f32 + 1.0) / (*with as f32 + 0.5)).ln();
        let weights = Vec::from_iter(self.frequencies.iter().map(rarity));
        let weigh = |found: &Match| -> f32 {
            found.strengths.iter().zip(&weights).map(|(strength, weight)| strength * weight).sum()
        };
        self.hits.sort_by_cached_key(|Hit { found, source, .. }| {
            let score = weigh(found) * if found.has_phrase { PHRASE_FACTOR } else { 1.0 }
                + source.in_name.as_ref().map_or(0.0, weigh) * NAME_STRENGTH;
            // The bits of positive numbers are in the same order as the numbers.
            (found.strengths.contains(&0.0), std::cmp::Reverse(score.to_bits()))
        });
    }
}
