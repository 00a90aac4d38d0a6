//! Reads part of a file in one step. A search does this for every file, so system calls count.

use super::access::{Open, Opened};
use super::{Access, View, error::Result, paths, resolve};
use crate::os::fs::{self as os, Kind};

/// Larger files take longer to read than to open the long way.
const MAX_SMALL_BYTES: usize = 1 << 20;

impl Access {
    /// Up to `length` bytes from `offset`, and the file's size.
    pub fn read(&self, path: &str, offset: u64, length: usize) -> Result<(Vec<u8>, u64)> {
        let small = || {
            let ahead = self.announced.take(path).filter(|whole| whole.len() <= length);
            ahead.or_else(|| self.view.read_small(path, length))
        };
        // A writer goes the long way, which notes the version that it has read.
        if let Some(whole) = (offset == 0 && !self.may_write).then(small).flatten() {
            let size = whole.len() as u64;
            return Ok((whole, size));
        }
        match self.open(path, Open { read: true, follow: true, ..Open::default() })? {
            Opened::File(file) => Ok((file.read_known(offset, length)?, file.at_open.size)),
            Opened::Directory(_) => Err(os::Error::IS_A_DIRECTORY.into()),
        }
    }
}

impl View {
    /// All of a small, visible, regular file whose path holds no link. In any other case it gives
    /// nothing and reveals nothing, and the long way finds the reason.
    pub(super) fn read_small(&self, path: &str, length: usize) -> Option<Vec<u8>> {
        resolve::check_length(path).ok()?;
        if path.strip_prefix('/')?.split('/').any(|name| matches!(name, "" | "." | "..")) {
            return None;
        }
        let judge = self.judge_of(path).ok()?;
        judge.may_see_parents(path).and_then(|()| judge.may_see(path, Kind::File)).ok()?;
        let (mount, relative) =
            (judge.through.directory().ok()?, paths::below(path, &judge.through.spec.path)?);
        let (parents, relative) =
            relative.rsplit_once('/').filter(|_| !os::OPENS_WHOLE_PATHS).unwrap_or(("", relative));
        let mount = mount.enter(parents).ok()?;

        // Only a hint, since it follows links on the way. It keeps devices and FIFOs unopened.
        let hint = mount.stat(relative).ok()?;
        let size =
            usize::try_from(hint.size).ok().filter(|size| *size <= length.min(MAX_SMALL_BYTES))?;
        if hint.kind != Kind::File {
            return None;
        }
        let file = mount.open_path(relative)?;
        // One byte more shows whether the file is still the size of the hint.
        let bytes = os::read_at(&file, 0, size + 1).ok()?;
        (bytes.len() == size).then_some(bytes)
    }
}
