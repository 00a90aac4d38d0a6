//! Moves. Whatever moves must be free to change both where it is and where it would be, so that
//! no move of a parent uncovers, plants or redirects anything.

use super::gate::{Gate, Mode};
use super::plan::Plan;
use super::tree::{self, Item};
use crate::history::{Action, Fingerprint, Step};
use crate::mounts::error::Result;
use crate::mounts::{Denial, Error, View, paths, resolve::Resolved};
use crate::os::fs::{self as os, Attributes, Directory, Kind, Rename};
use std::io;

/// They end the temporary names that the two ends have during a move to another file system.
pub const LEAVING: &str = "-leaving";
pub const ARRIVING: &str = "-arriving";

const SAME_NAME: &str =
    "this file system takes both for the same name; move it to a third name, and from there";

impl Gate<'_> {
    pub fn plan_move(&self, source: &str, destination: &str, overwrite: bool) -> Result<Plan> {
        let from = self.resolve(source, false)?;
        let kind = from.visible()?;
        from.displaceable(kind)?;
        let to = self.resolve(destination, false)?;
        to.displaceable(kind)?;
        let ends = Ends { view: self.view, from: &from, to: &to };
        tree::survey(&from)?.iter().try_for_each(|item| ends.judge(item))?;

        let mut plan = Plan::of(&to, None);
        if let Some(present) = to.stat {
            let is_same = present.id == from.existing()?.id;
            match (overwrite, kind == Kind::Directory, present.kind == Kind::Directory) {
                _ if is_same
                    && (present.links < 2 || kind == Kind::Directory)
                    && is_respelling(source, destination) =>
                {
                    return Err(Error::Other(SAME_NAME.into()));
                }
                (false, ..) => return Err(os::Error::EXISTS.into()),
                // The system does nothing to two names of one file.
                _ if is_same => return Ok(plan),
                (_, true, false) => return Err(os::Error::NOT_A_DIRECTORY.into()),
                (_, false, true) => return Err(os::Error::IS_A_DIRECTORY.into()),
                _ => plan.steps.push(self.single_removal(&to)?),
            }
        }
        let file = (kind == Kind::File).then(|| from.open().ok()).flatten();
        let after = file.and_then(|file| Fingerprint::of(&file).ok());
        plan.steps
            .push(Step { path: from.path, action: Action::Move { to: to.path, kind, after } });
        Ok(plan)
    }

    pub fn land_move(&self, source: &str, to: &Resolved) -> Result<()> {
        let from = self.view.resolve_plain(source.into())?;
        let how = if to.stat.is_some() { Rename::Replace } else { Rename::New };
        match from.parent.rename(from.name(), &to.parent, to.name(), how) {
            Err(os::Error::OTHER_FILE_SYSTEM) => self.move_by_copying(&from, to, how),
            moved => Ok(moved?),
        }
    }

    /// Each end changes by one rename, and a recovery can tell from the temporary names how far it got.
    fn move_by_copying(&self, from: &Resolved, to: &Resolved, how: Rename) -> Result<()> {
        let items = tree::survey(from)?;
        if self.mode == Mode::Normal {
            let files = items.iter().filter(|item| item.stat.kind == Kind::File);
            self.access.allowance.charge(files.map(|item| item.stat.size).sum())?;
        }
        let [leaving, arriving] = [LEAVING, ARRIVING].map(|end| self.temporary_name() + end);
        let swap = || {
            copy_exactly(&items, (&from.parent, from.name()), (&to.parent, &arriving))?;
            to.parent.sync(".", items.len() > 1)?;
            let now = tree::survey(from)?;
            let is_same = |(old, new): (&Item, &Item)| old.stat.is_same_version(&new.stat);
            if now.len() != items.len() || !items.iter().zip(&now).all(is_same) {
                return Err(Error::Conflict);
            }
            from.parent.rename(from.name(), &from.parent, &leaving, Rename::New)?;
            Ok(to.parent.rename(&arriving, &to.parent, to.name(), how).inspect_err(|_| {
                let _ = from.parent.rename(&leaving, &from.parent, from.name(), Rename::New);
            })?)
        };
        swap().inspect_err(|_| drop(tree::discard(&to.parent, arriving.as_ref())))?;
        let clear = || {
            to.parent.sync(".", false)?;
            tree::discard(&from.parent, leaving.as_ref())
        };
        // The move has landed, so a passing failure here must not leave a second copy for good.
        if let Err(error) = clear().or_else(|_| clear()) {
            tracing::warn!("a move left {leaving} in {}: {error}", paths::parent(&from.path));
        }
        Ok(())
    }
}

fn is_respelling(source: &str, destination: &str) -> bool {
    source != destination && paths::fold(source) == paths::fold(destination)
}

/// Keeps links, attributes and times. Each end is a directory and a name in it.
fn copy_exactly(items: &[Item], from: (&Directory, &str), to: (&Directory, &str)) -> Result<()> {
    let place = |(top, name): (&Directory, &str), item: &Item| -> Result<(Directory, String)> {
        let relative = format!("{name}{}", item.suffix);
        let (parents, name) = relative.rsplit_once('/').unwrap_or(("", &relative));
        Ok((top.enter(parents)?, name.into()))
    };
    for item in items {
        let ((source, old), (destination, new)) = (place(from, item)?, place(to, item)?);
        match (item.stat.kind, &item.target) {
            _ if !item.is_utf8 => return Err(Denial::GuardedContents.into()),
            (Kind::Directory, _) => destination.create_directory(&new, 0o700)?,
            (Kind::Symlink, Some(target)) => destination.create_symlink(&new, target)?,
            (Kind::File, _) => {
                let mut copy = destination.create_file(&new, 0o600)?;
                io::copy(&mut source.open_file(&old, true, false)?, &mut copy)?;
                if items.len() == 1 || !os::SYNCS_WHOLE_FILE_SYSTEMS {
                    os::sync(&copy)?;
                }
            }
            _ => return Err(Denial::Special.into()),
        }
    }
    // A directory comes after its contents, which would change its time.
    for item in items.iter().rev() {
        let ((source, old), (destination, new)) = (place(from, item)?, place(to, item)?);
        if item.stat.kind != Kind::Symlink {
            let attributes = Attributes::of(&source.open_file(&old, true, false)?)?;
            // As with `mv`, what the other file system cannot hold is no reason to fail.
            let _ = attributes.apply(&destination.open_file(&new, true, false)?);
        }
        let _ = destination.set_times(&new, Attributes::from(&item.stat).times());
    }
    Ok(())
}

struct Ends<'a> {
    view: &'a View,
    from: &'a Resolved<'a>,
    to: &'a Resolved<'a>,
}

impl Ends<'_> {
    fn judge(&self, Item { suffix, stat, target, .. }: &Item) -> Result<()> {
        for end in [self.from, self.to] {
            let path = format!("{}{suffix}", end.path);
            end.judge.may_change(&path, stat.kind).map_err(|_| Denial::GuardedContents)?;
        }
        target.as_ref().map_or(Ok(()), |target| self.judge_link(target, suffix))
    }

    /// Other programs follow links without these rules, so a move must not aim one anew at
    /// something that the rules guard: that would be creating such a link.
    fn judge_link(&self, target: &str, suffix: &str) -> Result<()> {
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
            judge.may_see_parents(path).is_ok() && judge.may_change(path, Kind::Symlink).is_ok()
        });
        by_name
            && match self.view.resolve(path, true) {
                Ok(found) => found.changeable(found.kind().unwrap_or(Kind::Symlink)).is_ok(),
                Err(error) => error == os::Error::NOT_FOUND.into(),
            }
    }
}
