//! Reads part of a file in one step. A search does this for every file, so system calls count.

use super::access::{Open, Opened};
use super::{Access, View, error::Result, paths, resolve};
use crate::os::fs::{self as os, Directory, Kind, Stat};
use std::time::{Duration, Instant};

/// More than this takes longer to read than to open the long way.
const MAX_QUICK_BYTES: usize = 1 << 20;
/// A handle follows a moved directory to where other rules may hold, so it is reused only this long.
/// Any single operation leaves as long a gap between judging a path and opening it.
const HANDLE_TIME: Duration = Duration::from_millis(1);

/// Where one reader read last, in one view. The next file is most often beside that one.
#[derive(Default)]
pub struct LastDirectory {
    /// Its path, and how much of that is the mount through which it was judged.
    judged: (String, usize),
    opened: Option<(Directory, Instant)>,
}

impl Access {
    /// Up to `length` bytes from `offset`, and the file's size.
    pub fn read(
        &self,
        path: &str,
        offset: u64,
        length: usize,
        last: &mut LastDirectory,
    ) -> Result<(Vec<u8>, u64)> {
        // A writer goes the long way, which notes the version that it has read.
        if !self.may_write {
            let ahead = (offset == 0).then(|| self.announced.take(path)).flatten();
            if let Some(whole) = ahead.filter(|whole| whole.len() <= length) {
                let size = whole.len() as u64;
                return Ok((whole, size));
            }
            if let Some(read) = self.view.read_plain(path, offset, length, last) {
                return Ok(read);
            }
        }
        match self.open(path, Open { read: true, follow: true, ..Open::default() })? {
            Opened::File(file) => Ok((file.read_known(offset, length)?, file.at_open.size)),
            Opened::Directory(_) => Err(os::Error::IS_A_DIRECTORY.into()),
        }
    }
}

impl View {
    /// Reads a visible, regular file whose path holds no link. In any other case it gives nothing
    /// and reveals nothing, and the long way finds the reason.
    pub(super) fn read_plain(
        &self,
        path: &str,
        offset: u64,
        length: usize,
        last: &mut LastDirectory,
    ) -> Option<(Vec<u8>, u64)> {
        let (directory, relative) = self.reach_plain(path, last)?;
        // Only a hint, since it follows links on the way. It keeps devices and FIFOs unopened.
        let hint = directory.stat(relative).ok()?;
        let left = usize::try_from(hint.size.checked_sub(offset)?).unwrap_or(usize::MAX);
        let expected = left.min(length);
        if hint.kind != Kind::File || expected > MAX_QUICK_BYTES {
            return None;
        }
        let file = directory.open_path(relative)?;
        // The hint may be of another file. For a whole one, a byte more shows that with no further call.
        let is_whole = offset == 0 && expected == left;
        let is_same = is_whole || Stat::of(&file).is_ok_and(|opened| opened.is_same_version(&hint));
        let bytes = os::read_at(&file, offset, expected + usize::from(is_whole)).ok()?;
        (is_same && bytes.len() == expected).then_some((bytes, hint.size))
    }

    /// Judges `path` as a file's, and gives a directory with the way from there.
    fn reach_plain<'a>(
        &self,
        path: &'a str,
        last: &mut LastDirectory,
    ) -> Option<(Directory, &'a str)> {
        resolve::check_length(path).ok()?;
        let is_odd = |name: &[u8]| matches!(name, b"" | b"." | b"..");
        if path.strip_prefix('/')?.as_bytes().split(|byte| *byte == b'/').any(is_odd) {
            return None;
        }
        let judge = self.judge_of(path).ok()?;
        judge.may_see(path, Kind::File).ok()?;
        let (mount, mount_path) = (judge.through.directory().ok()?, &judge.through.spec.path);
        let relative = paths::below(path, mount_path)?;
        let (parents, name) = relative.rsplit_once('/').unwrap_or(("", relative));

        let place = (paths::parent(path), mount_path.len());
        if place != (&last.judged.0, last.judged.1) {
            judge.may_see_parents(path).ok()?;
            *last = LastDirectory { judged: (place.0.into(), place.1), opened: None };
            if os::OPENS_WHOLE_PATHS {
                return Some((mount.clone(), relative));
            }
        }
        let fresh = last.opened.take().filter(|(_, opened)| opened.elapsed() < HANDLE_TIME);
        let (directory, opened) =
            fresh.or_else(|| Some((mount.enter(parents).ok()?, Instant::now())))?;
        // On Windows it would keep others from moving the directory.
        last.opened = os::REPLACES_OPEN_FILES.then(|| (directory.clone(), opened));
        Some((directory, name))
    }
}
