//! The description of tables that `wit/database.wit` promises.

use super::tokens::Syntax;
use serde::{Deserialize, Serialize};

/// Counting this many rows takes a few hundredths of a second.
pub const MAX_COUNTED_ROWS: u64 = 100_000;

#[derive(Debug, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    /// The name as a query must spell it, where that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sql_name: Option<String>,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    pub columns: Vec<Column>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Table,
    View,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// The name as a query must spell it, where that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sql_name: Option<String>,
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nullable: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Description {
    #[serde(flatten)]
    pub table: Table,
    pub primary_key: Vec<String>,
    pub foreign_keys: Vec<ForeignKey>,
    pub indexes: Vec<Index>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    /// From the engine's statistics, for a table that is too large to count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimated_rows: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ForeignKey {
    pub columns: Vec<String>,
    pub table: String,
    pub references: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Index {
    pub name: String,
    pub columns: Vec<String>,
    pub unique: bool,
}

impl Table {
    /// Its name, and its spelling in a query.
    pub fn names(&self) -> (&str, &str) {
        (&self.name, self.sql_name.as_ref().unwrap_or(&self.name))
    }
}

impl Column {
    /// Its name, and its spelling in a query.
    pub fn names(&self) -> (&str, &str) {
        (&self.name, self.sql_name.as_ref().unwrap_or(&self.name))
    }
}

/// Counts up to one row more than [`MAX_COUNTED_ROWS`].
pub fn bounded_count(table: &str) -> String {
    format!("SELECT count(*) FROM (SELECT 1 FROM {table} LIMIT {}) AS head", MAX_COUNTED_ROWS + 1)
}

impl Description {
    /// Whether the statistics leave a chance that counting is cheap.
    pub fn may_be_small(&self) -> bool {
        self.estimated_rows.is_none_or(|rows| rows <= MAX_COUNTED_ROWS)
    }

    /// Takes the answer to [`bounded_count`], which shows any smaller estimate to be out of date.
    pub fn set_count(&mut self, rows: u64) {
        (self.rows, self.estimated_rows) =
            (Some(rows).filter(|rows| *rows <= MAX_COUNTED_ROWS), None);
    }
}

pub fn to_json(description: &impl Serialize) -> String {
    serde_json::to_string(description).expect("a description holds only strings and lists")
}

/// The item that `typed` names: exactly if possible, or else unquoted, or in another letter case.
pub fn find<'a, T>(
    typed: &str,
    syntax: &Syntax,
    items: &'a [T],
    names: impl Fn(&'a T) -> [&'a str; 2],
) -> Option<&'a T> {
    let unquoted: String = syntax.tokens(typed).map(|token| token.unquoted()).collect();
    let spellings = [typed, &unquoted];
    let first = |same: fn(&str, &str) -> bool| {
        spellings.iter().find_map(|spelling| {
            items.iter().find(|item| names(item).iter().any(|name| same(name, spelling)))
        })
    };
    first(|name, typed| name == typed)
        .or_else(|| first(|name, typed| name.to_lowercase() == typed.to_lowercase()))
}
