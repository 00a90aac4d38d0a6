//! All that is in a directory, hidden or not, for a change that takes it as a whole.

use crate::mounts::error::Result;
use crate::mounts::{Denial, resolve::Resolved};
use crate::os::fs::{Directory, Kind, Stat};
use std::ffi::OsStr;

/// Other changes wait while a directory's contents are judged.
const MAX_NAMES: usize = 100_000;
/// Each level holds two descriptors and a frame.
const MAX_DEPTH: usize = 64;
const TOO_BIG: Denial =
    Denial::TooMany("move or remove a directory of at most 100,000 names and 64 levels");

pub struct Item {
    /// What follows the top's path: empty, or starting with a slash.
    pub suffix: String,
    pub stat: Stat,
    /// A link's text.
    pub target: Option<String>,
    /// If not, its name or that text is only an approximation here.
    pub is_utf8: bool,
}

/// `top` and everything below it, each directory before its contents.
pub fn survey(top: &Resolved) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    visit(&top.parent, top.name().as_ref(), String::new(), 0, &mut items)?;
    Ok(items)
}

fn visit(
    parent: &Directory,
    name: &OsStr,
    suffix: String,
    depth: usize,
    items: &mut Vec<Item>,
) -> Result<()> {
    let stat = parent.stat(name)?;
    if items.len() > MAX_NAMES || (stat.kind == Kind::Directory && depth > MAX_DEPTH) {
        return Err(TOO_BIG.into());
    }
    let target = (stat.kind == Kind::Symlink).then(|| parent.read_link(name)).transpose()?;
    let is_utf8 = target.as_deref().into_iter().chain([name]).all(|text| text.to_str().is_some());
    let target = target.map(|target| target.to_string_lossy().into_owned());
    items.push(Item { suffix: suffix.clone(), stat, target, is_utf8 });
    if stat.kind == Kind::Directory {
        let directory = parent.child(name)?;
        for entry in parent.list(name)? {
            let (name, _) = entry?;
            let suffix = format!("{suffix}/{}", name.to_string_lossy());
            visit(&directory, &name, suffix, depth + 1, items)?;
        }
    }
    Ok(())
}

/// Removes `name` and all below it. It is for the gate's own temporary names, so nothing is judged.
pub fn discard(parent: &Directory, name: &OsStr) -> Result<()> {
    let is_directory = parent.stat(name)?.kind == Kind::Directory;
    if is_directory {
        let directory = parent.child(name)?;
        parent.list(name)?.try_for_each(|entry| discard(&directory, &entry?.0))?;
    }
    Ok(parent.remove(name, is_directory)?)
}
