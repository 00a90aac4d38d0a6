//! Moves. Whatever moves must be free to change both where it is and where it would be, so that
//! no move of a parent uncovers, plants or redirects anything.

use super::resolve::Resolved;
use super::{Access, Denial, View, beneath, error::Result, paths};
use rustix::fs::{AtFlags, Dir, FileType, Mode, RenameFlags};
use rustix::io::Errno;
use std::ffi::CStr;
use std::os::fd::{AsFd, BorrowedFd};

/// Other changes wait while a directory's contents are judged.
const MAX_MOVED_NAMES: usize = 100_000;
/// Each level holds a descriptor and a frame.
const MAX_MOVED_DEPTH: usize = 64;
const TOO_BIG: Denial = Denial::TooMany("move a directory of at most 100,000 names and 64 levels");

impl Access {
    pub fn rename(&self, source: &str, destination: &str, replace: bool) -> Result<()> {
        let _names = self.view.mounts.changing_names.lock();
        let from = self.view.resolve(source, false)?;
        let kind = from.visible()?;
        from.displaceable(kind)?;
        let to = self.view.resolve(destination, false)?;
        to.displaceable(kind)?;

        let mut survey = Survey { view: &self.view, from: &from, to: &to, names: 0 };
        let name = std::ffi::CString::new(from.name()).map_err(|_| Errno::INVAL)?;
        survey.contents(from.parent.as_fd(), &name, kind, "", 0)?;
        if replace {
            Ok(rustix::fs::renameat(&from.parent, from.name(), &to.parent, to.name())?)
        } else {
            rename_new(from.parent.as_fd(), from.name(), &to)
        }
    }
}

/// Renames without replacing. The caller holds `changing_names`.
pub(super) fn rename_new(directory: BorrowedFd, name: &str, to: &Resolved) -> Result<()> {
    match rustix::fs::renameat_with(directory, name, &to.parent, to.name(), RenameFlags::NOREPLACE)
    {
        // The file system lacks the flag. The lock still keeps out every other call.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) if to.stat.is_none() => {
            Ok(rustix::fs::renameat(directory, name, &to.parent, to.name())?)
        }
        outcome => Ok(outcome?),
    }
}

struct Survey<'a> {
    view: &'a View,
    from: &'a Resolved<'a>,
    to: &'a Resolved<'a>,
    names: usize,
}

impl Survey<'_> {
    /// Judges what is in or behind `name`, whose path is `suffix` after the one that moves.
    fn contents(
        &mut self,
        parent: BorrowedFd,
        name: &CStr,
        kind: FileType,
        suffix: &str,
        depth: usize,
    ) -> Result<()> {
        match kind {
            FileType::Symlink => {
                let target = rustix::fs::readlinkat(parent, name, Vec::new())?;
                self.link(&target.to_string_lossy(), suffix)
            }
            FileType::Directory if depth > MAX_MOVED_DEPTH => Err(TOO_BIG.into()),
            FileType::Directory => {
                let handle =
                    rustix::fs::openat(parent, name, beneath::READ_DIRECTORY, Mode::empty())?;
                let mut directory = Dir::new(handle)?;
                while let Some(entry) = directory.read().transpose()? {
                    if !matches!(entry.file_name().to_bytes(), b"." | b"..") {
                        self.entry(directory.fd()?, entry.file_name(), suffix, depth + 1)?;
                    }
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn entry(
        &mut self,
        parent: BorrowedFd,
        name: &CStr,
        parent_suffix: &str,
        depth: usize,
    ) -> Result<()> {
        self.names += 1;
        if self.names > MAX_MOVED_NAMES {
            return Err(TOO_BIG.into());
        }
        let kind = FileType::from_raw_mode(
            rustix::fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode,
        );
        let suffix = format!("{parent_suffix}/{}", name.to_string_lossy());
        for end in [self.from, self.to] {
            let path = format!("{}{suffix}", end.path);
            end.judge.may_change(&path, kind).map_err(|_| Denial::GuardedContents)?;
        }
        self.contents(parent, name, kind, &suffix, depth)
    }

    /// Other programs follow links without these rules, so a move must not aim one anew at
    /// something that the rules guard: that would be creating such a link.
    fn link(&self, target: &str, suffix: &str) -> Result<()> {
        let [before, after] = [self.from, self.to].map(|end| format!("{}{suffix}", end.path));
        let [before, after] = [&before, &after].map(|link| paths::parent(link));
        let climbs = paths::names(target).take_while(|name| *name == "..").count();
        let stays_in_moved = climbs < suffix.matches('/').count();
        let climbs_again = paths::names(target).skip(climbs).any(|name| name == "..");
        if target.starts_with('/') || before == after || (stays_in_moved && !climbs_again) {
            return Ok(());
        }
        let aim = paths::lexical(after, target);
        let harmless =
            !climbs_again && (aim == paths::lexical(before, target) || self.is_unguarded(&aim));
        if harmless { Ok(()) } else { Err(Denial::RedirectedLink.into()) }
    }

    fn is_unguarded(&self, path: &str) -> bool {
        let by_name = self.view.judge_of(path).is_ok_and(|judge| {
            judge.may_see_parents(path).is_ok() && judge.may_change(path, FileType::Symlink).is_ok()
        });
        by_name
            && match self.view.resolve(path, true) {
                Ok(found) => found.changeable(found.kind().unwrap_or(FileType::Symlink)).is_ok(),
                Err(error) => error == Errno::NOENT.into(),
            }
    }
}
