//! The change that takes one step back, for an undo and for a rollback alike.

use super::gate::{Change, Gate, Mode};
use super::{Removal, StagedFile};
use crate::history::{Action, Node, Step};
use crate::mounts::error::Result;
use crate::mounts::{Error, paths};
use crate::os::fs::{self as os, Kind};
use crate::os::paths::to_system;
use std::fs::File;
use std::io::{self, Take};

/// The saved bytes of a step's `before`; `None` if it had none to save.
pub type Contents = io::Result<Option<Take<File>>>;

impl Gate<'_> {
    /// Takes back this call's own steps from `start` on, and their record with them. What cannot be
    /// taken back stays recorded, and is reported with the call's other changes.
    pub fn roll_back(&mut self, start: usize) {
        if self.has_shared_writes(start) {
            return;
        }
        let mode = std::mem::replace(&mut self.mode, Mode::RollingBack);
        while let Some(step) = self.state.steps.get(start..).and_then(<[_]>::last).cloned() {
            let contents = step.action.before().map(|before| self.saved_contents(before));
            let contents = contents.unwrap_or_else(|| Err(io::ErrorKind::NotFound.into()));
            let index = self.state.steps.len() - 1;
            self.state.written.retain(|_, written| written.step < index);
            if let Err(error) = self.revert(&step, contents, false) {
                tracing::warn!("cannot take back a change to {:?}: {error}", step.path);
                break;
            }
            self.forget(index);
        }
        self.mode = mode;
    }

    /// With `force`, it goes on over whatever it finds.
    pub fn revert(
        &mut self,
        Step { path, action }: &Step,
        contents: Contents,
        force: bool,
    ) -> Result<()> {
        let is_gone = |path| match self.resolve(path, false) {
            Ok(found) => found.stat.is_none(),
            Err(error) => error == Error::Os(os::Error::NOT_FOUND),
        };
        match action {
            // The history has no copy of these, and somebody has deleted them.
            Action::Move { to, .. } if force && is_gone(to) => Ok(()),
            Action::Write { before } if force && before.from > 0 && is_gone(path) => Ok(()),
            Action::SetTimes { .. } if force && is_gone(path) => Ok(()),
            Action::Write { before } if force && !self.has_same_start(path, before) => {
                Err(Error::Other(format!(
                    "{} has been rewritten, and the history has only what followed its first {} bytes",
                    to_system(path),
                    before.from
                )))
            }
            Action::Create { kind, .. } => {
                let what =
                    if *kind == Kind::Directory { Removal::Directory } else { Removal::File };
                match self.apply(Change::Remove { path, what }) {
                    // Files that were put in the directory later are not this entry's to take.
                    Err(Error::Os(os::Error::NOT_FOUND | os::Error::NOT_EMPTY)) if force => Ok(()),
                    outcome => outcome,
                }
            }
            Action::Move { to, .. } => {
                self.make_parents(path)?;
                self.apply(Change::Move { from: to, to: path, overwrite: force })
            }
            Action::Replace { before, .. } => self.restore_file(path, before, contents, true),
            Action::Remove { before } if before.kind == Kind::File => {
                self.restore_file(path, before, contents, force)
            }
            Action::Remove { before } => self.restore_directory_or_link(path, before, force),
            Action::Write { before } => self.restore_in_place(path, before, contents),
            Action::SetTimes { before } => self.restore_times(path, before),
        }
    }

    pub fn restore_times(&mut self, path: &str, node: &Node) -> Result<()> {
        self.apply(Change::SetTimes { path, follow: false, times: node.attributes.times() })
    }

    fn restore_file(
        &mut self,
        path: &str,
        node: &Node,
        contents: Contents,
        overwrite: bool,
    ) -> Result<()> {
        let contents = contents.map_err(|error| unsaved(path, &error))?;
        self.make_parents(path)?;
        let found = self.resolve(path, false)?;
        found.changeable(Kind::File)?;
        let mut file = StagedFile::new(self.access, found.parent.clone(), path.into(), 0o600)?;
        contents.map(|mut contents| io::copy(&mut contents, &mut file.handle())).transpose()?;
        // Only root can give a file back to another owner, and the contents matter more.
        let _ = node.attributes.apply(file.handle());
        let _ = os::set_times(file.handle(), node.attributes.times());
        file.is_restored = true;
        // A rollback drops the saved copy at once, and a replacement drops the file that is there.
        let must_sync = self.mode == Mode::RollingBack || found.stat.is_some();
        if must_sync {
            os::sync(file.handle())?;
        }
        self.state.has_unsynced_files |= !must_sync;
        self.put(&mut file, overwrite)?;
        if self.mode == Mode::RollingBack {
            found.parent.sync(".", false)?;
        }
        Ok(())
    }

    fn restore_directory_or_link(&mut self, path: &str, node: &Node, force: bool) -> Result<()> {
        self.make_parents(path)?;
        let Some(target) = &node.target else {
            let attributes = Some(&node.attributes);
            return match self.apply(Change::MakeDirectory { path, mode: 0o700, attributes }) {
                Err(Error::Os(os::Error::EXISTS)) if force => Ok(()),
                outcome => outcome,
            };
        };
        if force && self.resolve(path, false)?.stat.is_some() {
            self.apply(Change::Remove { path, what: Removal::File })?;
        }
        self.apply(Change::MakeLink { path, target })
    }

    fn restore_in_place(&mut self, path: &str, node: &Node, contents: Contents) -> Result<()> {
        let present = self.resolve(path, false).ok().and_then(|found| found.stat);
        if present.is_none() && node.from == 0 {
            return self.restore_file(path, node, contents, false);
        }
        if present.is_none_or(|stat| stat.size < node.from) {
            return Err(Error::Other(format!(
                "the start of {} was not saved, and is gone",
                to_system(path)
            )));
        }
        let (file, mut contents) =
            (self.open_for_writing(path)?, contents.map_err(|error| unsaved(path, &error))?);
        let contents: &mut dyn io::Read = match &mut contents {
            Some(saved) => saved,
            None => &mut io::empty(),
        };
        self.apply(Change::Overwrite { file: &file, from: node.from, contents })?;
        // Only its owner can set a file's times.
        let _ = self.restore_times(path, node);
        Ok(())
    }

    fn has_same_start(&self, path: &str, node: &Node) -> bool {
        let now = || node.hash_start(&self.resolve(path, false).ok()?.open().ok()?);
        node.start.is_none() || node.start == now()
    }

    fn make_parents(&mut self, path: &str) -> Result<()> {
        match self.resolve(path, false) {
            Err(Error::Os(os::Error::NOT_FOUND)) => {
                self.make_directories(&self.view.missing_directories(paths::parent(path))?.1)
            }
            found => found.map(drop),
        }
    }
}

fn unsaved(path: &str, error: &io::Error) -> Error {
    Error::Other(format!("the history cannot give back {}: {error}", to_system(path)))
}
