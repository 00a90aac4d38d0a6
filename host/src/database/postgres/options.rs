//! The options of a connection string, in either of libpq's two forms.
//!
//! The driver parses both, but refuses most values of `sslmode` and every option that it lacks. So
//! the options are taken apart here first.

use anyhow::{Result, ensure};
use percent_encoding::percent_decode_str;

pub type Pairs = Vec<(String, String)>;

/// The part of a URL before its `?`, and the options after it.
pub fn split_url(text: &str) -> Result<(&str, Pairs)> {
    let (front, query) = text.split_once('?').unwrap_or((text, ""));
    let options = query.split('&').filter(|option| !option.is_empty());
    let options = Vec::from_iter(options.map(|pair| pair.split_once('=').unwrap_or((pair, ""))));
    // Otherwise a piece of the password would be taken for a host or an option, and be shown.
    ensure!(
        front.matches('@').count() <= 1 && !options.iter().any(|(key, _)| key.contains('@')),
        "the PostgreSQL URL is ambiguous\n  help: in a password, write @ as %40 and ? as %3F"
    );
    // Unlike in a web form, `+` is not a space.
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    Ok((front, options.into_iter().map(|(key, value)| (decoded(key), decoded(value))).collect()))
}

/// `host=db password='a b'`. `None` if `text` is not of that form.
pub fn key_value_pairs(text: &str) -> Option<Pairs> {
    let (mut pairs, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let (key, after) = rest.split_once('=')?;
        let (key, after) = (key.trim_end(), after.trim_start());
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
            return None;
        }
        let quoted = after.starts_with('\'');
        let (mut value, mut letters) = (String::new(), after[usize::from(quoted)..].chars());
        loop {
            match letters.next() {
                Some('\\') => value.extend(letters.next()),
                Some('\'') if quoted => break,
                Some(letter) if quoted || !letter.is_whitespace() => value.push(letter),
                None if quoted => return None,
                _ => break,
            }
        }
        pairs.push((key.into(), value));
        rest = letters.as_str().trim_start();
    }
    Some(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_quoted_and_escaped_as_for_libpq() {
        let pairs =
            key_value_pairs(r" host = db  password='a \'b\\' user=x\ y=z options=''").unwrap();
        let pairs = Vec::from_iter(pairs.iter().map(|(key, value)| (&key[..], &value[..])));
        assert_eq!(
            pairs,
            [("host", "db"), ("password", r"a 'b\"), ("user", "x y=z"), ("options", "")]
        );
    }

    #[test]
    fn other_text_is_no_pairs() {
        for text in ["shop.db", "host=db shop", "a/b=c", "=x", "password='open"] {
            assert_eq!(key_value_pairs(text), None, "{text}");
        }
    }
}
