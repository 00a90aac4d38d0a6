//! A dry run: each change is judged and noted, and none is made. Reads see the old files, but a
//! change is judged as if the earlier ones had landed, so it may use a folder that they would make
//! or a name that they would free.

use super::gate::{Change, Gate};
use super::{ChangeSet, StagedFile, tree};
use crate::history::{Action, Changed, Effect, Node, Step};
use crate::mounts::error::Result;
use crate::mounts::{Access, Denial, file::OpenFile, paths, resolve::Resolved};
use crate::os::fs::{self as os, Kind, Stat};

#[derive(Default)]
pub struct Rehearsed {
    effect: Effect,
    /// What an undo would do.
    pub undone: Vec<Changed>,
}

/// A path, as the changes so far would have left it.
enum Name {
    /// They make no difference to it.
    AsItIs,
    Free(String),
    Taken(String),
}

impl Rehearsed {
    pub fn has_vacated(&self, path: &str) -> bool {
        let ends = path.match_indices('/').map(|(slash, _)| slash).chain([path.len()]);
        let is_vacated = |end: usize| self.effect.vacated.contains_key(&path[..end]);
        !self.effect.present.contains_key(path) && ends.into_iter().any(is_vacated)
    }
}

impl ChangeSet {
    /// What the call would have changed.
    pub fn rehearsed(&self) -> Vec<Changed> {
        let Rehearsed { effect, undone } = &self.state.lock().rehearsed;
        [undone.clone(), effect.changed()].concat()
    }
}

impl Access {
    /// An empty file with no name, for a guest that opens one that it would have created.
    pub(in crate::mounts) fn stand_in(&self, found: Resolved, writable: bool) -> Result<OpenFile> {
        let file = StagedFile::new(self, found.parent, found.path.clone(), 0o600)?;
        Ok(OpenFile {
            handle: file.handle().try_clone()?,
            at_open: Stat::of(file.handle())?,
            path: found.path,
            readable: true,
            writable,
            steps_at_open: 0,
            has_written: false.into(),
            _slot: self.allowance.take_descriptor()?,
        })
    }
}

impl Gate<'_> {
    pub fn rehearse(&mut self, change: &Change) -> Result<()> {
        let mut steps = match self.plan_after_rehearsed(change)? {
            Some(step) => vec![step],
            None => self.plan(change)?.steps,
        };
        if let Change::Remove { .. } | Change::Move { .. } = change {
            steps.retain(|step| !self.state.rehearsed.has_vacated(&step.path));
            if steps.is_empty() {
                return Err(os::Error::NOT_FOUND.into());
            }
        }
        if let [Step { action: Action::Create { .. }, .. }] = steps[..] {
            self.access.allowance.count_new_name()?;
        }
        if let Change::Write { bytes, .. } = change {
            self.access.allowance.charge(bytes.len() as u64)?;
        }
        steps.iter().for_each(|step| self.state.rehearsed.effect.add(step));
        Ok(())
    }

    /// `None` where the real files are enough to judge it.
    fn plan_after_rehearsed(&self, change: &Change) -> Result<Option<Step>> {
        let create = |path, kind| match self.name(path, kind)? {
            Name::AsItIs => Ok(None),
            Name::Free(path) => {
                Ok(Some(Step { path, action: Action::Create { kind, after: None } }))
            }
            Name::Taken(_) => Err(os::Error::EXISTS.into()),
        };
        let write = |path, file| -> Result<Option<Step>> {
            let Name::Taken(path) = self.name(path, Kind::File)? else { return Ok(None) };
            Ok(Some(Step { path, action: Action::Write { before: Node::of(&Stat::of(file)?) } }))
        };
        match *change {
            Change::Create { path } => create(path, Kind::File),
            Change::MakeDirectory { path, .. } => create(path, Kind::Directory),
            Change::Put { ref file, overwrite } => match create(file.path(), Kind::File) {
                Err(error) if overwrite && error == os::Error::EXISTS.into() => {
                    write(file.path(), file.handle())
                }
                planned => planned,
            },
            Change::Write { file, .. }
            | Change::Truncate { file, .. }
            | Change::Overwrite { file, .. } => write(&file.path, &file.handle),
            Change::Move { from, to, overwrite } => {
                let from = self.resolve(from, false)?;
                match self.name(to, from.visible()?)? {
                    Name::AsItIs => Ok(None),
                    Name::Taken(_) if !overwrite => Err(os::Error::EXISTS.into()),
                    Name::Free(to) | Name::Taken(to) => self.move_to(from, to).map(Some),
                }
            }
            Change::Remove { .. } | Change::MakeLink { .. } | Change::SetTimes { .. } => Ok(None),
        }
    }

    fn move_to(&self, from: Resolved, to: String) -> Result<Step> {
        let kind = from.visible()?;
        from.displaceable(kind)?;
        for item in tree::survey(&from)? {
            for path in [&from.path, &to].map(|end| format!("{end}{}", item.suffix)) {
                let judged = self.view.judge_of(&path)?.may_change(&path, item.stat.kind);
                judged.map_err(|_| Denial::GuardedContents)?;
            }
        }
        Ok(Step { path: from.path, action: Action::Move { to, kind, after: None } })
    }

    /// Also judges it, unless it is as it is.
    fn name(&self, path: &str, kind: Kind) -> Result<Name> {
        let rehearsed = &self.state.rehearsed;
        let is_present = |path: &str| rehearsed.effect.present.contains_key(path);
        let real = match self.resolve(path, false) {
            Ok(found) if is_present(&found.path) || rehearsed.has_vacated(&found.path) => {
                found.changeable(kind)?;
                found.path
            }
            Ok(_) => return Ok(Name::AsItIs),
            Err(_) => match self.view.target(path, true, kind)?.path {
                real if is_present(paths::parent(&real)) => real,
                _ => return Ok(Name::AsItIs),
            },
        };
        Ok(if is_present(&real) { Name::Taken(real) } else { Name::Free(real) })
    }
}
