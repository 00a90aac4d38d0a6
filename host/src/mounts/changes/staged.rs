//! New contents that take a file's place in one step, or leave no trace.

use crate::mounts::error::Result;
use crate::mounts::file::Slot;
use crate::mounts::{Access, Denial, Error, resolve::Resolved};
use crate::os::fs::{self as os, Attributes, Directory, Kind, Rename, Stat, Time};
use std::fs::File;
use std::hash::{BuildHasher, RandomState};

/// Names that start with this are hidden from every plugin.
pub const NAME_PREFIX: &str = ".enclos-staged-";

pub struct StagedFile {
    handle: File,
    /// The real path that it is meant for.
    path: String,
    directory: Directory,
    /// Where the system allows, the file has no name until it is put in place, so that not even a
    /// killed server leaves it behind.
    name: Option<String>,
    /// The directories to make first.
    pub(super) missing_parents: Vec<String>,
    /// It has the attributes of an earlier version, and takes none from the file that it replaces.
    pub(super) is_restored: bool,
    _slots: [Slot; 2],
}

pub fn temporary_name(Time(seconds, nanoseconds): Time) -> String {
    format!("{NAME_PREFIX}{seconds:x}{nanoseconds:08x}")
}

impl StagedFile {
    /// `directory` is on the same file system as `path`.
    pub(super) fn new(
        access: &Access,
        directory: Directory,
        path: String,
        mode: u32,
    ) -> Result<Self> {
        let _slots = [access.allowance.take_descriptor()?, access.allowance.take_descriptor()?];
        let (handle, name) = match directory.create_nameless(mode) {
            Some(handle) => (handle, None),
            None => {
                let name = format!("{NAME_PREFIX}{:016x}", RandomState::new().hash_one(()));
                (directory.create_file(&name, mode)?, Some(name))
            }
        };
        Ok(Self {
            handle,
            path,
            directory,
            name,
            missing_parents: Vec::new(),
            is_restored: false,
            _slots,
        })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub(super) fn handle(&self) -> &File {
        &self.handle
    }

    /// A rename puts a new file in the old one's place, so all that the old one had must be copied.
    pub(super) fn take_attributes_of(&self, old: &Resolved) -> Result<()> {
        let stat = old.existing()?;
        if stat.links > 1 {
            return Err(Denial::HardLinked(stat.links).into());
        }
        if self.is_restored {
            return Ok(());
        }
        let attributes = match old.open() {
            Ok(file) => Attributes::of(&file)?,
            Err(_) => Attributes::from(&stat),
        };
        // New contents do not inherit a set-ID bit, as they would not if written in place.
        let attributes = Attributes { mode: attributes.mode & 0o777, ..attributes };
        attributes.apply(&self.handle).map_err(|_| Error::Irreplaceable)
    }

    /// `name` is what it is called on the way, if it has no name yet.
    pub(super) fn put(&mut self, to: &Resolved, overwrite: bool, name: String) -> Result<()> {
        if self.name.is_none() {
            self.directory.link(&self.handle, &name)?;
            self.name = Some(name);
        }
        let name = self.name.as_deref().unwrap_or_default();
        let rename = |how| self.directory.rename(name, &to.parent, to.name(), how);
        let put = match to.stat {
            None => rename(Rename::New),
            Some(old) => match self.exchange(name, to, &old) {
                Ok(true) => {
                    self.discard_name();
                    return Ok(());
                }
                Ok(false) => return Err(Error::Busy),
                Err(os::Error::UNSUPPORTED) => rename(Rename::Replace),
                Err(error) => Err(error),
            },
        };
        match put {
            Ok(()) => self.name = None,
            Err(os::Error::EXISTS) if overwrite => return Err(Error::Busy),
            // The file is a mount point of its own.
            Err(os::Error::BUSY | os::Error::OTHER_FILE_SYSTEM) if to.stat.is_some() => {
                return Err(Error::Irreplaceable);
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// An editor takes no lock, and may save at the last instant. Swapping the two files shows
    /// exactly what was replaced. If that is not `old`, they are swapped back and this gives false.
    fn exchange(&self, name: &str, to: &Resolved, old: &Stat) -> os::Result<bool> {
        // In this order, the last event that a watcher gets for the file is its arrival.
        let swap = || to.parent.rename(to.name(), &self.directory, name, Rename::Exchange);
        swap()?;
        if self.directory.stat(name)?.is_same_version(old) {
            return Ok(true);
        }
        swap()?;
        if self.directory.stat(name)?.id != Stat::of(&self.handle)?.id {
            // It has saved yet again, over this file. That newest version goes back in place.
            swap()?;
            return Err(os::Error::NOT_FOUND);
        }
        Ok(false)
    }

    fn discard_name(&mut self) {
        if let Some(name) = self.name.take() {
            // Some file systems need space even to remove, and the call's next file takes this name.
            let remove = || self.directory.remove(&name, false);
            if let Err(error) = remove().or_else(|_| remove()) {
                tracing::warn!("a write left {name} beside {}: {error}", self.path);
            }
        }
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        self.discard_name();
    }
}

pub fn check_target(found: &Resolved) -> Result<()> {
    if found.kind() == Some(Kind::Directory) {
        found.visible()?;
        return Err(os::Error::IS_A_DIRECTORY.into());
    }
    found.displaceable(Kind::File)?;
    match found.kind() {
        None => Ok(()),
        // A rename would replace even a file whose permissions forbid writing to it.
        Some(Kind::File) => Ok(found.parent.require_writable(found.name())?),
        Some(_) => Err(Denial::Special.into()),
    }
}
