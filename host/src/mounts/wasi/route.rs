//! Where a guest's path leads: to the mounts, or to something that the host makes up.

use super::{Filesystem, TEMPORARY_FOLDER};
use crate::mounts::{Denial, Error, paths, resolve};
use crate::os::paths::to_guest;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

/// What a guest finds besides its mounts.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Nothing, as `enclos:plugin@1.0.0` promised.
    MountsOnly,
    /// The mounts' parents, the temporary folder and the plugin's own files.
    Full,
    /// For code that does not enter a mount by itself. Its C library starts at `/`, and passes on
    /// `a` and `/a` alike, so whatever leads nowhere else is taken from the first mount.
    FromFirstMount,
}

/// Each holds an absolute path.
#[derive(Clone)]
pub enum Target {
    /// Yet to be resolved and judged.
    Mounted(String),
    /// A folder on the way to a mount. Nothing about it comes from the disk.
    Parent(String),
    Temporary(String),
    /// Without `.` or `..`.
    Bundled(String),
}

impl Target {
    pub fn path(&self) -> &str {
        let (Self::Mounted(path)
        | Self::Parent(path)
        | Self::Temporary(path)
        | Self::Bundled(path)) = self;
        path
    }
}

impl Filesystem<'_> {
    pub(super) fn route(&self, directory: &Target, path: &str) -> FsResult<Target> {
        if path.is_empty() {
            return Err(ErrorCode::NoEntry.into());
        }
        let is_absolute = path.starts_with('/');
        // To a guest's C library, `C:\a` is a relative path.
        let path = &*if is_absolute { path.into() } else { to_guest(path) };
        if let Some(from_root) = path.strip_prefix('/') {
            return match self.surroundings.layout {
                Layout::MountsOnly => Ok(Target::Mounted(path.into())),
                _ if is_absolute => Err(ErrorCode::NotPermitted.into()),
                _ => self.route_from_parent("", from_root, path.into()),
            };
        }
        let joined = paths::join(directory.path(), path);
        match directory {
            Target::Mounted(_) => Ok(Target::Mounted(joined)),
            _ if resolve::check_length(&joined).is_err() => Err(ErrorCode::NameTooLong.into()),
            Target::Temporary(_) => Ok(Target::Temporary(joined)),
            Target::Bundled(_) => Ok(Target::Bundled(paths::lexical("/", &joined))),
            Target::Parent(parent) => self.route_from_parent(parent, path, joined),
        }
    }

    /// `path` has no `.` or `..`.
    pub(super) fn is_parent(&self, path: &str) -> bool {
        let view = self.access.view();
        view.holder(path).is_none() && view.leads_to_place(path)
    }

    fn route_from_parent(&self, parent: &str, path: &str, joined: String) -> FsResult<Target> {
        let (view, plain) = (self.access.view(), paths::lexical("/", &joined));
        if paths::is_within(&plain, TEMPORARY_FOLDER) {
            return Ok(Target::Temporary(plain));
        }
        // A guest that could not enter a missing mount is still in `/`, and must hear why.
        let first = view.places().first().filter(|first| {
            parent == "/"
                && (self.surroundings.layout == Layout::FromFirstMount || first.missing.is_some())
        });
        let relative = first.map(|place| paths::join(&place.root, path));
        if self.is_parent(&plain) {
            let existing = relative.filter(|path| plain == "/" || view.stat(path, false).is_ok());
            return Ok(existing.map_or(Target::Parent(plain), Target::Mounted));
        }
        match view.resolve(&joined, false) {
            // Libraries look for their settings all over a machine, and expect to find none.
            Err(Error::Denied(Denial::Outside)) => {
                Ok(Target::Mounted(relative.ok_or(ErrorCode::NoEntry)?))
            }
            _ => Ok(Target::Mounted(joined)),
        }
    }
}
