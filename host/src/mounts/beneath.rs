//! Opens directories below a mount without ever following a link.

use rustix::fs::{Mode, OFlags};
use rustix::io::Result;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

pub const READ_DIRECTORY: OFlags =
    OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

/// Enough to act on the names inside, without the right to list them.
#[cfg(target_os = "linux")]
const ENTER: OFlags = OFlags::PATH.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);
#[cfg(not(target_os = "linux"))]
const ENTER: OFlags = READ_DIRECTORY;

/// Should a FIFO have been swapped in for a file, opening it like this neither waits nor keeps it.
pub const CAREFULLY: OFlags =
    OFlags::NOFOLLOW.union(OFlags::NONBLOCK).union(OFlags::NOCTTY).union(OFlags::CLOEXEC);

pub enum Directory<'a> {
    Mount(BorrowedFd<'a>),
    Inner(OwnedFd),
}

impl AsFd for Directory<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match self {
            Self::Mount(handle) => *handle,
            Self::Inner(handle) => handle.as_fd(),
        }
    }
}

pub fn open_mount(path: &str) -> std::io::Result<OwnedFd> {
    Ok(rustix::fs::open(path, READ_DIRECTORY, Mode::empty())?)
}

/// `relative` holds plain names only. A link on the way fails with `LOOP` or `NOTDIR`.
pub fn enter<'a>(mount: BorrowedFd<'a>, relative: &str) -> Result<Directory<'a>> {
    if relative.is_empty() {
        return Ok(Directory::Mount(mount));
    }
    #[cfg(target_os = "linux")]
    {
        use rustix::io::Errno;
        match open_strictly(mount, relative, ENTER) {
            // An old kernel, a container's filter, or a rename elsewhere: go name by name.
            Err(Errno::NOSYS | Errno::PERM | Errno::AGAIN) => {}
            opened => return opened.map(Directory::Inner),
        }
    }
    relative.split('/').try_fold(Directory::Mount(mount), |directory, name| {
        rustix::fs::openat(directory, name, ENTER | OFlags::NOFOLLOW, Mode::empty())
            .map(Directory::Inner)
    })
}

/// Opens for reading in one step, where the system can do that without following any link.
#[cfg(target_os = "linux")]
pub fn open_file(mount: BorrowedFd, relative: &str) -> Option<OwnedFd> {
    open_strictly(mount, relative, OFlags::RDONLY | CAREFULLY).ok()
}

#[cfg(not(target_os = "linux"))]
pub fn open_file(_: BorrowedFd, _: &str) -> Option<OwnedFd> {
    None
}

#[cfg(target_os = "linux")]
fn open_strictly(mount: BorrowedFd, relative: &str, flags: OFlags) -> Result<OwnedFd> {
    use rustix::fs::ResolveFlags;
    rustix::fs::openat2(
        mount,
        relative,
        flags,
        Mode::empty(),
        ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS,
    )
}
