//! `enclos:plugin/files`.

use crate::mounts::{Access, Denial, Fault, Listing, Metadata, StagedFile, wasi::millis};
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
        operation: impl FnOnce(&Access) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        operation(&self.access).map_err(|fault| Error {
            kind: match fault {
                Fault::Os(Errno::NOENT) | Fault::Denied(Denial::Unlisted { .. }) => {
                    ErrorKind::NotFound
                }
                Fault::Denied(_) => ErrorKind::Denied,
                Fault::Os(Errno::EXIST) => ErrorKind::AlreadyExists,
                Fault::Os(Errno::NOTDIR) => ErrorKind::NotADirectory,
                Fault::Os(Errno::ISDIR) => ErrorKind::IsADirectory,
                Fault::Os(_) => ErrorKind::Other,
            },
            message: self.access.explain(action, path, &fault),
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
            Err(fault) => {
                let path = listing.path().to_owned();
                self.attempt("list", &path, |_| Err(fault))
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
