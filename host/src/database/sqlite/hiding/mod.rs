//! Hidden tables and columns. The authorizer is not asked about a column that only `USING` or a
//! natural join reads, so each compiled statement is checked against what is listed here.

mod columns;
mod program;

use super::SYNTAX;
use super::authorizer::{is_among, reads_hidden, reads_hidden_column};
use super::catalog::{Catalog, Kind, Object};
use super::error::Error;
use crate::database;
use crate::database::tokens::quote;
use crate::suggest::near_names;
use crate::text::one_line;
use columns::{HiddenColumns, split_entry};
use program::Program;
use rusqlite::Connection;
use std::collections::HashSet;

/// Table-valued functions that read nothing but their arguments.
const PURE_FUNCTIONS: [&str; 4] = ["json_each", "json_tree", "jsonb_each", "jsonb_tree"];

#[derive(Default)]
pub struct Readable {
    root_pages: HashSet<i64>,
    virtual_tables: HashSet<String>,
    columns: Vec<HiddenColumns>,
}

impl Readable {
    pub fn work_out(
        connection: &Connection,
        catalog: &Catalog,
        hide: &[String],
    ) -> Result<Self, Error> {
        // Also while serving: a hidden table that has been renamed must not come into view.
        let mut tables = hide.iter().filter(|entry| split_entry(entry, catalog).is_none());
        tables.try_for_each(|name| check_entry(name, catalog))?;
        let columns = Vec::from_iter(hide.iter().filter_map(|entry| split_entry(entry, catalog)));

        let mut readable = Self::default();
        for object in catalog.objects() {
            let own = columns.iter().filter(|(table, _)| std::ptr::eq(*table, object));
            let names = Vec::from_iter(own.map(|(_, name)| *name));
            if !names.is_empty() {
                readable
                    .columns
                    .push(HiddenColumns::work_out(connection, catalog, object, &names)?);
            }
            let table = catalog.get(&object.table).filter(|table| table.kind == Kind::Table);
            if matches!(object.kind, Kind::Table | Kind::Index)
                && table.is_some_and(|table| !is_hidden(table, catalog, hide))
            {
                readable.root_pages.insert(object.root_page);
            }
        }
        for function in PURE_FUNCTIONS {
            readable.admit(connection, &format!("{function}('[]')"), catalog.get(function))?;
        }
        readable.admit_virtual_tables(connection, catalog, hide)?;
        Ok(readable)
    }

    /// Why `sql`, which is one statement and not an `EXPLAIN`, may not run.
    pub fn denial(
        &self,
        connection: &Connection,
        sql: &str,
    ) -> rusqlite::Result<Option<database::Error>> {
        let program = Program::of(connection, sql)?;
        let is_listed =
            |tree: &program::Tree| tree.database == 0 && self.root_pages.contains(&tree.root_page);
        if !program.trees.iter().all(is_listed)
            || !program.virtual_tables.iter().all(|address| self.virtual_tables.contains(address))
        {
            return Ok(Some(reads_hidden()));
        }
        for (hidden, tree) in self
            .columns
            .iter()
            .flat_map(|hidden| program.trees.iter().map(move |tree| (hidden, tree)))
        {
            if tree.root_page == hidden.root_page
                && hidden.places.iter().any(|place| program.reads_field(tree, *place))
            {
                return Ok(Some(reads_hidden_column()));
            }
            if hidden.indexes.contains(&tree.root_page) && !program.only_counts(tree) {
                return Ok(Some(database::Error::Refused(format!(
                    "refused: the query would use an index on a hidden column; \
                     write NOT INDEXED after {} and its alias",
                    one_line(&hidden.table)
                ))));
            }
        }
        Ok(None)
    }

    /// Whether all of a table or view can be read. One that does not compile cannot.
    fn covers_table(&self, connection: &Connection, name: &str) -> Result<bool, Error> {
        let denial = self.denial(connection, &format!("SELECT * FROM {}", quote(name)));
        unless_broken(denial.map(|denial| denial.is_none()))
    }

    pub fn shows(&self, connection: &Connection, table: &Object) -> Result<bool, Error> {
        match table.kind {
            Kind::Table => Ok(self.root_pages.contains(&table.root_page)),
            _ => self.covers_table(connection, &table.name),
        }
    }

    pub fn hides_column(&self, table: &Object, column: &str) -> bool {
        self.columns
            .iter()
            .any(|hidden| hidden.table == table.name && is_among(column, &hidden.names))
    }

    pub fn hides_index(&self, index: &Object) -> bool {
        self.columns.iter().any(|hidden| hidden.indexes.contains(&index.root_page))
    }

