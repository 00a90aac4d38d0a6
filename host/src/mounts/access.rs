//! One call's way to the mounts: its view, its allowances, and what it was denied.

use super::file::{Allowance, OpenFile};
use super::{
    Denial, Error, View, beneath, error::Result, read_ahead::Announced, resolve::Resolved,
};
use rustix::fs::{FileType, Mode, OFlags, Stat};
use rustix::io::Errno;
use std::{sync::Arc, time::SystemTime};

/// A guest could otherwise fill the audit log and the host's memory with refusals.
const MAX_DENIALS: usize = 16;
const MAX_QUOTED_CHARS: usize = 300;

pub struct Access {
    pub(super) view: View,
    pub(super) allowance: Arc<Allowance>,
    pub(super) announced: Announced,
    denied: Vec<Denied>,
}

/// Something that the host refused.
#[derive(Debug, Clone, PartialEq)]
pub struct Denied {
    pub message: String,
    /// The same in words for the model, unless that would give away that a file exists.
    pub for_model: Option<String>,
}

pub struct Metadata {
    pub stat: Stat,
    pub created: Option<SystemTime>,
}

/// For `open`.
pub enum Opened {
    File(Arc<OpenFile>),
    /// Only a path, which is resolved anew at each use: a handle would follow a moved directory
    /// to where other rules hold.
    Directory(String),
}

impl Access {
    pub fn new(view: View, write_quota: u64) -> Self {
        Self {
            view,
            allowance: Allowance::new(write_quota),
            announced: Announced::default(),
            denied: Vec::new(),
        }
    }

