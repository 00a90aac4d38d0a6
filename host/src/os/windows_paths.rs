//! Windows paths as text. A guest cannot parse `C:\a` or `\\server\share\a`, so it has `/c/a` and
//! `/unc/server/share/a`.

const SEPARATORS: [char; 2] = ['/', '\\'];

/// Takes any of the three forms, with either slash. A guest's C library takes `C:\a` for a relative
/// path and puts its own directory in front, so such a start counts anywhere.
pub fn to_guest(path: &str) -> String {
    let starts = [0].into_iter().chain(path.match_indices('/').map(|(slash, _)| slash + 1));
    let is_absolute = |rest: &&str| rest.starts_with(r"\\") || after_drive(rest).is_some();
    let path = starts.map(|start| &path[start..]).find(is_absolute).unwrap_or(path);
    let path = path.replace('\\', "/");
    let device = path.strip_prefix("//?/").or_else(|| path.strip_prefix("//./"));
    if let Some((letter, rest)) = after_drive(device.unwrap_or(&path)) {
        return format!("/{}{}", letter.to_ascii_lowercase(), if rest == "/" { "" } else { rest });
    }
    match (device, path.strip_prefix("//")) {
        (Some(device), _) => match device.split_at_checked("unc/".len()) {
            Some((start, share)) if start.eq_ignore_ascii_case("unc/") => format!("/unc/{share}"),
            // A volume's id, a pipe or a raw disk. No name with a `?` passes.
            _ => format!("/?/{device}"),
        },
        (None, Some(share)) => format!("/unc/{}", share.trim_end_matches('/')),
        (None, None) => path,
    }
}

fn after_drive(path: &str) -> Option<(char, &str)> {
    let letter = path.chars().next().filter(char::is_ascii_alphabetic)?;
    let rest = path[1..].strip_prefix(':')?;
    (rest.is_empty() || rest.starts_with(SEPARATORS)).then_some((letter, rest))
}

/// `None` unless it is on a drive or a share.
pub fn to_system(path: &str) -> Option<String> {
    let path = path.strip_prefix('/')?;
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    let rest = rest.replace('/', "\\");
    match first.as_bytes() {
        b"unc" => Some(format!(r"\\{rest}")),
        [letter @ b'a'..=b'z'] => Some(format!(r"{}:\{rest}", letter.to_ascii_uppercase() as char)),
        _ => None,
    }
}

/// The form in which Windows takes each name as it is, at any length.
pub fn to_verbatim(path: &str) -> Option<String> {
    let path = to_system(path)?;
    Some(match path.strip_prefix(r"\\") {
        Some(share) => format!(r"\\?\UNC\{share}"),
        None => format!(r"\\?\{path}"),
    })
}

/// False if Windows or its programs would take `name` for another file, a stream or a device.
pub fn is_plain_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ').to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    let is_device = matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|port| port.chars().count() == 1 && "0123456789¹²³".contains(port));
    !is_device
        && !name.is_empty()
        && !name.ends_with(['.', ' '])
        && !name.contains(|letter: char| letter < ' ' || r#"<>:"/\|?*"#.contains(letter))
}

/// For PowerShell, in which only single quotes keep `$` and a backtick as they are.
pub fn quote(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || r"_-./\:=".contains(letter);
    // It swallows a bare `--`, and splits a flag at a dot or a colon.
    let is_taken_apart = word == "--" || (word.starts_with('-') && word.contains(['.', ':']));
    if !word.is_empty() && word.chars().all(is_plain) && !is_taken_apart {
        return word.into();
    }
    let mut quoted = String::from("'");
    for letter in word.chars() {
        let times = if "'‘’‚‛".contains(letter) { 2 } else { 1 };
        quoted.extend(std::iter::repeat_n(letter, times));
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_path_gives_one_for_the_guest() {
        for typed in [
            r"C:\a\b",
            "c:/a/b",
            r"C:\a/b",
            r"\\?\C:\a\b",
            r"\\.\c:\a\b",
            "/C:/a/b",
            "/c/a/b",
            r"/c/a\b",
            r"/d/mount/C:\a\b",
            r"/d/mount/\\?\C:\a\b",
        ] {
            assert_eq!(to_guest(typed), "/c/a/b", "{typed}");
        }
        for typed in [r"\\nas\x\a", "//nas/x/a", r"\\?\UNC\nas\x\a", r"/c/mount/\\nas\x\a"] {
            assert_eq!(to_guest(typed), "/unc/nas/x/a", "{typed}");
        }
        assert_eq!([r"C:\", "D:", r"a\b", "é"].map(to_guest), ["/c", "/d", "a/b", "é"]);
    }

    #[test]
    fn a_guests_path_is_shown_as_windows_has_it() {
        let shown = ["/c/a b/é", "/c", "/unc/nas/x/a"].map(|path| to_system(path).unwrap());
        assert_eq!(shown, [r"C:\a b\é", r"C:\", r"\\nas\x\a"]);
        assert_eq!(["/", "/tmp/a", "c/a"].map(to_system), [None, None, None]);
        assert_eq!(to_verbatim("/c/a").unwrap(), r"\\?\C:\a");
        assert_eq!(to_verbatim("/unc/nas/x").unwrap(), r"\\?\UNC\nas\x");
    }

    #[test]
    fn what_windows_would_read_as_something_else_is_no_plain_name() {
        let paths =
            [r"C:a", r"\\.\pipe\x", r"\\?\Volume{1}\a", r"\\?\GLOBALROOT\Device", r"C:\a\D:\b"];
        for path in paths.map(to_guest) {
            assert!(!path.split('/').filter(|name| !name.is_empty()).all(is_plain_name), "{path}");
        }
        let odd = "a.|a |a:s|a::$DATA|nul|NUL.txt|con .tar.gz|COM1|lpt²|conin$|a*|a?|a<|a\"|a\u{1}";
        for name in odd.split('|') {
            assert!(!is_plain_name(name), "{name}");
        }
        for name in [".env", "a b.txt", " a", "console", "com10", "com", "nul_", "~$a.xlsx", "A~1"]
        {
            assert!(is_plain_name(name), "{name}");
        }
    }

    #[test]
    fn powershell_gets_each_word_whole() {
        let words = [r"C:\a\b.exe", "--rw", "--", r"C:\l'été $x", "", "--hide=a.b"];
        assert_eq!(
            words.map(quote).join(" "),
            r"C:\a\b.exe --rw '--' 'C:\l''été $x' '' '--hide=a.b'"
        );
    }
}
