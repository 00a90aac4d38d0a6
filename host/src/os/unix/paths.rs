//! A guest's paths are the system's own here.

use crate::os::fs::Result;
use std::{borrow::Cow, path::Path};

/// Whether the usual file system takes two cases of a name for one.
pub const IGNORES_CASE: bool = cfg!(target_os = "macos");

/// Folders that show every file a second time, or the memory of processes.
pub const BACK_DOORS: &[&str] = if cfg!(target_os = "macos") {
    &["/System/Volumes/Data", "/.vol", "/.nofollow", "/.resolve", "/dev/fd"]
} else {
    &["/proc"]
};

/// The links that every such system has, and where they lead.
pub const SYSTEM_LINKS: &[(&str, &str)] = if cfg!(target_os = "macos") {
    &[("/tmp", "/private/tmp"), ("/var", "/private/var"), ("/etc", "/private/etc")]
} else {
    &[]
};

/// A path as a guest has it, given the system's. A relative one stays so.
pub fn to_guest(path: &str) -> Cow<'_, str> {
    path.into()
}

/// A guest's path as the system and people have it.
pub fn to_system(path: &str) -> Cow<'_, str> {
    path.into()
}

/// Like [`to_guest`], but fails for a name that the system would take for something else.
pub fn checked(path: &str) -> Result<Cow<'_, str>> {
    Ok(path.into())
}

/// Where a link outside the mounts leads. Both are a guest's paths.
pub fn link_target(path: &str) -> Option<String> {
    Path::new(path).read_link().ok()?.into_os_string().into_string().ok()
}
