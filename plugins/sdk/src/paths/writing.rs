//! Finds where a typed path says to write, without ever guessing.

use super::spelling::{look_alikes, look_alikes_in};
use super::syntax::{expand, file_name, join, names, parent, relative_to};
use super::{choices, one_line, shown};
use crate::context::Mount;
use crate::{Result, bail, context, ensure};

/// The absolute path to write to, which need not exist.
///
/// A relative path goes in the only writable mount, or else in the only one that has it or its
/// directory. One that starts with a mount's own name goes in that mount, unless it could also mean
/// a directory of that name. A name is never searched for or respelt, and one that would sit beside
/// an existing look-alike is an error that gives the real name.
pub fn locate_for_writing(typed: &str) -> Result<String> {
    let path = anchor(&expand(typed)?, None)?;
    refuse_twin(&path, None)?;
    Ok(path)
}

/// The source and the destination of a move, each as for [`locate_for_writing`]. A destination may
/// look like the source, and a relative one prefers the source's mount.
pub fn locate_for_moving(source: &str, destination: &str) -> Result<(String, String)> {
    let source = locate_for_writing(source)?;
    let destination = anchor(&expand(destination)?, Some(&source))?;
    refuse_twin(&destination, Some(&source))?;
    Ok((source, destination))
}

fn anchor(path: &str, beside: Option<&str>) -> Result<String> {
    if path.starts_with('/') {
        return Ok(path.into());
    }
    let mut mounts = context::mounts();
    ensure!(!mounts.is_empty(), "this call holds no directory");
    if let Some(place) = by_mount_name(path, &mounts)? {
        return Ok(place);
    }
    // With none writable, the host's refusal says it best.
    if mounts.iter().any(|mount| mount.writable) {
        mounts.retain(|mount| mount.writable);
    }
    let mut mounts = Vec::from_iter(mounts.into_iter().map(|mount| mount.path));
    let preferences: [&dyn Fn(&String) -> bool; 3] = [
        &|mount| beside.is_none() && !look_alikes_in(mount, path).is_empty(),
        &|mount| !look_alikes_in(mount, parent(path)).is_empty(),
        &|mount| beside.is_some_and(|source| relative_to(source, mount).is_some()),
    ];
    for preferred in preferences {
        if mounts.len() > 1 && mounts.iter().any(preferred) {
            mounts.retain(preferred);
        }
    }
    only_place(path, mounts.iter().map(|mount| join(mount, path)).collect())
}

/// Where `out/x.md` goes when a mount is itself called `out`. `None` if `path` is an ordinary
/// relative one.
fn by_mount_name(path: &str, mounts: &[Mount]) -> Result<Option<String>> {
    let Some(first) = names(path).next() else { return Ok(None) };
    let rest = relative_to(path, first).unwrap_or_default();
    let named = Vec::from_iter(mounts.iter().filter(|mount| file_name(&mount.path) == first));
    let has = |mount: &Mount, relative| !look_alikes_in(&mount.path, relative).is_empty();
    let any_has = |relative| mounts.iter().any(|mount| has(mount, relative));
    if named.is_empty()
        || any_has(path)
        || any_has(parent(path)) && !named.iter().any(|mount| has(mount, parent(rest)))
    {
        return Ok(None);
    }
    let inside = mounts.iter().filter(|mount| has(mount, first));
    let mut places = Vec::from_iter(named.iter().map(|mount| join(&mount.path, rest)));
    places.extend(inside.map(|mount| join(&mount.path, path)));
    // A mount that lies in another is reached both ways.
    places.sort();
    places.dedup();
    only_place(path, places).map(Some)
}

fn only_place(path: &str, mut places: Vec<String>) -> Result<String> {
    let path = one_line(path);
    ensure!(places.len() == 1, "{path} could be in several places. Give one:{}", choices(&places));
    Ok(places.remove(0))
}

/// Fails if `path`, or its first missing directory, would be a look-alike of what exists.
fn refuse_twin(path: &str, except: Option<&str>) -> Result<()> {
    // Only these characters have look-alikes, and finding them takes a listing of each directory.
    let has_look_alikes = |path: &str| !path.is_ascii() || path.contains([' ', '\'', '"', '-']);
    let mut ancestor = path;
    while has_look_alikes(ancestor) {
        let mut alike = look_alikes(ancestor);
        if alike.iter().any(|other| other == ancestor) {
            break;
        }
        alike.retain(|other| Some(other.as_str()) != except);
        if !alike.is_empty() {
            bail!(
                "{} does not exist, but a name that looks the same does. \
                 Nothing was changed. Give that name, or a different one:{}",
                shown(ancestor),
                choices(&alike)
            );
        }
        ancestor = parent(ancestor);
    }
    Ok(())
}
