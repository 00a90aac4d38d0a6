//! The diffs of one entry. It holds only the old contents: the new ones are in the file itself, or
//! in the later entry that replaced them.

use crate::history::{Action, Body, Effect, Entry, Fingerprint, History, Node, take_below};
use crate::os::fs::{self as os, Kind};
use crate::os::paths::to_system;
use crate::text::{self, one_line};
use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};

const MAX_FILES: usize = 100;
const MAX_LINES: usize = 2000;
const MAX_BYTES: u64 = 8 << 20;

/// `later` has the ids of the entries after it, newest first.
pub fn of(history: &History, entry: &Entry, body: &Body, later: &[u64]) -> String {
    let effect = Effect::of(&body.steps);
    let mut before: BTreeMap<String, &Node> = BTreeMap::new();
    for step in body.steps.iter().filter(|step| !matches!(step.action, Action::SetTimes { .. })) {
        if let Some(node) = step.action.before().filter(|node| node.kind == Kind::File) {
            before.entry(step.path.clone()).or_insert(node);
        }
        if let Action::Move { to, .. } = &step.action {
            for (path, node) in take_below(&mut before, &step.path) {
                before.insert(format!("{to}{}", &path[step.path.len()..]), node);
                // One that was removed keeps its old path.
                before.insert(path, node);
            }
        }
    }
    let mut files = BTreeMap::new();
    for line in effect.changed().into_iter().filter(|line| line.to.is_none()) {
        let present = effect.present.get(&line.path);
        let origin = present.and_then(|present| present.origin.as_deref()).unwrap_or(&line.path);
        let old = before.get(origin).copied().filter(|_| line.action != "created");
        let written = body.written.as_ref().and_then(|written| written.get(&line.path));
        let new = present.map(|present| present.after.as_ref().or(written));
        if old.is_some() || new.flatten().is_some() {
            files.insert(line.path, (old, new));
        }
    }

    let mut text = String::new();
    for (path, (old, new)) in files.iter().take(MAX_FILES) {
        // Of a file that was appended to, only the new end is shown.
        let from = old.map_or(0, |old| old.from);
        let sizes = (old.map_or(0, |old| old.size), new.flatten().map_or(0, |new| new.size));
        let old = old.map_or(Some(Vec::new()), |old| read(entry.contents(old).ok()?));
        let new =
            new.map_or(Some(Vec::new()), |new| new_contents(history, path, new?, from, later));
        let diff = match old.zip(new) {
            Some((old, new)) => text::diff(&old, &new, MAX_LINES).unwrap_or_else(|| {
                format!("(not text: {} bytes before, {} after)\n", sizes.0, sizes.1)
            }),
            None => {
                "(no diff: it is over 8 MiB, or has been changed outside enclos since)\n".into()
            }
        };
        let start = if from > 0 { format!(" (from byte {from})") } else { String::new() };
        text += &format!("\n--- {0}{start}\n+++ {0}\n{diff}", one_line(&to_system(path)));
    }
    if let Some(more @ 1..) = files.len().checked_sub(MAX_FILES) {
        text += &format!("\nThe diffs of {more} more files are left out.\n");
    }
    text
}

fn new_contents(
    history: &History,
    path: &str,
    new: &Fingerprint,
    from: u64,
    later: &[u64],
) -> Option<Vec<u8>> {
    let open = || os::open_without_waiting((*to_system(path)).as_ref()).ok();
    let if_unchanged = || {
        let mut file = open()?;
        Fingerprint::of(&file).ok().filter(|now| now.matches(new))?;
        file.seek(SeekFrom::Start(from)).ok()?;
        read(file)
    };
    // It may have been appended to since, and then it is the start of a later version.
    let from_start_of = |later: &mut dyn Read| {
        let contents = read(later.take(new.size)).filter(|contents| new.is_of(contents))?;
        Some(contents.get(from as usize..)?.to_vec())
    };
    let from_entry = |id: &u64| {
        let entry = history.entry(*id)?;
        entry.body().ok()?.steps.iter().find_map(|step| {
            let node = step.action.before().filter(|node| node.from == 0)?;
            let may_be_it = step.path == path || node.attributes.modified == new.modified;
            from_start_of(&mut may_be_it.then(|| entry.contents(node).ok())??)
        })
    };
    if_unchanged()
        .or_else(|| from_start_of(&mut open()?))
        .or_else(|| later.iter().rev().find_map(from_entry))
}

fn read(source: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    (source.take(MAX_BYTES + 1).read_to_end(&mut bytes).ok()? as u64 <= MAX_BYTES).then_some(bytes)
}
