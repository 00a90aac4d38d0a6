//! Finds the existing file or directory that a typed path means.

use super::spelling::{NearNames, fold, look_alikes, look_alikes_in};
use super::syntax::{climbs, expand, file_name, join, parent, relative_to};
use super::{MAX_CHOICES, Walk, choices, one_line};
use crate::files::{self, ErrorKind};
use crate::{Context, Error, Result, anyhow, bail, context};
use std::time::Duration;

/// The longest that a search for a bare name takes out of a call.
const SEARCH_TIME: Duration = Duration::from_secs(3);

/// The absolute path of an existing file or directory, for reading.
///
/// Besides every form of path, it takes a bare name that is unique in the mounts, another Unicode
/// form, and a look-alike space, apostrophe or dash. The error for an ambiguous name lists the
/// candidates, and that for a missing one offers near names.
pub fn locate(typed: &str) -> Result<String> {
    locate_with(typed, files::stat).map(|(path, _)| path)
}

/// Like [`locate`], and gives what `open` makes of the path. For an exact absolute path, `open` is
/// the only host call.
pub fn locate_with<T>(
    typed: &str,
    open: impl Fn(&str) -> Result<T, files::Error>,
) -> Result<(String, T)> {
    let path = expand(typed)?;
    let mut open_error: Option<files::Error> = None;
    let mut opened: Vec<(String, T)> = Vec::new();
    for place in places(&path) {
        match open(&place) {
            Ok(value) => {
                let place = if climbs(&place) { files::real_path(&place)? } else { place };
                if opened.iter().all(|(known, _)| *known != place) {
                    opened.push((place, value));
                }
            }
            // Of several errors, "not found" says least.
            Err(error) => open_error = open_error.filter(|kept| !is_missing(kept)).or(Some(error)),
        }
    }
    if opened.len() > 1 {
        return Err(ambiguous(typed, &Vec::from_iter(opened.into_iter().map(|(path, _)| path))));
    }
    if let Some(only) = opened.pop() {
        return Ok(only);
    }
    let path = look_further(typed, &path, open_error.context("this call holds no directory")?)?;
    let value = open(&path)?;
    Ok((path, value))
}

fn is_missing(error: &files::Error) -> bool {
    error.kind == ErrorKind::NotFound
}

/// The absolute paths that `path` may stand for.
fn places(path: &str) -> Vec<String> {
    if path.starts_with('/') {
        return vec![path.into()];
    }
    let mounts = context::mounts();
    // What one mount shows another may hide, and asking there would be logged as a refusal.
    if mounts.len() > 1 {
        let listed =
            Vec::from_iter(mounts.iter().flat_map(|mount| look_alikes_in(&mount.path, path)));
        if !listed.is_empty() {
            return listed;
        }
    }
    mounts.iter().map(|mount| join(&mount.path, path)).collect()
}

/// What `path` means, given that it does not open as typed.
fn look_further(typed: &str, path: &str, error: files::Error) -> Result<String> {
    let mounts = context::mounts();
    let mut alike = Vec::new();
    if path.starts_with('/') {
        alike = look_alikes(path);
        alike.retain(|other| other != path);
    } else if is_missing(&error) {
        alike.extend(mounts.iter().flat_map(|mount| look_alikes_in(&mount.path, path)));
        if alike.is_empty() {
            // `docs/a.md`, where the mount is itself called `docs`.
            alike.extend(mounts.iter().flat_map(|mount| {
                let rest = relative_to(path, file_name(&mount.path));
                rest.map_or(Vec::new(), |rest| look_alikes_in(&mount.path, rest))
            }));
        }
    }
    match alike.len() {
        0 if !is_missing(&error) => Err(error.into()),
        0 => search(typed, path, error.message),
        1 => Ok(alike.remove(0)),
        _ => Err(ambiguous(typed, &alike)),
    }
}

/// Looks through the mounts for a bare name, or else for names to offer.
fn search(typed: &str, path: &str, mut message: String) -> Result<String> {
    let bare = !super::from_system(typed).contains('/');
    let name = file_name(path);
    let folded = fold(name);
    let (mut same, mut near) = (Vec::new(), NearNames::to(name));
    let time_left = context::time_left();
    // Mere suggestions are not worth a wait.
    let allowed = (time_left / 2).min(if bare { SEARCH_TIME } else { SEARCH_TIME / 10 });
    let mut complete = true;

    let neighbours = (path.starts_with('/') && !climbs(path)).then(|| parent(path));
    for found in neighbours.into_iter().flat_map(|parent| Walk::new(parent).max_depth(1)).flatten()
    {
        near.consider(&found.path);
    }
    for (count, found) in Walk::mounts().flatten().enumerate() {
        if bare && fold(found.name()) == folded {
            same.push(found.path);
        } else if neighbours != Some(parent(&found.path)) {
            near.consider(&found.path);
        }
        if same.len() > MAX_CHOICES
            || count % 64 == 63 && context::time_left() + allowed < time_left
        {
            complete = false;
            break;
        }
    }

    match (same.len(), complete) {
        (1, true) => return Ok(same.remove(0)),
        (2.., _) => return Err(ambiguous(typed, &same)),
        (_, false) if bare => bail!(
            "there are too many files to look for {} by its name alone: give its full path{}",
            one_line(typed),
            choices(&same)
        ),
        _ => {}
    }
    let mut near = near.paths();
    if let Some(link) = near.iter().position(|other| other == path) {
        near.remove(link);
        message += " (it is a link to something that is missing)";
    }
    if !near.is_empty() {
        message += &format!(". Near names:{}", choices(&near));
    } else if !path.starts_with('/') && context::mounts().len() > 1 {
        let mounts = Vec::from_iter(context::mounts().into_iter().map(|mount| mount.path));
        message += &format!(". It was looked for in:{}", choices(&mounts));
    }
    Err(files::Error { kind: ErrorKind::NotFound, message }.into())
}

fn ambiguous(typed: &str, candidates: &[String]) -> Error {
    anyhow!("{} is ambiguous. Give one of these paths:{}", one_line(typed), choices(candidates))
}
