//! What a guest can ask to have changed, as calls to the gate.

use super::confirm::{self, Proposal};
use super::gate::{Change, Gate};
use super::{StagedFile, staged};
use crate::mounts::error::Result;
use crate::mounts::file::OpenFile;
use crate::mounts::resolve::{self, Resolved};
use crate::mounts::{Access, Denial, Error, View, paths};
use crate::os::fs::{self as os, Kind, NewTime};
use crate::os::paths::{checked, to_guest};
use std::io::{Seek, Write};

/// What a removal may take.
#[derive(Clone, Copy, PartialEq)]
pub enum Removal {
    /// Or a link.
    File,
    /// An empty one.
    Directory,
    Either,
    /// Either, with all that a directory holds.
    Tree,
}

impl Access {
    pub(in crate::mounts) fn create_file(&self, path: &str) -> Result<()> {
        self.gate()?.apply(Change::Create { path })
    }

    /// At `offset`, or at the end.
    pub(in crate::mounts) fn write(
        &self,
        file: &OpenFile,
        offset: Option<u64>,
        bytes: &[u8],
    ) -> Result<()> {
        file.require_writable()?;
        if bytes.is_empty() {
            Ok(())
        } else {
            self.gate()?.apply(Change::Write { file, offset, bytes })
        }
    }

    pub(in crate::mounts) fn truncate(&self, file: &OpenFile, size: u64) -> Result<()> {
        self.gate()?.apply(Change::Truncate { file, size })
    }

    pub(in crate::mounts) fn set_times(
        &self,
        path: &str,
        follow: bool,
        times: [NewTime; 2],
    ) -> Result<()> {
        self.gate()?.apply(Change::SetTimes { path, follow, times })
    }

    pub(in crate::mounts) fn set_file_times(
        &self,
        file: &OpenFile,
        times: [NewTime; 2],
    ) -> Result<()> {
        let mut gate = self.gate()?;
        let path = gate.present_path(file);
        gate.apply(Change::SetTimes { path: &path, follow: false, times })
    }

    pub fn rename(&self, from: &str, to: &str, overwrite: bool) -> Result<()> {
        self.gate()?.apply(Change::Move { from, to, overwrite })
    }

    pub fn remove(&self, path: &str, what: Removal) -> Result<()> {
        self.gate()?.apply(Change::Remove { path, what })
    }

    pub(in crate::mounts) fn create_directory(&self, path: &str) -> Result<()> {
        self.gate()?.apply(Change::MakeDirectory { path, mode: 0o777, attributes: None })
    }

    /// Creates `path` and its missing parents, or none of them.
    pub fn create_directories(&self, path: &str) -> Result<()> {
        let (_, missing) = self.view.missing_directories(path)?;
        let mut gate = self.gate()?;
        gate.confirm(|| Proposal::to_create(missing.iter().map(String::as_str)))?;
        gate.all_or_nothing(|gate| gate.make_directories(&missing))
    }

    pub fn stage(&self, path: &str, with_parents: bool) -> Result<StagedFile> {
        let target = self.view.target(path, with_parents, Kind::File)?;
        if target.missing_parents.is_empty() {
            staged::check_target(&target.nearest)?;
        }
        // Never more open to others than the file that it will replace.
        let mode = target.nearest.stat.map_or(0o666, |stat| stat.mode & 0o666);
        let mut file = StagedFile::new(self, target.nearest.parent.clone(), target.path, mode)?;
        if !os::HAS_MODES && target.nearest.stat.is_some() {
            // The commit does this again, and deals with a failure.
            let _ = file.take_attributes_of(&target.nearest);
        }
        file.missing_parents = target.missing_parents;
        Ok(file)
    }

    pub fn write_staged(&self, file: &StagedFile, bytes: &[u8]) -> Result<()> {
        self.allowance.charge(bytes.len() as u64)?;
        Ok(file.handle().write_all(bytes)?)
    }

    pub fn commit(&self, mut file: StagedFile, overwrite: bool) -> Result<()> {
        if !self.changes.is_rehearsing() {
            os::sync(file.handle())?;
        }
        let (mut gate, parents) = (self.gate()?, std::mem::take(&mut file.missing_parents));
        if !parents.is_empty() {
            gate.confirm(|| Proposal {
                contents: confirm::whole(file.handle()).map(|new| (Vec::new(), new)),
                ..Proposal::to_create(parents.iter().map(String::as_str).chain([file.path()]))
            })?;
        }
        gate.all_or_nothing(|gate| {
            gate.make_directories(&parents)?;
            gate.put(&mut file, overwrite)
        })
    }

