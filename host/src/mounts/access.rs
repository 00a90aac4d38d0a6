//! One call's way to the mounts: its view, its allowances and its changes.

use super::denied::Log;
use super::file::{Allowance, OpenFile};
use super::list_ahead::Walk;
use super::{ChangeSet, Denial, Error, View, error::Result, read_ahead::Announced};
use crate::os::fs::{self as os, Kind, Stat, Time};
use std::sync::Arc;

pub struct Access {
    pub(super) view: View,
    /// It may write, or is a call of a script that may, so the versions that it reads are noted.
    pub(super) may_write: bool,
    pub(super) allowance: Arc<Allowance>,
    pub(super) changes: Arc<ChangeSet>,
    pub(super) announced: Announced,
    pub(super) walk: Walk,
    pub(super) denied: Log,
}

/// How to open a path.
#[derive(Default, Clone, Copy)]
pub struct Open {
    pub read: bool,
    pub write: bool,
    pub create: bool,
    /// With `create`, it must not exist.
    pub exclusive: bool,
    pub truncate: bool,
    /// It must be a directory.
    pub directory: bool,
    /// Whether a link as the last name is followed.
    pub follow: bool,
}

impl Open {
    pub fn changes(&self) -> bool {
        self.write || self.create || self.truncate
    }
}

pub enum Opened {
    File(Arc<OpenFile>),
    /// Only a path, which is resolved anew at each use: a handle would follow a moved directory
    /// to where other rules hold.
    Directory(String),
}

impl Access {
    pub fn new(view: View, write_quota: u64, changes: Arc<ChangeSet>) -> Self {
        let allowance = Allowance::new(write_quota, changes.shared_allowance.clone());
        let (may_write, (announced, walk, denied)) =
            (view.may_write() || changes.is_script(), Default::default());
        Self { may_write, view, allowance, changes, announced, walk, denied }
    }

    /// For a call: it sees which mounts are there now, and nothing that a killed call left half done.
    pub fn begin(view: &View, write_quota: u64, changes: Arc<ChangeSet>) -> Self {
        let view = view.refreshed();
        if let Some(history) = changes.history().filter(|_| view.may_write()) {
            view.recover(history);
        }
        Self::new(view, write_quota, changes)
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn may_write(&self) -> bool {
        self.may_write
    }

    /// Whether this call has changed anything, after which it cannot be run again.
    pub fn has_changed(&self) -> bool {
        self.changes.step_count() > 0
    }

    /// Also gives the time of creation, where the file system records it.
    pub fn metadata(&self, path: &str, follow: bool) -> Result<(Stat, Option<Time>)> {
        let found = self.view.resolve(path, follow)?;
        found.visible()?;
        Ok((found.existing()?, found.parent.created(found.name())))
    }

    /// The last name need not exist.
    pub fn real_path(&self, path: &str) -> Result<String> {
        let found = self.view.resolve(path, true)?;
        match found.visible() {
            Ok(_)
            | Err(Error::Os(os::Error::NOT_FOUND) | Error::Denied(Denial::Unlisted { .. })) => {
                Ok(found.path)
            }
            Err(error) => Err(error),
        }
    }

    /// Refused for a link that leads outside or to something hidden, whose text names that.
    pub fn read_link(&self, path: &str) -> Result<String> {
        let found = self.view.resolve(path, false)?;
        found.visible()?;
        let target = found.link_target()?;
        match self.real_path(path) {
            Err(denied @ Error::Denied(_)) => Err(denied),
            _ => Ok(target),
        }
    }

    pub(super) fn open(&self, path: &str, how: Open) -> Result<Opened> {
        let is_exclusive = how.create && how.exclusive;
        let mut found = self.view.resolve(path, how.follow && !is_exclusive)?;
        if how.changes() {
            found.changeable(Kind::File)?;
        }
        let mut is_new = false;
        if how.create && !how.directory && (found.stat.is_none() || is_exclusive) {
            match self.create_file(&found.path) {
                // Another call was quicker.
                Err(Error::Os(os::Error::EXISTS)) if !is_exclusive => {}
                created => is_new = created.map(|()| true)?,
            }
            found = self.view.resolve_plain(found.path)?;
            if found.stat.is_none() && self.changes.is_rehearsing() {
                return Ok(Opened::File(self.stand_in(found, how.write)?.into()));
            }
        }
        match found.visible()? {
            Kind::Directory if !how.changes() => return Ok(Opened::Directory(found.path)),
            Kind::File if how.directory => return Err(os::Error::NOT_A_DIRECTORY.into()),
            _ => {}
        }
        let (reads, truncates) = (how.read || !how.write, how.truncate && !is_new);
        let mut file = OpenFile::open(self, found, reads, how.write || truncates)?;
        if self.may_write {
            file.steps_at_open = self.changes.step_count();
            if truncates {
                self.truncate(&file, 0)?;
            } else if reads {
                self.note_read(&file.path, &file.handle, file.at_open);
            }
        }
        Ok(Opened::File(Arc::new(OpenFile { writable: how.write, ..file })))
    }
}
