//! An open file, in a mount, the temporary folder or the plugin itself.

use super::{Bundle, temporary};
use crate::mounts::error::Result;
use crate::mounts::{Access, Denial, file::OpenFile};
use crate::os::fs::{self as os, Kind, NewTime, Stat};
use bytes::Bytes;
use std::sync::Arc;

/// Keeps each host call short, since a guest cannot be interrupted inside one.
const MAX_BYTES_PER_READ: usize = 16 << 20;

#[derive(Clone)]
pub enum File {
    Mounted(Arc<OpenFile>),
    Temporary(Arc<temporary::File>),
    Bundled(Arc<str>, Bytes),
}

impl File {
    /// Where it was when opened.
    pub fn path(&self) -> &str {
        match self {
            Self::Mounted(file) => &file.path,
            Self::Temporary(file) => &file.path,
            Self::Bundled(path, _) => path,
        }
    }

    pub fn is_readable(&self) -> bool {
        match self {
            Self::Mounted(file) => file.readable,
            Self::Temporary(file) => file.readable,
            Self::Bundled(..) => true,
        }
    }

    pub fn is_writable(&self) -> bool {
        match self {
            Self::Mounted(file) => file.writable,
            Self::Temporary(file) => file.writable,
            Self::Bundled(..) => false,
        }
    }

    pub fn stat(&self) -> Result<Stat> {
        match self {
            Self::Mounted(file) => Ok(Stat::of(&file.handle)?),
            Self::Temporary(file) => Ok(file.node.stat()),
            Self::Bundled(path, bytes) => Ok(Bundle::stat_of(path, Kind::File, bytes.len())),
        }
    }

    /// One read: empty only at the end of the file.
    pub fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        require(self.is_readable())?;
        match self {
            Self::Mounted(file) => file.read(offset, length),
            Self::Temporary(file) => Ok(part(&file.node.bytes.lock(), offset, length)),
            Self::Bundled(_, bytes) => Ok(part(bytes, offset, length)),
        }
    }

    /// At `offset`, or at the end.
    pub fn write(&self, access: &Access, offset: Option<u64>, bytes: &[u8]) -> Result<()> {
        require(self.is_writable())?;
        check_size(offset.unwrap_or(0))?;
        match self {
            Self::Mounted(file) => access.write(file, offset, bytes),
            Self::Temporary(file) => file.node.write(access, offset, bytes),
            Self::Bundled(..) => Err(Denial::ReadOnly.into()),
        }
    }

    pub fn resize(&self, access: &Access, size: u64) -> Result<()> {
        require(self.is_writable())?;
        check_size(size)?;
        match self {
            Self::Mounted(file) => access.truncate(file, size),
            Self::Temporary(file) => file.node.resize(access, size),
            Self::Bundled(..) => Err(Denial::ReadOnly.into()),
        }
    }

    pub fn set_times(&self, access: &Access, times: [NewTime; 2]) -> Result<()> {
        match self {
            Self::Mounted(file) => access.set_file_times(file, times)?,
            Self::Temporary(file) => file.node.set_times(times),
            Self::Bundled(..) => return Err(Denial::ReadOnly.into()),
        }
        Ok(())
    }
}

fn part(bytes: &[u8], offset: u64, length: usize) -> Vec<u8> {
    let rest = usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..));
    let rest = rest.unwrap_or_default();
    rest[..length.min(rest.len()).min(MAX_BYTES_PER_READ)].into()
}

fn require(was_opened_for_it: bool) -> Result<()> {
    if was_opened_for_it { Ok(()) } else { Err(os::Error::BAD_DESCRIPTOR.into()) }
}

/// No file can be as large as what does not fit a signed offset.
fn check_size(size: u64) -> Result<()> {
    if i64::try_from(size).is_ok() { Ok(()) } else { Err(os::Error::INVALID.into()) }
}
