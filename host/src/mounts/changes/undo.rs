//! Takes back an entry of the history, as a new entry.

use super::Removal;
use super::confirm::Proposal;
use super::gate::{Change, Gate, Mode};
use crate::history::{
    Action, Body, Changed, Effect, Entry, Fingerprint, History, Present, Step, Summary,
};
use crate::mounts::error::Result;
use crate::mounts::resolve::Resolved;
use crate::mounts::{Access, Denial, Error, View, paths};
use crate::os::fs::Kind;
use crate::os::paths::to_system;

impl View {
    /// The entries that lie wholly in this view's writable places, newest first.
    pub fn entries<'a>(&'a self, history: &'a History) -> impl Iterator<Item = (Entry, Body)> + 'a {
        let near = history.entries().filter(|entry| self.holder(&entry.header.path).is_some());
        near.filter_map(|entry| {
            let body = entry.body().ok().filter(|body| self.covers(&body.steps))?;
            Some((entry, body))
        })
    }

    /// `path` as the history would have it. What it names may be gone.
    pub fn as_recorded(&self, path: &str) -> String {
        self.resolve(path, false).map_or_else(|_| paths::lexical("/", path), |found| found.path)
    }

    /// A protected path is shown, and it is the undo that is refused.
    pub(super) fn covers(&self, steps: &[Step]) -> bool {
        let is_covered = |path, kind| {
            let judged = self.judge_of(path).and_then(|judge| {
                judge.may_see_parents(path).and_then(|()| judge.may_change(path, kind))
            });
            matches!(judged, Ok(()) | Err(Denial::Protected))
        };
        steps.iter().all(|step| step.paths().all(|path| is_covered(path, step.action.kind())))
    }

    fn require_as_left(&self, entry: &Entry, body: &Body, effect: &Effect) -> Result<()> {
        let written = body.written.iter().flatten();
        self.require_unchanged(effect, |found| {
            body.written.as_ref().is_some_and(|all| all.contains_key(&found.path))
        })?;
        for (path, after) in written {
            if !self.resolve_plain(path.clone()).is_ok_and(|found| found.has(after)) {
                return Err(Error::Other(format!("{} has changed since", to_system(path))));
            }
        }
        let is_spoilt =
            |step: &&Step| step.action.before().is_some_and(|node| entry.was_written_to(node));
        body.steps.iter().find(is_spoilt).map_or(Ok(()), |Step { path, .. }| {
            Err(Error::Other(format!(
                "a program that held {} open has written to its saved contents since",
                to_system(path)
            )))
        })
    }

    /// Names the first thing that is no longer as `effect` left it. `is_as_written` judges the files
    /// that were written in place.
    pub(super) fn require_unchanged(
        &self,
        effect: &Effect,
        is_as_written: impl Fn(&Resolved) -> bool,
    ) -> Result<()> {
        let changed = |path: &str, how| Err(Error::Other(format!("{} {how}", to_system(path))));
        let find = |path: &String| {
            self.resolve_plain(path.clone()).ok().filter(|found| found.stat.is_some())
        };
        for (path, present @ Present { kind, after, .. }) in &effect.present {
            let Some(found) = find(path) else {
                return changed(path, "has been moved or removed since");
            };
            let is_same = match after {
                _ if found.kind() != Some(*kind) => false,
                _ if present.is_written_in_place => is_as_written(&found),
                Some(after) => found.has(after),
                None => true,
            };
            if !is_same {
                return changed(path, "has changed since");
            }
            if *kind == Kind::Directory && present.origin.is_none() {
                let is_own = |name: &std::ffi::OsStr| {
                    effect.present.contains_key(&paths::join(path, &name.to_string_lossy()))
                };
                if !found.parent.list(found.name())?.flatten().all(|(name, _)| is_own(&name)) {
                    return changed(path, "has had files put in it since");
                }
            }
        }
        // On macOS a name that has only changed its case still leads to the file.
        let is_taken = |path: &&String| {
            let id = |path: &String| find(path).and_then(|found| Some(found.stat?.id));
            let is_respelt =
                |other: &String| paths::fold(other) == paths::fold(path) && id(other) == id(path);
            id(path).is_some() && !effect.present.keys().any(is_respelt)
        };
        match effect.vacated.keys().find(is_taken) {
            Some(path) => changed(path, "has been created since"),
            None => Ok(()),
        }
    }
}

impl Resolved<'_> {
    pub fn has(&self, expected: &Fingerprint) -> bool {
        self.open().is_ok_and(|file| Fingerprint::of(&file).is_ok_and(|now| now.matches(expected)))
    }
}

