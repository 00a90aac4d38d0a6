//! Makes a change that has been judged and saved.

use super::gate::{Change, Gate};
use super::plan::Plan;
use super::staged;
use crate::history::{Action, Step};
use crate::mounts::Error;
use crate::mounts::error::Result;
use crate::os::fs::{Kind, Stat};
use std::time::SystemTime;

impl Gate<'_> {
    /// On an error, `landed` is how many of the plan's steps have changed something.
    pub fn land(&mut self, change: &mut Change, plan: &Plan, landed: &mut usize) -> Result<()> {
        let found = self.view.resolve_plain(plan.path.clone())?;
        let (parent, name) = (&found.parent, found.name());
        let is_as_planned = match (plan.present, found.stat) {
            (Some(planned), Some(now)) if now.kind == Kind::File => now.is_same_version(&planned),
            (planned, now) => planned.map(|stat| stat.id) == now.map(|stat| stat.id),
        };
        match change {
            Change::Write { .. } | Change::Truncate { .. } | Change::Overwrite { .. } => {
                return self.land_first_write(change, plan, landed);
            }
            // Saving took time, and what was saved is no longer what would be lost.
            _ if !is_as_planned => return Err(Error::Busy),
            Change::Create { .. } => {
                let stat = Stat::of(&parent.create_file(name, 0o666)?)?;
                self.start_writing(stat, 0);
            }
            Change::Put { file, overwrite } => {
                file.put(&found, *overwrite, self.temporary_name())?
            }
            Change::MakeDirectory { mode, attributes, .. } => {
                parent.create_directory(name, *mode)?;
                if let (Some(attributes), Ok(directory)) = (attributes, found.open()) {
                    let _ = attributes.apply(&directory);
                }
            }
            Change::MakeLink { target, .. } => parent.create_symlink(name, *target)?,
            Change::Move { .. } => {
                let Some(step) = plan.steps.last() else { return Ok(()) };
                self.land_move(&step.path, &found)?;
                self.forget_reads(&step.path);
                self.note_unlinked(found.stat);
            }
            Change::Remove { .. } => {
                for step in &plan.steps {
                    self.land_removal(step)?;
                    *landed += 1;
                }
            }
            Change::SetTimes { times, .. } => {
                self.keep_alive();
                parent.set_times(name, *times)?;
                let (before, after) = (found.existing()?, parent.stat(name)?);
                self.note_own_write(&before, after);
            }
        }
        if let Change::Put { .. } = change {
            self.note_unlinked(found.stat);
        }
        self.forget_reads(&plan.path);
        Ok(())
    }

    fn land_removal(&mut self, Step { path, action }: &Step) -> Result<()> {
        let found = self.view.resolve_plain(path.clone())?;
        let stat = found.existing()?;
        if !matches!(action, Action::Remove { before } if before.is(&stat)) {
            return Err(Error::Conflict);
        }
        found.parent.remove(found.name(), stat.kind == Kind::Directory)?;
        self.note_unlinked(Some(stat));
        Ok(())
    }

    /// A recovery finds it again by the time of the entry.
    pub fn temporary_name(&self) -> String {
        let began = self.state.journal.as_ref().map(|journal| journal.began);
        staged::temporary_name(began.unwrap_or_else(|| SystemTime::now().into()))
    }
}
