//! Paths as text. Nothing here touches a file.

use super::{from_system, to_system};
use crate::{Context, Result, context, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The `file://` URI of an absolute path.
pub fn file_uri(path: &str) -> String {
    let system = to_system(path);
    match system.split_once(':').filter(|_| system != path && !path.starts_with("/unc/")) {
        Some((drive, _)) => format!("file:///{drive}:{}", utf8_percent_encode(&path[2..], ESCAPED)),
        // A share's own two slashes follow those of the URI.
        None if system != path => format!("file:///{}", utf8_percent_encode(&path[4..], ESCAPED)),
        None => format!("file://{}", utf8_percent_encode(path, ESCAPED)),
    }
}

/// `relative` inside `directory`.
pub fn join(directory: &str, relative: &str) -> String {
    match relative {
        "" => directory.into(),
        _ => {
            let mut path = String::with_capacity(directory.len() + 1 + relative.len());
            path.push_str(directory.trim_end_matches('/'));
            path.push('/');
            path + relative
        }
    }
}

/// The last name of a path.
pub fn file_name(path: &str) -> &str {
    &path[path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
}

/// The path without its last name. The parent of `/` is `/`, and that of a bare name is empty.
pub fn parent(path: &str) -> &str {
    match path.rfind('/') {
        Some(0) => "/",
        Some(slash) => &path[..slash],
        None => "",
    }
}

/// What follows `directory` in `path`: empty if they are the same, `None` if it lies elsewhere.
pub fn relative_to<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    match path.strip_prefix(directory.trim_end_matches('/'))? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    }
}

/// An absolute or relative path with no `~`, URI, `.` or spare slash. `..` stays for the host to
/// resolve, since it may follow a link.
pub(super) fn expand(typed: &str) -> Result<String> {
    ensure!(!typed.is_empty(), "the path is empty");
    ensure!(!typed.contains('\0'), "the path {typed:?} holds a NUL character");
    if typed.get(.."file:/".len()).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:/")) {
        return Ok(tidy(&uri_path(typed)?));
    }
    let path = from_system(typed);
    let Some(rest) = relative_to(&path, "~") else { return Ok(tidy(&path)) };
    let home = context::home().context("`~` is not known here: give an absolute path")?;
    Ok(tidy(&join(&home, rest)))
}

fn uri_path(uri: &str) -> Result<String> {
    let mut path = &uri["file:".len()..];
    if let Some(rest) = path.strip_prefix("//") {
        path = rest.strip_prefix("localhost").unwrap_or(rest);
    }
    let path = percent_decode_str(path).decode_utf8().ok().filter(|path| !path.contains('\0'));
    let path = path.with_context(|| format!("{uri:?} has an escape that is not text"))?;
    // Many write `file://C:/a`.
    let path = from_system(&path).into_owned();
    ensure!(path.starts_with('/'), "{uri:?} names another machine: write file:///absolute/path");
    Ok(path)
}

fn tidy(path: &str) -> String {
    let names: Vec<&str> = names(path).collect();
    [if path.starts_with('/') { "/" } else { "" }, &names.join("/")].concat()
}

pub(super) fn names(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

pub(super) fn climbs(path: &str) -> bool {
    names(path).any(|name| name == "..")
}
