//! SQLite, in worker processes: nothing else can stop it inside one slow function, and its heap
//! limit is for a whole process.
//!
//! `Sqlite` and `process` run in the host. `worker` and all that it uses run in the workers.

mod authorizer;
mod catalog;
mod definition;
mod describe;
mod error;
mod files;
mod functions;
mod hiding;
mod process;
mod session;
mod spin;
mod statement;
pub mod store;
mod wire;
mod worker;
mod writers;

use super::engine::Engine;
use super::error::{OpenError, engine_time};
use super::tokens::{self, Syntax};
use super::{Error, Footprint, Rows, Spec, Value, workers};
use crate::os::worker::Launcher;
use anyhow::{Context, ensure};
use async_trait::async_trait;
use files::side_file;
use process::{Cursor, Idle, Process};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;
use wire::{Job, Options, Reply, Request};

pub(super) use worker::{WORKER_COMMAND, run_worker};

pub const SYNTAX: Syntax = Syntax {
    bracketed_names: true,
    nested_comments: false,
    line_comment_ends: &['\n'],
    hash_comments: false,
    backslash_escapes: false,
    postgres_strings: false,
};

/// The keywords that SQLite does not fall back to reading as a name.
const RESERVED: &str = "add all alter and as autoincrement between case cast check collate commit \
    constraint create current_date current_time current_timestamp default deferrable delete \
    distinct drop else escape except exists foreign from group having in index insert intersect \
    into is isnull join limit not nothing notnull null on or order primary raise references \
    returning select set table then to transaction union unique update using values when where with";

pub struct Sqlite {
    path: PathBuf,
    canonical: PathBuf,
    options: Options,
    launcher: Launcher,
    idle: Idle,
}

impl Sqlite {
    pub fn new(path: &Path, spec: &Spec, landlock: bool) -> anyhow::Result<Self> {
        ensure!(!spec.allow_privileged, "`allow-privileged` is for PostgreSQL and MySQL only");
        let shown = path.display();
        let canonical = path.canonicalize().with_context(|| format!("cannot open {shown}"))?;
        ensure!(canonical.is_file(), "{shown} is not a file");
        ensure!(
            !has_foreign_header(&canonical),
            "{shown} is not a SQLite database, or is encrypted"
        );
        let log = side_file(&canonical, "-wal");
        ensure!(
            !spec.immutable || !log.metadata().is_ok_and(|log| log.len() > 0),
            "`immutable = true` would miss the changes in {}\n  \
             help: remove the option, or run `PRAGMA wal_checkpoint(TRUNCATE)` on the database",
            log.display()
        );
        Ok(Self {
            path: path.into(),
            canonical,
            options: Options { hide: spec.hide.clone(), immutable: spec.immutable },
            launcher: workers::launcher(WORKER_COMMAND, &[path.as_os_str()], landlock)?,
            idle: Idle::default(),
        })
    }

    async fn ask_for_text(&self, job: Job, deadline: Instant) -> Result<String, Error> {
        match self.ask(job, deadline).await? {
            (Reply::Done(text), _) => Ok(text),
            (other, _) => Err(other.into_error()),
        }
    }

    async fn ask(&self, job: Job, deadline: Instant) -> Result<(Reply, Cursor), Error> {
        let request = wire::frame(&Request::Start { job, time: engine_time(deadline) });
        loop {
            let process = self.send(&request, deadline).await?;
            let mut cursor = Cursor::new(self.idle.clone(), deadline);
            match cursor.receive(process).await? {
                Reply::Stale if Instant::now() >= deadline => return Err(Error::timed_out()),
                Reply::Stale => self.idle.lock().clear(),
                reply => return Ok((reply, cursor)),
            }
        }
    }

    /// Gives the worker that took the request.
    async fn send(&self, request: &[u8], deadline: Instant) -> Result<Process, Error> {
        loop {
            let Some(mut process) = self.idle.lock().pop() else {
                let mut process = Process::launch(&self.launcher)?;
                process.send(&[&wire::frame(&self.options), request].concat(), deadline).await?;
                return Ok(process);
            };
            // It may have been killed while it was idle.
            if process.send(request, deadline).await.is_ok() {
                return Ok(process);
            }
        }
    }
}

#[async_trait]
impl Engine for Sqlite {
    fn dialect(&self) -> &'static str {
        "SQLite"
    }

    fn footprint(&self) -> Footprint {
        let with_side_files =
            |path| ["", "-wal", "-shm", "-journal"].map(|suffix| side_file(path, suffix));
        Footprint {
            own_files: [with_side_files(&self.path), with_side_files(&self.canonical)].concat(),
            tcp_ports: Vec::new(),
            worker_rules: files::rules(&self.canonical, self.options.immutable),
        }
    }

    async fn verify(&self, deadline: Instant) -> Result<(), OpenError> {
        match self.ask(Job::Open, deadline).await {
            Ok((Reply::NotOpen(cause), _)) => Err(cause),
            Ok((Reply::Error(error), _)) | Err(error @ Error::Limit(_)) => {
                Err(OpenError::Temporary(error.to_string()))
            }
            Ok(_) => Ok(()),
            Err(error) => Err(OpenError::Misconfigured(error.to_string())),
        }
    }

    async fn account(&self, _: Instant) -> Result<Option<String>, Error> {
        Ok(None)
    }

    async fn query(
        &self,
        sql: &str,
        params: Vec<Value>,
        batch_rows: u32,
        deadline: Instant,
    ) -> Result<Rows, Error> {
        match self.ask(Job::Query { sql: sql.into(), params, batch_rows }, deadline).await? {
            (Reply::Rows { columns, batch }, cursor) => {
                Ok(Rows::new(columns, batch, Some(Box::new(cursor))))
            }
            (other, _) => Err(other.into_error()),
        }
    }

    async fn check(&self, sql: &str, params: usize, deadline: Instant) -> Result<(), Error> {
        self.ask_for_text(Job::Check { sql: sql.into(), params }, deadline).await.map(drop)
    }

    async fn tables(&self, deadline: Instant) -> Result<String, Error> {
        self.ask_for_text(Job::Tables, deadline).await
    }

    async fn describe(&self, table: &str, deadline: Instant) -> Result<String, Error> {
        self.ask_for_text(Job::Describe(table.into()), deadline).await
    }
}

/// `name` in quotes, if a query needs them.
fn sql_name(name: &str) -> Option<String> {
    (!tokens::is_bare(name, RESERVED)).then(|| tokens::quote(name))
}

/// Finds a mistyped path before the start has created anything. An empty file is a database.
fn has_foreign_header(path: &Path) -> bool {
    let mut header = [0; 16];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut header));
    read.is_ok() && header != *b"SQLite format 3\0"
}
