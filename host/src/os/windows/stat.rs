//! What the system says of a file.

use super::handle::{self, succeeded};
use crate::os::fs::{FileId, Kind, Result, Stat, Time};
use std::fs::{File, FileType};
use std::os::windows::{fs::OpenOptionsExt, io::AsRawHandle};
use std::path::Path;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_READONLY, FILE_BASIC_INFO,
    FILE_FLAG_BACKUP_SEMANTICS, FileBasicInfo, GetFileInformationByHandle,
    GetFileInformationByHandleEx,
};

/// Windows counts tenths of a microsecond from 1601.
const TICKS_PER_SECOND: i64 = 10_000_000;
const SECONDS_BEFORE_1970: i64 = 11_644_473_600;

impl Stat {
    pub fn of(file: &File) -> Result<Self> {
        let mut about = BY_HANDLE_FILE_INFORMATION::default();
        // SAFETY: the handle is open, and the structure is the one that it fills.
        succeeded(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut about) })?;
        let (basic, metadata) = (basic_info(file)?, file.metadata()?);
        let kind = metadata.file_type().into();
        let index = u64::from(about.nFileIndexHigh) << 32 | u64::from(about.nFileIndexLow);
        Ok(Self {
            id: FileId(about.dwVolumeSerialNumber.into(), index),
            kind,
            size: metadata.len(),
            links: about.nNumberOfLinks.into(),
            mode: match kind {
                Kind::File if basic.FileAttributes & FILE_ATTRIBUTE_READONLY != 0 => 0o444,
                Kind::File => 0o666,
                _ => 0o777,
            },
            owner: (0, 0),
            accessed: Time::from_ticks(basic.LastAccessTime),
            modified: Time::from_ticks(basic.LastWriteTime),
            // FAT has no such time.
            changed: Time::from_ticks(match basic.ChangeTime {
                0 => basic.LastWriteTime,
                ticks => ticks,
            }),
        })
    }

    /// This follows links, so it is for the operator's paths and not for a guest's.
    pub fn at(path: impl AsRef<Path>) -> Result<Self> {
        Self::of(&handle::options(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?)
    }

    pub fn is_kept_for_its_owner(&self, _: &Self) -> bool {
        false
    }
}

pub fn basic_info(file: &File) -> Result<FILE_BASIC_INFO> {
    let (mut info, size) = (FILE_BASIC_INFO::default(), size_of::<FILE_BASIC_INFO>() as u32);
    // SAFETY: the handle is open, and the structure is that of the class.
    succeeded(unsafe {
        GetFileInformationByHandleEx(
            file.as_raw_handle(),
            FileBasicInfo,
            (&raw mut info).cast(),
            size,
        )
    })?;
    Ok(info)
}

impl From<FileType> for Kind {
    fn from(file_type: FileType) -> Self {
        match (file_type.is_symlink(), file_type.is_dir()) {
            (true, _) => Self::Symlink,
            (_, true) => Self::Directory,
            _ => Self::File,
        }
    }
}

impl Time {
    pub(super) fn from_ticks(ticks: i64) -> Self {
        let seconds = ticks.div_euclid(TICKS_PER_SECOND) - SECONDS_BEFORE_1970;
        Self(seconds, ticks.rem_euclid(TICKS_PER_SECOND) as u32 * 100)
    }

    /// `None` for a time that Windows cannot hold.
    pub(super) fn ticks(self) -> Option<i64> {
        let whole = self.0.checked_add(SECONDS_BEFORE_1970)?.checked_mul(TICKS_PER_SECOND)?;
        whole.checked_add(i64::from(self.1 / 100)).filter(|ticks| *ticks > 0)
    }
}
