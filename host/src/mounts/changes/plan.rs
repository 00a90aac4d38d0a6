//! Judges a change by the rules, and works out its steps. Nothing is changed here.

use super::gate::{Change, Gate, Mode};
use super::{Removal, staged, tree};
use crate::history::{Action, Fingerprint, Node, Step};
use crate::mounts::error::Result;
use crate::mounts::{Denial, Error, View, paths, resolve::Resolved};
use crate::os::fs::{self as os, Kind, Stat};
use crate::os::paths::to_system;

#[derive(Default)]
pub struct Plan {
    /// The real path that the change acts on; for a move, the destination.
    pub path: String,
    /// What is there now.
    pub present: Option<Stat>,
    pub steps: Vec<Step>,
}

impl Plan {
    pub fn of(found: &Resolved, action: impl Into<Option<Action>>) -> Self {
        let step = action.into().map(|action| Step { path: found.path.clone(), action });
        Self { path: found.path.clone(), present: found.stat, steps: Vec::from_iter(step) }
    }
}

impl<'a> Gate<'a> {
    pub fn plan(&self, change: &Change) -> Result<Plan> {
        match *change {
            Change::Create { path } => self.plan_creation(path, Kind::File),
            Change::MakeDirectory { path, .. } => self.plan_creation(path, Kind::Directory),
            Change::MakeLink { path, .. } => self.plan_creation(path, Kind::Symlink),
            Change::Put { ref file, overwrite } => self.plan_put(file, overwrite),
            Change::Write { file, offset, .. } => self.plan_write(file, offset),
            Change::Truncate { file, size: from } | Change::Overwrite { file, from, .. } => {
                self.plan_write(file, Some(from))
            }
            Change::Move { from, to, overwrite } => self.plan_move(from, to, overwrite),
            Change::Remove { path, what } => self.plan_removal(path, what),
            Change::SetTimes { path, follow, .. } => {
                let found = self.resolve(path, follow)?;
                found.changeable(found.visible()?)?;
                let stat = found.existing()?;
                // The step that saved its contents has its times too.
                let is_saved = self.state.written.contains_key(&stat.id);
                Ok(Plan::of(
                    &found,
                    (!is_saved).then(|| Action::SetTimes { before: Node::of(&stat) }),
                ))
            }
        }
    }

