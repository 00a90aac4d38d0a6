//! What `std::fs` cannot do in the sandbox, or does slowly. Paths are absolute.

use crate::bindings::enclos::plugin::files::SortedPage;
use crate::host::files as host;
use std::io;

pub use crate::bindings::enclos::plugin::files::{
    Chunk, Entry, ErrorKind, Info, Kind, Order, SortedEntry,
};

/// Why a file operation failed. The message names the path and the cause.
#[derive(Debug, Clone, PartialEq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<host::Error> for Error {
    fn from(host::Error { kind, message }: host::Error) -> Self {
        Self { kind, message }
    }
}

/// Describes what `path` leads to.
pub fn stat(path: &str) -> Result<Info, Error> {
    Ok(host::stat(path, true)?)
}

/// Like [`stat`], but a link is described itself.
pub fn stat_link(path: &str) -> Result<Info, Error> {
    Ok(host::stat(path, false)?)
}

/// The path with every link, `.` and `..` resolved. Its last name need not exist.
pub fn real_path(path: &str) -> Result<String, Error> {
    Ok(host::real_path(path)?)
}

/// Up to `length` bytes from `offset`, and the file's size, in one host call.
/// It gives fewer only at the end of the file, or above 16 MiB.
pub fn read_at(path: &str, offset: u64, length: u32) -> Result<Chunk, Error> {
    Ok(host::read(path, offset, length)?)
}

/// Announces up to 256 files that [`read_at`] is asked for next, in order, so that the host can read
/// some on another core. It does nothing in a call that can write.
pub fn read_ahead(paths: &[String]) {
    host::read_ahead(paths);
}

/// Moves a file, a directory or a link (never its target). Fails if `destination` exists.
pub fn move_new(source: &str, destination: &str) -> Result<(), Error> {
    Ok(host::move_(source, destination)?)
}

/// Creates a directory and its missing parents.
pub fn create_directories(path: &str) -> Result<(), Error> {
    Ok(host::create_directories(path)?)
}

/// Adds to the end of a file, and syncs it. A missing file is created, with its parents.
pub fn append(path: &str, bytes: &[u8]) -> Result<(), Error> {
    Ok(host::append(path, bytes)?)
}

/// Copies a file or a directory. Fails if `destination` exists. Gives the links and special files
/// that it left out.
pub fn copy(source: &str, destination: &str) -> Result<Vec<String>, Error> {
    Ok(host::copy(source, destination)?)
}

/// Removes a file, a link or an empty directory.
pub fn remove(path: &str) -> Result<(), Error> {
    Ok(host::remove(path, false)?)
}

/// Like [`remove`], but a directory goes with its contents, in one step.
pub fn remove_all(path: &str) -> Result<(), Error> {
    Ok(host::remove(path, true)?)
}

/// A directory's visible entries, in no particular order.
pub fn list(path: &str) -> Result<Listing, Error> {
    Ok(Listing { source: Some(host::Listing::open(path)?), batch: Vec::new().into_iter() })
}

/// Up to `limit` of a directory's visible entries, from where `start` is or would be. Going through
/// a large directory this way reads its names only once.
pub fn list_sorted(
    path: &str,
    order: Order,
    start: Option<&SortedEntry>,
    limit: u32,
) -> Result<Vec<SortedEntry>, Error> {
    let SortedPage { names, kinds, sizes } = sorted_page(path, order, start, limit)?;
    let sizes = sizes.into_iter().chain(std::iter::repeat(0));
    let entries = names.split('/').zip(kinds).zip(sizes);
    Ok(entries.map(|((name, kind), size)| SortedEntry { name: name.into(), kind, size }).collect())
}

pub(crate) fn sorted_page(
    path: &str,
    order: Order,
    start: Option<&SortedEntry>,
    limit: u32,
) -> Result<SortedPage, Error> {
    Ok(host::list_sorted(path, order, start, limit)?)
}

/// See [`list`].
pub struct Listing {
    source: Option<host::Listing>,
    batch: std::vec::IntoIter<Entry>,
}

impl Iterator for Listing {
    type Item = Result<Entry, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.batch.len() == 0 {
            let source = self.source.take()?;
            self.batch = match source.next() {
                Ok(batch) => batch.into_iter(),
                Err(error) => return Some(Err(error.into())),
            };
            self.source = (self.batch.len() > 0).then_some(source);
        }
        self.batch.next().map(Ok)
    }
}

/// New contents for a file, invisible until committed. A call that is cut off leaves nothing.
pub struct StagedFile(host::StagedFile);

impl StagedFile {
    /// The file's directory must exist.
    pub fn create(path: &str) -> Result<Self, Error> {
        Ok(Self(host::StagedFile::create(path)?))
    }

    /// Like [`create`](Self::create), but committing also creates the missing parents.
    pub fn create_with_parents(path: &str) -> Result<Self, Error> {
        Ok(Self(host::StagedFile::create_with_parents(path)?))
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<(), Error> {
        // The host bounds what one of its calls may carry.
        const PIECE: usize = 4 << 20;
        bytes.chunks(PIECE).try_for_each(|piece| Ok(self.0.write(piece)?))
    }

    /// Syncs the contents and puts them in place. An existing file keeps its permissions.
    pub fn commit(self) -> Result<(), Error> {
        Ok(host::StagedFile::commit(self.0, true)?)
    }

    /// Like [`commit`](Self::commit), but fails if the file exists.
    pub fn commit_new(self) -> Result<(), Error> {
        Ok(host::StagedFile::commit(self.0, false)?)
    }
}

impl io::Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