    /// Admits each virtual table once all that it draws on is readable.
    fn admit_virtual_tables(
        &mut self,
        connection: &Connection,
        catalog: &Catalog,
        hide: &[String],
    ) -> Result<(), Error> {
        let in_part = self.columns.iter().map(|hidden| hidden.table.clone());
        let fed = fed_by_triggers(catalog, &Vec::from_iter(in_part.chain(hide.to_vec())));
        let mut waiting: Vec<(&Object, Vec<String>)> = (catalog.objects().iter())
            .filter(|table| table.kind == Kind::Virtual && !is_among(&table.name, hide))
            .filter(|table| !is_among(&table.name, &fed))
            .filter_map(|table| Some((table, sources(table, catalog)?)))
            .collect();
        loop {
            let before = waiting.len();
            for (table, sources) in std::mem::take(&mut waiting) {
                let mut covered = true;
                for source in &sources {
                    covered &= self.covers_table(connection, source)?;
                }
                if covered {
                    self.admit(connection, &quote(&table.name), None)?;
                } else {
                    waiting.push((table, sources));
                }
            }
            if waiting.len() == before {
                return Ok(());
            }
        }
    }

    /// `namesake` is an object of the schema that takes the place of a built-in function.
    fn admit(
        &mut self,
        connection: &Connection,
        table: &str,
        namesake: Option<&Object>,
    ) -> Result<(), Error> {
        if namesake.is_none() {
            let program =
                unless_broken(Program::of(connection, &format!("SELECT * FROM {table}")))?;
            self.virtual_tables.extend(program.virtual_tables);
        }
        Ok(())
    }
}

/// The default for a statement that does not compile; a lock or a limit stays an error.
fn unless_broken<T: Default>(outcome: rusqlite::Result<T>) -> Result<T, Error> {
    match outcome.map_err(Error::from) {
        Err(Error::Statement(database::Error::Invalid(_))) => Ok(T::default()),
        other => other,
    }
}

fn check_entry(name: &str, catalog: &Catalog) -> Result<(), Error> {
    let is_table = |kind| matches!(kind, Kind::Table | Kind::Virtual);
    let cause = match catalog.get(name).map(|object| object.kind) {
        Some(kind) if is_table(kind) => return Ok(()),
        Some(Kind::View) => "is a view\n  help: hide the tables that it reads".into(),
        Some(Kind::Internal) => "is internal\n  help: hide the table that it serves".into(),
        _ => {
            let tables = catalog.objects().iter().filter(|object| is_table(object.kind));
            match near_names(name, tables.map(|table| &table.name)).first() {
                Some(near) => {
                    format!("matches no table\n  help: did you mean \"{}\"?", one_line(near))
                }
                None => "matches no table".into(),
            }
        }
    };
    Err(bad_entry(name, &cause))
}

fn bad_entry(entry: &str, cause: &str) -> Error {
    Error::Misconfigured(format!("the `hide` entry \"{}\" {cause}", one_line(entry)))
}

fn is_hidden(table: &Object, catalog: &Catalog, hide: &[String]) -> bool {
    // A module that is not built in may keep its data in any table whose name starts with its own.
    let stores_hidden_table = table.name.match_indices('_').any(|(at, _)| {
        let owner = catalog.get(&table.name[..at]).filter(|owner| owner.kind == Kind::Virtual);
        owner.is_some_and(|owner| is_among(&owner.name, hide) && sources(owner, catalog).is_none())
    });
    is_among(&table.name, hide) || stores_hidden_table
}

/// The words in the triggers of hidden tables: that is how a search index gets a copy of the rows.
fn fed_by_triggers(catalog: &Catalog, hide: &[String]) -> Vec<String> {
    (catalog.objects().iter())
        .filter(|object| object.kind == Kind::Trigger && is_among(&object.table, hide))
        .flat_map(|trigger| SYNTAX.code(&trigger.sql))
        .map(|token| token.unquoted())
        .collect()
}

/// The other tables whose contents a virtual table shows; `None` if there is no telling.
fn sources(table: &Object, catalog: &Catalog) -> Option<Vec<String>> {
    let (module, arguments) = table.module();
    match module.as_str() {
        "rtree" | "rtree_i32" | "fts3" => Some(Vec::new()),
        "fts4" | "fts5" => {
            // FTS5 takes any start of an option's name for the whole.
            let options = arguments.windows(3).filter(|option| {
                "content".starts_with(&option[0].text.to_ascii_lowercase()) && option[1].is("=")
            });
            let names = options.map(|option| option[2].unquoted());
            Some(names.filter(|name| !name.is_empty() && name != "," && name != ")").collect())
        }
        "fts4aux" | "fts5vocab" => {
            let names = arguments.iter().map(|argument| argument.unquoted());
            Some(names.filter(|name| catalog.get(name).is_some()).collect())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests;
