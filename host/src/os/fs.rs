//! Files and directories, reached one name at a time and never through a link.

pub use super::system::attributes::set_times;
pub use super::system::directory::{
    Directory, Entries, OPENS_WHOLE_PATHS, SYNCS_WHOLE_FILE_SYSTEMS,
};
pub use super::system::error::Error;
pub use super::system::file::{append, open_without_waiting, read_at, reserve_space};
pub use super::system::file::{sync, sync_directory, touch, write_at};
pub use super::system::locks::{Claim, lock, try_lock};
pub use super::system::private::{create_private_directory, private_options, require_private};

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

/// Whether a file can be replaced or removed while SQLite or wasmtime has it open.
pub const REPLACES_OPEN_FILES: bool = cfg!(unix);

/// Whether [`Stat::mode`] says who may use a file.
pub const HAS_MODES: bool = cfg!(unix);

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    File,
    Directory,
    /// On Windows a junction too, and any other reparse point that stands for another name.
    Symlink,
    Fifo,
    CharacterDevice,
    BlockDevice,
    Other,
}

/// Seconds since 1970, and nanoseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64, pub u32);

#[derive(Debug, Clone, Copy)]
pub enum NewTime {
    Unchanged,
    Now,
    At(Time),
}

/// The device and the inode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(pub u64, pub u64);

#[derive(Debug, Clone, Copy)]
pub struct Stat {
    pub id: FileId,
    pub kind: Kind,
    pub size: u64,
    pub links: u64,
    /// The permission bits. On Windows they tell only whether a file is read-only.
    pub mode: u32,
    /// The user and the group.
    pub owner: (u32, u32),
    pub accessed: Time,
    pub modified: Time,
    /// When its contents or attributes last changed. Programs that keep a file's time leave this one.
    pub changed: Time,
}

/// What a file or a directory has besides its contents.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attributes {
    pub mode: u32,
    pub owner: (u32, u32),
    pub accessed: Time,
    pub modified: Time,
    /// Access control lists are among these.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extended: BTreeMap<String, Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rename {
    Replace,
    /// Fails if the new name exists.
    New,
    /// Swaps the two, or fails with `UNSUPPORTED`.
    Exchange,
}

impl Error {
    /// Each C library has its own, and Windows speaks the user's language.
    pub(super) fn usual_words(self) -> Option<&'static str> {
        Some(match self {
            Self::NOT_FOUND => "no such file or directory",
            Self::EXISTS => "file exists",
            Self::NOT_A_DIRECTORY => "not a directory",
            Self::IS_A_DIRECTORY => "is a directory",
            Self::NOT_EMPTY => "directory not empty",
            Self::LINK_LOOP => "too many levels of symbolic links",
            Self::NAME_TOO_LONG => "file name too long",
            Self::INVALID => "invalid argument",
            _ => return None,
        })
    }
}

impl Stat {
    /// Whether both show the same file with the same contents, as far as sizes and times can tell.
    pub fn is_same_version(&self, other: &Self) -> bool {
        (self.id, self.size, self.modified) == (other.id, other.size, other.modified)
    }
}

impl From<&Stat> for Attributes {
    fn from(&Stat { mode, owner, accessed, modified, .. }: &Stat) -> Self {
        Self { mode, owner, accessed, modified, extended: BTreeMap::new() }
    }
}

impl Attributes {
    pub fn times(&self) -> [NewTime; 2] {
        [self.accessed, self.modified].map(NewTime::At)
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
