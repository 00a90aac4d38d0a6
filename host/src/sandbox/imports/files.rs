//! `enclos:plugin/files`.

use crate::mounts::{self, Access, Denial, Key, Listing, Page, Removal, StagedFile};
use crate::os::fs::{self as os, Stat, Time};
use crate::sandbox::bindings::files::{
    Chunk, Entry, Error, ErrorKind, Host, HostListing, HostStagedFile, Info, Kind, Order,
    SortedEntry, SortedPage,
};
use crate::sandbox::state::State;
use wasmtime::component::Resource;

const ENTRIES_PER_BATCH: usize = 1024;
/// Longer than any name. The host may keep it.
const MAX_START_BYTES: usize = 4096;

pub(super) type Attempt<T> = wasmtime::Result<Result<T, Error>>;

impl State {
    pub(super) fn attempt<T>(
        &self,
        action: &str,
        path: &str,
        operation: impl FnOnce(&Access) -> Result<T, mounts::Error>,
    ) -> Result<T, Error> {
        operation(&self.access).map_err(|error| Error {
            kind: match error {
                mounts::Error::Os(os::Error::NOT_FOUND)
                | mounts::Error::Denied(Denial::Unlisted { .. } | Denial::Missing(_)) => {
                    ErrorKind::NotFound
                }
                mounts::Error::Denied(_) => ErrorKind::Denied,
                mounts::Error::Os(os::Error::EXISTS) => ErrorKind::AlreadyExists,
                mounts::Error::Os(os::Error::NOT_A_DIRECTORY) => ErrorKind::NotADirectory,
                mounts::Error::Os(os::Error::IS_A_DIRECTORY) => ErrorKind::IsADirectory,
                _ => ErrorKind::Other,
            },
            message: self.access.explain(action, path, &error),
        })
    }

    /// Puts what was opened, if anything, in the guest's hands.
    pub(super) fn hand_out<T: Send + 'static, E>(
        &mut self,
        opened: Result<T, E>,
    ) -> wasmtime::Result<Result<Resource<T>, E>> {
        match opened {
            Ok(resource) => Ok(Ok(self.table.push(resource)?)),
            Err(error) => Ok(Err(error)),
        }
    }
}

fn both(source: &str, destination: &str) -> String {
    [source, destination].map(mounts::as_shown).join(" to ")
}

fn kind(file_type: os::Kind) -> Kind {
    match file_type {
        os::Kind::File => Kind::File,
        os::Kind::Directory => Kind::Directory,
        os::Kind::Symlink => Kind::Symlink,
        _ => Kind::Other,
    }
}

fn info((stat, created): (Stat, Option<Time>)) -> Info {
    Info {
        kind: kind(stat.kind),
        size: stat.size,
        mode: stat.mode,
        modified: stat.modified.millis(),
        accessed: stat.accessed.millis(),
        created: created.map(Time::millis),
    }
}

impl Host for State {
    fn stat(&mut self, path: String, follow: bool) -> Attempt<Info> {
        Ok(self.attempt("read", &path, |access| access.metadata(&path, follow)).map(info))
    }

    fn real_path(&mut self, path: String) -> Attempt<String> {
        Ok(self.attempt("reach", &path, |access| access.real_path(&path)))
    }

    fn read(&mut self, path: String, offset: u64, length: u32) -> Attempt<Chunk> {
        let read = self.access.read(&path, offset, length as usize, &mut self.last_directory);
        let read = self.attempt("read", &path, |_| read);
        Ok(read.map(|(bytes, size)| Chunk { bytes, size }))
    }

