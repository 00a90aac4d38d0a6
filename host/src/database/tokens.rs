//! Splits SQL into words, for reading schemas and wording errors.

use super::Engine;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A string or a quoted name.
    Quoted,
    Comment,
    Symbol,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    /// Whether this is the given keyword or symbol.
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn unquoted(&self) -> String {
        if self.kind != Kind::Quoted {
            return self.text.into();
        }
        let (quote, rest) = self.text.split_at(1);
        match quote {
            "[" => rest.strip_suffix(']').unwrap_or(rest).into(),
            _ => rest.strip_suffix(quote).unwrap_or(rest).replace(&quote.repeat(2), quote),
        }
    }
}

/// The tokens of `sql` without its comments.
pub fn code(sql: &str, engine: Engine) -> impl Iterator<Item = Token<'_>> {
    all(sql, engine).filter(|token| token.kind != Kind::Comment)
}

pub fn all(sql: &str, engine: Engine) -> impl Iterator<Item = Token<'_>> {
    let line_ends: &[char] = if engine == Engine::Postgres { &['\n', '\r'] } else { &['\n'] };
    let mut rest = sql;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let through = |end: char| rest[1..].find(end).map_or(rest.len(), |at| at + 2);
        let (kind, length) = match rest.as_bytes() {
            [] => return None,
            [b'-', b'-', ..] => (Kind::Comment, rest.find(line_ends).unwrap_or(rest.len())),
            [b'/', b'*', ..] => (Kind::Comment, block_comment_length(rest.as_bytes(), engine)),
            [b'\'' | b'"' | b'`', ..] => (Kind::Quoted, quoted_length(rest.as_bytes())),
            [b'[', ..] if engine == Engine::Sqlite => (Kind::Quoted, through(']')),
            [first, ..] if is_in_word(*first) => {
                (Kind::Word, rest.bytes().take_while(|byte| is_in_word(*byte)).count())
            }
            _ => (Kind::Symbol, 1),
        };
        let token = Token { kind, text: &rest[..length], start: sql.len() - rest.len() };
        rest = &rest[length..];
        Some(token)
    })
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn quoted_length(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() {
        match (text[at] == text[0], text.get(at + 1) == Some(&text[0])) {
            (true, true) => at += 2,
            (true, false) => return at + 1,
            (false, _) => at += 1,
        }
    }
    text.len()
}

fn block_comment_length(text: &[u8], engine: Engine) -> usize {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < text.len() {
        (depth, at) = match text[at..] {
            [b'*', b'/', ..] => (depth - 1, at + 2),
            [b'/', b'*', ..] if engine == Engine::Postgres => (depth + 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

/// `name` as a quoted identifier.
pub fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
