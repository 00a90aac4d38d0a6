//! Splits one record of CSV. The `csv` crate reads on past a stray quote, and so merges rows unseen.

use std::borrow::Cow;

#[derive(Debug, PartialEq)]
pub struct Record {
    /// With its line end.
    pub bytes: usize,
    pub lines: u64,
}

#[derive(Debug, PartialEq)]
pub enum Error {
    /// The record goes on in text that has not been read yet.
    Incomplete,
    UnclosedQuote,
}

/// Puts the first record of `text` into `fields`. Blanks around a field are dropped, unless they
/// are within its quotes. Without a `separator`, a line is one field.
pub fn split<'a>(
    text: &'a str,
    separator: Option<u8>,
    is_complete: bool,
    fields: &mut Vec<Cow<'a, str>>,
) -> Result<Record, Error> {
    let (bytes, separator) = (text.as_bytes(), separator.unwrap_or(b'\n'));
    let is_end = |byte: u8| byte == separator || byte == b'\n' || byte == b'\r';
    let after_spaces =
        |at: usize| at + bytes[at..].iter().take_while(|byte| **byte == b' ').count();
    let (mut at, mut lines) = (0, 1);
    fields.clear();
    loop {
        let start = after_spaces(at);
        let mut quoted = None;
        if bytes.get(start) == Some(&b'"') {
            let missing = if is_complete { Error::UnclosedQuote } else { Error::Incomplete };
            let close = closing_quote(bytes, start + 1).ok_or(missing)?;
            let (contents, after) = (&text[start + 1..close], after_spaces(close + 1));
            let line_ends = count_line_ends(contents);
            if bytes.get(after).is_none_or(|byte| is_end(*byte)) {
                (quoted, at, lines) = (Some(contents), after, lines + line_ends);
            } else if line_ends > 0 {
                return Err(Error::UnclosedQuote);
            }
        }
        fields.push(match quoted {
            Some(contents) if contents.contains('"') => contents.replace("\"\"", "\"").into(),
            Some(contents) => contents.into(),
            // Also `"Big" Joe`, whose quotes are part of it.
            None => {
                at = start;
                while at < bytes.len() && !is_end(bytes[at]) {
                    at += 1;
                }
                trimmed(&text[start..at]).into()
            }
        });
        match bytes[at..] {
            [] | [b'\r'] if !is_complete => return Err(Error::Incomplete),
            [] => return Ok(Record { bytes: at, lines }),
            [b'\r', b'\n', ..] => return Ok(Record { bytes: at + 2, lines }),
            [b'\r' | b'\n', ..] => return Ok(Record { bytes: at + 1, lines }),
            _ => at += 1,
        }
    }
}

#[inline]
pub fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        // Fixed-width exports pad with NULs, and DOS ends a file with Ctrl-Z.
        _ => text.trim_matches(|letter: char| letter.is_whitespace() || "\0\x1A".contains(letter)),
    }
}

fn closing_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = from + memchr::memchr(b'"', &bytes[from..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        from = at + 2;
    }
}

pub fn count_line_ends(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    ends.filter(|at| !bytes[*at..].starts_with(b"\r\n")).count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(text: &str, is_complete: bool) -> Result<(String, u64), Error> {
        let mut fields = Vec::new();
        let record = split(text, Some(b','), is_complete, &mut fields)?;
        Ok((fields.join("|"), record.lines))
    }

    #[test]
    fn quotes_keep_what_is_in_them() {
        for (text, fields, lines) in [
            ("a,b\r\nc", "a|b", 1),
            (" a , \" b,\" ,", "a| b,|", 1),
            ("\"a\"\"b\",\"c\r\nd\ne\"\nf", "a\"b|c\r\nd\ne", 3),
            ("5\" nail,\"Big\" Joe", "5\" nail|\"Big\" Joe", 1),
        ] {
            assert_eq!(first(text, true), Ok((fields.into(), lines)));
        }
    }

    #[test]
    fn a_stray_quote_swallows_no_rows() {
        assert_eq!(first("1,\"a\n2,b\n", true), Err(Error::UnclosedQuote));
        assert_eq!(first("1,\"a\n2,\"b\"\n", true), Err(Error::UnclosedQuote));
    }

    #[test]
    fn a_record_that_is_cut_anywhere_asks_for_more() {
        let text = "a, \"b\"\"\nc\" ,d\r\n";
        for end in 0..text.len() {
            assert_eq!(first(&text[..end], false), Err(Error::Incomplete), "{end}");
        }
    }
}