impl Access {
    /// Without `id`, the latest entry that still stands, undos aside. `seen_through` says which
    /// entries there are.
    pub fn undo(&self, seen_through: &View, id: Option<&str>, force: bool) -> Result<Summary> {
        let fail = |message: String| Error::Other(message);
        let history = self.changes.policy.history.as_deref();
        let history = history.ok_or_else(|| fail("the history is off (--no-history)".into()))?;
        let is_wanted = |entry: &Entry| match id {
            Some(id) => entry.id.to_string() == id.trim().trim_start_matches('#'),
            None => entry.undone_by.is_none() && entry.header.undoes.is_none(),
        };
        let find = || seen_through.entries(history).find(|(entry, _)| is_wanted(entry));
        let (entry, body) = find().ok_or_else(|| match id {
            Some(_) => fail("the history has no such change in these folders".into()),
            None => fail("there is nothing left to undo in these folders".into()),
        })?;
        if !entry.try_lock() {
            return Err(fail("another undo of it is running".into()));
        }
        // Read again, since that other undo may have just ended.
        let current = history.entries().find(|other| other.id == entry.id);
        if let Some(undo) = current.and_then(|current| current.undone_by) {
            return Err(fail(format!("change {undo} has already taken it back")));
        }

        let mut gate = self.gate()?;
        if !gate.state.steps.is_empty() {
            return Err(fail("a call that has changed files cannot also undo".into()));
        }
        let (effect, mut summary) = (Effect::of(&body.steps), entry.summary(&body));
        for step in &body.steps {
            for path in step.paths() {
                let judged = self
                    .view
                    .judge_of(path)
                    .and_then(|judge| judge.may_change(path, step.action.kind()));
                judged.map_err(|denial| fail(format!("{}: {denial}", to_system(path))))?;
            }
        }
        if !force {
            self.view.require_as_left(&entry, &body, &effect)?;
        }
        if self.changes.is_rehearsing() {
            gate.state.rehearsed.undone = summary.changed.iter().map(opposite).collect();
            return Ok(summary);
        }
        gate.confirm(|| Proposal {
            changed: summary.changed.iter().map(opposite).collect(),
            undoes: Some(entry.id),
            ..Proposal::default()
        })?;

        // An entry's header says what it undoes, so one that an earlier attempt began is dropped.
        gate.state.journal.take().map(|journal| journal.close());
        (gate.mode, gate.state.undoes) = (Mode::Undoing, Some(entry.id));
        let undone = gate.all_or_nothing(|gate| gate.revert_all(&entry, &body.steps, force));
        let undone = undone.and_then(|()| gate.record_even_if_empty(&entry.header.path));
        if gate.state.steps.is_empty() && undone.is_err() {
            gate.state.journal.take().map(|journal| journal.close());
            gate.state.undoes = None;
            return undone.map(|()| summary);
        }
        // Anything more would be part of the same entry.
        self.changes.close();
        summary.undone_by = gate.state.journal.as_ref().map(|journal| journal.id.to_string());
        // Its lock keeps a second undo out until this one is in the history.
        gate.state.undone = Some(entry);
        undone.map(|()| summary)
    }
}

impl Gate<'_> {
    fn revert_all(&mut self, entry: &Entry, steps: &[Step], force: bool) -> Result<()> {
        // Directories that are back, and whose times wait until their contents are.
        let mut filling: Vec<&Step> = Vec::new();
        for (step, is_tree) in without_new_contents(steps, force).into_iter().rev() {
            let is_left = |directory: &mut &Step| !is_below(&step.path, &directory.path);
            while let Some(directory) = filling.pop_if(is_left) {
                self.restore_directory_times(directory);
            }
            if is_tree {
                self.apply(Change::Remove { path: &step.path, what: Removal::Tree })?;
                continue;
            }
            let contents = step.action.before().map(|before| entry.contents(before).map(Some));
            let contents = contents.unwrap_or_else(|| Err(std::io::ErrorKind::NotFound.into()));
            self.revert(step, contents, force).map_err(|error| match error {
                Error::Os(cause) => Error::Other(format!("{}: {cause}", to_system(&step.path))),
                other => other,
            })?;
            if matches!(&step.action, Action::Remove { before } if before.kind == Kind::Directory) {
                filling.push(step);
            }
        }
        filling.into_iter().rev().for_each(|directory| self.restore_directory_times(directory));
        Ok(())
    }

    fn restore_directory_times(&mut self, removal: &Step) {
        let _ = removal.action.before().map(|before| self.restore_times(&removal.path, before));
    }
}

/// Leaves out the steps that fill a directory just made, and marks that one: removing it whole takes
/// one sync, not one for each file. It is safe only once it is known to hold nothing newer.
fn without_new_contents(steps: &[Step], force: bool) -> Vec<(&Step, bool)> {
    let mut kept: Vec<(&Step, bool)> = Vec::new();
    for step in steps {
        let only_fills = !matches!(step.action, Action::Move { .. } | Action::Remove { .. });
        if !matches!(kept.last(), Some((tree, true)) if only_fills && paths::is_within(&step.path, &tree.path))
        {
            let is_tree = matches!(step.action, Action::Create { kind: Kind::Directory, .. });
            kept.push((step, is_tree && !force));
        }
    }
    kept
}

fn is_below(path: &str, directory: &str) -> bool {
    path != directory && paths::is_within(path, directory)
}

fn opposite(Changed { action, path, to }: &Changed) -> Changed {
    match (*action, to) {
        (_, Some(to)) => Changed { action, path: to.clone(), to: Some(path.clone()) },
        ("created", _) => Changed { action: "removed", path: path.clone(), to: None },
        ("removed", _) => Changed { action: "created", path: path.clone(), to: None },
        _ => Changed { action, path: path.clone(), to: None },
    }
}
