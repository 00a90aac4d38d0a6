//! Keeps passwords out of messages and of the audit log.

use std::ops::Range;

pub const MASK: &str = "***";
/// A quote that closes later than this belongs to something else.
const MAX_QUOTED_BYTES: usize = 256;

/// For a message that may quote a mistyped flag, key or URL. When in doubt it masks too much.
pub fn in_message(text: &str) -> String {
    let mask_line = |line| mask(line, loose_url_password(line).into_iter());
    after_keywords(&String::from_iter(text.split_inclusive('\n').map(mask_line)), "& \n")
}

/// For a call's arguments, of which a model must not be able to mask more than a password.
pub fn in_data(text: &str, is_path: bool) -> String {
    let passwords = text.match_indices("://").filter_map(|(at, separator)| {
        let start = at + separator.len();
        let ends_authority = |letter: char| letter.is_whitespace() || "/'\"".contains(letter);
        let (credentials, _) = text[start..].split(ends_authority).next()?.rsplit_once('@')?;
        Some(start + credentials.find(':')? + 1..start + credentials.len())
    });
    let ends = if is_path { "& \n\r\t;\"'/" } else { "& \n\r\t;\"'" };
    after_keywords(&mask(text, passwords), ends)
}

/// `://user:PASSWORD@host`. A password that was not percent-encoded can hold `@` and `/` too.
fn loose_url_password(line: &str) -> Option<Range<usize>> {
    // A URL that was taken for a path has lost one of its slashes. One letter is a drive.
    let is_scheme_end = |at: &usize| {
        line[at + 1..].starts_with(['/', '\\'])
            && line[..*at].chars().rev().take(2).filter(|letter| letter.is_alphabetic()).count()
                == 2
    };
    let scheme_end = line.match_indices(':').map(|(at, _)| at).find(is_scheme_end)?;
    let start = scheme_end + 1 + line[scheme_end + 1..].find(':')? + 1;
    let in_user = line[scheme_end..start].contains(char::is_whitespace);
    Some(start..start + line[start..].rfind('@')?).filter(|_| !in_user)
}

/// `password=PASSWORD`, in a query string or a keyword string. Unless quoted, it ends at a letter of `ends`.
fn after_keywords(text: &str, ends: &str) -> String {
    const KEYWORD: &str = "password=";
    let (lower_case, mut end) = (text.to_ascii_lowercase(), 0);
    let passwords = std::iter::from_fn(|| {
        let start = end + lower_case[end..].find(KEYWORD)? + KEYWORD.len();
        let opening = text[start..].chars().next().filter(|first| ['\'', '"'].contains(first));
        let rest = &text[start + opening.map_or(0, char::len_utf8)..];
        let closing = opening.and_then(|quote| {
            let line = rest[..rest.floor_char_boundary(MAX_QUOTED_BYTES)].lines().next()?;
            Some(line.find(quote)? + 1)
        });
        let length = closing.or_else(|| rest.find(|letter| ends.contains(letter)));
        end = text.len() - rest.len() + length.unwrap_or(rest.len());
        Some(start..end)
    });
    mask(text, passwords)
}

fn mask(text: &str, passwords: impl Iterator<Item = Range<usize>>) -> String {
    let (mut masked, mut copied) = (String::new(), 0);
    for password in passwords {
        masked.extend([&text[copied..password.start], MASK]);
        copied = password.end;
    }
    masked + &text[copied..]
}
