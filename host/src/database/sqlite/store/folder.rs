//! The store on disk: a folder for each plugin and view, and in it a file for each cache.

use crate::os::fs::{self as os, FileId, Stat};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

/// The rows of a deleted file should not stay on the disk for ever.
const MAX_UNUSED_TIME: Duration = Duration::from_secs(30 * 24 * 3600);

const EXTENSION: &str = "sqlite";

/// A cache's file is named after its sources' versions too, so old rows are never opened again.
pub struct CacheName {
    subject: String,
    version: String,
}

impl CacheName {
    /// Each source is a real path and its stamp.
    pub fn new(key: &str, sources: &[(String, u64)]) -> Self {
        let paths = sources.iter().map(|(path, _)| path.as_bytes());
        Self {
            subject: digest([key.as_bytes()].into_iter().chain(paths)),
            version: digest(sources.iter().map(|(_, stamp)| stamp.to_le_bytes())),
        }
    }
}

pub(super) struct Folder {
    pub path: PathBuf,
    pub id: FileId,
}

impl Folder {
    pub fn open(root: &Path, owner: &[&str]) -> io::Result<Self> {
        let path = root.join(digest(owner));
        os::create_private_directory(root)?;
        os::create_private_directory(&path)?;
        Ok(Self { id: Stat::at(&path)?.id, path })
    }

    /// The cache's file, if it exists. It counts as used.
    pub fn find(&self, name: &CacheName) -> Option<PathBuf> {
        let path = self.file(name);
        os::touch(&path).ok()?;
        Some(path)
    }

    /// Creates the cache's file, and removes those of its sources' earlier versions.
    pub fn create(&self, name: &CacheName) -> io::Result<PathBuf> {
        let current = format!("{}-{}", name.subject, name.version);
        for entry in fs::read_dir(&self.path)?.flatten() {
            let other = entry.file_name().to_string_lossy().into_owned();
            if other.starts_with(&name.subject) && !other.starts_with(&current) {
                let _ = fs::remove_file(entry.path());
            }
        }
        let path = self.file(name);
        os::private_options().write(true).create(true).open(&path)?;
        Ok(path)
    }

    fn file(&self, CacheName { subject, version }: &CacheName) -> PathBuf {
        self.path.join(format!("{subject}-{version}.{EXTENSION}"))
    }
}

/// Removes the caches that were used longest ago, until the rest fit. Other servers may be doing
/// the same, so what has gone meanwhile is no error.
pub(super) fn trim(root: &Path, max_bytes: u64) {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let is_old = |used: SystemTime| used.elapsed().is_ok_and(|age| age > MAX_UNUSED_TIME);
    let mut caches = Vec::new();
    for folder in entries(root) {
        if folder.metadata().and_then(|metadata| metadata.modified()).is_ok_and(is_old) {
            // This fails unless it is empty.
            let _ = fs::remove_dir(folder.path());
        }
        caches.extend(entries(&folder.path()).filter_map(|file| {
            let (path, metadata) = (file.path(), file.metadata().ok()?);
            (path.extension()? == EXTENSION).then_some((
                metadata.modified().ok()?,
                metadata.len(),
                path,
            ))
        }));
    }
    caches.sort();
    let mut total: u64 = caches.iter().map(|(_, bytes, _)| bytes).sum();
    for (used, bytes, path) in caches {
        if total <= max_bytes && !is_old(used) {
            break;
        }
        total -= bytes;
        let _ = fs::remove_file(&path);
        let _ = fs::remove_file(path.with_extension(format!("{EXTENSION}-journal")));
    }
}

fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(key: &str, stamp: u64) -> CacheName {
        CacheName::new(key, &[("/data/sales.csv".into(), stamp)])
    }

    #[test]
    fn a_new_version_replaces_only_its_own_old_ones() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::open(&root.path().join("store"), &["plugin"]).unwrap();
        let names = [name("a", 1), name("b", 1), name("a", 2)];
        names.iter().for_each(|name| drop(folder.create(name).unwrap()));
        assert_eq!(names.map(|name| folder.find(&name).is_some()), [false, true, true]);
    }

    #[test]
    fn parts_do_not_run_into_each_other() {
        assert_ne!(digest(["ab", "c"]), digest(["a", "bc"]));
    }

    #[test]
    fn trimming_takes_the_old_and_then_the_least_recently_used() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path().join("store");
        let folder = Folder::open(&root, &["plugin"]).unwrap();
        let files = [31, 3, 1, 2].map(|days| {
            let path = folder.create(&name(&days.to_string(), 0)).unwrap();
            fs::write(&path, [0; 100]).unwrap();
            let used = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
            fs::File::options().write(true).open(&path).unwrap().set_modified(used).unwrap();
            path
        });
        for (max_bytes, left) in
            [(400, [false, true, true, true]), (200, [false, false, true, true])]
        {
            trim(&root, max_bytes);
            assert_eq!(files.each_ref().map(|file| file.exists()), left);
        }
    }
}
