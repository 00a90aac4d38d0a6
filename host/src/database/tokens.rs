//! Splits SQL into words, for reading schemas and wording errors.

/// Where the dialects differ in how they are split.
pub struct Syntax {
    /// `[name]`.
    pub bracketed_names: bool,
    pub nested_comments: bool,
    pub line_comment_ends: &'static [char],
    /// `#` starts a comment, and `--` only before a blank.
    pub hash_comments: bool,
    /// In strings, not in names.
    pub backslash_escapes: bool,
    /// `$tag$text$tag$` and `E'text'`.
    pub postgres_strings: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A string or a quoted name.
    Quoted,
    /// A string of a form that is never a name.
    Literal,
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

    /// The number of a parameter such as `$1`.
    pub fn parameter(&self) -> Option<usize> {
        self.text.strip_prefix('$')?.parse().ok().filter(|number| *number > 0)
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

impl Syntax {
    /// The tokens of `sql` without its comments.
    pub fn code<'a>(&self, sql: &'a str) -> impl Iterator<Item = Token<'a>> {
        self.tokens(sql).filter(|token| token.kind != Kind::Comment)
    }

    pub fn tokens<'a>(&self, sql: &'a str) -> impl Iterator<Item = Token<'a>> {
        let mut rest = sql;
        std::iter::from_fn(move || {
            rest = rest.trim_ascii_start();
            let (kind, length) = self.first_token(rest)?;
            let token = Token { kind, text: &rest[..length], start: sql.len() - rest.len() };
            rest = &rest[length..];
            Some(token)
        })
    }

    fn first_token(&self, text: &str) -> Option<(Kind, usize)> {
        let line = || text.find(self.line_comment_ends).unwrap_or(text.len());
        Some(match text.as_bytes() {
            [] => return None,
            [b'-', b'-', b'!'..=b'~' | 0x80.., ..] if self.hash_comments => (Kind::Symbol, 1),
            [b'-', b'-', ..] => (Kind::Comment, line()),
            [b'#', ..] if self.hash_comments => (Kind::Comment, line()),
            [b'/', b'*', ..] => (Kind::Comment, self.block_comment_length(text.as_bytes())),
            [b'`', ..] => (Kind::Quoted, quoted_length(text.as_bytes(), false)),
            [b'\'' | b'"', ..] => {
                (Kind::Quoted, quoted_length(text.as_bytes(), self.backslash_escapes))
            }
            [b'[', ..] if self.bracketed_names => {
                (Kind::Quoted, text.find(']').map_or(text.len(), |at| at + 1))
            }
            [b'e' | b'E', b'\'', ..] if self.postgres_strings => {
                (Kind::Literal, 1 + quoted_length(&text.as_bytes()[1..], true))
            }
            [b'$', ..]
                if self.postgres_strings
                    && let Some(length) = dollar_quoted_length(text) =>
            {
                (Kind::Literal, length)
            }
            [first, ..] if is_in_word(*first) => {
                (Kind::Word, text.bytes().take_while(|byte| is_in_word(*byte)).count())
            }
            _ => (Kind::Symbol, 1),
        })
    }

    fn block_comment_length(&self, text: &[u8]) -> usize {
        let (mut depth, mut at) = (1, 2);
        while depth > 0 && at < text.len() {
            (depth, at) = match text[at..] {
                [b'*', b'/', ..] => (depth - 1, at + 2),
                [b'/', b'*', ..] if self.nested_comments => (depth + 1, at + 2),
                _ => (depth, at + 1),
            };
        }
        at
    }
}

fn quoted_length(text: &[u8], backslash_escapes: bool) -> usize {
    let (quote, mut at) = (text[0], 1);
    while at < text.len() {
        at += match text[at..] {
            [b'\\', ..] if backslash_escapes => 2,
            [one, other, ..] if one == quote && other == quote => 2,
            [one, ..] if one == quote => return at + 1,
            _ => 1,
        };
    }
    text.len()
}

fn dollar_quoted_length(text: &str) -> Option<usize> {
    let tag = text[1..].bytes().take_while(|byte| *byte != b'$' && is_in_word(*byte)).count();
    let is_parameter = text[1..].starts_with(|first: char| first.is_ascii_digit());
    let quote = text.get(..tag + 2).filter(|quote| quote.ends_with('$') && !is_parameter)?;
    Some(text[quote.len()..].find(quote).map_or(text.len(), |at| at + 2 * quote.len()))
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// `name` as a quoted identifier of standard SQL.
pub fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Whether a query can have `name` without quotes, given the dialect's reserved words.
pub fn is_bare(name: &str, reserved: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        && !reserved.split(' ').any(|word| word.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::{postgres, sqlite};

    fn code<'a>(syntax: &Syntax, sql: &'a str) -> Vec<&'a str> {
        syntax.code(sql).map(|token| token.text).collect()
    }

    #[test]
    fn words_strings_and_symbols_are_told_apart() {
        let sql = " é_1$.'a'';--'+\"b\"\"\"`c`[d e]";
        assert_eq!(
            code(&sqlite::SYNTAX, sql),
            ["é_1$", ".", "'a'';--'", "+", "\"b\"\"\"", "`c`", "[d e]"]
        );
        let tokens = Vec::from_iter(sqlite::SYNTAX.tokens(sql));
        assert!(tokens.iter().all(|token| &sql[token.start..token.end()] == token.text));
        let unquoted = Vec::from_iter(tokens.iter().map(Token::unquoted));
        assert_eq!(unquoted, ["é_1$", ".", "a';--", "+", "b\"", "c", "d e"]);
        assert_eq!(code(&postgres::SYNTAX, r"a[1]'\'#"), ["a", "[", "1", "]", r"'\'", "#"]);
    }

    #[test]
    fn postgres_has_two_more_kinds_of_string() {
        let strings = ["$1", "$$'$1$$", "$a$ $$ $a$", r"E'\' $1'", "$2", "$b$ open"];
        assert_eq!(code(&postgres::SYNTAX, &strings.join(" ")), strings);
    }

    #[test]
    fn comments_end_where_the_dialect_ends_them() {
        assert_eq!(code(&sqlite::SYNTAX, "a--b\rc\nd/*/*e*/f"), ["a", "d", "f"]);
        assert_eq!(code(&postgres::SYNTAX, "a--b\rc/*/*d*/e*/f"), ["a", "c", "f"]);
    }

    #[test]
    fn what_is_left_open_runs_to_the_end() {
        for open in ["'é", "\"é\"\"", "[é", "/*é*", "--é"] {
            assert_eq!(Vec::from_iter(sqlite::SYNTAX.tokens(open).map(|token| token.text)), [open]);
        }
    }

    #[test]
    fn a_name_is_bare_or_survives_quoting() {
        assert!(["total", "_é2", "orders"].iter().all(|name| is_bare(name, "group order")));
        for name in ["", "2026", "a b", "a\"b", "ORDER"] {
            assert!(!is_bare(name, "group order"), "{name}");
            let quoted = quote(name);
            let tokens = sqlite::SYNTAX.tokens(&quoted).map(|token| token.unquoted());
            assert_eq!(Vec::from_iter(tokens), [name]);
        }
    }
}
