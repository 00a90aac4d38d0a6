//! A worker process of the store: it serves one call at a time, in one folder.

use super::Request;
use super::session::Session;
use crate::database::sqlite::wire::Reply;
use crate::database::sqlite::worker::Host;
use crate::database::sqlite::{files, statement};
use crate::database::workers::Confinement;
use crate::database::{Error, Value, error::relayed};
use crate::os::confine::{Right, Rule};
use crate::os::{allocator, process};
use std::ffi::OsStr;
use std::io::{self, ErrorKind::InvalidData};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// The first argument that makes the executable a worker of the store.
pub const WORKER_COMMAND: &str = "__store-worker";

pub(in crate::database) fn run_worker(
    max_file_bytes: &OsStr,
    cache: &Path,
    confinement: Confinement,
) -> io::Result<()> {
    let max_file_bytes = max_file_bytes.to_string_lossy().parse().map_err(io::Error::other)?;
    // Unlike SQLite's own limit, this covers journals and the files of a sort.
    process::limit_file_size(max_file_bytes)?;
    let confine_to = |folder: Option<&Path>| {
        let own = folder.map(|path| Rule { right: Right::Write, path: path.into(), why: "store" });
        confinement.apply(files::system_rules().chain(own), &[]);
    };
    let mut host = Host::connect()?;
    // The host names the folder, and must not reach through a worker what it cannot reach itself.
    confine_to(Some(cache));
    let folder: Option<PathBuf> = host.receive()?;
    confine_to(folder.as_deref());
    loop {
        let Request::Begin(time) = host.receive()? else { return Err(InvalidData.into()) };
        match Session::open(folder.as_deref(), max_file_bytes, Instant::now() + time) {
            Ok(session) => serve(&session, &mut host)?,
            Err(error) => {
                let cause = format!("the store is unavailable: {}", relayed(&error.to_string()));
                return host.send(&Reply::Error(Error::Unavailable(cause)));
            }
        }
        allocator::return_free_memory();
    }
}

fn serve(session: &Session, host: &mut Host) -> io::Result<()> {
    let mut interrupting = None;
    loop {
        let done = match interrupting.take().map_or_else(|| host.receive(), Ok)? {
            Request::End => return Ok(()),
            Request::Freeze => {
                session.freeze();
                continue;
            }
            Request::Recover(time) => {
                session.recover(Instant::now() + time);
                continue;
            }
            Request::Attach { schema, file } => session.attach(&schema, file).map(|()| 0),
            Request::Detach(schema) => session.detach(&schema).map(|()| 0),
            Request::Execute { sql, params } => session.execute(&sql, &params),
            Request::ExecuteMany { sql, packed_bytes } => {
                session.execute_many(&sql, &host.receive_bytes(packed_bytes)?).map(|()| 0)
            }
            Request::Query { sql, params, batch_rows } => {
                interrupting = stream_rows(session, &sql, &params, batch_rows, host)?;
                continue;
            }
            Request::Begin(_) | Request::Fetch => return Err(InvalidData.into()),
        };
        host.send(&done.map_or_else(Reply::Error, Reply::Changed))?;
    }
}

/// Gives the request that came in place of a `Fetch`, if one did.
fn stream_rows(
    session: &Session,
    sql: &str,
    params: &[Value],
    batch_rows: u32,
    host: &mut Host,
) -> io::Result<Option<Request>> {
    let mut statement = match session.prepare_query(sql, params) {
        Ok(statement) => statement,
        Err(error) => return host.send(&Reply::Error(error)).map(|()| None),
    };
    let mut columns: Vec<String> = statement.column_names().map(Into::into).collect();
    let width = columns.len();
    let mut rows = statement.raw_query();
    loop {
        let explain = |error| session.explain(error).into();
        let batch = match statement::next_batch(&mut rows, width, batch_rows, explain) {
            Ok(batch) => batch,
            Err(error) => return host.send(&Reply::Error(session.word(error))).map(|()| None),
        };
        let is_last = batch.last;
        host.send(&Reply::Rows { columns: std::mem::take(&mut columns), batch })?;
        if is_last {
            return Ok(None);
        }
        match host.receive()? {
            Request::Fetch => {}
            other => return Ok(Some(other)),
        }
    }
}
