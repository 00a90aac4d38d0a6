//! What the system says of a file.

use crate::os::fs::{FileId, Kind, Result, Stat, Time};
use rustix::fs::FileType;
use std::{fs::File, path::Path};

impl Stat {
    pub fn of(file: &File) -> Result<Self> {
        Ok(rustix::fs::fstat(file)?.into())
    }

    /// This follows links, so it is for the operator's paths and not for a guest's.
    pub fn at(path: impl AsRef<Path>) -> Result<Self> {
        Ok(rustix::fs::stat(path.as_ref())?.into())
    }

    /// Whether `folder` is a shared one, such as `/tmp`, in which this user may not remove it.
    pub fn is_kept_for_its_owner(&self, folder: &Self) -> bool {
        const STICKY: u32 = 0o1000;
        let owners = [0, self.owner.0, folder.owner.0];
        folder.mode & STICKY != 0 && !owners.contains(&rustix::process::geteuid().as_raw())
    }
}

impl From<rustix::fs::Stat> for Stat {
    #[allow(clippy::unnecessary_cast)] // The fields' types differ between platforms.
    fn from(stat: rustix::fs::Stat) -> Self {
        Self {
            id: FileId(stat.st_dev as u64, stat.st_ino as u64),
            kind: FileType::from_raw_mode(stat.st_mode).into(),
            size: stat.st_size as u64,
            links: stat.st_nlink as u64,
            mode: stat.st_mode as u32 & 0o7777,
            owner: (stat.st_uid, stat.st_gid),
            accessed: Time(stat.st_atime as i64, stat.st_atime_nsec as u32),
            modified: Time(stat.st_mtime as i64, stat.st_mtime_nsec as u32),
            changed: Time(stat.st_ctime as i64, stat.st_ctime_nsec as u32),
        }
    }
}

impl From<FileType> for Kind {
    fn from(file_type: FileType) -> Self {
        match file_type {
            FileType::RegularFile => Self::File,
            FileType::Directory => Self::Directory,
            FileType::Symlink => Self::Symlink,
            FileType::Fifo => Self::Fifo,
            FileType::CharacterDevice => Self::CharacterDevice,
            FileType::BlockDevice => Self::BlockDevice,
            FileType::Socket | FileType::Unknown => Self::Other,
        }
    }
}
