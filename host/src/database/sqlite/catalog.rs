//! What `sqlite_schema` holds.

use super::SYNTAX;
use crate::database::tokens;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};
use std::collections::HashMap;

/// The endings of the tables in which full-text and R-tree tables keep their data.
const SHADOW_SUFFIXES: &[&str] = &[
    "config", "content", "data", "docsize", "idx", "node", "parent", "rowid", "segdir", "segments",
    "stat",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Table,
    View,
    Virtual,
    /// SQLite's own, or the storage of a virtual table.
    Internal,
    Index,
    Trigger,
}

pub struct Object {
    pub kind: Kind,
    pub name: String,
    /// The table that an index or a trigger belongs to; otherwise the object's own name.
    pub table: String,
    pub root_page: i64,
    pub sql: String,
}

impl Object {
    /// A virtual table's module, in lower case, and the tokens after it.
    pub fn module(&self) -> (String, Vec<tokens::Token<'_>>) {
        let mut rest = SYNTAX.code(&self.sql).skip_while(|token| !token.is("using")).skip(1);
        let module = rest.next().map(|token| token.unquoted().to_ascii_lowercase());
        (module.unwrap_or_default(), rest.collect())
    }
}

pub struct Catalog {
    objects: Vec<Object>,
    /// By name in lower case. Triggers have names of their own, and are left out.
    positions: HashMap<String, usize>,
}

impl Catalog {
    pub fn read(connection: &Connection) -> rusqlite::Result<Self> {
        let mut statement = connection.prepare(
            "SELECT type, name, tbl_name, rootpage, sql FROM sqlite_schema ORDER BY name",
        )?;
        let objects = statement.query_map([], |row| {
            let (name, root_page) = (text(row, 1)?, row.get::<_, Option<i64>>(3)?.unwrap_or(0));
            let kind = match text(row, 0)?.as_str() {
                "view" => Kind::View,
                "index" => Kind::Index,
                "trigger" => Kind::Trigger,
                _ if name.to_ascii_lowercase().starts_with("sqlite_") => Kind::Internal,
                _ if root_page == 0 => Kind::Virtual,
                _ => Kind::Table,
            };
            Ok(Object { kind, name, table: text(row, 2)?, root_page, sql: text(row, 4)? })
        })?;
        let objects: Vec<Object> = objects.collect::<Result<_, _>>()?;
        let named = objects.iter().enumerate().filter(|(_, object)| object.kind != Kind::Trigger);
        let positions = named.map(|(at, object)| (object.name.to_ascii_lowercase(), at)).collect();

        let mut catalog = Self { objects, positions };
        for at in 0..catalog.objects.len() {
            if catalog.is_shadow(&catalog.objects[at]) {
                catalog.objects[at].kind = Kind::Internal;
            }
        }
        Ok(catalog)
    }

    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    pub fn get(&self, name: &str) -> Option<&Object> {
        self.positions.get(&name.to_ascii_lowercase()).map(|at| &self.objects[*at])
    }

    fn is_shadow(&self, object: &Object) -> bool {
        object.kind == Kind::Table
            && object.name.rsplit_once('_').is_some_and(|(owner, suffix)| {
                super::authorizer::is_among(suffix, SHADOW_SUFFIXES)
                    && self.get(owner).is_some_and(|owner| owner.kind == Kind::Virtual)
            })
    }
}

pub fn pragma<T>(
    connection: &Connection,
    name: &str,
    subject: &str,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    let mut statement =
        connection.prepare(&format!("PRAGMA {name}({})", tokens::quote(subject)))?;
    statement.query_map([], read)?.collect()
}

/// A cell of schema text, which need not be UTF-8. NULL is empty.
pub fn text(row: &Row<'_>, column: usize) -> rusqlite::Result<String> {
    Ok(match row.get_ref(column)? {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
        _ => String::new(),
    })
}
