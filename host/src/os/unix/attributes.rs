//! What a file or a directory has besides its contents.

#[cfg(target_os = "macos")]
use super::macos_acl;
use crate::os::fs::{Attributes, Error, NewTime, Result, Stat, Time};
use rustix::buffer::spare_capacity;
use rustix::fs::{Gid, Mode, Timespec, Timestamps, UTIME_NOW, UTIME_OMIT, Uid, XattrFlags};
use rustix::io::Errno;
use std::{collections::BTreeMap, fs::File};

/// Linux's limit.
const MAX_NAMES_BYTES: usize = 64 << 10;
const MAX_VALUE_BYTES: usize = 16 << 20;

impl Attributes {
    pub fn of(file: &File) -> Result<Self> {
        Ok(Self { extended: extended(file)?, ..Self::from(&Stat::of(file)?) })
    }

    /// Gives `file` as many of these as it can, times aside, and fails if any is left.
    pub fn apply(&self, file: &File) -> Result<()> {
        let (now, (user, group)) = (Self::of(file)?, self.owner);
        let mut results = Vec::new();
        for name in now.extended.keys().filter(|name| !self.extended.contains_key(*name)) {
            results.push(set_extended(file, name, None));
        }
        for (name, value) in &self.extended {
            if now.extended.get(name) != Some(value) {
                results.push(set_extended(file, name, Some(value)));
            }
        }
        if now.owner != self.owner {
            results.push(rustix::fs::fchown(file, None, Some(Gid::from_raw(group))));
            results.push(rustix::fs::fchown(file, Some(Uid::from_raw(user)), None));
        }
        let stat = Stat::of(file)?;
        // A set-ID bit must never come to stand for another owner.
        let mode = if stat.owner == self.owner { self.mode } else { self.mode & !0o6000 };
        if stat.mode != mode {
            results.push(rustix::fs::fchmod(file, Mode::from_raw_mode(mode as _)));
        }
        Ok(results.into_iter().collect::<rustix::io::Result<()>>()?)
    }
}

fn extended(file: &File) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut names = Vec::with_capacity(MAX_NAMES_BYTES);
    let listed = rustix::fs::flistxattr(file, spare_capacity(&mut names)).map_err(Error::from);
    listed.or_else(|error| if error.is_unsupported() { Ok(0) } else { Err(error) })?;
    // These vouch for the contents, and must not pass to others.
    let is_kept = |name: &&str| {
        !matches!(*name, "" | "security.capability" | "security.ima" | "security.evm")
    };
    let read = |name: &str| Ok((name.to_owned(), value_of(file, name)?));
    let names = String::from_utf8_lossy(&names);
    let all = names.split('\0').filter(is_kept).map(read);
    #[cfg(target_os = "macos")]
    let all = all.chain(macos_acl::of(file).map(|acl| Ok((macos_acl::NAME.into(), acl))));
    all.collect()
}

/// macOS has no limit on a value, and cuts one to fit the buffer.
fn value_of(file: &File, name: &str) -> Result<Vec<u8>> {
    for room in [MAX_NAMES_BYTES, MAX_VALUE_BYTES] {
        let mut value = Vec::with_capacity(room + 1);
        match rustix::fs::fgetxattr(file, name, spare_capacity(&mut value)) {
            Ok(length) if length <= room => return Ok(value.as_slice().into()),
            Ok(_) | Err(Errno::RANGE) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Err(Errno::FBIG.into())
}

fn set_extended(file: &File, name: &str, value: Option<&[u8]>) -> rustix::io::Result<()> {
    #[cfg(target_os = "macos")]
    if name == macos_acl::NAME {
        return macos_acl::set(file, value);
    }
    match value {
        Some(value) => rustix::fs::fsetxattr(file, name, value, XattrFlags::empty()),
        None => rustix::fs::fremovexattr(file, name),
    }
}

/// The times are those of the last access and of the last modification.
pub fn set_times(file: &File, times: [NewTime; 2]) -> Result<()> {
    Ok(rustix::fs::futimens(file, &timestamps(times))?)
}

pub(super) fn timestamps(times: [NewTime; 2]) -> Timestamps {
    let [last_access, last_modification] = times.map(|time| match time {
        NewTime::Unchanged => Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
        NewTime::Now => Timespec { tv_sec: 0, tv_nsec: UTIME_NOW },
        NewTime::At(Time(tv_sec, nanoseconds)) => Timespec { tv_sec, tv_nsec: nanoseconds.into() },
    });
    Timestamps { last_access, last_modification }
}
