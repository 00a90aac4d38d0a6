//! SQLite, in worker processes: nothing else can stop it inside one slow function, and its heap
//! limit is for a whole process.
//!
//! `Pool` and `process` run in the host. `worker` and all that it uses run in the workers.

mod authorizer;
mod catalog;
mod definition;
mod describe;
mod fault;
mod hiding;
mod math;
mod process;
mod session;
mod spin;
mod statement;
mod wire;
mod worker;

use super::error::{Unready, engine_time};
use super::{Batch, Error, Footprint, Rows, Spec, Value};
use anyhow::{Context, ensure};
use parking_lot::Mutex;
use process::Process;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use wire::{Job, Reply, Request, Target};

pub use worker::{WORKER_COMMAND, run_sqlite_worker};

/// A burst of calls must not leave a crowd of processes behind.
const MAX_IDLE_WORKERS: usize = 8;

/// How long a locked file may hold up the start.
const VERIFY_TIME: Duration = Duration::from_secs(2);

/// What SQLite reads for `random()` and for the `localtime` modifier.
const SYSTEM_FILES: [&str; 3] = ["/dev/urandom", "/etc/localtime", "/usr/share/zoneinfo"];

type Idle = Arc<Mutex<Vec<Process>>>;

pub struct Pool {
    target: Target,
    canonical: PathBuf,
    idle: Idle,
}

impl Pool {
    pub fn new(path: &Path, spec: &Spec) -> anyhow::Result<Self> {
        ensure!(!spec.allow_privileged, "`allow-privileged` is for PostgreSQL only");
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
        let target = Target {
            path: path.as_os_str().as_bytes().into(),
            hide: spec.hide.clone(),
            immutable: spec.immutable,
        };
        Ok(Self { target, canonical, idle: Idle::default() })
    }

    pub fn footprint(&self) -> Footprint {
        let mut footprint = Footprint::default();
        for path in [self.target.path(), &self.canonical] {
            let files = ["", "-wal", "-shm", "-journal"].map(|suffix| side_file(path, suffix));
            if !footprint.own_files.contains(&files[0]) {
                footprint.own_files.extend(files);
            }
        }
        footprint.read.extend(SYSTEM_FILES.iter().map(PathBuf::from).filter(|path| path.exists()));
        let folder = self.canonical.parent().map(Path::to_path_buf);
        if self.target.immutable {
            footprint.read.extend(folder);
        } else {
            footprint.side_file_dirs.extend(folder);
        }
        footprint
    }

    pub async fn verify(&self) -> Result<(), Unready> {
        match self.ask(Job::Open, Instant::now() + VERIFY_TIME).await {
            Ok((Reply::Unready(cause), _)) => Err(cause),
            Ok((Reply::Failed(error), _)) | Err(error @ Error::Limit(_)) => {
                Err(Unready::ForNow(error.to_string()))
            }
            Ok(_) => Ok(()),
            Err(error) => Err(Unready::Misconfigured(error.to_string())),
        }
    }

    pub async fn query(
        &self,
        sql: &str,
        params: Vec<Value>,
        batch_rows: u32,
        deadline: Instant,
    ) -> Result<Rows, Error> {
        match self.ask(Job::Query { sql: sql.into(), params, batch_rows }, deadline).await? {
            (Reply::Rows { columns, batch }, cursor) => {
                Ok(Rows::new(columns, batch, Some(super::Cursor::Sqlite(cursor))))
            }
            (other, _) => Err(other.into_error()),
        }
    }

    pub async fn tables(&self, deadline: Instant) -> Result<String, Error> {
        self.ask_for_text(Job::Tables, deadline).await
    }

    pub async fn describe(&self, table: &str, deadline: Instant) -> Result<String, Error> {
        self.ask_for_text(Job::Describe(table.into()), deadline).await
    }

    pub async fn check(&self, sql: &str, params: usize, deadline: Instant) -> Result<(), Error> {
        self.ask_for_text(Job::Check { sql: sql.into(), params }, deadline).await.map(drop)
    }

    async fn ask_for_text(&self, job: Job, deadline: Instant) -> Result<String, Error> {
        match self.ask(job, deadline).await? {
            (Reply::Done(text), _) => Ok(text),
            (other, _) => Err(other.into_error()),
        }
    }

    async fn ask(&self, job: Job, deadline: Instant) -> Result<(Reply, Cursor), Error> {
        let request = wire::frame(&Request::Start { job, time: engine_time(deadline) });
        let process = loop {
            let Some(mut process) = self.idle.lock().pop() else {
                let mut process = Process::spawn()?;
                process.send(&[wire::frame(&self.target), request].concat(), deadline).await?;
                break process;
            };
            // It may have been killed while it was idle.
            if process.send(&request, deadline).await.is_ok() {
                break process;
            }
        };
        let mut cursor = Cursor { process: None, open: false, idle: self.idle.clone(), deadline };
        Ok((cursor.receive(process).await?, cursor))
    }
}

/// Finds a mistyped path before the start has created anything. An empty file is a database.
fn has_foreign_header(path: &Path) -> bool {
    let mut header = [0; 16];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut header));
    read.is_ok() && header != *b"SQLite format 3\0"
}

fn side_file(database: &Path, suffix: &str) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// A worker on loan from the pool.
pub struct Cursor {
    /// Here only while it waits for a request. A busy one belongs to a future, and dies with it.
    process: Option<Process>,
    /// Whether the worker is in the middle of a statement.
    open: bool,
    idle: Idle,
    deadline: Instant,
}

impl Cursor {
    pub(super) async fn fetch(&mut self) -> Result<Batch, Error> {
        let mut process = self.process.take().ok_or_else(Error::timed_out)?;
        process.send(&wire::frame(&Request::Fetch), self.deadline).await?;
        match self.receive(process).await? {
            Reply::Rows { batch, .. } => Ok(batch),
            other => Err(other.into_error()),
        }
    }

    async fn receive(&mut self, mut process: Process) -> Result<Reply, Error> {
        let reply = process.receive(self.deadline).await?;
        self.open = matches!(&reply, Reply::Rows { batch, .. } if !batch.last);
        // One that met a limit may be sitting on a swollen heap.
        self.process = (!matches!(reply, Reply::Failed(Error::Limit(_)))).then_some(process);
        Ok(reply)
    }
}

impl Drop for Cursor {
    fn drop(&mut self) {
        let Some(mut process) = self.process.take() else { return };
        if self.open && !process.send_at_once(&wire::frame(&Request::Close)) {
            return;
        }
        let mut idle = self.idle.lock();
        if idle.len() < MAX_IDLE_WORKERS {
            idle.push(process);
        }
    }
}