    /// Whether this call has changed anything, after which it cannot be run again.
    pub fn has_changed(&self) -> bool {
        self.allowance.is_used()
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn stat(&self, path: &str, follow: bool) -> Result<Stat> {
        let found = self.view.resolve(path, follow)?;
        found.visible()?;
        Ok(found.stat.ok_or(Errno::NOENT)?)
    }

    pub fn metadata(&self, path: &str, follow: bool) -> Result<Metadata> {
        let found = self.view.resolve(path, follow)?;
        found.visible()?;
        let stat = found.stat.ok_or(Errno::NOENT)?;
        Ok(Metadata { stat, created: birth(&found) })
    }

    /// The last name need not exist.
    pub fn real_path(&self, path: &str) -> Result<String> {
        let found = self.view.resolve(path, true)?;
        match found.visible() {
            Ok(_) | Err(Error::Os(Errno::NOENT) | Error::Denied(Denial::Unlisted { .. })) => {
                Ok(found.path)
            }
            Err(error) => Err(error),
        }
    }

    /// Refused for a link that leads outside or to something hidden, whose text names that.
    pub fn read_link(&self, path: &str) -> Result<String> {
        let found = self.view.resolve(path, false)?;
        found.visible()?;
        let target = found.link_target()?;
        match self.real_path(path) {
            Err(denied @ Error::Denied(_)) => Err(denied),
            _ => Ok(target),
        }
    }

    /// `flags` may hold an access mode, `CREATE`, `EXCL`, `TRUNC`, `DIRECTORY` and `NOFOLLOW`.
    pub(super) fn open(&self, path: &str, flags: OFlags) -> Result<Opened> {
        let creates = flags.contains(OFlags::CREATE);
        let writes = flags.intersects(OFlags::WRONLY | OFlags::RDWR | OFlags::TRUNC);
        let _names = creates.then(|| self.view.mounts.changing_names.lock());
        let found = self.view.resolve(path, !flags.intersects(OFlags::NOFOLLOW | OFlags::EXCL))?;
        if writes || creates {
            found.changeable(FileType::RegularFile)?;
        }
        let kind = if creates && found.stat.is_none() {
            self.allowance.count_new_name()?;
            FileType::RegularFile
        } else {
            found.visible()?
        };
        match kind {
            _ if flags.contains(OFlags::CREATE | OFlags::EXCL) && found.stat.is_some() => {
                Err(Errno::EXIST.into())
            }
            FileType::Directory if writes || creates => Err(Errno::ISDIR.into()),
            FileType::Directory => Ok(Opened::Directory(found.path)),
            FileType::Symlink => Err(Errno::LOOP.into()),
            FileType::RegularFile if flags.contains(OFlags::DIRECTORY) => Err(Errno::NOTDIR.into()),
            FileType::RegularFile => self.open_regular(found, flags).map(Opened::File),
            _ => Err(Denial::Special.into()),
        }
    }

    fn open_regular(&self, found: Resolved, flags: OFlags) -> Result<Arc<OpenFile>> {
        let slot = self.allowance.take_descriptor()?;
        let handle = rustix::fs::openat(
            &found.parent,
            found.name(),
            flags | beneath::CAREFULLY,
            Mode::from_raw_mode(0o666),
        )?;
        let stat = rustix::fs::fstat(&handle)?;
        if FileType::from_raw_mode(stat.st_mode) != FileType::RegularFile {
            return Err(Denial::Special.into());
        }
        Ok(Arc::new(OpenFile::new(handle, found.path, flags, stat.st_size as u64, slot)))
    }

    /// Words a error for the model, and keeps it for the audit log if it is a denial.
    pub fn explain(&mut self, action: &str, path: &str, error: &Error) -> String {
        let path: String = path.chars().take(MAX_QUOTED_CHARS).collect();
        let mut message = format!("cannot {action} {path}: {error}");
        match error {
            Error::Os(_) | Error::Denied(Denial::Unlisted { exists: false, .. }) => {}
            Error::Denied(Denial::Unlisted { .. }) => {
                self.keep(format!("cannot {action} {path}: its extension is not allowed"), None);
            }
            Error::Denied(_) => {
                let for_model = format!("Access denied: {message}. {}", self.allowed_directories());
                self.keep(message, Some(for_model.clone()));
                message = for_model;
            }
        }
        message
    }

    fn allowed_directories(&self) -> String {
        let describe = |place: &super::Place| {
            format!("{}{}", place.root, if place.writable { " (writable)" } else { "" })
        };
        match Vec::from_iter(self.view.places().iter().map(describe)).join(", ") {
            none if none.is_empty() => "This call is allowed no directory.".into(),
            places => format!("Allowed directories: {places}"),
        }
    }

    /// Keeps a denial that is not about a file.
    pub fn note(&mut self, message: &str) {
        let message = &message[..message.floor_char_boundary(4 * MAX_QUOTED_CHARS)];
        self.keep(message.into(), Some(message.into()));
    }

    fn keep(&mut self, message: String, for_model: Option<String>) {
        let denied = Denied { message, for_model };
        if self.denied.len() < MAX_DENIALS && !self.denied.contains(&denied) {
            self.denied.push(denied);
        }
    }

    pub fn take_denied(&mut self) -> Vec<Denied> {
        if let Some((path, denial)) = self.allowance.overdrawn.get().cloned() {
            self.explain("write", &path, &denial.into());
        }
        std::mem::take(&mut self.denied)
    }
}

#[cfg(target_os = "linux")]
fn birth(found: &Resolved) -> Option<SystemTime> {
    use rustix::fs::{AtFlags, StatxFlags};
    let statx = rustix::fs::statx(
        &found.parent,
        found.name(),
        AtFlags::SYMLINK_NOFOLLOW,
        StatxFlags::BTIME,
    )
    .ok()?;
    let age =
        std::time::Duration::new(statx.stx_btime.tv_sec.try_into().ok()?, statx.stx_btime.tv_nsec);
    (statx.stx_mask & StatxFlags::BTIME.bits() != 0).then(|| SystemTime::UNIX_EPOCH + age)
}

#[cfg(not(target_os = "linux"))]
fn birth(found: &Resolved) -> Option<SystemTime> {
    std::fs::symlink_metadata(&found.path).ok()?.created().ok()
}
