//! A handle on a directory. Each operation takes one name in it, and follows no link.

use super::attributes;
use crate::os::fs::{Error, Kind, NewTime, Rename, Result, Stat, Time};
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, RenameFlags};
use rustix::io::Errno;
use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::{fs::File, path::Path, sync::Arc};

/// Whether [`Directory::sync`] can stand for a sync of every file.
pub const SYNCS_WHOLE_FILE_SYSTEMS: bool = cfg!(target_os = "linux");

/// Whether [`Directory::open_path`] takes more than one name.
pub const OPENS_WHOLE_PATHS: bool = cfg!(target_os = "linux");

const LIST: OFlags =
    OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

/// Enough to act on the names inside, without the right to list them.
#[cfg(target_os = "linux")]
const ENTER: OFlags = OFlags::PATH.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);
#[cfg(not(target_os = "linux"))]
const ENTER: OFlags = LIST;

/// Should a FIFO have been swapped in for a file, opening it like this neither waits nor keeps it.
const CAREFULLY: OFlags =
    OFlags::NOFOLLOW.union(OFlags::NONBLOCK).union(OFlags::NOCTTY).union(OFlags::CLOEXEC);

#[derive(Clone)]
pub struct Directory(Arc<OwnedFd>);

impl Directory {
    pub fn open(path: &str) -> Result<Self> {
        Ok(Self(rustix::fs::open(path, LIST, Mode::empty())?.into()))
    }

    /// `relative` holds plain names only. A link on the way is an error.
    pub fn enter(&self, relative: &str) -> Result<Self> {
        if relative.is_empty() {
            return Ok(self.clone());
        }
        match self.open_beneath(relative, ENTER) {
            // An old kernel, a container's filter, or a rename elsewhere: go name by name.
            Err(Errno::NOSYS | Errno::PERM | Errno::AGAIN) => {
                relative.split('/').try_fold(self.clone(), |parent, name| parent.child(name))
            }
            opened => Ok(Self(opened?.into())),
        }
    }

    pub fn child(&self, name: impl AsRef<OsStr>) -> Result<Self> {
        let flags = ENTER | OFlags::NOFOLLOW;
        Ok(Self(rustix::fs::openat(&self.0, name.as_ref(), flags, Mode::empty())?.into()))
    }

    /// Opens for reading in one step, following no link.
    pub fn open_path(&self, relative: &str) -> Option<File> {
        if !OPENS_WHOLE_PATHS {
            return self.open_file(relative, true, false).ok();
        }
        self.open_beneath(relative, OFlags::RDONLY | CAREFULLY).ok().map(File::from)
    }

    #[cfg(target_os = "linux")]
    fn open_beneath(&self, relative: &str, flags: OFlags) -> rustix::io::Result<OwnedFd> {
        use rustix::fs::ResolveFlags;
        let strictly = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
        rustix::fs::openat2(&self.0, relative, flags, Mode::empty(), strictly)
    }

    #[cfg(not(target_os = "linux"))]
    fn open_beneath(&self, _: &str, _: OFlags) -> rustix::io::Result<OwnedFd> {
        Err(Errno::NOSYS)
    }

    /// Opens a file, or for reading a directory.
    pub fn open_file(&self, name: &str, read: bool, write: bool) -> Result<File> {
        let access = match (read, write) {
            (_, false) => OFlags::RDONLY,
            (false, true) => OFlags::WRONLY,
            (true, true) => OFlags::RDWR,
        };
        Ok(rustix::fs::openat(&self.0, name, access | CAREFULLY, Mode::empty())?.into())
    }

    /// Fails if `name` exists.
    pub fn create_file(&self, name: &str, mode: u32) -> Result<File> {
        let flags = OFlags::RDWR | OFlags::CREATE | OFlags::EXCL | CAREFULLY;
        Ok(rustix::fs::openat(&self.0, name, flags, Mode::from_raw_mode(mode as _))?.into())
    }

    /// A file that vanishes with its handle unless [`link`](Self::link) names it, if there can be one.
    pub fn create_nameless(&self, mode: u32) -> Option<File> {
        #[cfg(target_os = "linux")]
        if Path::new("/proc/self/fd").is_dir() {
            let flags = OFlags::RDWR | OFlags::TMPFILE | OFlags::CLOEXEC;
            let created = rustix::fs::openat(&self.0, ".", flags, Mode::from_raw_mode(mode));
            return created.ok().map(File::from);
        }
        let _ = mode;
        None
    }

