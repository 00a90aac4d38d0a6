//! Keeps passwords out of text that may quote a mistyped flag, key or URL.

const MASK: &str = "***";

pub fn passwords(text: &str) -> String {
    text.split_inclusive('\n').map(|line| in_keyword(&in_urls(line))).collect()
}

/// `://user:PASSWORD@host`. A password that was not percent-encoded can hold `@` and `/` too.
fn in_urls(line: &str) -> String {
    let found = || {
        // A URL that was taken for a path has lost one of its slashes.
        let scheme_end = line
            .match_indices(":/")
            .map(|(at, _)| at)
            .find(|at| line[..*at].ends_with(char::is_alphabetic))?;
        let start = scheme_end + 1 + line[scheme_end + 1..].find(':')? + 1;
        let in_user = line[scheme_end..start].contains(char::is_whitespace);
        Some((start, start + line[start..].rfind('@')?)).filter(|_| !in_user)
    };
    found().map_or(line.into(), |(start, end)| format!("{}{MASK}{}", &line[..start], &line[end..]))
}

/// `password=PASSWORD`, in a query string or a keyword string.
fn in_keyword(line: &str) -> String {
    const KEYWORD: &str = "password=";
    let Some(start) = line.to_ascii_lowercase().find(KEYWORD).map(|at| at + KEYWORD.len()) else {
        return line.into();
    };
    let value = &line[start..];
    let length = match value.strip_prefix('\'') {
        Some(quoted) => quoted.find('\'').map(|end| end + 2),
        None => value.find(['&', ' ', '\n']),
    };
    format!("{}{MASK}{}", &line[..start], in_keyword(&value[length.unwrap_or(value.len())..]))
}
