//! What the system says of a file.

use super::Result;
use rustix::fs::FileType;
use serde::{Deserialize, Serialize};
use std::time::{Duration, SystemTime};
use std::{fs::File, path::Path};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    File,
    Directory,
    Symlink,
    Fifo,
    CharacterDevice,
    BlockDevice,
    Other,
}

/// Seconds since 1970, and nanoseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64, pub u32);

/// The device and the inode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(pub u64, pub u64);

#[derive(Debug, Clone, Copy)]
pub struct Stat {
    pub id: FileId,
    pub kind: Kind,
    pub size: u64,
    pub links: u64,
    /// The permission bits.
    pub mode: u32,
    /// The user and the group.
    pub owner: (u32, u32),
    pub accessed: Time,
    pub modified: Time,
    /// When its contents or attributes last changed. No program can set this.
    pub changed: Time,
}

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

    /// Whether both show the same file with the same contents, as far as sizes and times can tell.
    pub fn is_same_version(&self, other: &Self) -> bool {
        (self.id, self.size, self.modified) == (other.id, other.size, other.modified)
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

impl Time {
    pub fn millis(self) -> i64 {
        self.0.saturating_mul(1000).saturating_add(i64::from(self.1 / 1_000_000))
    }

    /// Whether it is less than `age` ago, or still to come.
    pub fn is_within(self, age: Duration) -> bool {
        self > Self::from(SystemTime::now() - age)
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        let age = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self(age.as_secs() as i64, age.subsec_nanos())
    }
}
