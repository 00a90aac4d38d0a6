//! The operations on a path, for each place that it can lead to.

use super::route::{Layout, Target};
use super::{Filesystem, Handle, READ, WRITE, bundle, convert, file::File, temporary};
use crate::mounts::access::{Open, Opened};
use crate::mounts::{Denial, Error, Listing, Removal, paths};
use crate::os::fs::{self as os, FileId, Kind, NewTime, Stat, Time};
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

pub enum Entries {
    Mounted(Listing),
    Temporary(temporary::Key),
    Bundled(bundle::Cursor),
    Empty,
}

impl Filesystem<'_> {
    pub(super) fn open(&mut self, target: &Target, how: Open) -> FsResult<Handle> {
        let action = if how.changes() { WRITE } else { READ };
        self.attempt(action, target.path(), |access, surroundings| match target {
            Target::Mounted(path) => Ok(match access.open(path, how)? {
                Opened::File(file) => Handle::File(File::Mounted(file)),
                Opened::Directory(path) => Handle::Directory(Target::Mounted(path)),
            }),
            Target::Bundled(_) if how.changes() => Err(Denial::ReadOnly.into()),
            Target::Bundled(path) => match surroundings.bundle.file(path) {
                Some(bytes) if !how.directory => {
                    Ok(Handle::File(File::Bundled(path.as_str().into(), bytes.clone())))
                }
                _ => surroundings.bundle.list(path).map(|_| Handle::Directory(target.clone())),
            },
            Target::Parent(_) if how.changes() => Err(os::Error::IS_A_DIRECTORY.into()),
            Target::Parent(_) => Ok(Handle::Directory(target.clone())),
            Target::Temporary(path) => {
                Ok(match surroundings.temporary().open(access, path, how)? {
                    Some(file) => Handle::File(File::Temporary(file.into())),
                    None => Handle::Directory(Target::Temporary(paths::lexical("/", path))),
                })
            }
        })
    }

    pub(super) fn stat_of(&mut self, target: &Target, follow: bool) -> FsResult<Stat> {
        self.attempt(READ, target.path(), |access, surroundings| match target {
            Target::Mounted(path) => access.view().stat(path, follow),
            Target::Bundled(path) => surroundings.bundle.stat(path),
            Target::Parent(path) => {
                let id = FileId(u64::MAX - 1, convert::number_for(path));
                Ok(convert::made_up_stat(id, Kind::Directory, 0, [Time(0, 0); 2]))
            }
            Target::Temporary(path) => Ok(surroundings.temporary().find(path)?.stat()),
        })
    }

    pub(super) fn list(&mut self, target: &Target) -> FsResult<Entries> {
        self.attempt(READ, target.path(), |access, surroundings| match target {
            Target::Mounted(path) => access.list(path).map(Entries::Mounted),
            Target::Bundled(path) => surroundings.bundle.list(path).map(Entries::Bundled),
            Target::Parent(_) => Ok(Entries::Empty),
            Target::Temporary(path) => surroundings.temporary().list(path).map(Entries::Temporary),
        })
    }

    pub(super) fn read_link(&mut self, target: &Target) -> FsResult<String> {
        let Target::Mounted(path) = target else {
            return self.stat_of(target, false).and(Err(ErrorCode::Invalid.into()));
        };
        // `realpath` asks this of `MOUNT/..` on its way to another mount.
        let may_be_parent = self.surroundings.layout != Layout::MountsOnly
            && self.is_parent(&paths::lexical("/", path));
        self.attempt(READ, path, |access, _| match access.read_link(path) {
            Err(Error::Denied(Denial::Outside)) if may_be_parent => Err(os::Error::INVALID.into()),
            outcome => outcome,
        })
    }

    pub(super) fn set_times_of(
        &mut self,
        target: &Target,
        follow: bool,
        times: [NewTime; 2],
    ) -> FsResult<()> {
        self.attempt(WRITE, target.path(), |access, surroundings| match target {
            Target::Mounted(path) => access.set_times(path, follow, times),
            Target::Bundled(_) => Err(Denial::ReadOnly.into()),
            Target::Parent(_) => Err(Denial::Outside.into()),
            Target::Temporary(path) => {
                surroundings.temporary().find(path).map(|node| node.set_times(times))
            }
        })
    }

    pub(super) fn create_directory(&mut self, target: &Target) -> FsResult<()> {
        self.attempt("create", target.path(), |access, surroundings| match target {
            Target::Mounted(path) => access.create_directory(path),
            Target::Bundled(path) if surroundings.bundle.stat(path).is_err() => {
                Err(Denial::ReadOnly.into())
            }
            Target::Bundled(_) | Target::Parent(_) => Err(os::Error::EXISTS.into()),
            Target::Temporary(path) => {
                surroundings.temporary().create(access, path, Kind::Directory).map(drop)
            }
        })
    }

    /// `kind` is a directory, or a file for all else.
    pub(super) fn remove(&mut self, target: &Target, kind: Kind) -> FsResult<()> {
        self.refuse_dots(target)?;
        self.attempt("remove", target.path(), |access, surroundings| match target {
            Target::Mounted(path) if kind == Kind::File => access.remove(path, Removal::File),
            Target::Mounted(path) => access.remove(path, Removal::Directory),
            Target::Bundled(_) => Err(Denial::ReadOnly.into()),
            Target::Parent(_) => Err(Denial::Pinned.into()),
            Target::Temporary(path) => surroundings.temporary().remove(path, kind),
        })
    }

    pub(super) fn rename(&mut self, from: &Target, to: &Target) -> FsResult<()> {
        self.refuse_dots(from).and_then(|()| self.refuse_dots(to))?;
        let both = format!("{} to {}", from.path(), to.path());
        self.attempt("move", &both, |access, surroundings| match (from, to) {
            (Target::Mounted(from), Target::Mounted(to)) => access.rename(from, to, true),
            (Target::Temporary(from), Target::Temporary(to)) => {
                surroundings.temporary().rename(from, to)
            }
            (Target::Bundled(_), _) | (_, Target::Bundled(_)) => Err(Denial::ReadOnly.into()),
            (Target::Parent(_), _) | (_, Target::Parent(_)) => Err(Denial::Pinned.into()),
            _ => Err(os::Error::OTHER_FILE_SYSTEM.into()),
        })
    }

    /// `.` and `..` are no names that could be taken away. The C library calls a mount `.`, which
    /// is left to the rules, since they say why it must stay.
    fn refuse_dots(&self, target: &Target) -> FsResult<()> {
        let has_dots = matches!(paths::last_name(target.path().trim_end_matches('/')), "." | "..");
        if has_dots && !self.access.view().leads_to_place(&paths::lexical("/", target.path())) {
            return Err(ErrorCode::Invalid.into());
        }
        Ok(())
    }
}
