//! Between the operating system's types and WASI's.

use crate::mounts::{Denial, Error, access::Open};
use crate::os::fs::{self as os, FileId, Kind, NewTime, Stat, Time};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, RandomState};
use std::sync::LazyLock;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    Datetime, DescriptorFlags, DescriptorStat, DescriptorType, MetadataHashValue, NewTimestamp,
    OpenFlags, PathFlags,
};

pub fn error_code(error: &Error, reading: bool) -> ErrorCode {
    match error {
        // wasmtime-wasi makes `io` of these, on one system or on all.
        Error::Os(os::Error::NOT_A_DIRECTORY) => ErrorCode::NotDirectory,
        Error::Os(os::Error::IS_A_DIRECTORY) => ErrorCode::IsDirectory,
        Error::Os(os::Error::LINK_LOOP) => ErrorCode::Loop,
        Error::Os(os::Error::NAME_TOO_LONG) => ErrorCode::NameTooLong,
        Error::Os(os::Error::UNSUPPORTED) => ErrorCode::Unsupported,
        Error::Os(os::Error::IN_USE) => ErrorCode::Busy,
        Error::Os(os::Error::OTHER_FILE_SYSTEM) => ErrorCode::CrossDevice,
        Error::Os(os::Error::READ_ONLY) => ErrorCode::ReadOnly,
        Error::Os(os::Error::OVER_QUOTA) => ErrorCode::Quota,
        Error::Os(error) if error.needs_words() => ErrorCode::Invalid,
        Error::Os(error) => std::io::Error::from(*error).into(),
        Error::Busy | Error::Conflict => ErrorCode::Busy,
        Error::Stopped | Error::Irreplaceable | Error::Other(_) => ErrorCode::Io,
        Error::Denied(Denial::Hidden) if reading => ErrorCode::NoEntry,
        Error::Denied(Denial::Unlisted { .. } | Denial::Missing(_)) => ErrorCode::NoEntry,
        Error::Denied(Denial::ReadOnly) => ErrorCode::ReadOnly,
        Error::Denied(Denial::Quota(_) | Denial::TooMany(_)) => ErrorCode::Quota,
        Error::Denied(Denial::TemporarySpace(_)) => ErrorCode::InsufficientSpace,
        Error::Denied(_) => ErrorCode::NotPermitted,
    }
}

pub fn open_flags(
    path: PathFlags,
    open: OpenFlags,
    descriptor: DescriptorFlags,
) -> Result<Open, ErrorCode> {
    if open.contains(OpenFlags::DIRECTORY) && open != OpenFlags::DIRECTORY {
        return Err(ErrorCode::Invalid);
    }
    Ok(Open {
        read: descriptor.contains(DescriptorFlags::READ),
        write: descriptor.contains(DescriptorFlags::WRITE),
        create: open.contains(OpenFlags::CREATE),
        exclusive: open.contains(OpenFlags::EXCLUSIVE),
        truncate: open.contains(OpenFlags::TRUNCATE),
        directory: open.contains(OpenFlags::DIRECTORY),
        follow: path.contains(PathFlags::SYMLINK_FOLLOW),
    })
}

pub fn descriptor_type(kind: Kind) -> DescriptorType {
    match kind {
        Kind::File => DescriptorType::RegularFile,
        Kind::Directory => DescriptorType::Directory,
        Kind::Symlink => DescriptorType::SymbolicLink,
        Kind::Fifo => DescriptorType::Fifo,
        Kind::CharacterDevice => DescriptorType::CharacterDevice,
        Kind::BlockDevice => DescriptorType::BlockDevice,
        // The preview 1 adapter traps on `socket`.
        Kind::Other => DescriptorType::Unknown,
    }
}

pub fn descriptor_stat(stat: Stat) -> DescriptorStat {
    let time = |Time(seconds, nanoseconds)| {
        Some(Datetime { seconds: seconds.try_into().ok()?, nanoseconds })
    };
    DescriptorStat {
        type_: descriptor_type(stat.kind),
        link_count: stat.links,
        size: stat.size,
        data_access_timestamp: time(stat.accessed),
        data_modification_timestamp: time(stat.modified),
        status_change_timestamp: time(stat.changed),
    }
}

/// For what is not on any disk.
pub fn made_up_stat(id: FileId, kind: Kind, size: u64, [accessed, modified]: [Time; 2]) -> Stat {
    Stat { id, kind, size, links: 1, mode: 0, owner: (0, 0), accessed, modified, changed: modified }
}

/// Stands in for the inode of what has only a path.
pub fn number_for(path: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(path)
}

/// Tells files apart without showing device and inode numbers.
pub fn identity(stat: Stat) -> MetadataHashValue {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    let half = |which: u8| KEY.hash_one((which, stat.id));
    MetadataHashValue { lower: half(0), upper: half(1) }
}

pub fn timestamps(
    access: NewTimestamp,
    modification: NewTimestamp,
) -> Result<[NewTime; 2], ErrorCode> {
    let convert = |time| match time {
        NewTimestamp::NoChange => Ok(NewTime::Unchanged),
        NewTimestamp::Now => Ok(NewTime::Now),
        NewTimestamp::Timestamp(time) if time.nanoseconds >= 1_000_000_000 => {
            Err(ErrorCode::Invalid)
        }
        NewTimestamp::Timestamp(Datetime { seconds, nanoseconds }) => match seconds.try_into() {
            Ok(seconds) => Ok(NewTime::At(Time(seconds, nanoseconds))),
            Err(_) => Err(ErrorCode::Overflow),
        },
    };
    Ok([convert(access)?, convert(modification)?])
}
