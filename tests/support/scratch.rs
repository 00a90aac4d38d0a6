use super::system::{portable, symlink};
use std::{fs, path::Path};

/// A temporary folder. Paths come back as strings, ready for arguments and JSON.
pub struct Scratch {
    pub root: String,
    _cleanup: tempfile::TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("enclos-test-").tempdir().unwrap();
        let root = portable(folder.path().canonicalize().unwrap());
        Self { root, _cleanup: folder }
    }

    pub fn path(&self, relative: &str) -> String {
        format!("{}/{relative}", self.root)
    }

    pub fn mkdir(&self, relative: &str) -> String {
        let path = self.path(relative);
        fs::create_dir_all(&path).unwrap();
        path
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.with_parents(relative);
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn copy(&self, source: &str, relative: &str) -> String {
        self.write(relative, fs::read(source).unwrap())
    }

    /// Makes `relative` a link to `target`, as typed.
    pub fn symlink(&self, relative: &str, target: &str) -> String {
        let path = self.with_parents(relative);
        symlink(target, &path).unwrap();
        path
    }

    #[cfg(unix)]
    pub fn fifo(&self, relative: &str) -> String {
        let path = self.with_parents(relative);
        assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
        path
    }

    /// Runs `sql` on the SQLite file `relative`, which it creates if need be.
    pub fn sqlite(&self, relative: &str, sql: &str) -> String {
        let path = self.with_parents(relative);
        rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        path
    }

    #[track_caller]
    pub fn bytes(&self, relative: &str) -> Vec<u8> {
        fs::read(self.path(relative)).unwrap()
    }

    #[track_caller]
    pub fn text(&self, relative: &str) -> String {
        String::from_utf8(self.bytes(relative)).unwrap()
    }

    /// True for a dangling link too.
    pub fn exists(&self, relative: &str) -> bool {
        fs::symlink_metadata(self.path(relative)).is_ok()
    }

    /// The sorted names in a folder.
    #[track_caller]
    pub fn names(&self, relative: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(relative)).unwrap();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into()).collect();
        names.sort();
        names
    }

    fn with_parents(&self, relative: &str) -> String {
        let path = self.path(relative);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        path
    }
}
