//! The read-only files that a plugin carries, such as an interpreter's library and a package's data.

use super::convert;
use crate::mounts::{error::Result, paths};
use crate::os::fs::{self as os, FileId, Kind, Stat, Time};
use anyhow::ensure;
use bytes::Bytes;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Included, Unbounded};
use wasmtime::wasmparser::BinaryReader;

const MAX_FILES: usize = 100_000;
/// Each is a preopen.
const MAX_FOLDERS: usize = 16;

#[derive(Default)]
pub struct Bundle {
    /// By absolute path. A directory exists where a file lies below it.
    files: BTreeMap<String, Bytes>,
    folders: BTreeSet<String>,
}

/// How far a directory has been listed.
pub struct Cursor {
    /// It ends in a slash.
    directory: String,
    next: String,
}

impl Bundle {
    /// `section` holds each file's path and then its contents, each after its length in LEB128.
    pub fn parse(section: Bytes) -> anyhow::Result<Self> {
        let (mut reader, mut bundle) = (BinaryReader::new(&section, 0), Self::default());
        while !reader.eof() {
            let path = reader.read_string()?;
            let folder = path.get(1..).and_then(|rest| rest.split_once('/')).map(|(top, _)| top);
            let Some(folder) = folder.filter(|_| paths::lexical("/", path) == path) else {
                anyhow::bail!("{path:.200?} is not a plain absolute path in a folder");
            };
            let length = reader.read_var_u32()? as usize;
            bundle.files.insert(path.into(), section.slice_ref(reader.read_bytes(length)?));
            bundle.folders.insert(format!("/{folder}"));
            ensure!(bundle.files.len() <= MAX_FILES, "there are more than {MAX_FILES}");
            ensure!(
                bundle.folders.len() <= MAX_FOLDERS,
                "more than {MAX_FOLDERS} folders are in /"
            );
        }
        Ok(bundle)
    }

    /// Those directly in `/`.
    pub(super) fn folders(&self) -> impl Iterator<Item = &String> {
        self.folders.iter()
    }

    pub fn file(&self, path: &str) -> Option<&Bytes> {
        self.files.get(path)
    }

    pub(super) fn stat(&self, path: &str) -> Result<Stat> {
        let (kind, size) = match self.file(path) {
            Some(bytes) => (Kind::File, bytes.len()),
            None => self.list(path).map(|_| (Kind::Directory, 0))?,
        };
        Ok(Self::stat_of(path, kind, size))
    }

    pub(super) fn stat_of(path: &str, kind: Kind, size: usize) -> Stat {
        // In 1980, as a zip file can hold no earlier time.
        const TIME: Time = Time(315_619_200, 0);
        let id = FileId(u64::MAX - 2, convert::number_for(path));
        convert::made_up_stat(id, kind, size as u64, [TIME; 2])
    }

    pub(super) fn list(&self, path: &str) -> Result<Cursor> {
        if self.file(path).is_some() {
            return Err(os::Error::NOT_A_DIRECTORY.into());
        }
        let cursor = Cursor { directory: paths::join(path, ""), next: paths::join(path, "") };
        self.peek(&cursor).ok_or(os::Error::NOT_FOUND)?;
        Ok(cursor)
    }

    /// The next file's path from the directory on.
    fn peek(&self, cursor: &Cursor) -> Option<&str> {
        let (path, _) = self.files.range::<str, _>((Included(&*cursor.next), Unbounded)).next()?;
        path.strip_prefix(&cursor.directory)
    }

    pub(super) fn next_entry(&self, cursor: &mut Cursor) -> Option<(String, Kind)> {
        let rest = self.peek(cursor)?;
        // `0` follows `/`, so it sorts after all that a directory holds.
        let (name, kind, after) = match rest.split_once('/') {
            Some((name, _)) => (name, Kind::Directory, '0'),
            None => (rest, Kind::File, '\0'),
        };
        cursor.next = format!("{}{name}{after}", cursor.directory);
        Some((name.into(), kind))
    }
}
