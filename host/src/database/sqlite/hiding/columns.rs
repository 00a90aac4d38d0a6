//! Hidden columns: where their values are stored, and what else would give them away.

use crate::database::sqlite::SYNTAX;
use crate::database::sqlite::authorizer::is_among;
use crate::database::sqlite::catalog::{Catalog, Kind, Object, pragma, text};
use crate::database::sqlite::definition::Definition;
use crate::database::sqlite::error::Error;
use crate::suggest::near_names;
use crate::text::one_line;
use rusqlite::Connection;

/// What `table_xinfo` says of a column that is generated on each read, and of one that is stored.
const COMPUTED: i64 = 2;
const GENERATED_AND_STORED: i64 = 3;

/// The hidden columns of one table.
pub struct HiddenColumns {
    pub table: String,
    pub root_page: i64,
    /// With the columns that are generated from them.
    pub names: Vec<String>,
    /// Their places in the table's records.
    pub places: Vec<i64>,
    /// The root pages of the indexes whose contents or order depend on them.
    pub indexes: Vec<i64>,
}

struct Column {
    name: String,
    is_key: bool,
    kind: i64,
}

/// The table and the column that an entry names. A table that has the whole as its name comes first.
pub fn split_entry<'a>(entry: &'a str, catalog: &'a Catalog) -> Option<(&'a Object, &'a str)> {
    let mut dots = entry.match_indices('.').filter(|_| catalog.get(entry).is_none());
    dots.find_map(|(at, _)| Some((catalog.get(&entry[..at])?, &entry[at + 1..])))
}

impl HiddenColumns {
    pub fn work_out(
        connection: &Connection,
        catalog: &Catalog,
        table: &Object,
        entries: &[&str],
    ) -> Result<Self, Error> {
        let columns = pragma(connection, "table_xinfo", &table.name, |row| {
            Ok(Column { name: text(row, 1)?, is_key: row.get::<_, i64>(5)? > 0, kind: row.get(6)? })
        })?;
        entries.iter().try_for_each(|entry| check_entry(table, entry, &columns))?;
        let names = with_generated(table, entries, &columns);

        // Only a table without row ids has a layout of its own, with its key first.
        let mut stored = pragma(connection, "index_xinfo", &table.name, |row| text(row, 2))?;
        if stored.is_empty() {
            let columns = columns.into_iter().filter(|column| column.kind != COMPUTED);
            stored.extend(columns.map(|column| column.name));
        }
        let places = (0..).zip(&stored).filter(|(_, name)| is_among(name, &names));
        let places = places.map(|(place, _)| place).collect();

        let mut indexes = Vec::new();
        let is_own_index = |object: &&Object| {
            object.kind == Kind::Index && object.table.eq_ignore_ascii_case(&table.name)
        };
        for index in catalog.objects().iter().filter(is_own_index) {
            let keys = pragma(connection, "index_info", &index.name, |row| text(row, 2))?;
            if keys.iter().any(|key| is_among(key, &names)) || mentions(&index.sql, &names) {
                indexes.push(index.root_page);
            }
        }
        Ok(Self { table: table.name.clone(), root_page: table.root_page, names, places, indexes })
    }
}

fn with_generated(table: &Object, entries: &[&str], columns: &[Column]) -> Vec<String> {
    let definition = Definition::parse(&table.sql);
    let mut names = Vec::from_iter(entries.iter().map(|entry| entry.to_string()));
    while let Some(generated) = columns.iter().find(|column| {
        matches!(column.kind, COMPUTED | GENERATED_AND_STORED)
            && !is_among(&column.name, &names)
            && mentions(definition.text_of(&column.name), &names)
    }) {
        names.push(generated.name.clone());
    }
    names
}

/// Looks from the first parenthesis on, where a column's or an index's expressions are.
fn mentions(sql: &str, names: &[String]) -> bool {
    let mut tokens = SYNTAX.code(sql).skip_while(|token| !token.is("("));
    tokens.any(|token| is_among(&token.unquoted(), names))
}

fn check_entry(table: &Object, name: &str, columns: &[Column]) -> Result<(), Error> {
    let cause = match columns.iter().find(|column| column.name.eq_ignore_ascii_case(name)) {
        _ if table.kind != Kind::Table => {
            "is not in an ordinary table\n  help: hide what it comes from, or the whole table"
                .into()
        }
        Some(Column { is_key: true, .. }) => {
            "is in the primary key, which orders the rows\n  help: hide the whole table".into()
        }
        Some(Column { kind: COMPUTED, .. }) => {
            "is computed\n  help: hide a column that it is computed from".into()
        }
        Some(_) => return Ok(()),
        None => match near_names(name, columns.iter().map(|column| &column.name)).first() {
            Some(near) => {
                format!("matches no column\n  help: did you mean \"{}\"?", one_line(near))
            }
            None => "matches no column".into(),
        },
    };
    Err(super::bad_entry(&format!("{}.{name}", table.name), &cause))
}