    /// A missing file is created, with its parents.
    pub fn append(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let Target { path, missing_parents, nearest } = self.view.target(path, true, Kind::File)?;
        let is_new = nearest.stat.is_none();
        let mut gate = self.gate()?;
        if is_new {
            gate.confirm(|| Proposal {
                contents: Some((Vec::new(), bytes.into())),
                ..Proposal::to_create(missing_parents.iter().chain([&path]).map(String::as_str))
            })?;
        }
        gate.all_or_nothing(|gate| {
            gate.make_directories(&missing_parents)?;
            match is_new.then(|| gate.apply(Change::Create { path: &path })) {
                None | Some(Err(Error::Os(os::Error::EXISTS))) => {}
                Some(created) => created?,
            }
            if is_new && self.changes.is_rehearsing() {
                return self.allowance.charge(bytes.len() as u64);
            }
            let file = gate.open_for_writing(&path)?;
            gate.apply(Change::Write { file: &file, offset: None, bytes })
        })
    }
}

impl Gate<'_> {
    /// Those that somebody else has made meanwhile are no error.
    pub fn make_directories(&mut self, paths: &[String]) -> Result<()> {
        paths.iter().try_for_each(|path| {
            match self.apply(Change::MakeDirectory { path, mode: 0o777, attributes: None }) {
                Err(Error::Os(os::Error::EXISTS)) => Ok(()),
                outcome => outcome,
            }
        })
    }

    /// A file that a rename cannot replace with all that it has is written in place.
    pub fn put(&mut self, file: &mut StagedFile, overwrite: bool) -> Result<()> {
        match self.apply(Change::Put { file, overwrite }) {
            Err(Error::Irreplaceable) => {
                let (target, mut contents) = (self.open_for_writing(file.path())?, file.handle());
                contents.rewind()?;
                self.apply(Change::Overwrite { file: &target, from: 0, contents: &mut contents })
            }
            outcome => outcome,
        }
    }

    pub fn open_for_writing(&self, path: &str) -> Result<OpenFile> {
        let found = self.resolve(path, false)?;
        found.changeable(Kind::File)?;
        let file = OpenFile::open(self.access, found, false, true)?;
        Ok(OpenFile { steps_at_open: self.state.steps.len(), ..file })
    }
}

/// Where something is to be made.
pub struct Target<'a> {
    pub path: String,
    pub missing_parents: Vec<String>,
    /// The target itself, or the first of those parents.
    pub nearest: Resolved<'a>,
}

impl View {
    pub(super) fn target(&self, path: &str, with_parents: bool, kind: Kind) -> Result<Target<'_>> {
        let path = &*to_guest(path);
        let name = paths::last_name(path);
        let error = match self.resolve(path, true) {
            Ok(found) => {
                return Ok(Target {
                    path: found.path.clone(),
                    missing_parents: Vec::new(),
                    nearest: found,
                });
            }
            Err(error) => error,
        };
        if !with_parents || !lacks_a_parent(&error) || matches!(name, "" | "." | "..") {
            return Err(error);
        }
        let (nearest, missing_parents) = self.missing_directories(paths::parent(path))?;
        let path = paths::join(missing_parents.last().ok_or(error)?, name);
        nearest.judge.may_create_below(&path, kind)?;
        Ok(Target { path, missing_parents, nearest })
    }

    /// The real paths of the directories that `path` lacks, all judged, and the first of them.
    pub(super) fn missing_directories(&self, path: &str) -> Result<(Resolved<'_>, Vec<String>)> {
        resolve::check_length(path)?;
        let path = checked(path)?;
        let path = path.trim_end_matches('/');
        let has_parents = |end: &usize| {
            !self.resolve(&path[..*end], true).is_err_and(|error| lacks_a_parent(&error))
        };
        // By halving, as the guest cannot be interrupted here.
        let ends = path.match_indices('/').map(|(slash, _)| slash).chain([path.len()]);
        let ends = Vec::from_iter(ends);
        let end = ends[ends.partition_point(has_parents).saturating_sub(1)];
        let found = self.resolve(if end == 0 { "/" } else { &path[..end] }, true)?;
        let names = Vec::from_iter(paths::names(&path[end..]));
        if names.contains(&"..") {
            return Err(os::Error::NOT_FOUND.into());
        }
        let mut missing = Vec::new();
        if found.stat.is_none() {
            found.changeable(Kind::Directory)?;
            missing.push(found.path.clone());
        } else if found.visible()? != Kind::Directory {
            let error =
                if names.is_empty() { os::Error::EXISTS } else { os::Error::NOT_A_DIRECTORY };
            return Err(error.into());
        }
        for name in names {
            let next = paths::join(missing.last().unwrap_or(&found.path), name);
            found.judge.may_create_below(&next, Kind::Directory)?;
            missing.push(next);
        }
        Ok((found, missing))
    }
}

fn lacks_a_parent(error: &Error) -> bool {
    matches!(error, Error::Os(os::Error::NOT_FOUND) | Error::Denied(Denial::Unlisted { .. }))
}
