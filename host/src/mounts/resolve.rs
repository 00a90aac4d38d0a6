//! Turns a guest's path into a parent handle and a last name.
//!
//! Links are followed only here, as text. The handle is then opened afresh in a way that follows
//! none, so a link that is swapped in meanwhile makes the operation fail, not stray.

use super::{Denial, View, error::Result, judge::Judge, paths, reserved::MAX_LINKS};
use crate::os::fs::{self as os, Directory, Kind, Stat};
use crate::os::paths as system_paths;
use std::fs::File;

/// Both bound the work of one resolution, during which the guest cannot be interrupted.
const MAX_PATH_BYTES: usize = 4096;
const MAX_DEPTH: usize = 256;

pub fn check_length(path: &str) -> Result<()> {
    if path.len() > MAX_PATH_BYTES { Err(os::Error::NAME_TOO_LONG.into()) } else { Ok(()) }
}

fn check_depth(below_mount: &str) -> Result<()> {
    let depth = below_mount.bytes().filter(|byte| *byte == b'/').count();
    if depth > MAX_DEPTH { Err(os::Error::NAME_TOO_LONG.into()) } else { Ok(()) }
}

/// A path without links whose parents are visible. Its last name is not judged yet.
pub struct Resolved<'a> {
    pub path: String,
    pub parent: Directory,
    /// `None` if nothing is there.
    pub stat: Option<Stat>,
    pub judge: Judge<'a>,
    /// The path ended in a slash.
    wants_directory: bool,
    /// A link on the way has a protected name.
    by_protected_link: bool,
}

impl Resolved<'_> {
    pub fn name(&self) -> &str {
        if self.path == self.judge.through.spec.path { "." } else { paths::last_name(&self.path) }
    }

    /// The name of what is there, if that was asked for by another.
    fn stored_name(&self) -> Option<String> {
        self.stat.is_none().then(|| self.parent.stored_name(self.name()))?
    }

    pub fn kind(&self) -> Option<Kind> {
        self.stat.map(|stat| stat.kind)
    }

    pub fn existing(&self) -> Result<Stat> {
        Ok(self.stat.ok_or(os::Error::NOT_FOUND)?)
    }

    /// Opens a file or a directory for the host's own reading. Nothing is judged.
    pub fn open(&self) -> Result<File> {
        match self.parent.stat(self.name())?.kind {
            Kind::File | Kind::Directory => Ok(self.parent.open_file(self.name(), true, false)?),
            _ => Err(Denial::Special.into()),
        }
    }

    pub fn link_target(&self) -> Result<String> {
        Ok(self.parent.read_link(self.name())?.into_string().map_err(|_| os::Error::INVALID)?)
    }

    /// What is there, if it exists and may be seen.
    pub fn visible(&self) -> Result<Kind> {
        let Some(kind) = self.kind() else {
            self.judge.may_miss(&self.path)?;
            return Err(os::Error::NOT_FOUND.into());
        };
        self.judge.may_see(&self.path, kind)?;
        self.fits_slash(kind)?;
        Ok(kind)
    }

    /// Whether something of `kind` may be put or changed here, in place of what is there.
    pub fn changeable(&self, kind: Kind) -> Result<()> {
        self.judge.may_change(&self.path, kind)?;
        if let Some(present) = self.kind().filter(|present| *present != kind) {
            self.judge.may_change(&self.path, present)?;
        }
        if self.by_protected_link {
            return Err(Denial::Protected.into());
        }
        self.fits_slash(kind)
    }

    /// Like `changeable`, for an operation that takes away what is there.
    pub fn displaceable(&self, kind: Kind) -> Result<()> {
        self.changeable(kind)?;
        Ok(self.judge.may_displace(&self.path)?)
    }

    fn fits_slash(&self, kind: Kind) -> Result<()> {
        if self.wants_directory && kind != Kind::Directory {
            Err(os::Error::NOT_A_DIRECTORY.into())
        } else {
            Ok(())
        }
    }
}

impl View {
    pub fn stat(&self, path: &str, follow: bool) -> Result<Stat> {
        let found = self.resolve(path, follow)?;
        found.visible()?;
        found.existing()
    }

    pub(super) fn resolve(&self, path: &str, follow: bool) -> Result<Resolved<'_>> {
        check_length(path)?;
        let path = &*system_paths::checked(path)?;
        if !path.starts_with('/') || path.contains('\0') {
            return Err(os::Error::INVALID.into());
        }
        let follow = follow || matches!(paths::last_name(path), "." | "..");
        let wants_directory = matches!(paths::last_name(path), "" | ".");

