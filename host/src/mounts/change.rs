//! Creates directories, removes names and sets times.

use super::{Access, Denial, Fault, fault::Result, paths};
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
        let mut existing = path.trim_end_matches('/');
        let mut missing = Vec::new();
        let found = loop {
            match self.view.resolve(existing, true) {
                Err(Fault::Os(Errno::NOENT) | Fault::Denied(Denial::Unlisted { .. }))
                    if existing != "/" =>
                {
                    missing.push(paths::last_name(existing));
                    existing = paths::parent(existing);
                }
                found => break found?,
            }
        };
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
        for name in missing.iter().rev().filter(|name| !matches!(**name, "" | ".")) {
            let next = paths::join(wanted.last().unwrap_or(&found.path), name);
            found.judge.may_change(&next, FileType::Directory)?;
            wanted.push(next);
        }
        wanted.iter().try_for_each(|path| match self.create_directory(path) {
            Err(Fault::Os(Errno::EXIST)) => Ok(()),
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
