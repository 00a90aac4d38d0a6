//! What lets one test run on Unix and on Windows.

use serde_json::Value;
use std::{fs, path::Path};

/// The variable that names the home folder.
pub const HOME: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

/// Absolute, and with forward slashes, which Windows takes too.
pub fn portable(path: impl AsRef<Path>) -> String {
    let path = std::path::absolute(path).unwrap();
    path.to_str().unwrap().trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/")
}

/// A [`portable`] path as a plugin has it.
pub fn for_guest(path: &str) -> String {
    match path.split_once(':').filter(|_| cfg!(windows)) {
        Some((drive, rest)) => format!("/{}{rest}", drive.to_lowercase()),
        None => path.into(),
    }
}

/// A [`portable`] path as it follows `file://`.
pub fn in_uri(path: &str) -> String {
    format!("/{}", path.trim_start_matches('/'))
}

/// `name` without what this system forbids in one.
pub fn legal(name: &str) -> String {
    name.replace(
        |letter: char| cfg!(windows) && (letter < ' ' || r#"<>:"\|?*"#.contains(letter)),
        "_",
    )
}

/// Gives the Windows paths in `text` forward slashes, like those that a test has made.
/// `platforms/windows.rs` looks at them as they are.
pub fn with_portable_paths(text: &str) -> String {
    let mut rest = text;
    let mut portable = String::new();
    let after_drive = |text: &str| {
        let mut colons = text.match_indices(":\\").map(|(colon, _)| colon);
        colons.find(|colon| text[..*colon].ends_with(|drive: char| drive.is_ascii_uppercase()))
    };
    while let Some(start) = cfg!(windows).then(|| after_drive(rest)).flatten() {
        let is_end =
            |(at, end): &(usize, &str)| *end != ":" || !rest[start + at..].starts_with(r":\");
        let end = rest[start..].match_indices(['\n', '"', ':']).find(is_end);
        let end = end.map_or(rest.len(), |(at, _)| start + at);
        // In JSON each is doubled.
        let slash = if rest[start..].starts_with(r":\\") { r"\\" } else { r"\" };
        portable += &rest[..start];
        portable += &rest[start..end].replace(slash, "/");
        rest = &rest[end..];
    }
    portable + rest
}

pub fn make_paths_portable(value: &mut Value) {
    match value {
        Value::String(text) if cfg!(windows) => *text = with_portable_paths(text),
        Value::Array(items) => items.iter_mut().for_each(make_paths_portable),
        Value::Object(fields) => fields.values_mut().for_each(make_paths_portable),
        _ => {}
    }
}

#[cfg(unix)]
mod own {
    use super::*;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    pub use std::os::unix::fs::symlink;

    pub fn set_mode(path: impl AsRef<Path>, mode: u32) {
        fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    }

    pub fn mode_of(metadata: &fs::Metadata) -> u32 {
        metadata.mode()
    }

    /// Of its contents, or on Unix of its attributes too.
    pub fn last_change(metadata: &fs::Metadata) -> (i64, i64) {
        (metadata.ctime(), metadata.ctime_nsec())
    }

    /// The inode and the number of links. A link is described itself.
    pub fn identity(path: impl AsRef<Path>) -> (u64, u64) {
        let metadata = fs::symlink_metadata(path).unwrap();
        (metadata.ino(), metadata.nlink())
    }
}

#[cfg(windows)]
mod own {
    use super::*;
    use std::os::windows::fs::{MetadataExt, OpenOptionsExt, symlink_dir, symlink_file};
    use windows_sys::Win32::Storage::FileSystem::{
        FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    };

    pub fn symlink(target: &str, link: &str) -> std::io::Result<()> {
        let (target, link) = (target.replace('/', "\\"), Path::new(link));
        let is_directory = link.with_file_name(&target).is_dir();
        if is_directory { symlink_dir(target, link) } else { symlink_file(target, link) }?;
        // Wine says that it has made one.
        link.read_link().map(drop).map_err(|_| std::io::Error::other("no link was made"))
    }

    pub fn set_mode(path: impl AsRef<Path>, mode: u32) {
        let mut permissions = fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        fs::set_permissions(path, permissions).unwrap();
    }

    pub fn mode_of(metadata: &fs::Metadata) -> u32 {
        metadata.permissions().readonly().into()
    }

    pub fn last_change(metadata: &fs::Metadata) -> (i64, i64) {
        (metadata.last_write_time() as i64, 0)
    }

    pub fn identity(path: impl AsRef<Path>) -> (u64, u64) {
        let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
        let file = fs::File::options().access_mode(0).custom_flags(flags).open(path).unwrap();
        let about = winapi_util::file::information(&file).unwrap();
        (about.file_index(), about.number_of_links())
    }
}

pub use own::{identity, last_change, mode_of, set_mode, symlink};