    /// Gives an open file a further name.
    pub fn link(&self, file: &File, name: &str) -> Result<()> {
        let source = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
        Ok(rustix::fs::linkat(rustix::fs::CWD, source, &self.0, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    /// Gives `name` a further name elsewhere on its file system.
    pub fn link_to(&self, name: &str, path: &Path) -> Result<()> {
        Ok(rustix::fs::linkat(&self.0, name, rustix::fs::CWD, path, AtFlags::empty())?)
    }

    pub fn stat(&self, name: impl AsRef<OsStr>) -> Result<Stat> {
        Ok(rustix::fs::statat(&self.0, name.as_ref(), AtFlags::SYMLINK_NOFOLLOW)?.into())
    }

    /// The name of the entry that `name` is another spelling of. Here only case and Unicode form can
    /// differ, and the rules ignore both.
    pub fn stored_name(&self, _: &str) -> Option<String> {
        None
    }

    /// `None` where the file system does not record it.
    #[cfg(target_os = "linux")]
    pub fn created(&self, name: &str) -> Option<Time> {
        let wanted = rustix::fs::StatxFlags::BTIME;
        let statx = rustix::fs::statx(&self.0, name, AtFlags::SYMLINK_NOFOLLOW, wanted).ok()?;
        let time = Time(statx.stx_btime.tv_sec, statx.stx_btime.tv_nsec);
        (statx.stx_mask & wanted.bits() != 0).then_some(time)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn created(&self, name: &str) -> Option<Time> {
        Some(self.open_file(name, true, false).ok()?.metadata().ok()?.created().ok()?.into())
    }

    pub fn read_link(&self, name: impl AsRef<OsStr>) -> Result<OsString> {
        let target = rustix::fs::readlinkat(&self.0, name.as_ref(), Vec::new())?;
        Ok(OsString::from_vec(target.into_bytes()))
    }

    pub fn require_writable(&self, name: &str) -> Result<()> {
        Ok(rustix::fs::accessat(&self.0, name, rustix::fs::Access::WRITE_OK, AtFlags::empty())?)
    }

    pub fn list(&self, name: impl AsRef<OsStr>) -> Result<Entries> {
        Ok(Entries(Dir::new(rustix::fs::openat(&self.0, name.as_ref(), LIST, Mode::empty())?)?))
    }

    pub fn create_directory(&self, name: &str, mode: u32) -> Result<()> {
        Ok(rustix::fs::mkdirat(&self.0, name, Mode::from_raw_mode(mode as _))?)
    }

    pub fn create_symlink(&self, name: &str, target: impl AsRef<OsStr>) -> Result<()> {
        Ok(rustix::fs::symlinkat(target.as_ref(), &self.0, name)?)
    }

    /// A directory must be empty.
    pub fn remove(&self, name: impl AsRef<OsStr>, is_directory: bool) -> Result<()> {
        let flags = if is_directory { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        Ok(rustix::fs::unlinkat(&self.0, name.as_ref(), flags)?)
    }

    pub fn rename(&self, name: &str, to: &Self, new_name: &str, how: Rename) -> Result<()> {
        let plainly = || Ok(rustix::fs::renameat(&self.0, name, &to.0, new_name)?);
        let flags = match how {
            Rename::Replace => return plainly(),
            Rename::New => RenameFlags::NOREPLACE,
            Rename::Exchange => RenameFlags::EXCHANGE,
        };
        match rustix::fs::renameat_with(&self.0, name, &to.0, new_name, flags).map_err(Error::from)
        {
            Err(error) if error.is_unsupported() => match how {
                Rename::Exchange => Err(Error::UNSUPPORTED),
                _ if to.stat(new_name).is_ok() => Err(Error::EXISTS),
                _ => plainly(),
            },
            outcome => outcome,
        }
    }

    pub fn set_times(&self, name: &str, times: [NewTime; 2]) -> Result<()> {
        let times = attributes::timestamps(times);
        Ok(rustix::fs::utimensat(&self.0, name, &times, AtFlags::SYMLINK_NOFOLLOW)?)
    }

    /// Puts a file's contents or a directory's names on disk. With `all_around` it does so for the
    /// whole file system, if the system can, and says whether it did.
    pub fn sync(&self, name: &str, all_around: bool) -> Result<bool> {
        // A drop box can be written to, but not opened.
        let opened = self.open_file(name, true, false);
        let Ok(file) = opened.or_else(|_| self.open_file(name, false, true)) else {
            return Ok(false);
        };
        #[cfg(target_os = "linux")]
        if all_around {
            return Ok(rustix::fs::syncfs(&file).map(|()| true)?);
        }
        let _ = all_around;
        match super::file::sync(&file).map_err(Error::from) {
            Err(error) if !error.is_unsupported() => Err(error),
            _ => Ok(false),
        }
    }
}

/// A directory's entries, without a stat for each where the file system gives their kind.
pub struct Entries(Dir);

impl Iterator for Entries {
    type Item = Result<(OsString, Kind)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let entry = match self.0.read()? {
                Ok(entry) => entry,
                Err(errno) => return Some(Err(errno.into())),
            };
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            let stat = || rustix::fs::statat(self.0.fd()?, name, AtFlags::SYMLINK_NOFOLLOW);
            let kind = match entry.file_type() {
                _ if name == "." || name == ".." => None,
                FileType::Unknown => stat().ok().map(|stat| Stat::from(stat).kind),
                known => Some(known.into()),
            };
            if let Some(kind) = kind {
                return Some(Ok((name.into(), kind)));
            }
        }
    }
}
