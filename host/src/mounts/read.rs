//! Reads part of a file in one step. A search does this for every file, so system calls count.

use super::access::Opened;
use super::{Access, View, beneath, error::Result, paths, resolve};
use rustix::fs::{AtFlags, FileType, OFlags};
use rustix::io::Errno;
use std::os::fd::AsFd;

/// Larger files take longer to read than to open the long way.
const MAX_SMALL_BYTES: usize = 1 << 20;

impl Access {
    /// Up to `length` bytes from `offset`, and the file's size.
    pub fn read(&self, path: &str, offset: u64, length: usize) -> Result<(Vec<u8>, u64)> {
        let small = || {
            let ahead = self.announced.take(path).filter(|whole| whole.len() <= length);
            ahead.or_else(|| self.view.read_small(path, length))
        };
        if let Some(whole) = (offset == 0).then(small).flatten() {
            let size = whole.len() as u64;
            return Ok((whole, size));
        }
        match self.open(path, OFlags::RDONLY)? {
            Opened::File(file) => Ok((file.read_known(offset, length)?, file.size_at_open)),
            Opened::Directory(_) => Err(Errno::ISDIR.into()),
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
        judge
            .may_see_parents(path)
            .and_then(|()| judge.may_see(path, FileType::RegularFile))
            .ok()?;
        let (mount, relative) =
            (judge.through.handle.as_fd(), paths::below(path, &judge.through.spec.path)?);

        // Only a hint, since it follows links on the way. It keeps devices and FIFOs unopened.
        let hint = rustix::fs::statat(mount, relative, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        let size = usize::try_from(hint.st_size)
            .ok()
            .filter(|size| *size <= length.min(MAX_SMALL_BYTES))?;
        if FileType::from_raw_mode(hint.st_mode) != FileType::RegularFile {
            return None;
        }
        let file = beneath::open_file(mount, relative)?;
        // One byte more shows whether the file is still the size of the hint.
        let mut bytes = Vec::with_capacity(size + 1);
        rustix::io::pread(file, rustix::buffer::spare_capacity(&mut bytes), 0).ok()?;
        (bytes.len() == size).then_some(bytes)
    }
}
