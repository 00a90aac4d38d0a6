//! A directory that cannot move. Each operation takes one name in it, and follows no link.
//!
//! Windows opens files by whole paths. So this holds open every directory below the mount, in a
//! way that keeps them from being renamed or removed, and their path stays true.
//!
//! A name must be spelt as it is stored. Another case or an 8.3 name finds nothing here, so the
//! rules always judge a file by its own name.

use super::handle::{self, from_wide, succeeded, wide};
use super::{attributes, paths, stat};
use crate::os::fs::{Error, Kind, NewTime, Rename, Result, Stat, Time};
use crate::os::windows_paths;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::windows::fs::{FileTypeExt, MetadataExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::path::{Path, PathBuf};
use std::{io, sync::Arc};
use windows_sys::Win32::Foundation::{GENERIC_READ, GENERIC_WRITE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_ATTRIBUTE_READONLY, FILE_ATTRIBUTE_REPARSE_POINT, FILE_FLAG_BACKUP_SEMANTICS,
    FILE_LIST_DIRECTORY, FILE_SHARE_READ, FILE_SHARE_WRITE, FILE_WRITE_ATTRIBUTES, FindClose,
    FindFirstFileW, MoveFileExW, WIN32_FIND_DATAW,
};

pub const SYNCS_WHOLE_FILE_SYSTEMS: bool = false;
pub const OPENS_WHOLE_PATHS: bool = false;

#[derive(Clone)]
pub struct Directory(Arc<Place>);

struct Place {
    /// It starts with `\\?\`.
    path: PathBuf,
    /// Its handle and its parent. A mount has neither, so that its owner can still move it.
    _pin: Option<(File, Directory)>,
}

impl Directory {
    pub fn open(path: &str) -> Result<Self> {
        let path = PathBuf::from(windows_paths::to_verbatim(path).ok_or(Error::INVALID)?);
        path.read_dir()?;
        Ok(Self(Arc::new(Place { path, _pin: None })))
    }

    /// The path of something new.
    fn free(&self, name: impl AsRef<OsStr>) -> Result<PathBuf> {
        let name = name.as_ref();
        if name == "." {
            return Ok(self.0.path.clone());
        }
        paths::check_name(&name.to_string_lossy())?;
        Ok(self.0.path.join(name))
    }

    /// The path of something that is stored under just this name.
    fn existing(&self, name: impl AsRef<OsStr>) -> Result<PathBuf> {
        let (name, path) = (name.as_ref(), self.free(&name)?);
        if name == "." || name_on_disk(&path)? == name { Ok(path) } else { Err(Error::NOT_FOUND) }
    }

    /// The name of the entry that `name` is another spelling of.
    pub fn stored_name(&self, name: &str) -> Option<String> {
        let stored = name_on_disk(&self.free(name).ok()?).ok()?.into_string().ok()?;
        (name != "." && stored != name).then_some(stored)
    }

    pub fn enter(&self, relative: &str) -> Result<Self> {
        relative.split_terminator('/').try_fold(self.clone(), |parent, name| parent.child(name))
    }

    pub fn child(&self, name: impl AsRef<OsStr>) -> Result<Self> {
        if name.as_ref() == "." {
            return Ok(self.clone());
        }
        let (path, mut options) = (self.existing(name)?, handle::options(FILE_LIST_DIRECTORY));
        let pin = options.share_mode(FILE_SHARE_READ | FILE_SHARE_WRITE).open(&path)?;
        match pin.metadata()?.file_type().into() {
            Kind::Directory => Ok(Self(Arc::new(Place { path, _pin: Some((pin, self.clone())) }))),
            Kind::Symlink => Err(Error::LINK_LOOP),
            _ => Err(Error::NOT_A_DIRECTORY),
        }
    }

    pub fn open_path(&self, name: &str) -> Option<File> {
        self.open_file(name, true, false).ok()
    }

    pub fn open_file(&self, name: &str, read: bool, write: bool) -> Result<File> {
        let access = match (read, write) {
            (_, false) => GENERIC_READ,
            (false, true) => GENERIC_WRITE,
            (true, true) => GENERIC_READ | GENERIC_WRITE,
        };
        let path = self.existing(name)?;
        let file = handle::options(access).open(&path)?;
        let metadata = file.metadata()?;
        if metadata.is_symlink() {
            return Err(Error::LINK_LOOP);
        }
        if metadata.file_attributes() & FILE_ATTRIBUTE_REPARSE_POINT == 0 {
            return Ok(file);
        }
        // The contents of such a file, as OneDrive keeps them, come only through its driver.
        let whole = handle::options(access).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?;
        if Stat::of(&whole)?.id == Stat::of(&file)?.id { Ok(whole) } else { Err(Error::LINK_LOOP) }
    }

    pub fn create_file(&self, name: &str, mode: u32) -> Result<File> {
        let mut options = File::options();
        options.attributes(if mode & 0o200 == 0 { FILE_ATTRIBUTE_READONLY } else { 0 });
        Ok(options.read(true).write(true).create_new(true).open(self.free(name)?)?)
    }

    pub fn create_nameless(&self, _: u32) -> Option<File> {
        None
    }

    pub fn link(&self, _: &File, _: &str) -> Result<()> {
        Err(Error::UNSUPPORTED)
    }

    pub fn link_to(&self, name: &str, path: &Path) -> Result<()> {
        Ok(fs::hard_link(self.existing(name)?, path)?)
    }

    pub fn stat(&self, name: impl AsRef<OsStr>) -> Result<Stat> {
        if name.as_ref() == "." {
            return Stat::at(&self.0.path);
        }
        Stat::of(&handle::options(0).open(self.existing(name)?)?)
    }

    pub fn created(&self, name: &str) -> Option<Time> {
        let file = handle::options(0).open(self.existing(name).ok()?).ok()?;
        Some(Time::from_ticks(stat::basic_info(&file).ok()?.CreationTime))
    }

    pub fn read_link(&self, name: impl AsRef<OsStr>) -> Result<OsString> {
        Ok(paths::read_link(&self.existing(name)?)?.into())
    }

    /// This also finds a file that another program holds open for itself.
    pub fn require_writable(&self, name: &str) -> Result<()> {
        let file = handle::options(GENERIC_WRITE).open(self.existing(name)?)?;
        let metadata = file.metadata()?;
        let is_read_only = metadata.is_file() && metadata.permissions().readonly();
        if is_read_only { Err(Error::DENIED) } else { Ok(()) }
    }

    pub fn list(&self, name: impl AsRef<OsStr>) -> Result<Entries> {
        let directory = self.child(name)?;
        Ok(Entries { entries: directory.0.path.read_dir()?.into(), _directory: directory })
    }

    pub fn create_directory(&self, name: &str, _: u32) -> Result<()> {
        Ok(fs::create_dir(self.free(name)?)?)
    }

    /// A link to a directory becomes a junction if this user may not make symbolic links.
    pub fn create_symlink(&self, name: &str, target: impl AsRef<OsStr>) -> Result<()> {
        let (link, target) = (self.free(name)?, target.as_ref().to_string_lossy());
        let is_on_share = target.starts_with("/unc/");
        let target = paths::to_system(&target).replace('/', "\\");
        let place = self.0.path.join(&target);
        // Looking at a share would sign in to it. An undo may bring back a junction, whose target is
        // always absolute, before the directory that it leads to.
        let is_file =
            || place.metadata().map_or(Path::new(&target).is_relative(), |it| it.is_file());
        if !is_on_share && is_file() {
            return Ok(symlink_file(target, link)?);
        }
        Ok(symlink_dir(target, &link).or_else(|_| junction::create(place, link))?)
    }

    pub fn remove(&self, name: impl AsRef<OsStr>, is_directory: bool) -> Result<()> {
        let path = self.existing(name)?;
        if is_directory || path.symlink_metadata()?.file_type().is_symlink_dir() {
            Ok(remove_directory(&path)?)
        } else {
            Ok(fs::remove_file(path)?)
        }
    }

    pub fn rename(&self, name: &str, to: &Self, new_name: &str, how: Rename) -> Result<()> {
        let (old, new) = (self.existing(name)?, to.free(new_name)?);
        let renamed = match how {
            _ if to.0.path.starts_with(&old) => return Err(Error::INVALID),
            Rename::Exchange => return Err(Error::UNSUPPORTED),
            // Not every file system lets a directory take an empty one's place.
            Rename::Replace if new.symlink_metadata().is_ok_and(|new| new.is_dir()) => {
                remove_directory(&new)?;
                fs::rename(&old, &new).inspect_err(|_| drop(fs::create_dir(&new)))
            }
            Rename::Replace => fs::rename(&old, &new),
            Rename::New => {
                // SAFETY: both paths end with a NUL.
                succeeded(unsafe { MoveFileExW(wide(&old).as_ptr(), wide(&new).as_ptr(), 0) })
            }
        };
        let may_remove = |path| match handle::options(DELETE).open(path) {
            Err(error) => Error::from(error) != Error::DENIED,
            Ok(_) => true,
        };
        renamed.map_err(|error| match error.into() {
            // Windows says the same of a target that is open, or a directory with an open file.
            Error::DENIED
                if (old.is_dir() || new.exists()) && may_remove(&old) && may_remove(&new) =>
            {
                Error::IN_USE
            }
            error => error,
        })
    }

    pub fn set_times(&self, name: &str, times: [NewTime; 2]) -> Result<()> {
        let file = handle::options(FILE_WRITE_ATTRIBUTES).open(self.existing(name)?)?;
        attributes::write_times(&file, times)
    }

    pub fn sync(&self, name: &str, _: bool) -> Result<bool> {
        let Ok(file) = self.open_file(name, false, true) else { return Ok(false) };
        match file.sync_all() {
            // Only some file systems sync a directory, and NTFS keeps a journal of its names.
            Err(error) if file.metadata()?.is_file() => Err(error.into()),
            _ => Ok(false),
        }
    }
}

/// On a directory, "read-only" only tells Explorer that it has an icon of its own.
fn remove_directory(path: &Path) -> io::Result<()> {
    let metadata = path.symlink_metadata()?;
    let mut permissions = metadata.permissions();
    if !metadata.is_dir() || !permissions.readonly() {
        return fs::remove_dir(path);
    }
    #[expect(clippy::permissions_set_readonly_false, reason = "its warning is about Unix")]
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)?;
    fs::remove_dir(path).inspect_err(|_| drop(fs::set_permissions(path, metadata.permissions())))
}

fn name_on_disk(path: &Path) -> Result<OsString> {
    let mut found = WIN32_FIND_DATAW::default();
    // SAFETY: the path ends with a NUL, and the structure is the one that it fills.
    let search = unsafe { FindFirstFileW(wide(path).as_ptr(), &mut found) };
    succeeded((search != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: it is open, and not used again.
    unsafe { FindClose(search) };
    Ok(from_wide(&found.cFileName))
}

pub struct Entries {
    entries: Box<fs::ReadDir>,
    _directory: Directory,
}

impl Iterator for Entries {
    type Item = Result<(OsString, Kind)>;

    fn next(&mut self) -> Option<Self::Item> {
        let describe = |entry: fs::DirEntry| Ok((entry.file_name(), entry.file_type()?.into()));
        Some(self.entries.next()?.and_then(describe).map_err(Error::from))
    }
}
