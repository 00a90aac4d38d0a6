//! Between Windows paths and a guest's. `unix/paths.rs` says what each name is for.

use crate::os::fs::{Error, Result};
use crate::os::windows_paths as text;
use std::{borrow::Cow, path::Path};

pub const IGNORES_CASE: bool = true;
pub const BACK_DOORS: &[&str] = &[];
pub const SYSTEM_LINKS: &[(&str, &str)] = &[];

const MAX_NAME_UNITS: usize = 255;

pub fn to_guest(path: &str) -> Cow<'_, str> {
    text::to_guest(path).into()
}

pub fn to_system(path: &str) -> Cow<'_, str> {
    text::to_system(path).map_or(path.into(), Cow::Owned)
}

pub fn checked(path: &str) -> Result<Cow<'_, str>> {
    let path = to_guest(path);
    path.split('/').filter(|name| !matches!(*name, "" | "." | "..")).try_for_each(check_name)?;
    Ok(path)
}

pub(super) fn check_name(name: &str) -> Result<()> {
    if name.encode_utf16().count() > MAX_NAME_UNITS {
        return Err(Error::NAME_TOO_LONG);
    }
    if text::is_plain_name(name) { Ok(()) } else { Err(Error::ODD_NAME) }
}

pub fn link_target(path: &str) -> Option<String> {
    // Looking at a share would sign in to whatever machine a link names.
    let link = text::to_verbatim(&checked(path).ok()?).filter(|_| !path.starts_with("/unc/"))?;
    read_link(link.as_ref()).ok()
}

/// The target, as a guest's path.
pub(super) fn read_link(link: &Path) -> Result<String> {
    let target = link.read_link()?;
    // `\a` starts at the link's own drive.
    let target = if target.has_root() { link.join(target) } else { target };
    Ok(checked(target.to_str().ok_or(Error::INVALID)?)?.into_owned())
}
