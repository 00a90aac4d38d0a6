//! Streams a directory's visible entries, without a stat for each.

use super::{Access, View, beneath, error::Result, file::Slot, paths};
use rustix::fs::{AtFlags, Dir, FileType, Mode};
use rustix::io::Errno;

pub struct Listing {
    view: View,
    directory: Dir,
    path: String,
    _slot: Slot,
}

impl Access {
    pub fn list(&self, path: &str) -> Result<Listing> {
        let found = self.view.resolve(path, true)?;
        if found.visible()? != FileType::Directory {
            return Err(Errno::NOTDIR.into());
        }
        let slot = self.allowance.take_descriptor()?;
        let handle = rustix::fs::openat(
            &found.parent,
            found.name(),
            beneath::READ_DIRECTORY,
            Mode::empty(),
        )?;
        Ok(Listing {
            view: self.view.clone(),
            directory: Dir::new(handle)?,
            path: found.path,
            _slot: slot,
        })
    }
}

impl Listing {
    pub fn path(&self) -> &str {
        &self.path
    }

    /// At most `most` entries; none at the end.
    pub fn next_batch(&mut self, most: usize) -> Result<Vec<(String, FileType)>> {
        let judge = self.view.judge_of(&self.path)?;
        let mut entries = Vec::new();
        let mut path = paths::join(&self.path, "");
        let directory_length = path.len();
        while entries.len() < most {
            let Some(entry) = self.directory.read().transpose()? else { break };
            let Ok(name) = entry.file_name().to_str() else { continue };
            if matches!(name, "." | "..") {
                continue;
            }
            let kind = match entry.file_type() {
                FileType::Unknown => {
                    match rustix::fs::statat(self.directory.fd()?, name, AtFlags::SYMLINK_NOFOLLOW)
                    {
                        Ok(stat) => FileType::from_raw_mode(stat.st_mode),
                        Err(_) => continue,
                    }
                }
                known => known,
            };
            path.truncate(directory_length);
            path.push_str(name);
            // Under an extension list, a link without one can only be there as a directory.
            let stands_for_file = || {
                judge.missing_extension(&paths::fold(&path)).is_some()
                    && self.view.resolve(&path, true).and_then(|found| found.visible())
                        != Ok(FileType::Directory)
            };
            if judge.may_see(&path, kind).is_ok()
                && !(kind == FileType::Symlink && stands_for_file())
            {
                entries.push((name.to_owned(), kind));
            }
        }
        Ok(entries)
    }
}
