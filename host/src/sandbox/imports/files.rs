//! `enclos:plugin/files`.

use crate::mounts::{self, Access, Denial, Listing, Metadata, StagedFile, wasi::millis};
use crate::sandbox::bindings::files::{
    Chunk, Entry, Error, ErrorKind, Host, HostListing, HostStagedFile, Info, Kind,
};
use crate::sandbox::state::State;
use rustix::{fs::FileType, io::Errno};
use wasmtime::component::Resource;

const ENTRIES_PER_BATCH: usize = 1024;

type Attempt<T> = wasmtime::Result<Result<T, Error>>;

impl State {
    fn attempt<T>(
        &mut self,
        action: &str,
        path: &str,
        operation: impl FnOnce(&Access) -> Result<T, mounts::Error>,
    ) -> Result<T, Error> {
        operation(&self.access).map_err(|error| Error {
            kind: match error {
                mounts::Error::Os(Errno::NOENT)
                | mounts::Error::Denied(Denial::Unlisted { .. }) => ErrorKind::NotFound,
                mounts::Error::Denied(_) => ErrorKind::Denied,
                mounts::Error::Os(Errno::EXIST) => ErrorKind::AlreadyExists,
                mounts::Error::Os(Errno::NOTDIR) => ErrorKind::NotADirectory,
                mounts::Error::Os(Errno::ISDIR) => ErrorKind::IsADirectory,
                mounts::Error::Os(_) => ErrorKind::Other,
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

fn kind(file_type: FileType) -> Kind {
    match file_type {
        FileType::RegularFile => Kind::File,
        FileType::Directory => Kind::Directory,
        FileType::Symlink => Kind::Symlink,
        _ => Kind::Other,
    }
}

#[allow(clippy::unnecessary_cast)] // The mode's type differs between platforms.
fn info(Metadata { stat, created }: Metadata) -> Info {
    let (accessed, modified) = millis(&stat);
    let created = created.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    Info {
        kind: kind(FileType::from_raw_mode(stat.st_mode)),
        size: stat.st_size as u64,
        mode: stat.st_mode as u32 & 0o7777,
        modified,
        accessed,
        created: created.map(|age| age.as_millis() as i64),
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
        let read =
            self.attempt("read", &path, |access| access.read(&path, offset, length as usize));
        Ok(read.map(|(bytes, size)| Chunk { bytes, size }))
    }

    fn read_ahead(&mut self, paths: Vec<String>) -> wasmtime::Result<()> {
        self.access.announce(paths).map(tokio::task::spawn_blocking);
        Ok(())
    }

    fn move_(&mut self, source: String, destination: String) -> Attempt<()> {
        Ok(self.attempt("move", &format!("{source} to {destination}"), |access| {
            access.rename(&source, &destination, false)
        }))
    }

    fn append(&mut self, path: String, _: Vec<u8>) -> Attempt<()> {
        Ok(self.attempt("write", &path, |_| Err(Errno::NOTSUP.into())))
    }

    fn copy(&mut self, path: String, _: String) -> Attempt<Vec<String>> {
        Ok(self.attempt("copy", &path, |_| Err(Errno::NOTSUP.into())))
    }

    fn remove(&mut self, path: String, _: bool) -> Attempt<()> {
        Ok(self.attempt("remove", &path, |_| Err(Errno::NOTSUP.into())))
    }

    fn create_directories(&mut self, path: String) -> Attempt<()> {
        Ok(self.attempt("create", &path, |access| access.create_directories(&path)))
    }
}

impl crate::sandbox::bindings::history::Host for State {
    fn entries(&mut self, _: Option<String>, _: Option<String>, _: u32) -> Attempt<String> {
        Ok(self.attempt("read", "the history", |_| Err(Errno::NOTSUP.into())))
    }

    fn undo(&mut self, _: Option<String>) -> Attempt<String> {
        Ok(self.attempt("read", "the history", |_| Err(Errno::NOTSUP.into())))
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
        let staged = self.attempt("write", &path, |access| access.stage(&path));
        self.hand_out(staged)
    }

    fn create_with_parents(&mut self, path: String) -> Attempt<Resource<StagedFile>> {
        self.create(path)
    }

    fn write(&mut self, file: Resource<StagedFile>, bytes: Vec<u8>) -> Attempt<()> {
        let file = self.table.get(&file)?;
        let (written, path) = (file.append(&bytes), file.path().to_owned());
        Ok(self.attempt("write", &path, |_| written))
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
