//! Between the operating system's types and WASI's.

use crate::mounts::{Denial, Error};
use rustix::fs::{FileType, OFlags, Stat, Timespec, Timestamps, UTIME_NOW, UTIME_OMIT};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    Datetime, DescriptorFlags, DescriptorStat, DescriptorType, MetadataHashValue, NewTimestamp,
    OpenFlags, PathFlags,
};

pub fn error_code(error: &Error, reading: bool) -> ErrorCode {
    match error {
        Error::Os(errno) => std::io::Error::from(*errno).into(),
        Error::Denied(Denial::Hidden) if reading => ErrorCode::NoEntry,
        Error::Denied(Denial::Unlisted { .. }) => ErrorCode::NoEntry,
        Error::Denied(Denial::ReadOnly) => ErrorCode::ReadOnly,
        Error::Denied(Denial::Quota(_) | Denial::TooMany(_)) => ErrorCode::Quota,
        Error::Denied(_) => ErrorCode::NotPermitted,
    }
}

pub fn open_flags(path: PathFlags, open: OpenFlags, descriptor: DescriptorFlags) -> OFlags {
    let writes = descriptor.contains(DescriptorFlags::WRITE);
    let mut flags = match (descriptor.contains(DescriptorFlags::READ), writes) {
        (_, false) => OFlags::RDONLY,
        (false, true) => OFlags::WRONLY,
        (true, true) => OFlags::RDWR,
    };
    flags.set(OFlags::NOFOLLOW, !path.contains(PathFlags::SYMLINK_FOLLOW));
    flags.set(OFlags::CREATE, open.contains(OpenFlags::CREATE));
    flags.set(OFlags::EXCL, open.contains(OpenFlags::CREATE | OpenFlags::EXCLUSIVE));
    flags.set(OFlags::TRUNC, open.contains(OpenFlags::TRUNCATE));
    flags.set(OFlags::DIRECTORY, open.contains(OpenFlags::DIRECTORY));
    flags
}

pub fn descriptor_type(kind: FileType) -> DescriptorType {
    match kind {
        FileType::RegularFile => DescriptorType::RegularFile,
        FileType::Directory => DescriptorType::Directory,
        FileType::Symlink => DescriptorType::SymbolicLink,
        FileType::Fifo => DescriptorType::Fifo,
        FileType::CharacterDevice => DescriptorType::CharacterDevice,
        FileType::BlockDevice => DescriptorType::BlockDevice,
        // The preview 1 adapter traps on `socket`.
        FileType::Socket | FileType::Unknown => DescriptorType::Unknown,
    }
}

#[allow(clippy::unnecessary_cast)] // The fields' types differ between platforms.
pub fn descriptor_stat(stat: Stat) -> DescriptorStat {
    let time = |seconds: i64, nanoseconds: u32| {
        Some(Datetime { seconds: seconds.try_into().ok()?, nanoseconds })
    };
    DescriptorStat {
        type_: descriptor_type(FileType::from_raw_mode(stat.st_mode)),
        link_count: stat.st_nlink as u64,
        size: stat.st_size as u64,
        data_access_timestamp: time(stat.st_atime as i64, stat.st_atime_nsec as u32),
        data_modification_timestamp: time(stat.st_mtime as i64, stat.st_mtime_nsec as u32),
        status_change_timestamp: time(stat.st_ctime as i64, stat.st_ctime_nsec as u32),
    }
}

/// The times of the last access and the last change, in milliseconds since 1970.
#[allow(clippy::unnecessary_cast)] // The fields' types differ between platforms.
pub fn millis(stat: &Stat) -> (i64, i64) {
    let join = |seconds: i64, nanoseconds: i64| {
        seconds.saturating_mul(1000).saturating_add(nanoseconds / 1_000_000)
    };
    (
        join(stat.st_atime as i64, stat.st_atime_nsec as i64),
        join(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
    )
}

/// Tells files apart without showing device and inode numbers.
pub fn identity(stat: Stat) -> MetadataHashValue {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    let half = |which: u8| KEY.hash_one((which, stat.st_dev, stat.st_ino));
    MetadataHashValue { lower: half(0), upper: half(1) }
}

pub fn timestamps(
    access: NewTimestamp,
    modification: NewTimestamp,
) -> Result<Timestamps, ErrorCode> {
    let convert = |time| match time {
        NewTimestamp::NoChange => Ok(Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT }),
        NewTimestamp::Now => Ok(Timespec { tv_sec: 0, tv_nsec: UTIME_NOW }),
        NewTimestamp::Timestamp(Datetime { seconds, nanoseconds }) => match seconds.try_into() {
            Ok(tv_sec) => Ok(Timespec { tv_sec, tv_nsec: nanoseconds.into() }),
            Err(_) => Err(ErrorCode::Overflow),
        },
    };
    Ok(Timestamps { last_access: convert(access)?, last_modification: convert(modification)? })
}
