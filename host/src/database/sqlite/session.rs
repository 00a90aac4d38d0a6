//! One locked-down connection, good for one version of the file and of its schema.

use super::authorizer;
use super::catalog::{Catalog, Kind};
use super::error::Error;
use super::files::{Files, LOCK_RETRY, Stamp, Target};
use super::hiding::Readable;
use crate::database;
use crate::database::schema::Table;
use crate::database::tokens::quote;
use parking_lot::Mutex;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthContext, Authorization};
use rusqlite::limits::Limit;
use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Instant;

/// All of one worker's SQLite memory. Sorts count too, since they may not spill into files.
pub const MAX_HEAP_BYTES: usize = 256 << 20;

const PAGE_CACHE_KIB: usize = 16 << 10;
pub const STEPS_BETWEEN_CLOCK_CHECKS: i32 = 10_000;

pub struct Session {
    pub connection: Connection,
    pub catalog: Catalog,
    /// `None` if nothing is hidden.
    pub readable: Option<Readable>,
    pub tables: OnceCell<Vec<Table>>,
    controls: Arc<Mutex<Controls>>,
    stamp: Stamp,
    schema_version: i64,
    is_wal: bool,
}

/// What the connection's callbacks share with the session.
struct Controls {
    deadline: Instant,
    own_statements: bool,
    denial: Option<database::Error>,
}

impl Session {
    pub fn open(target: &Target, files: &Files, deadline: Instant) -> Result<Self, Error> {
        let stamp = Stamp::of(target)?;
        if !files.is_same_file(&stamp) {
            return Err(Error::Replaced);
        }
        let controls =
            Arc::new(Mutex::new(Controls { deadline, own_statements: true, denial: None }));
        let connection = connect(target, &controls)?;

        connection.execute_batch("BEGIN")?;
        let catalog = Catalog::read(&connection)?;
        let schema_version = connection.query_row("PRAGMA schema_version", [], |row| row.get(0))?;
        let mode: String = connection.query_row("PRAGMA journal_mode", [], |row| row.get(0))?;
        prime(&connection, &catalog)?;
        let readable = match &target.options.hide[..] {
            [] => None,
            hide => Some(Readable::work_out(&connection, &catalog, hide)?),
        };
        connection.execute_batch("COMMIT")?;
        controls.lock().own_statements = false;

        let (tables, is_wal) = (OnceCell::new(), mode == "wal");
        Ok(Self { connection, catalog, readable, tables, controls, stamp, schema_version, is_wal })
    }

    pub fn is_wal(&self) -> bool {
        self.is_wal
    }

    pub fn is_current(&self, target: &Target) -> bool {
        Stamp::of(target).is_ok_and(|stamp| stamp == self.stamp)
    }

    /// Runs `work` in one read transaction, so that what is checked is what runs.
    /// Gives `None` if the schema is no longer the one that this session knows.
    pub fn in_snapshot<T>(
        &self,
        deadline: Instant,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        *self.controls.lock() = Controls { deadline, own_statements: false, denial: None };
        // The transaction lasts for as long as this statement is left unfinished.
        let mut statement = self.connection.prepare_cached("PRAGMA schema_version")?;
        let mut rows = statement.raw_query();
        let version = rows.next()?.map(|row| row.get(0)).transpose()?;
        if version == Some(self.schema_version) { work().map(Some) } else { Ok(None) }
    }

    /// Runs statements that hold no text from a plugin.
    pub fn on_own_behalf<T>(&self, work: impl FnOnce() -> T) -> T {
        self.controls.lock().own_statements = true;
        let outcome = work();
        let mut controls = self.controls.lock();
        (controls.own_statements, controls.denial) = (false, None);
        outcome
    }

    /// SQLite reports a denial under several codes, and never with its reason.
    pub fn explain(&self, error: rusqlite::Error) -> Error {
        self.controls.lock().denial.take().map_or_else(|| error.into(), Error::Statement)
    }
}

fn connect(target: &Target, controls: &Arc<Mutex<Controls>>) -> rusqlite::Result<Connection> {
    let mut connection = target.connect()?;
    super::functions::add_to(&connection)?;

    let shared = controls.clone();
    connection.busy_handler(Some(move |_| {
        std::thread::sleep(LOCK_RETRY);
        Instant::now() < shared.lock().deadline
    }))?;
    let shared = controls.clone();
    let out_of_time = move || Instant::now() >= shared.lock().deadline;
    connection.progress_handler(STEPS_BETWEEN_CLOCK_CHECKS, Some(out_of_time))?;
    let (shared, hide) = (controls.clone(), target.options.hide.clone());
    connection.authorizer(Some(move |context: AuthContext<'_>| {
        let mut controls = shared.lock();
        match authorizer::judge(context.action, &hide, controls.own_statements) {
            Ok(()) => Authorization::Allow,
            Err(denial) => {
                controls.denial.get_or_insert(denial);
                Authorization::Deny
            }
        }
    }))?;

    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    for (option, on) in [
        (DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true),
        (DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false),
        (DbConfig::SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, false),
        // A misspelt "column" must be an error, and not a string.
        (DbConfig::SQLITE_DBCONFIG_DQS_DML, false),
        // Bound values must not change a plan after it has been checked.
        (DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, !target.options.hide.is_empty()),
    ] {
        connection.set_db_config(option, on)?;
    }
    connection.pragma_update(None, "hard_heap_limit", MAX_HEAP_BYTES as i64)?;
    connection.pragma_update(None, "temp_store", "memory")?;
    connection.pragma_update(None, "query_only", true)?;
    connection.pragma_update(None, "cache_size", -(PAGE_CACHE_KIB as i64))?;
    Ok(connection)
}

/// Connects the virtual tables while they may prepare what they like, and lets the views of a
/// schema that writes strings in double quotes keep working.
fn prime(connection: &Connection, catalog: &Catalog) -> rusqlite::Result<()> {
    for object in catalog.objects() {
        let needed = match object.kind {
            Kind::Virtual => true,
            Kind::View => object.sql.contains('"'),
            _ => false,
        };
        // One that is broken fails again, for the query that uses it.
        if needed
            && let Err(error) =
                connection.prepare(&format!("SELECT * FROM {}", quote(&object.name)))
            && error.to_string().contains("string literal in single-quotes")
        {
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, true)?;
        }
    }
    Ok(())
}
