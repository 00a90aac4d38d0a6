//! Absolute paths as text. Guests can name only what is UTF-8.

use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// One spelling for all that a file system may take as the same name: any case, any Unicode form.
pub fn fold(text: &str) -> Cow<'_, str> {
    if is_plain(text) {
        Cow::Borrowed(text)
    } else if text.is_ascii() {
        Cow::Owned(text.to_ascii_lowercase())
    } else {
        let letters = text.nfd().filter(|letter| !is_ignorable(*letter));
        // Lower case comes first for `ẞ`, whose `ß` then becomes `ss`.
        let letters = letters
            .flat_map(char::to_lowercase)
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase);
        Cow::Owned(letters.nfc().collect())
    }
}

/// HFS+ compares names as if these were not there.
fn is_ignorable(letter: char) -> bool {
    matches!(letter, '\u{200C}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{206A}'..='\u{206F}' | '\u{FEFF}')
}

/// Without an early exit, the loop is vectorised.
fn is_plain(text: &str) -> bool {
    !text.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase() | !byte.is_ascii())
}

/// What follows `directory` in `path`: empty if they are the same, `None` if `path` is elsewhere.
pub fn below<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    match path.strip_prefix(directory.trim_end_matches('/'))? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    }
}

pub fn is_within(path: &str, directory: &str) -> bool {
    below(path, directory).is_some()
}

pub fn push(path: &mut String, name: &str) {
    if !path.ends_with('/') {
        path.push('/');
    }
    path.push_str(name);
}

pub fn join(directory: &str, name: &str) -> String {
    let mut path = String::with_capacity(directory.len() + name.len() + 1);
    path.push_str(directory);
    push(&mut path, name);
    path
}

pub fn parent(path: &str) -> &str {
    &path[..path.rfind('/').unwrap_or(0).max(1)]
}

/// From `path` itself up to `/`.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (path.len() > 1).then(|| parent(path)))
}

pub fn last_name(path: &str) -> &str {
    &path[path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
}

pub fn names(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

/// Where `path` leads from `directory` if no name on the way is a link.
pub fn lexical(directory: &str, path: &str) -> String {
    let mut result = String::with_capacity(directory.len() + path.len() + 1);
    result.push_str(if path.starts_with('/') { "/" } else { directory });
    for name in names(path) {
        match name {
            ".." => result.truncate(parent(&result).len()),
            name => push(&mut result, name),
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_below_a_directory_only_at_a_slash() {
        assert_eq!(below("/a/b/c", "/a"), Some("b/c"));
        assert_eq!(below("/a", "/a"), Some(""));
        assert_eq!(below("/été", "/"), Some("été"));
        assert_eq!(below("/ab", "/a"), None);
    }

    #[test]
    fn dots_are_resolved_and_stop_at_the_root() {
        assert_eq!(lexical("/a/b", "../c/./d//"), "/a/c/d");
        assert_eq!(lexical("/a", "/../../x"), "/x");
        assert_eq!((parent("/a/b"), parent("/a"), last_name("/a/b")), ("/a", "/", "b"));
    }

    #[test]
    fn every_spelling_of_a_name_folds_to_one() {
        assert_eq!([fold("E\u{301}TÉ"), fold("ReadMe"), fold("ſß")], ["été", "readme", "sss"]);
        assert_eq!(fold(".ẞh"), ".ssh");
        assert_eq!(fold(".g\u{200C}it\u{FEFF}"), ".git");
    }
}
