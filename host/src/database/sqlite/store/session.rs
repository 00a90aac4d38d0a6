//! One call's connection, in a worker. The plugin's SQL can write, but only to what is attached.

use super::packed;
use crate::database::sqlite::error::Error as WorkerError;
use crate::database::sqlite::files::LOCK_RETRY;
use crate::database::sqlite::session::{MAX_HEAP_BYTES, STEPS_BETWEEN_CLOCK_CHECKS};
use crate::database::sqlite::{authorizer, functions, statement};
use crate::database::{Error, Value, error::relayed, tokens::quote};
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::{Connection, ErrorCode, OpenFlags, Statement, ffi};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

/// A sort goes to another thread, and to disk, in runs of this size.
const MAIN_CACHE_KIB: i64 = 4 << 10;
const ATTACHED_CACHE_KIB: i64 = 8 << 10;
/// Tables are mostly scanned, which is quicker in large pages.
const PAGE_BYTES: i64 = 16 << 10;

pub struct Session {
    connection: Connection,
    controls: Arc<Mutex<Controls>>,
    max_file_bytes: u64,
}

/// What the connection's callbacks share with the session.
struct Controls {
    deadline: Instant,
    own_statements: bool,
    is_frozen: bool,
    /// The schema and the file of each cache.
    caches: Vec<(String, PathBuf)>,
    denial: Option<Error>,
}

impl Session {
    /// Without a `folder` for temporary files, everything stays in memory.
    pub fn open(
        folder: Option<&Path>,
        max_file_bytes: u64,
        deadline: Instant,
    ) -> rusqlite::Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
            | OpenFlags::SQLITE_OPEN_CREATE
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(":memory:", flags)?;
        // Where `main` lives is settled as it opens, and this setting is for the whole process.
        if let Some(folder) = folder {
            connection.pragma_update(None, "temp_store_directory", folder.to_string_lossy())?;
            connection = Connection::open_with_flags("", flags)?;
        }
        connection.pragma_update(
            None,
            "temp_store",
            if folder.is_some() { "file" } else { "memory" },
        )?;
        if folder.is_some() {
            limit_pages(&connection, "main", max_file_bytes)?;
            limit_pages(&connection, "temp", max_file_bytes)?;
        }
        connection.pragma_update(None, "hard_heap_limit", MAX_HEAP_BYTES as i64)?;
        connection.pragma_update(None, "cache_size", -MAIN_CACHE_KIB)?;
        connection.pragma_update(None, "threads", 2)?;
        for (option, on) in [
            (DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true),
            (DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false),
            (DbConfig::SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, false),
            (DbConfig::SQLITE_DBCONFIG_DQS_DML, false),
            (DbConfig::SQLITE_DBCONFIG_DQS_DDL, false),
        ] {
            connection.set_db_config(option, on)?;
        }
        functions::add_to(&connection)?;

