//! Tells a model what it may have meant. Only visible tables are ever passed in.

use super::schema::Table;
use super::{Engine, Error, tokens};
use crate::suggest::near_names;
use std::collections::{BTreeSet, HashSet};

/// With no near name, this many names are listed.
const MAX_LISTED: usize = 40;

/// Comparing names takes time in the product of their lengths.
const MAX_NAME_BYTES: usize = 256;

/// A name that the engine did not know, without its qualifier.
pub enum Unknown {
    Table(String),
    Column(String),
}

impl Unknown {
    /// The engine's `message`, followed by the likely names.
    pub fn explain(&self, message: &str, sql: &str, engine: Engine, tables: &[Table]) -> Error {
        let hint = match self {
            Self::Table(typed) => {
                let names = tables.iter().map(|table| table.name.as_str());
                hint(typed, "tables", names.collect(), engine)
            }
            Self::Column(typed) => hint(typed, "columns", columns_in(sql, engine, tables), engine),
        };
        Error::Invalid(format!("{message}{hint}"))
    }
}

pub fn no_such_table<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let hint = hint(typed, "tables", known.collect(), Engine::Sqlite);
    Error::Invalid(format!("no such table: {typed}{hint}"))
}

/// The columns of the tables that `sql` mentions.
fn columns_in<'a>(sql: &str, engine: Engine, tables: &'a [Table]) -> BTreeSet<&'a str> {
    let words: HashSet<String> =
        tokens::code(sql, engine).map(|token| token.unquoted().to_lowercase()).collect();
    let mentioned = tables.iter().filter(|table| {
        let name = table.name.to_lowercase();
        words.contains(&name) || words.contains(unqualified(&name))
    });
    mentioned.flat_map(|table| &table.columns).map(|column| column.name.as_str()).collect()
}

pub fn unqualified(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn hint(typed: &str, plural: &str, known: BTreeSet<&str>, engine: Engine) -> String {
    if typed.len() > MAX_NAME_BYTES {
        return String::new();
    }
    // The right name in another schema or letter case is nearer than any misspelling.
    let same = known.iter().filter(|name| unqualified(name).eq_ignore_ascii_case(typed));
    let mut near: Vec<String> = same.map(|name| name.to_string()).take(MAX_LISTED).collect();
    if near.is_empty() {
        near = near_names(typed, &known);
    }
    let list = |names: Vec<&str>| {
        Vec::from_iter(names.iter().map(|name| as_written(name, engine))).join(", ")
    };
    if !near.is_empty() {
        format!("; did you mean {}?", list(near.iter().map(String::as_str).collect()))
    } else if (1..=MAX_LISTED).contains(&known.len()) {
        format!("; the {plural} are {}", list(known.into_iter().collect()))
    } else {
        String::new()
    }
}

/// `name` as a query has to spell it.
fn as_written(name: &str, engine: Engine) -> String {
    let written = |part: &str| {
        let plain = part.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            && !part.starts_with(|first: char| first.is_ascii_digit())
            && (engine == Engine::Sqlite
                || !part.chars().any(|letter| letter.is_ascii_uppercase()));
        if plain { part.to_owned() } else { tokens::quote(part) }
    };
    match (engine, name.split_once('.')) {
        (Engine::Postgres, Some((schema, name))) => {
            format!("{}.{}", written(schema), written(name))
        }
        _ => written(name),
    }
}
