//! The documents' passages and their terms, kept in the store.
//!
//! A document is stored as a chain of stretches, each of which starts where the last one ends. So a
//! long one can be read over several calls, and calls that read it at once cannot mix their rows.
//! A search sees only the stretches that it has just checked against their files.

mod matches;
mod writer;

pub use matches::Matches;
pub use writer::Writer;

use super::scoring::{Corpus, Length};
use crate::extract::Position;
use enclos_sdk::database::{Error, ErrorKind, Value};
use enclos_sdk::{data, serde_json::json, store};
use std::collections::HashMap;

const SCHEMA: &str = "
    create table if not exists kept.stretches(id integer primary key autoincrement, path, stamp, about, unique (path, stamp, about));
    create table if not exists kept.passages(id integer primary key, part, offset, place, text);
    create virtual table if not exists kept.words using fts5(terms, content = '', contentless_delete = 1, tokenize = ascii);
    create virtual table temp.vocabulary using fts5vocab(kept, words, row);
    create virtual table temp.occurrences using fts5vocab(kept, words, instance)";

/// A passage's id is its stretch's, then its number there, then its length. Number 0 holds the
/// document's name and title.
const NUMBER_BITS: u32 = 14;
const STRETCH_SHIFT: u32 = NUMBER_BITS + Length::BITS;

const ROWS_PER_BATCH: u32 = 4096;

/// What is known of a stretch besides its passages.
#[data]
#[derive(Clone, Default)]
pub struct Stretch {
    /// The file's, for `read_document`'s cursors.
    pub version: u32,
    pub start: (u64, u64),
    /// `None` if the document ends here.
    pub end: Option<(u64, u64)>,
    pub passages: u64,
    pub bytes: u64,
    /// Why some or all of it cannot be searched.
    pub problem: Option<String>,
    /// Whether the problem ended the reading.
    pub has_failed: bool,
    /// If the reader crashed or stalled here: the milliseconds that its call had.
    pub failed_within: Option<u64>,
}

impl Stretch {
    fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("it is plain data")
    }

    fn decode(bytes: &[u8]) -> Result<Self, Error> {
        postcard::from_bytes(bytes).map_err(|_| out_of_step())
    }
}

pub fn pair(at: Position) -> (u64, u64) {
    (at.part, at.offset)
}

/// What the index has of a file as it is now.
pub struct Known {
    pub stamp: i64,
    pub stretches: Vec<(i64, Stretch)>,
}

/// The part of the index that one search covers.
pub struct Index {
    /// The id of each stretch, and its place in the order of the search.
    scope: HashMap<i64, u32>,
    corpus: Corpus,
    /// What was stored after this one belongs to calls that may still be running.
    newest: i64,
}

impl Index {
    /// Fails if nothing would be kept, since reading the documents is then quicker.
    pub fn attach() -> Result<(), Error> {
        if !store::attach("kept", "index", &[""; 0])? {
            return Err(Error { kind: ErrorKind::Unavailable, message: "no store".into() });
        }
        store::execute(SCHEMA, &[]).map(drop)
    }

    pub fn open() -> Result<Self, Error> {
        let newest = integer("select coalesce(max(id), 0) from stretches", &[])?;
        Ok(Self { scope: HashMap::new(), corpus: Corpus::default(), newest })
    }

    /// `None` for a file that cannot be read.
    pub fn look_up(&self, paths: &[String]) -> Result<Vec<Option<Known>>, Error> {
        let known = |stamp: u64| Known { stamp: stamp as i64, stretches: Vec::new() };
        let mut all =
            Vec::from_iter(store::stamps(paths).into_iter().map(|stamp| stamp.map(known)));
        let sql = "select key, stamp, s.id, about from json_each($1) cross join stretches s on s.path = value";
        for row in store::query(sql, &[json!(paths).to_string().into()], ROWS_PER_BATCH)? {
            if let [
                Value::Integer(index),
                Value::Integer(stamp),
                Value::Integer(id),
                Value::Blob(about),
            ] = row?.values()
                && let Some(Some(known)) = all.get_mut(*index as usize)
                && known.stamp == *stamp
            {
                known.stretches.push((*id, Stretch::decode(about)?));
            }
        }
        Ok(all)
    }

    pub fn include(&mut self, id: i64, stretch: &Stretch, ordinal: u32) {
        self.scope.insert(id, ordinal);
        self.corpus.add(Corpus { passages: stretch.passages, bytes: stretch.bytes });
    }

    /// Call this once all of `root` has been searched. What it lacked is deleted or hidden now.
    pub fn forget_others(&self, root: &str) -> Result<(), Error> {
        let folder = root.trim_end_matches('/');
        // '0' follows '/'.
        let range = [format!("{folder}/").into(), format!("{folder}0").into()];
        let count =
            integer("select count(*) from stretches where path > $1 and path < $2", &range)?;
        if count as usize <= self.scope.len() {
            return Ok(());
        }
        let others = "from stretches where path > $1 and path < $2 and id <= $3 and path not in
            (select s.path from json_each($4) cross join stretches s on s.id = value)";
        let params = [&range[..], &[self.newest.into(), self.ids()]].concat();
        if integer(&format!("select count(*) {others}"), &params)? > 0 {
            writer::prepare_deleting()?;
            store::execute(&format!("delete {others}"), &params)?;
        }
        Ok(())
    }

    fn ids(&self) -> Value {
        json!(Vec::from_iter(self.scope.keys())).to_string().into()
    }
}

fn integer(sql: &str, params: &[Value]) -> Result<i64, Error> {
    match store::query(sql, params, 2)?.next().transpose()?.as_ref().map(|row| row.values()) {
        Some([Value::Integer(number)]) => Ok(*number),
        _ => Err(out_of_step()),
    }
}

fn out_of_step() -> Error {
    Error {
        kind: ErrorKind::Unavailable,
        message: "the index has changed during the search".into(),
    }
}
