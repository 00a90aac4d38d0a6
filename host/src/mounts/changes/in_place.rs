//! Writes in place. A file's first write is a step like any other, and saves the bytes from there
//! on. The writes that this covers need only be charged.

use super::gate::{Change, Gate, Mode};
use super::plan::Plan;
use crate::history::{Action, Node};
use crate::mounts::error::Result;
use crate::mounts::{Error, file::OpenFile, paths};
use crate::os::fs::{self as os, FileId, Kind, Stat};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::io::{self, Seek, SeekFrom};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

/// A file that a call has written in place.
pub struct Written {
    /// The step that saved it.
    pub step: usize,
    /// Writes from here on destroy nothing that is unsaved.
    covered_from: u64,
    /// As the call last left it.
    last: Stat,
    /// Somebody else has written to it meanwhile, so taking this call back would undo that too.
    is_shared: bool,
    _registration: Arc<()>,
}

/// The files that running calls have written in place.
#[derive(Default)]
pub struct Writers(Mutex<HashMap<FileId, Weak<()>>>);

impl Writers {
    pub fn has(&self, id: FileId) -> bool {
        self.0.lock().get(&id).is_some_and(|writer| writer.strong_count() > 0)
    }

    fn register(&self, id: FileId) -> Arc<()> {
        let mut writers = self.0.lock();
        if writers.len() == writers.capacity() {
            writers.retain(|_, writer| writer.strong_count() > 0);
            let live = writers.len();
            writers.reserve(live);
        }
        let registration = writers.get(&id).and_then(Weak::upgrade).unwrap_or_default();
        writers.insert(id, Arc::downgrade(&registration));
        registration
    }
}

impl Written {
    /// Whether `stat` shows this call's writes and nobody else's.
    pub fn is(&self, stat: &Stat) -> bool {
        !self.is_shared && self.last.is_same_version(stat)
    }

    pub fn was_copied_to(&self, stat: &Stat) -> bool {
        self.is(&Stat { id: self.last.id, ..*stat })
    }
}

/// The file, and the offset from which the change may destroy bytes. An append has none.
fn parts<'a>(change: &Change<'a>) -> Option<(&'a OpenFile, Option<u64>)> {
    match *change {
        Change::Write { file, offset, .. } => Some((file, offset)),
        Change::Truncate { file, size: from } | Change::Overwrite { file, from, .. } => {
            Some((file, Some(from)))
        }
        _ => None,
    }
}

