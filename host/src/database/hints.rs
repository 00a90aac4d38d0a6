//! Tells a model what it may have meant. Only visible tables are ever passed in.

use super::Error;
use super::schema::Table;
use super::tokens::Syntax;
use crate::suggest::near_names;
use crate::text::one_line;
use std::collections::{BTreeMap, HashSet};

/// With no near name, this many names are listed.
const MAX_LISTED: usize = 40;

/// Comparing names takes time in the product of their lengths.
const MAX_NAME_BYTES: usize = 256;

/// Names, each with its spelling in a query.
type Known<'a> = BTreeMap<&'a str, &'a str>;

/// A name that the engine did not know, without its qualifier.
pub enum Unknown {
    Table(String),
    Column(String),
}

impl Unknown {
    /// The engine's `error`, followed by the likely names.
    pub fn explain(&self, error: &Error, sql: &str, syntax: &Syntax, tables: &[Table]) -> Error {
        let hint = match self {
            Self::Table(typed) => hint(typed, "tables", tables.iter().map(Table::names).collect()),
            Self::Column(typed) => hint(typed, "columns", columns_in(sql, syntax, tables)),
        };
        Error::Invalid(format!("{error}{hint}"))
    }
}

/// `known` gives each table's name, and its spelling in a query.
pub fn no_such_table<'a>(typed: &str, known: impl Iterator<Item = (&'a str, &'a str)>) -> Error {
    let hint = hint(typed, "tables", known.collect());
    Error::Invalid(format!("no such table: {}{hint}", one_line(typed)))
}

/// The columns of the tables that `sql` mentions.
fn columns_in<'a>(sql: &str, syntax: &Syntax, tables: &'a [Table]) -> Known<'a> {
    let words: HashSet<String> =
        syntax.code(sql).map(|token| token.unquoted().to_lowercase()).collect();
    let mentioned = tables.iter().filter(|table| {
        let name = table.name.to_lowercase();
        words.contains(&name) || words.contains(unqualified(&name))
    });
    mentioned.flat_map(|table| &table.columns).map(|column| column.names()).collect()
}

pub fn unqualified(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn hint(typed: &str, plural: &str, known: Known<'_>) -> String {
    if typed.len() > MAX_NAME_BYTES {
        return String::new();
    }
    // The right name in another schema or letter case is nearer than any misspelling.
    let same = known.keys().filter(|name| unqualified(name).eq_ignore_ascii_case(typed));
    let mut near: Vec<String> = same.map(|name| name.to_string()).take(MAX_LISTED).collect();
    if near.is_empty() {
        near = near_names(typed, known.keys());
    }
    let list = |spellings: Vec<&str>| one_line(&spellings.join(", "));
    if !near.is_empty() {
        format!("; did you mean {}?", list(near.iter().map(|name| known[name.as_str()]).collect()))
    } else if (1..=MAX_LISTED).contains(&known.len()) {
        format!("; the {plural} are {}", list(known.into_values().collect()))
    } else {
        String::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn missing(typed: &str, known: &[(&str, &str)]) -> String {
        no_such_table(typed, known.iter().copied()).to_string()
    }

    #[test]
    fn the_same_name_comes_before_a_near_one_and_is_spelt_for_a_query() {
        let known = [("goal", "goal"), ("sales.Goals", "sales.\"Goals\"")];
        assert_eq!(missing("goals", &known), "no such table: goals; did you mean sales.\"Goals\"?");
        assert_eq!(missing("gaol", &known), "no such table: gaol; did you mean goal?");
        assert_eq!(missing("x", &known), "no such table: x; the tables are goal, sales.\"Goals\"");
        assert_eq!(missing("x", &[]), "no such table: x");
    }

    #[test]
    fn no_name_breaks_the_line() {
        for character in ['\n', '\r', '\u{85}', '\u{2028}', '\u{1b}'] {
            let name = format!("orders{character}forged");
            for typed in ["x", "orders", &name] {
                let message = missing(typed, &[(&name, &name)]);
                assert!(message.contains("forged") && !message.contains(character), "{message:?}");
            }
        }
    }
}
