//! Puts a plugin's SQL where the server's grammar takes nothing but one reading query.
//!
//! The text is looked at only to choose the wrapper. Misreading it gives a syntax error.

use super::SYNTAX;
use crate::database::Error;
use crate::database::tokens::{Kind, Token};

pub const CURSOR: &str = "enclos_rows";

pub struct Statement<'a> {
    /// What is sent, over the extended protocol, which takes one statement.
    pub text: String,
    /// The part that the plugin wrote.
    pub query: &'a str,
    /// `EXPLAIN` and `SHOW` give their rows at once.
    pub is_cursor: bool,
}

impl<'a> Statement<'a> {
    pub fn wrap(sql: &'a str) -> Result<Self, Error> {
        let mut tokens = SYNTAX.code(sql).skip_while(|token| token.is(";"));
        let first = tokens.next().ok_or_else(Error::no_statement)?;
        if first.is("show") {
            let query = &sql[first.end()..];
            return Ok(Self { text: format!("SHOW {query}"), query, is_cursor: false });
        }
        if !first.is("explain") {
            return Ok(Self::cursor(&sql[first.start..]));
        }
        let tokens: Vec<Token<'_>> = tokens.collect();
        let (options, rest) = tokens.split_at(explain_options(&tokens));
        let options = Vec::from_iter(options.iter().map(|token| token.text)).join(" ");
        let query = &sql[rest.first().ok_or_else(Error::no_statement)?.start..];
        let text = format!("EXPLAIN {options} {}", Self::cursor(query).text);
        Ok(Self { text, query, is_cursor: false })
    }

    fn cursor(query: &'a str) -> Self {
        let text = format!("DECLARE {CURSOR} NO SCROLL CURSOR FOR {query}");
        Self { text, query, is_cursor: true }
    }

    /// The same without `EXPLAIN`, whose `ANALYZE` would run the query.
    pub fn declaration_only(self) -> Self {
        if self.text.starts_with("EXPLAIN") { Self::cursor(self.query) } else { self }
    }
}

/// How many of the tokens after `EXPLAIN` are its options: bare words, or a closed list of them.
fn explain_options(tokens: &[Token<'_>]) -> usize {
    let is_any = |token: &Token<'_>, words: &[&str]| words.iter().any(|word| token.is(word));
    let [open, list @ ..] = tokens else { return 0 };
    if !open.is("(") {
        let keywords = ["analyze", "analyse", "verbose"];
        return tokens.iter().take_while(|token| is_any(token, &keywords)).count();
    }
    let is_option = |token: &&Token<'_>| {
        let plain = token.kind == Kind::Word && !token.text.contains('$');
        token.is(",") || plain && !is_any(token, &["select", "with", "values", "table"])
    };
    let length = list.iter().take_while(is_option).count();
    if list.get(length).is_some_and(|close| close.is(")")) { length + 2 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_but_show_goes_inside_a_cursor() {
        for (sql, text) in [
            ("/* a */ ; delete from t", "CURSOR delete from t"),
            ("explain analyze verbose table t", "EXPLAIN analyze verbose CURSOR table t"),
            (
                "explain (analyze, format json) table t",
                "EXPLAIN ( analyze , format json ) CURSOR table t",
            ),
            ("explain (select 1)", "EXPLAIN  CURSOR (select 1)"),
            ("explain (a $$) delete from t", "EXPLAIN  CURSOR (a $$) delete from t"),
            ("show all", "SHOW  all"),
        ] {
            let text = text.replace("CURSOR", "DECLARE enclos_rows NO SCROLL CURSOR FOR");
            assert_eq!(Statement::wrap(sql).unwrap().text, text);
        }
        assert!(Statement::wrap("explain analyze table t").unwrap().declaration_only().is_cursor);
        assert!(Statement::wrap("; -- x").is_err() && Statement::wrap("explain").is_err());
    }
}