impl Gate<'_> {
    /// Makes a write that needs no new step. `None` if the change is not one.
    pub fn write_on(&mut self, change: &mut Change) -> Option<Result<()>> {
        let (file, from) = parts(change)?;
        let stat = Stat::of(&file.handle).ok()?;
        let is_covered = |written: &Written| {
            // A new handle may be on another file that has taken over the inode.
            let is_known = file.has_written.load(Relaxed) || written.last.is_same_version(&stat);
            is_known && from.is_none_or(|from| from >= written.covered_from)
        };
        let needs_no_step = match stat.links {
            0 => self.state.unlinked.contains(&stat.id),
            _ => self.state.written.get(&stat.id).is_some_and(is_covered),
        };
        needs_no_step.then(|| {
            self.charge_growth(change, stat.size)?;
            self.write(change, &stat)
        })
    }

    /// Where the call's own moves have taken `file` since it was opened.
    pub fn present_path(&self, file: &OpenFile) -> String {
        let mut path = file.path.clone();
        for step in self.state.steps.iter().skip(file.steps_at_open) {
            if let (Action::Move { to, .. }, Some(rest)) =
                (&step.action, paths::below(&path, &step.path))
            {
                path = paths::lexical(to, rest);
            }
        }
        path
    }

    pub fn plan_write(&self, file: &OpenFile, from: Option<u64>) -> Result<Plan> {
        let stat = Stat::of(&file.handle)?;
        let path = self.present_path(file);
        let found = self.resolve(&path, false).ok();
        let Some(found) = found.filter(|found| found.stat.is_some_and(|now| now.id == stat.id))
        else {
            return Err(self.conflict(&path));
        };
        found.changeable(Kind::File)?;
        // A second save takes the rest, or writing backwards would save at every write.
        let is_second = self.state.written.contains_key(&stat.id);
        let from = from.map_or(stat.size, |from| if is_second { 0 } else { from.min(stat.size) });
        let before = Node { from, ..Node::of(&stat) };
        Ok(Plan { present: Some(stat), ..Plan::of(&found, Action::Write { before }) })
    }

    pub fn land_first_write(
        &mut self,
        change: &mut Change,
        plan: &Plan,
        landed: &mut usize,
    ) -> Result<()> {
        let (Some((file, from)), Some(planned)) = (parts(change), plan.present) else {
            return Ok(());
        };
        let stat = Stat::of(&file.handle)?;
        if from.is_some() && !stat.is_same_version(&planned) {
            return Err(Error::Busy);
        }
        let saved_from =
            plan.steps.first().and_then(|step| step.action.before()).map(|node| node.from);
        self.start_writing(planned, saved_from.unwrap_or(0));
        *landed = 1;
        self.write(change, &stat)
    }

    pub fn start_writing(&mut self, stat: Stat, covered_from: u64) {
        if self.mode == Mode::RollingBack {
            return;
        }
        let earlier = self.state.written.get(&stat.id);
        let written = Written {
            step: self.state.steps.len() - 1,
            covered_from,
            last: stat,
            is_shared: earlier.is_some_and(|earlier| !earlier.is(&stat)),
            _registration: self.view.mounts.writers.register(stat.id),
        };
        self.state.written.insert(stat.id, written);
    }

    fn write(&mut self, change: &mut Change, before: &Stat) -> Result<()> {
        let Some((file, _)) = parts(change) else { return Ok(()) };
        file.has_written.store(true, Relaxed);
        self.keep_alive();
        let mut handle = &file.handle;
        let outcome = match change {
            Change::Write { offset: Some(offset), bytes, .. } => {
                os::write_at(handle, *offset, bytes)
            }
            Change::Write { bytes, .. } => os::append(handle, bytes),
            Change::Truncate { size, .. } => handle.set_len(*size).map_err(Into::into),
            Change::Overwrite { from, contents, .. } => {
                self.overwrite(&mut handle, *from, contents)
            }
            _ => Ok(()),
        };
        let after = Stat::of(&file.handle)?;
        self.note_own_write(before, after);
        if let (Change::Write { offset: None, bytes, .. }, Some(written)) =
            (change, self.state.written.get_mut(&after.id))
        {
            written.is_shared |= after.size > before.size + bytes.len() as u64;
        }
        self.state.is_torn |= outcome.is_err();
        Ok(outcome?)
    }

    fn overwrite(
        &self,
        file: &mut &std::fs::File,
        from: u64,
        contents: &mut dyn io::Read,
    ) -> os::Result<()> {
        file.set_len(from)?;
        file.seek(SeekFrom::Start(from))?;
        while io::copy(&mut io::Read::take(&mut *contents, 1 << 20), file)? > 0 {
            self.keep_alive();
        }
        Ok(os::sync(file)?)
    }

    /// After a kill, what was modified later than this is somebody else's work.
    pub fn keep_alive(&self) {
        self.state.journal.iter().for_each(|journal| journal.touch());
    }

    pub fn note_own_write(&mut self, before: &Stat, after: Stat) {
        if let Some(written) = self.state.written.get_mut(&after.id) {
            written.is_shared |= !written.last.is_same_version(before);
            written.last = after;
        }
    }

    pub fn note_unlinked(&mut self, stat: Option<Stat>) {
        if let Some(stat) = stat.filter(|stat| stat.kind == Kind::File) {
            self.state.written.remove(&stat.id);
            self.state.locks.retain(|lock| lock.id != stat.id);
            self.state.unlinked.insert(stat.id);
        }
    }

    /// Whether somebody else has written to a file since one of the steps from `start` on did.
    pub fn has_shared_writes(&self, start: usize) -> bool {
        self.state.written.values().any(|written| written.step >= start && written.is_shared)
    }
}
