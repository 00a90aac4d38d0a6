//! On Windows people have `C:\a` where a plugin has `/c/a`. Elsewhere the two are the same.

use super::one_line;
use crate::host::context as host;
use std::borrow::Cow;

/// A typed path with a plugin's root and slashes. [`locate`](super::locate) does this by itself.
pub fn from_system(typed: &str) -> Cow<'_, str> {
    let may_differ = typed.contains([':', '\\']) || typed.starts_with("//");
    if may_differ { host::guest_path(typed).into() } else { typed.into() }
}

/// An absolute path as the operator's system writes it.
pub fn to_system(path: &str) -> Cow<'_, str> {
    // A search shows thousands, and most need no host call.
    let may_differ =
        matches!(path.as_bytes(), [b'/', _] | [b'/', _, b'/', ..]) || path.starts_with("/unc/");
    if may_differ { host::system_path(path).into() } else { path.into() }
}

/// A path for a reply: as the operator's system writes it, and on [`one_line`].
pub fn shown(path: &str) -> Cow<'_, str> {
    match to_system(path) {
        Cow::Borrowed(path) => one_line(path),
        Cow::Owned(path) => one_line(&path).into_owned().into(),
    }
}