        // Most paths hold no link and no `..`, and one attempt shows it.
        if !paths::names(path).any(|name| name == "..") {
            match self.resolve_plain(paths::lexical("/", path)) {
                Ok(found) if follow && found.kind() == Some(Kind::Symlink) => {}
                Ok(found) if found.stored_name().is_some() => {}
                Ok(found) => return Ok(Resolved { wants_directory, ..found }),
                Err(_) => {}
            }
        }
        let mut walk = Walk { view: self, here: "/".into(), links: 0, by_protected_link: false };
        walk.take(path, follow, false)?;
        let found = self.resolve_plain(walk.here)?;
        if follow && found.kind() == Some(Kind::Symlink) {
            return Err(os::Error::LINK_LOOP.into());
        }
        Ok(Resolved { wants_directory, by_protected_link: walk.by_protected_link, ..found })
    }

    /// Fails if a parent of `path` is a link.
    pub(super) fn resolve_plain(&self, path: String) -> Result<Resolved<'_>> {
        let judge = self.judge_of(&path)?;
        let relative = paths::below(&path, &judge.through.spec.path).ok_or(Denial::Outside)?;
        check_depth(relative)?;
        judge.may_see_parents(&path)?;
        let (parents, name) = relative.rsplit_once('/').unwrap_or(("", relative));
        let parent = judge.through.directory()?.enter(parents)?;
        let name = if name.is_empty() { "." } else { name };
        let stat = match parent.stat(name) {
            Err(os::Error::NOT_FOUND) => None,
            found => Some(found?),
        };
        Ok(Resolved { path, parent, stat, judge, wants_directory: false, by_protected_link: false })
    }
}

/// Goes through a path name by name, judging each name that it meets in a mount.
struct Walk<'a> {
    view: &'a View,
    here: String,
    links: usize,
    by_protected_link: bool,
}

impl Walk<'_> {
    fn take(&mut self, path: &str, follow_last: bool, from_link: bool) -> Result<()> {
        if path.starts_with('/') {
            self.here = "/".into();
        }
        let mut names = paths::names(path).peekable();
        while let Some(name) = names.next() {
            if name == ".." {
                self.here.truncate(paths::parent(&self.here).len());
                continue;
            }
            paths::push(&mut self.here, name);
            let is_last = names.peek().is_none();
            if let Some(target) =
                self.link_here(is_last, from_link)?.filter(|_| follow_last || !is_last)
            {
                self.follow(&target)?;
                // Only a link's own text may lead through what is outside, and it must come back.
                if !from_link && self.view.holder(&self.here).is_none() {
                    return Err(Denial::Outside.into());
                }
            }
        }
        Ok(())
    }

    fn follow(&mut self, target: &str) -> Result<()> {
        self.links += 1;
        if self.links > MAX_LINKS {
            return Err(os::Error::LINK_LOOP.into());
        }
        if let Ok(judge) = self.view.judge_of(&self.here) {
            self.by_protected_link |= judge.protects(&self.here, Kind::Symlink);
        }
        self.here.truncate(paths::parent(&self.here).len());
        self.take(target, true, true)
    }

    /// The target, if `here` is a link.
    fn link_here(&mut self, is_last: bool, from_link: bool) -> Result<Option<String>> {
        if self.view.leads_to_place(&self.here) {
            return Ok(None);
        }
        if self.view.holder(&self.here).is_none() {
            if let Some(real) = self.view.unalias(&self.here) {
                self.here = real;
                return Ok(None);
            }
            // A guest's own names are never looked up outside: that would tell it what exists.
            return Ok(from_link.then(|| system_paths::link_target(&self.here)).flatten());
        }
        let mut found = self.view.resolve_plain(self.here.clone())?;
        if let Some(name) = found.stored_name() {
            self.here = paths::join(paths::parent(&self.here), &name);
            found = self.view.resolve_plain(self.here.clone())?;
        }
        if is_last && found.kind() != Some(Kind::Symlink) {
            return Ok(None);
        }
        match found.visible()? {
            Kind::Directory => Ok(None),
            Kind::Symlink => found.link_target().map(Some),
            _ => Err(os::Error::NOT_A_DIRECTORY.into()),
        }
    }
}

impl Judge<'_> {
    /// Whether `path`, whose parents are yet to be made and have been judged, may be created.
    pub fn may_create_below(&self, path: &str, kind: Kind) -> Result<()> {
        check_length(path)?;
        check_depth(paths::below(path, &self.through.spec.path).ok_or(Denial::Outside)?)?;
        Ok(self.may_change(path, kind)?)
    }
}
