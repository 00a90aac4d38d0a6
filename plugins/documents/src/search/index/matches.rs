//! Scores the indexed passages that have a search's words.

use super::{Index, NUMBER_BITS, ROWS_PER_BATCH, STRETCH_SHIFT, Stretch, integer, out_of_step};
use crate::extract::Position;
use crate::search::query::Query;
use crate::search::ranking::Hit;
use crate::search::scoring::{Corpus, Length, Score};
use crate::search::word::{Occurrences, Word};
use enclos_sdk::database::{Error, Value};
use enclos_sdk::{serde_json::json, store};
use std::collections::HashMap;

/// Of a term that occurs more often than this, only the passages are fetched and not the count in
/// each. It weighs next to nothing anyway.
const MAX_COUNTED_OCCURRENCES: i64 = 100_000;

pub struct Match {
    pub id: i64,
    pub ordinal: u32,
    pub score: Score,
}

pub struct Matches {
    /// With the passages that were read without the index.
    pub corpus: Corpus,
    pub rarities: Vec<f32>,
    pub passages: Vec<Match>,
}

impl Index {
    /// `others` are the statistics of the passages that were read without the index. This opens a
    /// transaction, so that no other call can remove what it found.
    pub fn search(&self, query: &Query, others: (Corpus, &[usize])) -> Result<Matches, Error> {
        store::execute("begin", &[])?;
        let sql = "select count(*) from json_each($1) cross join stretches s on s.id = value";
        if integer(sql, &[self.ids()])? as usize != self.scope.len() {
            return Err(out_of_step());
        }
        let mut corpus = self.corpus;
        corpus.add(others.0);

        let mut scores: HashMap<i64, Score> = HashMap::new();
        let mut in_names: HashMap<i64, f32> = HashMap::new();
        let mut rarities = Vec::new();
        for (index, (word, with_word)) in query.words.iter().zip(others.1).enumerate() {
            let found = self.occurrences(word)?;
            let rarity =
                corpus.rarity(with_word + found.keys().filter(|id| !is_name(**id)).count());
            for (id, occurrences) in found {
                if is_name(id) {
                    *in_names.entry(id >> STRETCH_SHIFT).or_default() +=
                        rarity * occurrences.strength;
                    continue;
                }
                let (score, length) =
                    (scores.entry(id).or_default(), id & ((1 << Length::BITS) - 1));
                score.words |= 1 << index;
                score.in_text += rarity * corpus.relevance(occurrences, Length(length as u8));
            }
            rarities.push(rarity);
        }
        for phrase in &query.quoted {
            let with_phrase = passages_with(phrase)?;
            scores.retain(|id, _| with_phrase.binary_search(id).is_ok());
        }
        for id in query.whole.as_deref().map_or(Ok(Vec::new()), passages_with)? {
            scores.entry(id).and_modify(|score| score.has_phrase = true);
        }
        let passages = scores.into_iter().map(|(id, score)| {
            let stretch = id >> STRETCH_SHIFT;
            let in_name = in_names.get(&stretch).copied().unwrap_or_default();
            Match { id, ordinal: self.scope[&stretch], score: Score { in_name, ..score } }
        });
        Ok(Matches { corpus, rarities, passages: passages.collect() })
    }

    /// By passage, within the scope.
    fn occurrences(&self, word: &Word) -> Result<HashMap<i64, Occurrences>, Error> {
        let mut found: HashMap<i64, Occurrences> = HashMap::new();
        let mut add = |id: i64, strength| {
            if self.scope.contains_key(&(id >> STRETCH_SHIFT)) {
                found.entry(id).or_default().add(strength);
            }
        };
        let mut uncounted = Vec::from_iter(word.is_run().then(|| (word.folded.clone(), 1.0)));
        let (mut terms, mut strengths) = (Vec::new(), Vec::new());
        for range in word.ranges() {
            let sql = "select term, cnt from vocabulary where term >= $1 and term <= $2";
            for row in store::query(sql, &range.map(Value::from), ROWS_PER_BATCH)? {
                let row = row?;
                let [Value::Text(term), Value::Integer(count)] = row.values() else { continue };
                match word.strength(term) {
                    0.0 => {}
                    strength if *count > MAX_COUNTED_OCCURRENCES => {
                        uncounted.push((term.clone(), strength))
                    }
                    strength => {
                        terms.push(term.clone());
                        strengths.push(strength);
                    }
                }
            }
        }
        let sql = "select (select group_concat(doc) from occurrences where term = value) from json_each($1)";
        let rows = store::query(sql, &[json!(terms).to_string().into()], ROWS_PER_BATCH)?;
        for (row, strength) in rows.zip(strengths) {
            ids(row?.values()).for_each(|id| add(id, strength));
        }
        for (phrase, strength) in uncounted {
            passages_with(&phrase)?.into_iter().for_each(|id| add(id, strength));
        }
        Ok(found)
    }
}

impl Matches {
    pub fn hit(id: i64, words: u64) -> Result<Hit, Error> {
        let sql = format!(
            "select path, about, part, offset, place, text from passages p, stretches s
            where p.id = $1 and s.id = $1 >> {STRETCH_SHIFT}"
        );
        let row = store::query(&sql, &[id.into()], 2)?.next().ok_or_else(out_of_step)??;
        use Value::{Blob, Integer, Text};
        let [Text(path), Blob(about), Integer(part), Integer(offset), Text(place), Text(text)] =
            row.values()
        else {
            return Err(out_of_step());
        };
        let (at, version) = (
            Position { part: *part as u64, offset: *offset as u64 },
            Stretch::decode(about)?.version,
        );
        Ok(Hit { path: path.clone(), version, at, place: place.clone(), text: text.clone(), words })
    }
}

/// In order. A folded phrase holds no quote, so it stays a phrase.
fn passages_with(phrase: &str) -> Result<Vec<i64>, Error> {
    let sql = "select group_concat(rowid) from words where words match $1";
    let row = store::query(sql, &[format!("\"{phrase}\"").into()], 2)?
        .next()
        .ok_or_else(out_of_step)??;
    let mut ids = Vec::from_iter(ids(row.values()));
    ids.sort_unstable();
    Ok(ids)
}

/// One text of many numbers crosses from the store much faster than as many rows.
fn ids(row: &[Value]) -> impl Iterator<Item = i64> {
    let list = if let [Value::Text(list)] = row { list } else { "" };
    list.split(',').filter_map(|id| id.parse().ok())
}

fn is_name(id: i64) -> bool {
    (id >> Length::BITS) & ((1 << NUMBER_BITS) - 1) == 0
}
