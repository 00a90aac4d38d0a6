//! Turns a guest's path into a parent handle and a last name.
//!
//! Links are followed only here, as text. The handle is then opened afresh in a way that follows
//! none, so a link that is swapped in meanwhile makes the operation fail, not stray.

use super::beneath::{self, Directory};
use super::{Denial, View, error::Result, judge::Judge, paths, reserved::MAX_LINKS};
use rustix::fs::{AtFlags, FileType, Stat};
use rustix::io::Errno;
use std::os::fd::AsFd;

/// Both bound the work of one resolution, during which the guest cannot be interrupted.
const MAX_PATH_BYTES: usize = 4096;
const MAX_DEPTH: usize = 256;

pub fn check_length(path: &str) -> Result<()> {
    if path.len() > MAX_PATH_BYTES { Err(Errno::NAMETOOLONG.into()) } else { Ok(()) }
}

pub fn check_depth(below_mount: &str) -> Result<()> {
    let depth = below_mount.bytes().filter(|byte| *byte == b'/').count();
    if depth > MAX_DEPTH { Err(Errno::NAMETOOLONG.into()) } else { Ok(()) }
}

/// A path without links whose parents are visible. Its last name is not judged yet.
pub struct Resolved<'a> {
    pub path: String,
    pub parent: Directory<'a>,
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

    pub fn kind(&self) -> Option<FileType> {
        self.stat.map(|stat| FileType::from_raw_mode(stat.st_mode))
    }

    /// What is there, if it exists and may be seen.
    pub fn visible(&self) -> Result<FileType> {
        let Some(kind) = self.kind() else {
            self.judge.may_miss(&self.path)?;
            return Err(Errno::NOENT.into());
        };
        self.judge.may_see(&self.path, kind)?;
        self.fits_slash(kind)?;
        Ok(kind)
    }

    /// Whether something of `kind` may be put or changed here, in place of what is there.
    pub fn changeable(&self, kind: FileType) -> Result<()> {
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
    pub fn displaceable(&self, kind: FileType) -> Result<()> {
        self.changeable(kind)?;
        Ok(self.judge.may_displace(&self.path)?)
    }

    fn fits_slash(&self, kind: FileType) -> Result<()> {
        if self.wants_directory && kind != FileType::Directory {
            Err(Errno::NOTDIR.into())
        } else {
            Ok(())
        }
    }
}

impl View {
    pub(super) fn resolve(&self, path: &str, follow: bool) -> Result<Resolved<'_>> {
        check_length(path)?;
        if !path.starts_with('/') || path.contains('\0') {
            return Err(Errno::INVAL.into());
        }
        let follow = follow || matches!(paths::last_name(path), "." | "..");
        let wants_directory = matches!(paths::last_name(path), "" | ".");

        // Most paths hold no link and no `..`, and one attempt shows it.
        if !paths::names(path).any(|name| name == "..") {
            match self.resolve_plain(paths::lexical("/", path)) {
                Ok(found) if follow && found.kind() == Some(FileType::Symlink) => {}
                Ok(found) => return Ok(Resolved { wants_directory, ..found }),
                Err(_) => {}
            }
        }
        let mut walk = Walk { view: self, here: "/".into(), links: 0, by_protected_link: false };
        walk.take(path, follow, false)?;
        let found = self.resolve_plain(walk.here)?;
        if follow && found.kind() == Some(FileType::Symlink) {
            return Err(Errno::LOOP.into());
        }
        Ok(Resolved { wants_directory, by_protected_link: walk.by_protected_link, ..found })
    }

    /// Fails if a parent of `path` is a link.
    fn resolve_plain(&self, path: String) -> Result<Resolved<'_>> {
        let judge = self.judge_of(&path)?;
        let relative = paths::below(&path, &judge.through.spec.path).ok_or(Denial::Outside)?;
        check_depth(relative)?;
        judge.may_see_parents(&path)?;
        let (parents, name) = relative.rsplit_once('/').unwrap_or(("", relative));
        let parent = beneath::enter(judge.through.handle.as_fd(), parents)?;
        let name = if name.is_empty() { "." } else { name };
        let stat = match rustix::fs::statat(&parent, name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT) => None,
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
            return Err(Errno::LOOP.into());
        }
        if let Ok(judge) = self.view.judge_of(&self.here) {
            self.by_protected_link |= judge.protects(&self.here, FileType::Symlink);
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
                self.here = real.into();
                return Ok(None);
            }
            // A guest's own names are never looked up outside: that would tell it what exists.
            let target = from_link.then(|| std::fs::read_link(&self.here).ok()).flatten();
            return Ok(target.and_then(|target| target.into_os_string().into_string().ok()));
        }
        let found = self.view.resolve_plain(self.here.clone())?;
        if is_last && found.kind() != Some(FileType::Symlink) {
            return Ok(None);
        }
        match found.visible()? {
            FileType::Directory => Ok(None),
            FileType::Symlink => found.link_target().map(Some),
            _ => Err(Errno::NOTDIR.into()),
        }
    }
}

impl Resolved<'_> {
    pub fn link_target(&self) -> Result<String> {
        let target = rustix::fs::readlinkat(&self.parent, self.name(), Vec::new())?;
        Ok(target.into_string().map_err(|_| Errno::ILSEQ)?)
    }
}
