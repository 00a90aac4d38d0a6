//! Makes each name in a query's `FROM` a table of the store, so that the query runs as it is.

use crate::infer::Reading;
use crate::load::{Loaded, Loader, TABLE};
use crate::mentions::{Mentions, TableName};
use crate::names::{cited, listed, quoted};
use crate::pull;
use crate::source::Source;
use enclos_sdk::database::{self, Database, Rows};
use enclos_sdk::{Context, Error, Result, anyhow, arguments, ensure, paths, store};

/// SQLite's limit.
const MAX_SCHEMAS: usize = 10;

#[arguments]
pub struct Input {
    pub name: String,
    pub database: String,
    pub query: String,
}

pub struct Workspace<'a> {
    sql: &'a str,
    /// Each table's name, and its columns.
    tables: Vec<(String, Vec<String>)>,
    has_unknown_table: bool,
    notices: Vec<String>,
}

impl<'a> Workspace<'a> {
    pub fn prepare(sql: &'a str, inputs: &[Input]) -> Result<Self> {
        let mut workspace =
            Self { sql, tables: Vec::new(), has_unknown_table: false, notices: Vec::new() };
        let (mentions, granted) = (Mentions::of(sql), database::names());
        let (mut files, mut pulled) = (Vec::new(), Vec::<(&String, &String)>::new());
        for TableName { schema, name, is_quoted } in &mentions.tables {
            let is_same =
                |other: &&String| other.eq_ignore_ascii_case(schema.as_ref().unwrap_or(name));
            match (schema, granted.iter().find(is_same)) {
                (Some(_), Some(database)) => {
                    if !pulled
                        .iter()
                        .any(|known| known.0 == database && known.1.eq_ignore_ascii_case(name))
                    {
                        pulled.push((database, name));
                    }
                }
                (None, _) if inputs.iter().any(|input| is_same(&&input.name)) => {}
                (None, _) if *is_quoted => files.push(name),
                _ => workspace.has_unknown_table = true,
            }
        }
        let mut databases = Vec::from_iter(pulled.iter().map(|(database, _)| *database));
        databases.sort();
        databases.dedup();
        // A database of either name uses the schema that is always there.
        databases.retain(|name| !["main", "temp"].contains(&&*name.to_ascii_lowercase()));

        // Files come first: once a database has been read, no cache can be written.
        let mut loader = Loader::new();
        workspace.add_files(
            &files,
            MAX_SCHEMAS.saturating_sub(databases.len()),
            &mentions,
            &mut loader,
        )?;
        databases.iter().try_for_each(|name| store::attach_scratch(name))?;
        for (database, name) in pulled {
            let (label, target) =
                (format!("{database}.{name}"), format!("{}.{}", quoted(database), quoted(name)));
            let columns = pull::table(
                &Database::open(database)?,
                name,
                &target,
                &mentions,
                &mut loader.progress,
            )
            .with_context(|| format!("cannot use {}", paths::shown(&label)))?;
            workspace.tables.push((label, columns));
        }
        for Input { name, database, query } in inputs {
            let mut copy = || {
                let rows = open(database)?.query(query, &[])?;
                pull::copy(rows, &format!("temp.{}", quoted(name)), &mut loader.progress)
            };
            let (columns, _) =
                copy().with_context(|| format!("the input {} failed", cited(name)))?;
            workspace.tables.push((name.clone(), columns));
        }
        Ok(workspace)
    }

