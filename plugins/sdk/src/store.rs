//! A SQLite connection of the call's own, and caches that outlast it, for a tool that needs `store`.
//! `wit/store.wit` has the whole contract.
//!
//! ```no_run
//! # use enclos_sdk::store;
//! // Empty again whenever the file has changed.
//! store::attach("cache", "words", &["/data/novel.txt"])?;
//! store::execute("create table if not exists cache.words(word)", &[])?;
//! let mut words = store::Packed::default();
//! words.text("whale");
//! store::execute_many("insert into cache.words values ($1)", &mut words)?;
//! let first = store::query("select count(*) from cache.words", &[], 1)?.next();
//! # enclos_sdk::Result::<()>::Ok(())
//! ```

use crate::database::{Error, Rows, Value};
use crate::host::store as host;

/// Attaches the cache `key` that is made from the files `sources`, which is empty if any of them has
/// changed. Gives false if what is written there will not outlast the call.
pub fn attach(schema: &str, key: &str, sources: &[impl AsRef<str>]) -> Result<bool, Error> {
    let sources = Vec::from_iter(sources.iter().map(|path| path.as_ref().to_owned()));
    Ok(host::attach(schema, key, &sources)?)
}

/// Attaches an empty schema that ends with the call.
pub fn attach_scratch(schema: &str) -> Result<(), Error> {
    Ok(host::attach_scratch(schema)?)
}

pub fn detach(schema: &str) -> Result<(), Error> {
    Ok(host::detach(schema)?)
}

/// Runs one statement with `params`, or several without any. Gives the rows that the last changed.
pub fn execute(sql: &str, params: &[Value]) -> Result<u64, Error> {
    Ok(host::execute(sql, params)?)
}

/// Runs one statement for each row of `values`, and empties that. It returns while the statement
/// runs, and the next use of the store reports its failure.
pub fn execute_many(sql: &str, values: &mut Packed) -> Result<(), Error> {
    let sent = host::execute_many(sql, &values.0);
    values.0.clear();
    Ok(sent?)
}

/// Starts one statement that only reads. The next use of the store ends its rows.
pub fn query(sql: &str, params: &[Value], batch_rows: u32) -> Result<Rows, Error> {
    Ok(Rows::new(host::query(sql, params, batch_rows)?))
}

/// Leaves a statement for the host to run if the call crashes, or meets its limit on time or memory.
/// An empty one clears the last.
pub fn on_crash(sql: &str, params: &[Value]) {
    host::on_crash(sql, params);
}

/// For each of up to 16,384 paths, a number that changes whenever the file does.
pub fn stamps(paths: &[String]) -> Vec<Option<u64>> {
    host::stamps(paths)
}

/// The parameters of many rows, one after the other. About 1 MiB at a time is quickest.
#[derive(Default)]
pub struct Packed(Vec<u8>);

impl Packed {
    #[inline]
    pub fn null(&mut self) {
        self.0.push(0);
    }

    #[inline]
    pub fn integer(&mut self, number: i64) {
        self.0.push(1);
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    #[inline]
    pub fn real(&mut self, number: f64) {
        self.0.push(2);
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        self.counted(3, text.as_bytes());
    }

    #[inline]
    pub fn blob(&mut self, bytes: &[u8]) {
        self.counted(4, bytes);
    }

    /// In bytes.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    fn counted(&mut self, kind: u8, bytes: &[u8]) {
        self.0.push(kind);
        self.0.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
        self.0.extend_from_slice(bytes);
    }
}
