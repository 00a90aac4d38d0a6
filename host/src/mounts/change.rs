//! Creates directories, removes names and sets times.

use super::{Access, Denial, Error, error::Result, paths, resolve};
use rustix::fs::{AtFlags, FileType, Mode, Timestamps};
use rustix::io::Errno;

impl Access {
    pub(super) fn create_directory(&self, path: &str) -> Result<()> {
        let _names = self.view.mounts.changing_names.lock();
        let found = self.view.resolve(path, false)?;
        if found.kind() == Some(FileType::Directory) {
            found.visible()?;
            return Err(Errno::EXIST.into());
        }
        found.changeable(FileType::Directory)?;
        self.allowance.count_new_name()?;
        Ok(rustix::fs::mkdirat(&found.parent, found.name(), Mode::from_raw_mode(0o777))?)
    }

    /// Creates `path` and its missing parents, or nothing if the rules refuse any of them.
    pub fn create_directories(&self, path: &str) -> Result<()> {
        resolve::check_length(path)?;
        let path = path.trim_end_matches('/');
        let lacks_a_parent = |end: usize| {
            matches!(
                self.view.resolve(&path[..end], true),
                Err(Error::Os(Errno::NOENT) | Error::Denied(Denial::Unlisted { .. }))
            )
        };
        // By halving, as the guest cannot be interrupted here.
        let ends = path.match_indices('/').map(|(slash, _)| slash).chain([path.len()]);
        let ends = Vec::from_iter(ends);
        let end = ends[ends.partition_point(|end| !lacks_a_parent(*end)).saturating_sub(1)];
        let found = self.view.resolve(if end == 0 { "/" } else { &path[..end] }, true)?;
        let missing = Vec::from_iter(paths::names(&path[end..]));
        if missing.contains(&"..") {
            return Err(Errno::NOENT.into());
        }
        let mut wanted = Vec::new();
        if found.stat.is_none() {
            found.changeable(FileType::Directory)?;
            wanted.push(found.path.clone());
        } else if found.visible()? != FileType::Directory {
            return Err(if missing.is_empty() { Errno::EXIST } else { Errno::NOTDIR }.into());
        }
        for name in missing {
            let next = paths::join(wanted.last().unwrap_or(&found.path), name);
            resolve::check_length(&next)?;
            resolve::check_depth(&next[found.judge.through.spec.path.len() + 1..])?;
            found.judge.may_change(&next, FileType::Directory)?;
            wanted.push(next);
        }
        wanted.iter().try_for_each(|path| match self.create_directory(path) {
            Err(Error::Os(Errno::EXIST)) => Ok(()),
            outcome => outcome,
        })
    }

    /// Removes a file or a link, or with `REMOVEDIR` an empty directory.
    pub(super) fn remove(&self, path: &str, flags: AtFlags) -> Result<()> {
        let _names = self.view.mounts.changing_names.lock();
        let found = self.view.resolve(path, false)?;
        found.displaceable(found.visible()?)?;
        Ok(rustix::fs::unlinkat(&found.parent, found.name(), flags)?)
    }

    pub(super) fn set_times(&self, path: &str, follow: bool, times: &Timestamps) -> Result<()> {
        let found = self.view.resolve(path, follow)?;
        found.changeable(found.visible()?)?;
        Ok(rustix::fs::utimensat(&found.parent, found.name(), times, AtFlags::SYMLINK_NOFOLLOW)?)
    }
}
