//! The server's own files, which only its user may touch.

use super::handle;
use super::security::{self, Part};
use std::fs::{self, File, OpenOptions};
use std::os::windows::fs::OpenOptionsExt;
use std::{io, path::Path};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_BACKUP_SEMANTICS, READ_CONTROL};

/// The system and administrators, who can do anything anyway, and stand-ins for the owner.
const TRUSTED: [&str; 5] = ["SY", "BA", "LA", "CO", "OW"];
const RIGHTS_TO_READ: [&str; 8] = ["FR", "FX", "GR", "GX", "GXGR", "FRFX", "0x120089", "0x1200a9"];

/// A new file gets the access control list of its folder.
pub fn private_options() -> OpenOptions {
    File::options()
}

/// Creates a directory and its parents, or checks the one that is there.
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    let is_new = !path.exists();
    fs::create_dir_all(path)?;
    let directory =
        handle::options(READ_CONTROL).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?;
    if is_new {
        let list = format!("D:P(A;OICI;FA;;;{})(A;OICI;FA;;;SY)", security::user()?);
        security::write(&directory, Part::Acl, &list)?;
    }
    require_private(&directory)
}

/// Fails if another user could change it.
pub fn require_private(file: &File) -> io::Result<()> {
    let user = security::user()?;
    let is_trusted = |id: &str| id == user || TRUSTED.contains(&id);
    let owner = security::read(file, Part::Owner)?.unwrap_or_default();
    if !is_trusted(owner.trim_start_matches("O:")) {
        return Err(io::Error::other("another user owns it"));
    }
    let is_harmless = |entry: &str| match Vec::from_iter(entry.split([';', ')']))[..] {
        ["D", ..] => true,
        // An id that starts like this is an app's, and gives no more than its user has.
        [_, _, rights, _, _, id, ..] => {
            is_trusted(id) || id.starts_with("S-1-15-") || RIGHTS_TO_READ.contains(&rights)
        }
        _ => false,
    };
    let list = security::read(file, Part::Acl)?.unwrap_or_default();
    if !list.contains('(') || !list.split('(').skip(1).all(is_harmless) {
        return Err(io::Error::other("other users may write to it"));
    }
    Ok(())
}