    fn list_sorted(
        &mut self,
        path: String,
        order: Order,
        start: Option<SortedEntry>,
        limit: u32,
    ) -> Attempt<SortedPage> {
        let order = match order {
            Order::Bytes => mounts::Order::Bytes,
            Order::Alphabetical => mounts::Order::Alphabetical,
            Order::LargestFirst => mounts::Order::LargestFirst,
        };
        let listed = self.attempt("list", &path, |access| {
            let start = start.map(|SortedEntry { mut name, size, .. }| {
                name.truncate(name.floor_char_boundary(MAX_START_BYTES));
                Key::new(order, name, |_| size)
            });
            access.list_sorted(&path, order, start, limit as usize)
        });
        Ok(listed.map(|Page { names, kinds, sizes }| SortedPage {
            names,
            kinds: kinds.into_iter().map(kind).collect(),
            sizes,
        }))
    }

    fn list_ahead(&mut self) -> wasmtime::Result<()> {
        self.access.announce_walk();
        Ok(())
    }

    fn read_ahead(&mut self, paths: Vec<String>) -> wasmtime::Result<()> {
        self.access.announce(paths).map(tokio::task::spawn_blocking);
        Ok(())
    }

    fn move_(&mut self, source: String, destination: String) -> Attempt<()> {
        Ok(self.attempt("move", &both(&source, &destination), |access| {
            access.rename(&source, &destination, false)
        }))
    }

    fn append(&mut self, path: String, bytes: Vec<u8>) -> Attempt<()> {
        Ok(self.attempt("write", &path, |access| access.append(&path, &bytes)))
    }

    fn copy(&mut self, source: String, destination: String) -> Attempt<Vec<String>> {
        Ok(self.attempt("copy", &both(&source, &destination), |access| {
            access.copy(&source, &destination)
        }))
    }

    fn remove(&mut self, path: String, recursive: bool) -> Attempt<()> {
        let what = if recursive { Removal::Tree } else { Removal::Either };
        Ok(self.attempt("remove", &path, |access| access.remove(&path, what)))
    }

    fn create_directories(&mut self, path: String) -> Attempt<()> {
        Ok(self.attempt("create", &path, |access| access.create_directories(&path)))
    }
}

impl HostListing for State {
    fn open(&mut self, path: String) -> Attempt<Resource<Listing>> {
        let opened = self.attempt("list", &path, |access| access.list(&path));
        self.hand_out(opened)
    }

    fn next(&mut self, listing: Resource<Listing>) -> Attempt<Vec<Entry>> {
        let listing = self.table.get_mut(&listing)?;
        Ok(match listing.next_batch(ENTRIES_PER_BATCH) {
            Ok(batch) => Ok(batch
                .into_iter()
                .map(|(name, file_type)| Entry { name, kind: kind(file_type) })
                .collect()),
            Err(error) => {
                let path = listing.path().to_owned();
                self.attempt("list", &path, |_| Err(error))
            }
        })
    }

    fn drop(&mut self, listing: Resource<Listing>) -> wasmtime::Result<()> {
        Ok(self.table.delete(listing).map(drop)?)
    }
}

impl HostStagedFile for State {
    fn create(&mut self, path: String) -> Attempt<Resource<StagedFile>> {
        let staged = self.attempt("write", &path, |access| access.stage(&path, false));
        self.hand_out(staged)
    }

    fn create_with_parents(&mut self, path: String) -> Attempt<Resource<StagedFile>> {
        let staged = self.attempt("write", &path, |access| access.stage(&path, true));
        self.hand_out(staged)
    }

    fn write(&mut self, file: Resource<StagedFile>, bytes: Vec<u8>) -> Attempt<()> {
        let file = self.table.get(&file)?;
        Ok(self.attempt("write", file.path(), |access| access.write_staged(file, &bytes)))
    }

    fn commit(&mut self, file: Resource<StagedFile>, replace: bool) -> Attempt<()> {
        let file = self.table.delete(file)?;
        let path = file.path().to_owned();
        Ok(self.attempt("write", &path, |access| access.commit(file, replace)))
    }

    fn drop(&mut self, file: Resource<StagedFile>) -> wasmtime::Result<()> {
        Ok(self.table.delete(file).map(drop)?)
    }
}
