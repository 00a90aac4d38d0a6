//! A worker process: it answers one request at a time, on one file.

use super::error::Error;
use super::files::{Files, Target};
use super::session::Session;
use super::spin::Spinner;
use super::wire::{self, HEADER_BYTES, Job, READ_BYTES, Reply, Request};
use super::writers::{MAX_WRITER_WAIT, WriterWatch};
use super::{describe, statement};
use crate::database::schema::to_json;
use crate::database::workers::Confinement;
use crate::database::{self, Value};
use crate::os::fs::REPLACES_OPEN_FILES;
use crate::os::worker::{self, Requests, has_request_within};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The first argument that makes the executable a worker.
pub const WORKER_COMMAND: &str = "__sqlite-worker";

/// An open WAL database keeps its writer from removing the log or changing the journal mode, and a
/// log that is left behind would be applied to a replacement file. So an idle worker lets go, as
/// it does of any database where an open file cannot be replaced.
const LINGER: Duration = Duration::from_millis(250);

struct Worker {
    target: Target,
    confinement: Confinement,
    /// `None` until the worker has confined itself.
    files: Option<(Arc<Files>, WriterWatch)>,
    session: Option<Session>,
}

pub(in crate::database) fn run_worker(path: &Path, confinement: Confinement) -> io::Result<()> {
    let mut host = Host::connect()?;
    let target = Target { path: path.into(), options: host.receive()? };
    let mut worker = Worker { target, confinement, files: None, session: None };
    loop {
        let is_wal = worker.session.as_ref().is_some_and(Session::is_wal);
        let is_in_the_way = is_wal || !REPLACES_OPEN_FILES;
        if !host.speaks_at_once() && is_in_the_way && !has_request_within(LINGER) {
            worker.session = None;
        }
        let Request::Start { job, time } = host.receive()? else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        let was_confined = worker.files.is_some();
        match worker.answer(&job, Instant::now() + time, &mut host) {
            Ok(Some(reply)) => host.send(&reply)?,
            Ok(None) => {}
            Err(error) if was_confined && error.may_be_stale() => return host.send(&Reply::Stale),
            Err(error) => {
                if !error.is_in_statement() {
                    worker.session = None;
                }
                host.send(&error.into_reply(&worker.target)?)?;
            }
        }
    }
}

impl Worker {
    /// Does the job on the file as it is now. The last reply is left to the caller, so that the host
    /// gets it only once the locks are released.
    fn answer(
        &mut self,
        job: &Job,
        deadline: Instant,
        host: &mut Host,
    ) -> Result<Option<Reply>, Error> {
        let Self { target, session: kept, .. } = self;
        let (files, writers) = match &mut self.files {
            Some(files) => files,
            unconfined => {
                let (files, _holder) = Files::confine_to(target, self.confinement, deadline)?;
                let (files, replies) = (Arc::new(files), host.replies.clone());
                let writers = WriterWatch::start(files.clone(), move || give_way(&replies))?;
                let confined = unconfined.insert((files, writers));
                *kept = Some(Session::open(target, &confined.0, deadline)?);
                confined
            }
        };
        loop {
            let session = match kept.take().filter(|session| session.is_current(target)) {
                Some(session) => kept.insert(session),
                None => kept.insert(Session::open(target, files, deadline)?),
            };
            let work = || match session.is_wal() || target.options.immutable {
                true => run(session, job, host),
                false => writers.during(|| run(session, job, host)),
            };
            match session.in_snapshot(deadline, work)? {
                Some(reply) => return Ok(reply),
                None => *kept = None,
            }
        }
    }
}

fn give_way(replies: &Mutex<File>) {
    let error = database::Error::Limit(format!(
        "the query was stopped for a program that had waited {} s to write to the database; \
         make it quicker, or put the database in WAL mode, where readers hold up nobody",
        MAX_WRITER_WAIT.as_secs()
    ));
    let mut replies = replies.lock();
    let _ = replies.write_all(&wire::frame(&Reply::Error(error)));
    std::process::exit(0);
}

fn run(session: &Session, job: &Job, host: &mut Host) -> Result<Option<Reply>, Error> {
    let text = match job {
        Job::Open => String::new(),
        Job::Tables => to_json(&describe::tables(session)?),
        Job::Describe(table) => to_json(&describe::table(session, table)?),
        Job::Check { sql, params } => {
            statement::prepare(session, sql, &vec![Value::Null; *params])?;
            String::new()
        }
        Job::Query { sql, params, batch_rows } => {
            let mut statement = statement::prepare(session, sql, params)?;
            let mut columns: Vec<String> = statement.column_names().map(Into::into).collect();
            let width = columns.len();
            let mut rows = statement.raw_query();
            loop {
                let explain = |error| session.explain(error);
                let batch = statement::next_batch(&mut rows, width, *batch_rows, explain)?;
                let last = batch.last;
                let reply = Reply::Rows { columns: std::mem::take(&mut columns), batch };
                if last {
                    return Ok(Some(reply));
                }
                host.send(&reply)?;
                if !matches!(host.receive()?, Request::Fetch) {
                    return Ok(None);
                }
            }
        }
    };
    Ok(Some(Reply::Done(text)))
}

/// The worker's end of the pipes.
pub struct Host {
    requests: BufReader<Requests>,
    replies: Arc<Mutex<File>>,
    spinner: Spinner,
}

impl Host {
    pub fn connect() -> io::Result<Self> {
        let (requests, replies) = worker::streams()?;
        let requests = BufReader::with_capacity(READ_BYTES, requests);
        Ok(Self { requests, replies: Arc::new(replies.into()), spinner: Spinner::default() })
    }

    fn speaks_at_once(&mut self) -> bool {
        !self.requests.buffer().is_empty()
            || self.spinner.catches(|| has_request_within(Duration::ZERO))
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut header = [0; HEADER_BYTES];
        self.requests.read_exact(&mut header)?;
        let body = self.receive_bytes(wire::body_length(header))?;
        postcard::from_bytes(&body).map_err(io::Error::other)
    }

    pub fn receive_bytes(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.requests.read_exact(&mut bytes).map(|()| bytes)
    }

    pub(in crate::database) fn send(&mut self, reply: &Reply) -> io::Result<()> {
        self.replies.lock().write_all(&wire::frame(reply))
    }
}
