//! New contents that take a file's place in one step, or leave no trace.

use super::file::{OpenFile, Slot};
use super::resolve::Resolved;
use super::{Access, Denial, beneath, error::Result, rename};
use rustix::fs::{AtFlags, FileType, Gid, Mode, OFlags, Uid};
use rustix::io::Errno;
use std::hash::{BuildHasher, RandomState};
use std::os::fd::{AsFd, OwnedFd};

/// Names that start with this are hidden from every plugin.
pub const NAME_PREFIX: &str = ".enclos-staged-";

pub struct StagedFile {
    file: OpenFile,
    directory: OwnedFd,
    /// Where the system allows, the file has no name until it is committed, so that not even a
    /// killed server leaves it behind.
    name: Option<String>,
    _directory_slot: Slot,
}

impl Access {
    pub fn stage(&self, path: &str) -> Result<StagedFile> {
        let _names = self.view.mounts.changing_names.lock();
        let found = self.view.resolve(path, true)?;
        check_target(&found)?;
        self.allowance.count_new_name()?;
        let slots = (self.allowance.take_descriptor()?, self.allowance.take_descriptor()?);
        let directory =
            rustix::fs::openat(&found.parent, ".", beneath::READ_DIRECTORY, Mode::empty())?;
        // Never more open to others than the file that it will replace.
        let mode = Mode::from_raw_mode(found.stat.map_or(0o666, |stat| stat.st_mode & 0o666));
        let flags = OFlags::WRONLY | OFlags::CLOEXEC;
        let (handle, name) = match nameless::create(&directory, flags, mode) {
            Some(handle) => (handle, None),
            None => {
                let name = fresh_name();
                (
                    rustix::fs::openat(
                        &directory,
                        &name,
                        flags | OFlags::CREATE | OFlags::EXCL,
                        mode,
                    )?,
                    Some(name),
                )
            }
        };
        let file = OpenFile::new(handle, found.path, flags, 0, slots.0);
        Ok(StagedFile { file, directory, name, _directory_slot: slots.1 })
    }

    pub fn commit(&self, mut staged: StagedFile, replace: bool) -> Result<()> {
        staged.file.handle.sync_all()?;
        let names = self.view.mounts.changing_names.lock();
        // The tree may have changed since the file was staged.
        let found = self.view.resolve(&staged.file.path, false)?;
        check_target(&found)?;
        if let Some(old) = found.stat {
            // Only root may give a file away, and the contents matter more than the owner.
            let (owner, group) = (Uid::from_raw(old.st_uid), Gid::from_raw(old.st_gid));
            let _ = rustix::fs::fchown(&staged.file.handle, None, Some(group));
            let _ = rustix::fs::fchown(&staged.file.handle, Some(owner), None);
            rustix::fs::fchmod(&staged.file.handle, Mode::from_raw_mode(old.st_mode & 0o777))?;
        }
        if staged.name.is_none() {
            let name = fresh_name();
            nameless::link(&staged.file.handle, &staged.directory, &name)?;
            staged.name = Some(name);
        }
        let name = staged.name.as_deref().unwrap_or_default();
        if replace {
            rustix::fs::renameat(&staged.directory, name, &found.parent, found.name())?;
        } else {
            rename::rename_new(staged.directory.as_fd(), name, &found)?;
        }
        staged.name = None;
        drop(names);
        // The file is in place; some file systems cannot sync a directory.
        let _ = rustix::fs::fsync(&staged.directory);
        Ok(())
    }
}

impl StagedFile {
    pub fn path(&self) -> &str {
        &self.file.path
    }

    pub fn append(&self, bytes: &[u8]) -> Result<()> {
        self.file.write(None, bytes)
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        if let Some(name) = &self.name {
            let _ = rustix::fs::unlinkat(&self.directory, name, AtFlags::empty());
        }
    }
}

fn check_target(found: &Resolved) -> Result<()> {
    if found.kind() == Some(FileType::Directory) {
        found.visible()?;
        return Err(Errno::ISDIR.into());
    }
    found.displaceable(FileType::RegularFile)?;
    match found.kind() {
        None => Ok(()),
        // A rename would replace even a file whose permissions forbid writing to it.
        Some(FileType::RegularFile) => Ok(rustix::fs::accessat(
            &found.parent,
            found.name(),
            rustix::fs::Access::WRITE_OK,
            AtFlags::empty(),
        )?),
        Some(_) => Err(Denial::Special.into()),
    }
}

fn fresh_name() -> String {
    format!("{NAME_PREFIX}{:016x}", RandomState::new().hash_one(()))
}

#[cfg(target_os = "linux")]
mod nameless {
    use super::{AtFlags, Mode, OFlags, OwnedFd};
    use std::{fs::File, os::fd::AsRawFd, path::Path};

    const DESCRIPTORS: &str = "/proc/self/fd";

    pub fn create(directory: &OwnedFd, flags: OFlags, mode: Mode) -> Option<OwnedFd> {
        let can_link = Path::new(DESCRIPTORS).is_dir();
        can_link.then(|| rustix::fs::openat(directory, ".", flags | OFlags::TMPFILE, mode).ok())?
    }

    pub fn link(file: &File, directory: &OwnedFd, name: &str) -> rustix::io::Result<()> {
        let source = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        rustix::fs::linkat(rustix::fs::CWD, source, directory, name, AtFlags::SYMLINK_FOLLOW)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{Errno, Mode, OFlags, OwnedFd};

    pub fn create(_: &OwnedFd, _: OFlags, _: Mode) -> Option<OwnedFd> {
        None
    }

    pub fn link(_: &std::fs::File, _: &OwnedFd, _: &str) -> rustix::io::Result<()> {
        Err(Errno::NOTSUP)
    }
}