        let controls = Arc::new(Mutex::new(Controls {
            deadline,
            own_statements: false,
            is_frozen: false,
            caches: Vec::new(),
            denial: None,
        }));
        let shared = controls.clone();
        connection.busy_handler(Some(move |_| {
            std::thread::sleep(LOCK_RETRY);
            Instant::now() < shared.lock().deadline
        }))?;
        let shared = controls.clone();
        let out_of_time = move || Instant::now() >= shared.lock().deadline;
        connection.progress_handler(STEPS_BETWEEN_CLOCK_CHECKS, Some(out_of_time))?;
        let shared = controls.clone();
        connection.authorizer(Some(move |context: AuthContext<'_>| {
            let mut controls = shared.lock();
            match controls.judge(&context) {
                Ok(()) => Authorization::Allow,
                Err(denial) => {
                    controls.denial.get_or_insert(denial);
                    Authorization::Deny
                }
            }
        }))?;
        Ok(Self { connection, controls, max_file_bytes })
    }

    pub fn freeze(&self) {
        self.controls.lock().is_frozen = true;
    }

    pub fn recover(&self, deadline: Instant) {
        self.controls.lock().deadline = deadline;
        // It fails if no transaction is open.
        let _ = self.connection.execute_batch("ROLLBACK");
    }

    pub fn attach(&self, schema: &str, file: Option<PathBuf>) -> Result<(), Error> {
        if !self.connection.is_autocommit() {
            return Err(Error::Invalid("a schema cannot be attached in a transaction".into()));
        }
        let (name, location) = (quote(schema), file.as_deref().unwrap_or("".as_ref()));
        let attach = || {
            self.connection.execute(&format!("ATTACH ?1 AS {name}"), [location.to_string_lossy()])
        };
        self.on_own_behalf(|| {
            attach().or_else(|error| match is_damage(&error) && empty(location) {
                true => attach(),
                false => Err(error),
            })?;
            self.controls.lock().caches.extend(file.clone().map(|file| (schema.into(), file)));
            // Journals are synced, since a cache that a power cut has damaged might give wrong rows.
            self.connection.execute_batch(&format!(
                "PRAGMA {name}.page_size = {PAGE_BYTES}; PRAGMA {name}.synchronous = NORMAL;
                 PRAGMA {name}.cache_size = -{ATTACHED_CACHE_KIB}"
            ))?;
            file.iter().try_for_each(|_| limit_pages(&self.connection, &name, self.max_file_bytes))
        })
    }

    pub fn detach(&self, schema: &str) -> Result<(), Error> {
        self.on_own_behalf(|| self.connection.execute_batch(&format!("DETACH {}", quote(schema))))?;
        self.controls.lock().caches.retain(|(name, _)| !name.eq_ignore_ascii_case(schema));
        Ok(())
    }

    pub fn execute(&self, sql: &str, params: &[Value]) -> Result<u64, Error> {
        if params.is_empty() {
            self.connection.execute_batch(sql).map_err(|error| self.explain(error))?;
        } else {
            let mut statement = self.prepare_one(sql)?;
            statement::bind(&mut statement, params).map_err(|error| self.word(error))?;
            statement.raw_execute().map_err(|error| self.explain(error))?;
        }
        Ok(self.connection.changes())
    }

    /// Outside a transaction it makes one, so that it does not sync for each row.
    pub fn execute_many(&self, sql: &str, mut values: &[u8]) -> Result<(), Error> {
        let explain = |error| self.explain(error);
        let mut statement = self.prepare_one(sql)?;
        let slots = statement::parameter_numbers(&statement)?;
        let width = slots.iter().copied().max();
        let width =
            width.ok_or_else(|| Error::Invalid("the statement has no parameters".into()))?;
        let own_transaction =
            self.connection.is_autocommit().then(|| self.connection.unchecked_transaction());
        let own_transaction = own_transaction.transpose().map_err(explain)?;
        let mut row = Vec::new();
        while !values.is_empty() {
            row.clear();
            for _ in 0..width {
                row.push(packed::next(&mut values)?);
            }
            for (slot, number) in (1_usize..).zip(&slots) {
                statement.raw_bind_parameter(slot, row[number - 1]).map_err(explain)?;
            }
            statement.raw_execute().map_err(explain)?;
        }
        own_transaction.map_or(Ok(()), |transaction| transaction.commit().map_err(explain))
    }

    pub fn prepare_query(&self, sql: &str, params: &[Value]) -> Result<Statement<'_>, Error> {
        let mut statement = self.prepare_one(sql)?;
        if !statement.readonly() || statement.column_count() == 0 {
            return Err(Error::not_a_read());
        }
        statement::bind(&mut statement, params).map_err(|error| self.word(error))?;
        Ok(statement)
    }

    fn prepare_one(&self, sql: &str) -> Result<Statement<'_>, Error> {
        let mut statements = rusqlite::Batch::new(&self.connection, sql);
        let first = statements.next().map_err(|error| self.explain(error))?;
        let is_alone = matches!(statements.next(), Ok(None));
        self.controls.lock().denial = None;
        let first = first.ok_or_else(Error::no_statement)?;
        is_alone.then_some(first).ok_or_else(Error::several_statements)
    }

    fn on_own_behalf(&self, work: impl FnOnce() -> rusqlite::Result<()>) -> Result<(), Error> {
        self.controls.lock().own_statements = true;
        let outcome = work();
        self.controls.lock().own_statements = false;
        outcome.map_err(|error| self.explain(error))
    }

    pub fn explain(&self, error: rusqlite::Error) -> Error {
        if let Some(denial) = self.controls.lock().denial.take() {
            return denial;
        }
        if error.sqlite_error_code() == Some(ErrorCode::DiskFull)
            || error.sqlite_extended_error_code() == Some(ffi::SQLITE_IOERR_WRITE)
        {
            return Error::Limit(format!(
                "the disk is full, or this needs more than the store's {}; \
                 the operator can raise --store-size",
                bytesize::ByteSize(self.max_file_bytes)
            ));
        }
        self.word(error.into())
    }

    pub fn word(&self, error: WorkerError) -> Error {
        let cause = match error {
            WorkerError::Statement(error) => return error,
            WorkerError::File(error) if is_damage(&error) => {
                self.controls.lock().caches.iter().for_each(|(_, file)| _ = empty(file));
                "a cache was damaged, and has been emptied".into()
            }
            WorkerError::File(error) => match error.sqlite_error_code() {
                Some(ErrorCode::DatabaseBusy) => "another call is using the same cache".into(),
                _ => relayed(&error.to_string()),
            },
            _ => "its worker failed".into(),
        };
        Error::Unavailable(format!("the store is unavailable: {cause}; repeat the call"))
    }
}

impl Controls {
    fn judge(&self, context: &AuthContext<'_>) -> Result<(), Error> {
        let schema = match context.action {
            _ if self.own_statements => return Ok(()),
            AuthAction::Attach { .. } | AuthAction::Detach { .. } | AuthAction::Unknown { .. } => {
                return Err(Error::Refused(
                    "refused: SQL cannot attach or detach a database".into(),
                ));
            }
            AuthAction::Select
            | AuthAction::Recursive
            | AuthAction::Read { .. }
            | AuthAction::Function { .. }
            | AuthAction::Pragma { .. } => return authorizer::judge(context.action, &[], false),
            AuthAction::AlterTable { database_name, .. } => Some(database_name),
            _ => context.database_name,
        };
        let is_cache =
            |schema: &str| self.caches.iter().any(|(name, _)| name.eq_ignore_ascii_case(schema));
        if self.is_frozen && schema.is_some_and(is_cache) {
            return Err(Error::Refused(
                "refused: a call that has queried a database cannot write to a cache".into(),
            ));
        }
        Ok(())
    }
}

/// Windows has no limit of its own on the size of a process's files.
fn limit_pages(connection: &Connection, schema: &str, max_bytes: u64) -> rusqlite::Result<()> {
    let ask = |pragma: &str| {
        connection.query_row(&format!("PRAGMA {schema}.{pragma}"), [], |row| row.get::<_, u32>(0))
    };
    let pages = (max_bytes / u64::from(ask("page_size")?)).clamp(1, i32::MAX as u64);
    ask(&format!("max_page_count = {pages}")).map(drop)
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}

/// An empty file is an empty database.
fn empty(file: &Path) -> bool {
    File::options().write(true).truncate(true).open(file).is_ok()
}
