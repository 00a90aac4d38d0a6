//! What a query names, so that it can be loaded first. SQLite alone judges the query itself.

use std::collections::HashSet;

const ENDS_OF_FROM: [&str; 12] = [
    "select",
    "with",
    "values",
    "where",
    "group",
    "having",
    "window",
    "order",
    "limit",
    "union",
    "except",
    "intersect",
];

#[derive(Debug, PartialEq)]
pub struct TableName {
    pub schema: Option<String>,
    pub name: String,
    pub is_quoted: bool,
}

#[derive(Default)]
pub struct Mentions {
    /// Each once, and none that the query itself defines.
    pub tables: Vec<TableName>,
    /// Every name and string, in lower case.
    words: HashSet<String>,
    takes_all_columns: bool,
}

enum Token<'a> {
    Word(&'a str),
    /// A name or a string: in `FROM`, SQLite takes either for a name.
    Quoted(String),
    Symbol(char),
}

impl Token<'_> {
    fn is(&self, keywords: &[&str]) -> bool {
        matches!(self, Self::Word(word) if keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword)))
    }

    fn name(&self) -> Option<&str> {
        match self {
            Self::Word(word) => Some(word),
            Self::Quoted(name) => Some(name),
            Self::Symbol(_) => None,
        }
    }
}

impl Mentions {
    pub fn of(sql: &str) -> Self {
        let tokens = tokens(sql);
        let (mut mentions, mut defined) = (Self::default(), HashSet::new());
        // For each open bracket, whether a `FROM` went on outside it.
        let (mut outer, mut is_in_from, mut is_table_next) = (Vec::new(), false, false);
        for (at, token) in tokens.iter().enumerate() {
            let (previous, following) = (&tokens[at.saturating_sub(1)], &tokens[at + 1..]);
            let is_table = std::mem::take(&mut is_table_next);
            match token {
                Token::Symbol('(') => {
                    outer.push(is_in_from);
                    (is_in_from, is_table_next) = (is_table, is_table);
                }
                Token::Symbol(')') => is_in_from = outer.pop().unwrap_or(false),
                Token::Symbol(',') => is_table_next = is_in_from,
                Token::Symbol('*') => {
                    mentions.takes_all_columns |= previous.is(&["select", "distinct", "all"])
                        || matches!(previous, Token::Symbol(',' | '.'));
                }
                _ if token.is(&["from", "join"]) && !previous.is(&["distinct"]) => {
                    (is_in_from, is_table_next) = (true, true);
                }
                _ if token.is(&ENDS_OF_FROM) => is_in_from = false,
                _ => {
                    let Some(name) = token.name() else { continue };
                    mentions.words.insert(name.to_ascii_lowercase());
                    mentions.takes_all_columns |= token.is(&["natural"]) || previous.is(&["in"]);
                    if is_definition(following) {
                        defined.insert(name.to_ascii_lowercase());
                    } else if is_table || previous.is(&["in"]) {
                        mentions.add_table(token, name, following);
                    }
                }
            }
        }
        mentions.tables.retain(|table| {
            table.schema.is_some() || !defined.contains(&table.name.to_ascii_lowercase())
        });
        mentions
    }

    fn add_table(&mut self, token: &Token, name: &str, following: &[Token]) {
        let (schema, name) = match following {
            [Token::Symbol('.'), table, ..] => {
                (Some(name.into()), table.name().unwrap_or_default())
            }
            _ => (None, name),
        };
        let table =
            TableName { schema, name: name.into(), is_quoted: matches!(token, Token::Quoted(_)) };
        if !self.tables.contains(&table) {
            self.tables.push(table);
        }
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(&word.to_ascii_lowercase())
    }

    pub fn may_use(&self, column: &str) -> bool {
        self.takes_all_columns || self.has_word(column)
    }
}

/// Whether what follows a name makes it a common table expression or a function.
fn is_definition(following: &[Token]) -> bool {
    match following {
        [Token::Symbol('('), ..] => true,
        [next, after, ..] => {
            next.is(&["as"])
                && (matches!(after, Token::Symbol('(')) || after.is(&["not", "materialized"]))
        }
        _ => false,
    }
}

fn tokens(mut sql: &str) -> Vec<Token<'_>> {
    let is_in_word = |letter: char| {
        letter.is_ascii_alphanumeric() || "_$".contains(letter) || !letter.is_ascii()
    };
    let mut tokens = Vec::new();
    while let Some(first) = sql.chars().next() {
        let rest = &sql[first.len_utf8()..];
        sql = match first {
            '-' if rest.starts_with('-') => rest.split_once('\n').unwrap_or_default().1,
            '/' if rest.starts_with('*') => rest[1..].split_once("*/").unwrap_or_default().1,
            '"' | '\'' | '`' | '[' => {
                let (name, rest) = unquote(rest, if first == '[' { ']' } else { first });
                tokens.push(Token::Quoted(name));
                rest
            }
            _ if first.is_ascii_whitespace() => rest,
            _ if is_in_word(first) => {
                let (word, rest) =
                    sql.split_at(sql.find(|letter| !is_in_word(letter)).unwrap_or(sql.len()));
                tokens.push(Token::Word(word));
                rest
            }
            _ => {
                tokens.push(Token::Symbol(first));
                rest
            }
        };
    }
    tokens
}

fn unquote(mut text: &str, quote: char) -> (String, &str) {
    let mut name = String::new();
    loop {
        let (part, rest) = text.split_once(quote).unwrap_or((text, ""));
        name += part;
        match rest.strip_prefix(quote) {
            Some(after) if quote != ']' => text = after,
            _ => return (name, rest),
        }
        name.push(quote);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tables(sql: &str) -> String {
        let spell = |table: &TableName| match &table.schema {
            Some(schema) => format!("{schema}:{}", table.name),
            None => table.name.clone(),
        };
        Vec::from_iter(Mentions::of(sql).tables.iter().map(spell)).join(" ")
    }

    #[test]
    fn only_what_stands_for_a_table_is_one() {
        for (sql, expected) in [
            ("select 'x.csv', \"y.csv\" from 'a.csv' where n = 'z.csv'", "a.csv"),
            (
                "select 1 from \"it\"\"s.csv\" a, [b c.csv] join `d.csv` on f(1, 'x'), e",
                "it\"s.csv b c.csv d.csv e",
            ),
            (
                "select 1 from (('a' join shop.\"b c\")), (select 1, 'x' from 'd'), 'e'",
                "a shop:b c d e",
            ),
            ("select 1 from 'a' order by 1, 'x' limit 1, 'y'", "a"),
            ("select 1 is distinct from 'x' -- from 'y'\n /* from 'z' */ from 'a'", "a"),
            (
                "with \"t\"(n) as (select 1), 'u' as (select 1 from 'a') select 1 from \"t\", \"u\"",
                "a",
            ),
            ("select 1 from 'a', json_each('[1]', 'x') where 1 in 'b' or 2 in ('x')", "a b"),
            ("select 1 from 'a' union select 1, 'x' from 'a'", "a"),
        ] {
            assert_eq!(tables(sql), expected, "{sql}");
        }
    }

    #[test]
    fn a_star_may_use_any_column_unless_it_counts_or_multiplies() {
        for sql in [
            "select * from t",
            "select 1, t.* from t",
            "select 1 from t natural join u",
            "select \"A\"",
        ] {
            assert!(Mentions::of(sql).may_use("a"), "{sql}");
        }
        assert!(!Mentions::of("select count(*), b * c from t").may_use("a"));
    }
}
