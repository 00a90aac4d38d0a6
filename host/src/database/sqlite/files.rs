//! The files of one database, to which a worker confines itself before it reads the schema.

use super::error::Error;
use super::wire::Options;
use crate::database::workers::Confinement;
use crate::os::confine::{Right, Rule};
use crate::os::database::is_write_locked;
use crate::os::fs::{FileId, Kind, REPLACES_OPEN_FILES, Stat, Time};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// What SQLite reads for `random()` and for the `localtime` modifier.
const SYSTEM_FILES: [&str; 3] = ["/dev/urandom", "/etc/localtime", "/usr/share/zoneinfo"];

/// A writer locks this byte while it waits for the readers to finish.
const PENDING_BYTE: u64 = 1 << 30;

pub const LOCK_RETRY: Duration = Duration::from_millis(2);

pub struct Target {
    /// As the operator typed it, so that a link on the way is followed anew.
    pub path: PathBuf,
    pub options: Options,
}

impl Target {
    pub fn connect(&self) -> rusqlite::Result<Connection> {
        let path = percent_encode(self.path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let uri = format!("file:{path}?immutable={}", u8::from(self.options.immutable));
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        Connection::open_with_flags(uri, flags)
    }

    fn cannot_open(&self, error: io::Error) -> Error {
        Error::Misconfigured(format!("cannot open {}: {error}", self.path.display()))
    }
}

/// Changes when the file is replaced or overwritten. SQLite's own counter would miss a copy that
/// was built by the same steps.
#[derive(PartialEq)]
pub struct Stamp {
    file: FileId,
    size: u64,
    modified: Time,
}

impl Stamp {
    pub fn of(target: &Target) -> Result<Self, Error> {
        let file = Stat::at(&target.path).map_err(|error| target.cannot_open(error.into()))?;
        if file.kind != Kind::File {
            return Err(target.cannot_open(io::Error::other("it is not a file")));
        }
        Ok(Self { file: file.id, size: file.size, modified: file.modified })
    }
}

pub struct Files {
    /// Never closed on Unix, where that drops all of the process's locks. Never kept on Windows, where
    /// that keeps the file from being replaced.
    kept: Option<File>,
    path: PathBuf,
    id: FileId,
}

impl Files {
    /// Also gives a connection that has read only the header. In WAL mode it has created the side
    /// files, and for as long as it is open no other program removes them.
    pub fn confine_to(
        target: &Target,
        confinement: Confinement,
        deadline: Instant,
    ) -> Result<(Self, Connection), Error> {
        // Opening a FIFO would block.
        Stamp::of(target)?;
        let open = || {
            let canonical = target.path.canonicalize()?;
            let database = File::open(&canonical)?;
            let id = Stat::of(&database)?.id;
            io::Result::Ok(Self {
                id,
                kept: REPLACES_OPEN_FILES.then_some(database),
                path: canonical,
            })
        };
        let files = open().map_err(|error| target.cannot_open(error))?;
        let mut holder = target.connect()?;
        holder.busy_handler(Some(move |_| {
            std::thread::sleep(LOCK_RETRY);
            Instant::now() < deadline
        }))?;
        holder.query_row("PRAGMA schema_version", [], |_| Ok(()))?;
        confinement.apply(rules(&files.path, target.options.immutable), &[]);
        Ok((files, holder))
    }

    pub fn is_same_file(&self, stamp: &Stamp) -> bool {
        stamp.file == self.id
    }

    pub fn has_waiting_writer(&self) -> bool {
        let is_locked = |file: &File| is_write_locked(file, PENDING_BYTE);
        self.kept
            .as_ref()
            .map_or_else(|| File::open(&self.path).is_ok_and(|file| is_locked(&file)), is_locked)
    }
}

/// A reader writes nothing but its marks in the WAL's index. It reads a rollback journal to see
/// whether a writer stopped in mid-transaction.
pub fn rules(database: &Path, immutable: bool) -> Vec<Rule> {
    let own = [
        ("", Right::Read),
        ("-journal", Right::Read),
        ("-wal", Right::Read),
        ("-shm", Right::Write),
    ];
    let own = own.iter().take(if immutable { 1 } else { own.len() });
    let rule = |&(suffix, right)| Rule { right, path: side_file(database, suffix), why: "SQLite" };
    own.map(rule).chain(system_rules()).collect()
}

pub fn system_rules() -> impl Iterator<Item = Rule> {
    let paths = SYSTEM_FILES.iter().filter_map(|path| Path::new(path).canonicalize().ok());
    paths.map(|path| Rule { right: Right::Read, path, why: "SQLite" })
}

pub fn side_file(database: &Path, suffix: &str) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}
