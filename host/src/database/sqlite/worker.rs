//! A worker process: it answers one request at a time, and exits when the host goes.

use super::fault::Fault;
use super::session::Session;
use super::spin::Spinner;
use super::wire::{self, HEADER_BYTES, Job, READ_BYTES, Reply, Request, Target};
use super::{describe, statement};
use crate::database::Value;
use crate::database::schema::to_json;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Instant;

/// The first argument that makes the executable a worker.
pub const WORKER_COMMAND: &str = "__sqlite-worker";

/// An open WAL database keeps its writer from removing the log or changing the journal mode, and a
/// log that is left behind would be applied to a replacement file. So an idle worker lets go.
const WAL_LINGER: Timespec = Timespec { tv_sec: 0, tv_nsec: 250_000_000 };

pub fn run_sqlite_worker() -> ExitCode {
    std::thread::spawn(exit_with_host);
    match serve() {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

/// The main thread may be deep in SQLite when the host dies, and would not notice.
fn exit_with_host() {
    let input = io::stdin();
    while poll(&mut [PollFd::new(&input, PollFlags::HUP)], None) == Err(Errno::INTR) {}
    std::process::exit(0);
}

fn serve() -> io::Result<()> {
    let mut host = Host::connect()?;
    let target: Target = host.receive()?;
    let mut session: Option<Session> = None;
    loop {
        let is_wal = session.as_ref().is_some_and(Session::is_wal);
        if !host.speaks_at_once() && is_wal && !host.speaks_within(&WAL_LINGER) {
            session = None;
        }
        let Request::Start { job, time } = host.receive()? else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        let deadline = Instant::now() + time;
        match answer(&mut session, &target, &job, deadline, &mut host) {
            Ok(Some(reply)) => host.send(&reply)?,
            Ok(None) => {}
            Err(fault) => {
                if !fault.is_in_statement() {
                    session = None;
                }
                host.send(&fault.into_reply(&target)?)?;
            }
        }
    }
}

/// Does the job on the file as it is now. The last reply is left to the caller, so that the host
/// gets it only once the locks are released.
fn answer(
    kept: &mut Option<Session>,
    target: &Target,
    job: &Job,
    deadline: Instant,
    host: &mut Host,
) -> Result<Option<Reply>, Fault> {
    loop {
        let session = match kept.take().filter(|session| session.is_current(target)) {
            Some(session) => kept.insert(session),
            None => kept.insert(Session::open(target, deadline)?),
        };
        match session.in_snapshot(deadline, || run(session, job, host))? {
            Some(reply) => return Ok(reply),
            None => *kept = None,
        }
    }
}

fn run(session: &Session, job: &Job, host: &mut Host) -> Result<Option<Reply>, Fault> {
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
                let batch = statement::next_batch(session, &mut rows, width, *batch_rows)?;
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

/// The standard streams, without the line buffering that would split a reply into several writes.
struct Host {
    requests: BufReader<File>,
    replies: File,
    spinner: Spinner,
}

impl Host {
    fn connect() -> io::Result<Self> {
        let requests = io::stdin().as_fd().try_clone_to_owned()?.into();
        let replies = io::stdout().as_fd().try_clone_to_owned()?.into();
        let requests = BufReader::with_capacity(READ_BYTES, requests);
        Ok(Self { requests, replies, spinner: Spinner::default() })
    }

    fn speaks_at_once(&mut self) -> bool {
        !self.requests.buffer().is_empty() || self.spinner.catches(self.requests.get_ref())
    }

    fn speaks_within(&self, time: &Timespec) -> bool {
        poll(&mut [PollFd::new(self.requests.get_ref(), PollFlags::IN)], Some(time)) != Ok(0)
    }

    fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut header = [0; HEADER_BYTES];
        self.requests.read_exact(&mut header)?;
        let mut body = vec![0; wire::body_length(header)];
        self.requests.read_exact(&mut body)?;
        postcard::from_bytes(&body).map_err(io::Error::other)
    }

    fn send(&mut self, reply: &Reply) -> io::Result<()> {
        self.replies.write_all(&wire::frame(reply))
    }
}
