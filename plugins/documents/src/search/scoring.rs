//! BM25, the same for passages from the index and for those read just now.

use super::word::Occurrences;
use std::cmp::Reverse;

// BM25's usual constants: how soon repeats stop counting, and how much length counts against them.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// What a word in the file's name or title adds, beside about 1 for a word in the passage.
const NAME_STRENGTH: f32 = 0.5;
/// How much more the words are worth in a row.
const PHRASE_FACTOR: f32 = 1.5;

/// A passage's length in bytes of terms, on a scale that fits six bits.
#[derive(Clone, Copy)]
pub struct Length(pub u8);

impl Length {
    pub const BITS: u32 = 6;
    const STEPS_TO_DOUBLE: f32 = 5.0;

    pub fn of(terms: &str) -> Self {
        let steps = ((terms.len() as f32).log2() * Self::STEPS_TO_DOUBLE).round();
        Self((steps as u8).min((1 << Self::BITS) - 1))
    }

    fn bytes(self) -> f32 {
        (f32::from(self.0) / Self::STEPS_TO_DOUBLE).exp2()
    }
}

/// All that was searched.
#[derive(Clone, Copy, Default)]
pub struct Corpus {
    pub passages: u64,
    pub bytes: u64,
}

impl Corpus {
    pub fn add(&mut self, other: Self) {
        *self = Self { passages: self.passages + other.passages, bytes: self.bytes + other.bytes };
    }

    /// The weight of a word that so many passages have.
    pub fn rarity(self, with_word: usize) -> f32 {
        ((self.passages as f32 + 1.0) / (with_word as f32 + 0.5)).ln()
    }

    pub fn relevance(self, Occurrences { strength, count }: Occurrences, length: Length) -> f32 {
        let relative_length = length.bytes() * self.passages as f32 / self.bytes as f32;
        strength * count as f32 * (K1 + 1.0) / (count as f32 + K1 * (1.0 - B + B * relative_length))
    }
}

/// A passage's merits, added up one word at a time.
#[derive(Clone, Copy, Default)]
pub struct Score {
    /// One bit for each word that it has.
    pub words: u64,
    pub in_text: f32,
    pub in_name: f32,
    pub has_phrase: bool,
}

impl Score {
    /// Less is better: first those that have every word, then by weight.
    pub fn order(self, words: usize) -> impl Ord + Copy {
        let factor = if self.has_phrase { PHRASE_FACTOR } else { 1.0 };
        let weight = self.in_text * factor + self.in_name * NAME_STRENGTH;
        // The bits of positive numbers are in the same order as the numbers.
        (self.words.count_ones() as usize != words, Reverse(weight.to_bits()))
    }
}