    pub fn resolve(&self, path: &str, follow: bool) -> Result<Resolved<'a>> {
        let found = match self.mode {
            Mode::Normal => self.view.resolve(path, follow)?,
            // A link that has since taken a directory's place must not lead an undo elsewhere.
            _ => self.view.resolve_plain(path.into())?,
        };
        found.judge.through.require_present()?;
        Ok(found)
    }

    fn plan_creation(&self, path: &str, kind: Kind) -> Result<Plan> {
        let found = self.resolve(path, false)?;
        if found.kind() != Some(Kind::Directory) {
            found.changeable(kind)?;
        }
        if found.stat.is_some() {
            found.visible()?;
            return Err(os::Error::EXISTS.into());
        }
        Ok(Plan::of(&found, Action::Create { kind, after: None }))
    }

    fn plan_put(&self, file: &super::StagedFile, overwrite: bool) -> Result<Plan> {
        // The tree may have changed since the file was staged.
        let found = self.resolve(file.path(), false)?;
        staged::check_target(&found)?;
        let Some(old) = found.stat else {
            let after = Some(Fingerprint::of(file.handle())?);
            return Ok(Plan::of(&found, Action::Create { kind: Kind::File, after }));
        };
        if !overwrite {
            return Err(os::Error::EXISTS.into());
        }
        file.take_attributes_of(&found)?;
        let after = Fingerprint::of(file.handle())?;
        Ok(Plan::of(&found, Action::Replace { before: Node::of(&old), after }))
    }

    fn plan_removal(&self, path: &str, what: Removal) -> Result<Plan> {
        let found = self.resolve(path, false)?;
        let kind = found.visible()?;
        found.displaceable(kind)?;
        match (what, kind == Kind::Directory) {
            (Removal::File, true) => Err(os::Error::IS_A_DIRECTORY.into()),
            (Removal::Directory, false) => Err(os::Error::NOT_A_DIRECTORY.into()),
            (Removal::Tree, true) => {
                let mut plan = Plan::of(&found, None);
                let items = tree::survey(&found)?;
                let mut removable = Removable::default();
                // Contents go before their directory.
                for item in items.iter().rev() {
                    let path = format!("{}{}", found.path, item.suffix);
                    if !item.is_utf8 || found.judge.may_change(&path, item.stat.kind).is_err() {
                        return Err(Denial::GuardedContents.into());
                    }
                    found.judge.may_displace(&path)?;
                    removable.require(self.view, &path, &item.stat)?;
                    plan.steps.push(self.removal(path, &item.stat, item.target.clone())?);
                }
                Ok(plan)
            }
            _ => Ok(Plan { steps: vec![self.single_removal(&found)?], ..Plan::of(&found, None) }),
        }
    }

    /// Of a file, a link or an empty directory.
    pub fn single_removal(&self, found: &Resolved) -> Result<Step> {
        let stat = found.existing()?;
        let is_gone = |name: &std::ffi::OsStr| {
            self.state.rehearsed.has_vacated(&paths::join(&found.path, &name.to_string_lossy()))
        };
        if stat.kind == Kind::Directory
            && found.parent.list(found.name()).is_ok_and(|mut entries| {
                entries.any(|entry| !entry.is_ok_and(|(name, _)| is_gone(&name)))
            })
        {
            return Err(os::Error::NOT_EMPTY.into());
        }
        Removable::default().require(self.view, &found.path, &stat)?;
        let target = (stat.kind == Kind::Symlink).then(|| found.link_target()).transpose()?;
        self.removal(found.path.clone(), &stat, target)
    }

    fn removal(&self, path: String, stat: &Stat, target: Option<String>) -> Result<Step> {
        let can_come_back = matches!(stat.kind, Kind::File | Kind::Directory | Kind::Symlink);
        let changes = &self.access.changes;
        if !can_come_back && (changes.history().is_some() || changes.is_script()) {
            return Err(Error::Other(format!(
                "{path} is a FIFO, a socket or a device, which the history could not bring back"
            )));
        }
        Ok(Step { path, action: Action::Remove { before: Node { target, ..Node::of(stat) } } })
    }

    /// Staged bytes were charged as they were written, since they take space from then on.
    pub fn charge(&self, change: &Change, plan: &Plan) -> Result<()> {
        if self.mode != Mode::Normal {
            return Ok(());
        }
        if let [Step { action: Action::Create { .. }, .. }] = plan.steps[..] {
            self.access.allowance.count_new_name()?;
        }
        self.charge_growth(change, plan.present.map_or(0, |stat| stat.size))
    }

    /// The hole that a write may leave in a file of `size` counts as written.
    pub fn charge_growth(&self, change: &Change, size: u64) -> Result<()> {
        self.access.allowance.charge(match *change {
            Change::Write { offset, bytes, .. } => {
                offset.unwrap_or(size).saturating_sub(size).saturating_add(bytes.len() as u64)
            }
            Change::Truncate { size: new, .. } => new.saturating_sub(size),
            _ => 0,
        })
    }
}

/// Finds what the system would refuse to remove. Finding it later would have pruned the history for
/// nothing, and a folder that is half removed comes back only as a copy.
#[derive(Default)]
struct Removable {
    /// The last folder that was found writable.
    folder: Option<(String, Stat)>,
}

impl Removable {
    fn require(&mut self, view: &View, path: &str, stat: &Stat) -> Result<()> {
        let parent = paths::parent(path);
        let folder = match self.folder.take().filter(|(known, _)| known == parent) {
            Some(known) => known,
            None => {
                let directory = view.resolve_plain(path.into())?.parent;
                let unwritable = |error| {
                    Error::Other(format!(
                        "the folder {} cannot be changed: {error}",
                        to_system(parent)
                    ))
                };
                directory.require_writable(".").map_err(unwritable)?;
                (parent.into(), directory.stat(".")?)
            }
        };
        if stat.is_kept_for_its_owner(&self.folder.insert(folder).1) {
            return Err(Error::Other(format!("only its owner may remove {path}")));
        }
        Ok(())
    }
}
