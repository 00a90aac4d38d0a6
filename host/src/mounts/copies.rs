//! The names that editors, file managers and log rotation give to a copy of a file. All are folded.

const MARKS: [&str; 17] = [
    "bak", "backup", "bk", "copy", "old", "orig", "prev", "save", "swo", "swp", "tmp", "bz2", "gz",
    "xz", "zip", "zst", "",
];

/// Tries `find` on each name that `name` may be a copy of.
pub fn find_original<T>(name: &str, find: impl Fn(&str) -> Option<T>) -> Option<T> {
    // Emacs has `#name#`, and Vim `.name.swp`.
    let inner = name.strip_prefix('#').and_then(|name| name.strip_suffix('#'));
    let inner = inner.or_else(|| name.strip_prefix('.')?.strip_suffix(".swp"));
    let before_extension = || {
        // Few names have a space, which is quicker to look for than the extension.
        memchr::memchr(b' ', name.as_bytes())?;
        let (stem, extension) = name.rsplit_once('.').filter(|(stem, _)| stem.contains(' '))?;
        unmarked(stem).find_map(|stem| find(&format!("{stem}.{extension}")))
    };
    inner.into_iter().chain(unmarked(name)).find_map(&find).or_else(before_extension)
}

/// Also takes a number or a date before the extension, as in `audit-2026-01-31.jsonl.gz`.
pub fn is_copy_of(name: &str, original: &str) -> bool {
    let (stem, extension) = original.split_at(original.rfind('.').unwrap_or(original.len()));
    let is_rotated = |name: &str| {
        name == original
            || name
                .strip_suffix(extension)
                .is_some_and(|marked| unmarked(marked).any(|bare| bare == stem))
    };
    name.contains(stem)
        && (is_rotated(name)
            || find_original(name, |name| is_rotated(name).then_some(())).is_some())
}

/// `name` with more and more marks taken off its end.
fn unmarked(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| {
        let is_separator = |byte| matches!(byte, b'.' | b'-' | b'_' | b' ' | b'~' | b'(' | b')');
        let at = name.bytes().rposition(is_separator)?;
        let (rest, mark) = (&name[..at], &name[at + 1..]);
        let is_number = mark.starts_with(|first: char| first.is_ascii_digit())
            && mark.bytes().all(|byte| byte.is_ascii_digit() || b"t:z".contains(&byte));
        (is_number || MARKS.contains(&mark)).then_some(rest)
    })
    .skip(1)
}

#[cfg(test)]
mod tests {
    use super::is_copy_of;

    #[test]
    fn rotated_logs_are_copies_and_their_neighbours_are_not() {
        for name in [
            "audit.jsonl.1",
            "audit.jsonl-20260131.gz",
            "audit.2.jsonl",
            "audit-2026-01-31t10:00.jsonl.zst",
            "audit.jsonl~",
        ] {
            assert!(is_copy_of(name, "audit.jsonl"), "{name}");
        }
        for name in
            ["audit.md", "audit-plan.jsonl", "audit.jsonl.md", "my-audit.jsonl", "audit-2026.txt"]
        {
            assert!(!is_copy_of(name, "audit.jsonl"), "{name}");
        }
        assert!(is_copy_of("log.1", "log") && !is_copy_of("log.rs", "log"));
    }
}
