//! Records a change's steps, and saves what they would destroy, before it lands.

use super::gate::{Gate, Mode};
use super::{StagedFile, plan::Plan, revert::Contents};
use crate::history::{self, Action, Journal, Node, Original, Saved, Step};
use crate::mounts::error::Result;
use crate::mounts::{Access, Denial, Error, View, resolve::Resolved};
use crate::os::fs::{Attributes, Kind, Stat};
use crate::os::paths::to_system;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

/// What the steps of one call may take of the host's memory.
const MAX_STEPS_BYTES: usize = 128 << 20;

impl Gate<'_> {
    pub fn save(&mut self, plan: &Plan) -> Result<()> {
        if self.mode == Mode::RollingBack || plan.steps.is_empty() {
            return Ok(());
        }
        self.record(plan).map_err(|error| match error {
            Unsaved::History(cause) => Error::Other(format!(
                "the change could not be saved for undoing, so it was not made: {cause}. \
                 The operator can also run without a history (--no-history)"
            )),
            Unsaved::Mount(error) => error,
        })
    }

    /// An undo that finds nothing left to take back is an entry too, or its target would stand for ever.
    pub fn record_even_if_empty(&mut self, path: &str) -> Result<()> {
        self.begin_entry(path).map_err(|cause| Error::Other(cause.to_string()))?;
        let is_empty = self.state.steps.is_empty();
        self.state.journal.iter_mut().for_each(|journal| journal.is_kept_empty = is_empty);
        Ok(())
    }

    fn begin_entry(&mut self, path: &str) -> std::result::Result<(), history::Error> {
        let (policy, state) = (&self.access.changes.policy, &mut *self.state);
        if let (Some(history), None) = (&policy.history, &state.journal) {
            let client = policy.client.as_deref();
            state.journal = Some(Journal::begin(
                history,
                &policy.tool,
                client,
                state.undoes,
                policy.script.is_some(),
                path,
            )?);
        }
        Ok(())
    }

    fn record(&mut self, plan: &Plan) -> std::result::Result<(), Unsaved> {
        self.begin_entry(&plan.steps[0].path)?;
        let (policy, state) = (&self.access.changes.policy, &mut *self.state);
        let lost_bytes = plan.steps.iter().map(|step| lost_bytes(&step.action)).sum();
        state.journal.as_mut().map(|journal| journal.reserve(lost_bytes)).transpose()?;
        for step in &plan.steps {
            let mut step = step.clone();
            if state.steps_bytes > MAX_STEPS_BYTES {
                return Err(Unsaved::Mount(Denial::TooMany("make about 300,000 changes").into()));
            }
            if let Some(journal) = &mut state.journal {
                let mut pending = Vec::new();
                save_lost(self.view, &mut step, |node, original, _| {
                    Ok(journal.save(node, original, &mut pending)?)
                })?;
                journal.record(&step, pending)?;
            } else if policy.script.is_some() {
                save_lost(self.view, &mut step, |node, original, found| {
                    Ok(set_aside(self.access, &mut state.saved, found, node, original.file)?)
                })?;
            }
            state.steps_bytes += weight(&step);
            state.steps.push(step);
        }
        // Where nothing is lost, it is enough that the record outlives this process.
        if lost_bytes > 0 {
            state.journal.as_mut().map(Journal::sync).transpose()?;
        }
        Ok(())
    }

    /// The bytes that were saved for one of this call's own steps.
    pub fn saved_contents(&self, node: &Node) -> Contents {
        match (&self.state.journal, &self.state.saved, node.saved) {
            (Some(journal), ..) => journal.contents(node).map(Some),
            (None, Some(saved), Some(Saved::Inline(offset))) => {
                let mut file = saved.handle().try_clone()?;
                file.seek(SeekFrom::Start(offset))?;
                Ok(Some(file.take(node.size - node.from)))
            }
            _ if node.from >= node.size && self.access.changes.is_script() => Ok(None),
            _ => Err(io::Error::other("there is no history")),
        }
    }

    /// Drops the record of all but the first `kept` steps.
    pub fn forget(&mut self, kept: usize) {
        self.state.steps.truncate(kept);
        self.state.written.retain(|_, written| written.step < kept);
        if let Some(journal) = &mut self.state.journal {
            journal.truncate(kept);
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum Unsaved {
    #[error(transparent)]
    History(#[from] history::Error),
    #[error(transparent)]
    Mount(#[from] Error),
}

fn lost_bytes(action: &Action) -> u64 {
    let before = action.before().filter(|before| before.kind == Kind::File);
    let is_lost = !matches!(action, Action::SetTimes { .. });
    before.filter(|_| is_lost).map_or(0, |before| before.size - before.from)
}

fn weight(step: &Step) -> usize {
    let extended =
        step.action.before().into_iter().flat_map(|node| node.attributes.extended.values());
    size_of::<Step>() + step.paths().map(str::len).chain(extended.map(Vec::len)).sum::<usize>()
}

/// Adds to the one file that holds all that a script without a history has destroyed.
fn set_aside(
    access: &Access,
    saved: &mut Option<StagedFile>,
    found: &Resolved,
    node: &mut Node,
    mut original: &File,
) -> Result<()> {
    let mut copy = match saved {
        Some(file) => file.handle(),
        None => {
            // A file that needs a name would keep its folder from being removed.
            let directory = match found.parent.create_nameless(0o600) {
                Some(_) => &found.parent,
                None => found.judge.through.directory()?,
            };
            saved.insert(StagedFile::new(access, directory.clone(), String::new(), 0o600)?).handle()
        }
    };
    node.saved = Some(Saved::Inline(copy.seek(SeekFrom::End(0))?));
    original.seek(SeekFrom::Start(node.from))?;
    let length = node.size - node.from;
    if io::copy(&mut original.take(length), &mut copy)? < length {
        Err(Error::Busy)
    } else {
        Ok(())
    }
}

/// Notes the attributes of what `step` destroys, and has `keep` save its bytes.
fn save_lost(
    view: &View,
    step: &mut Step,
    keep: impl FnOnce(&mut Node, Original, &Resolved) -> std::result::Result<(), Unsaved>,
) -> std::result::Result<(), Unsaved> {
    let (path, is_in_place) = (&*step.path, step.action.is_in_place());
    let (Action::Replace { before: node, .. }
    | Action::Write { before: node }
    | Action::Remove { before: node }) = &mut step.action
    else {
        return Ok(());
    };
    let has_bytes = node.kind == Kind::File && node.from < node.size;
    if node.kind == Kind::Symlink {
        return Ok(());
    }
    let found = view.resolve_plain(path.into())?;
    if node.from > 0 {
        node.start = found.open().ok().and_then(|file| node.hash_start(&file));
    }
    if is_in_place && !has_bytes {
        return Ok(());
    }
    let unreadable = |error| {
        Error::Other(format!("{} cannot be read into the history: {error}", to_system(path)))
    };
    let file = match found.open() {
        Err(_) if !has_bytes => return Ok(()),
        opened => opened.map_err(unreadable)?,
    };
    let stat = Stat::of(&file).map_err(Error::from)?;
    if stat.kind != node.kind || (!is_in_place && !node.is(&stat)) {
        return Err(Error::Busy.into());
    }
    node.attributes.extended = Attributes::of(&file).map_err(Error::from)?.extended;
    if has_bytes {
        // A hard link is no copy of a file that is still written by another name or a handle.
        let is_final = !is_in_place && stat.links == 1 && !view.mounts.writers.has(stat.id);
        let linkable = is_final.then(|| (&found.parent, found.name()));
        keep(node, Original { file: &file, linkable }, &found)?;
    }
    Ok(())
}