    fn add_files(
        &mut self,
        names: &[&String],
        free_schemas: usize,
        mentions: &Mentions,
        loader: &mut Loader,
    ) -> Result<()> {
        // Each name so far, with its files and its table.
        let mut known: Vec<(&String, Source, String)> = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let source = Source::locate(name).map_err(|error| with_database_hint(error, name))?;
            if let Some((other, others, _)) =
                known.iter().find(|known| known.0.eq_ignore_ascii_case(name))
            {
                let (name, other) = (cited(name), cited(other));
                ensure!(
                    source == *others,
                    "to SQLite {name} and {other} are one name; put ./ before one of them"
                );
                continue;
            }
            ensure!(
                !name.to_ascii_lowercase().starts_with("sqlite_"),
                "SQLite keeps names such as {} for itself; put ./ before it",
                cited(name)
            );
            let table = match known.iter().find(|known| known.1 == source) {
                Some((.., table)) => table.clone(),
                None => {
                    let schema = format!("_cache{index}");
                    let loaded = loader.load(&schema, &source)?;
                    ensure!(
                        !loaded.columns.is_empty(),
                        "{} is empty: it has no rows and no header",
                        cited(name)
                    );
                    self.remember(name, &loaded, mentions);
                    let stays = names.len() <= free_schemas || index + 1 < free_schemas;
                    if stays {
                        format!("{schema}.{TABLE}")
                    } else {
                        move_to_main(&schema, &loaded)?
                    }
                }
            };
            store::execute(
                &format!("CREATE TEMP VIEW {} AS SELECT * FROM {table}", quoted(name)),
                &[],
            )?;
            known.push((name, source, table));
        }
        Ok(())
    }

    /// Only what bears on the columns that the query may use goes into its notice.
    fn remember(&mut self, name: &str, loaded: &Loaded, mentions: &Mentions) {
        let mut notes = loaded.notes.clone();
        for (column, remarks) in
            loaded.columns.iter().filter(|(column, _)| mentions.may_use(&column.name))
        {
            let is_compared = mentions.has_word(&column.name)
                && ["'true'", "'false'"]
                    .iter()
                    .any(|word| self.sql.to_ascii_lowercase().contains(word));
            let truth = (column.reading == Reading::Boolean && is_compared)
                .then_some("holds 1 and 0, not 'true' and 'false'");
            let warnings = remarks.warnings.iter().map(String::as_str).chain(truth);
            notes.extend(
                warnings.map(|warning| format!("Column {} {warning}.", cited(&column.name))),
            );
        }
        if !notes.is_empty() {
            self.notices.push(format!("{}: {}", paths::one_line(name), notes.join(" ")));
        }
        self.tables.push((
            name.into(),
            loaded.columns.iter().map(|(column, _)| column.name.clone()).collect(),
        ));
    }

    /// What was assumed, and may bear on the answer.
    pub fn notice(&self) -> String {
        self.notices.join(" ")
    }

    pub fn run(&self, batch_rows: u32) -> Result<Rows> {
        store::query(self.sql, &[], batch_rows)
            .map_err(|error| anyhow!("{error}{}", self.hint(&error.message)))
    }

    fn hint(&self, message: &str) -> String {
        if message.starts_with("no such column") && !self.tables.is_empty() {
            let columns = |(name, columns): &(String, Vec<String>)| {
                format!(" {} has {}.", paths::one_line(name), listed(columns))
            };
            format!(".{} {}", String::from_iter(self.tables.iter().map(columns)), self.notice())
                .trim_end()
                .into()
        } else if self.has_unknown_table && message.starts_with("no such table")
            || ["near \".\"", "near \"/\""].iter().any(|start| message.starts_with(start))
        {
            format!(
                ". Put a file's path in quotes, as in FROM \"data/sales.csv\".{}",
                database_hint()
            )
        } else {
            String::new()
        }
    }
}

/// Frees the schema for the next file.
fn move_to_main(schema: &str, loaded: &Loaded) -> Result<String> {
    let columns = loaded.columns.iter().map(|(column, _)| column.definition());
    let (table, columns) = (format!("main.{schema}"), Vec::from_iter(columns).join(", "));
    store::execute(
        &format!(
            "CREATE TABLE {table} ({columns}); INSERT INTO {table} SELECT * FROM {schema}.{TABLE}"
        ),
        &[],
    )?;
    store::detach(schema)?;
    Ok(table)
}

/// Some models fill every argument, with an empty string if need be.
fn open(name: &str) -> Result<Database> {
    if name.is_empty() { Database::only() } else { Ok(Database::open(name)?) }
}

fn with_database_hint(error: Error, name: &str) -> Error {
    let first = name.split('.').next().unwrap_or_default();
    match first == name || database::names().iter().any(|database| database == first) {
        true => anyhow!("{error:#}{}", database_hint().replacen(' ', "\n", 1)),
        false => error,
    }
}

fn database_hint() -> String {
    let names = database::names();
    let Some(first) = names.first().map(|name| quoted(name)) else { return String::new() };
    format!(
        " A database's table is written {first}.orders, or {first}.\"schema.orders\". The databases are {}.",
        listed(&names)
    )
}
