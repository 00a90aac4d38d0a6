//! What SQLite keeps only as the text of a `CREATE` statement: comments and index expressions.

use super::SYNTAX;
use crate::database::tokens::{Kind, Token};

/// The first parenthesised list of a `CREATE TABLE` or a `CREATE INDEX`.
#[derive(Default)]
pub struct Definition<'a> {
    /// What stands before the list, or on the line that opens it.
    pub comment: Option<String>,
    pub items: Vec<Item<'a>>,
}

pub struct Item<'a> {
    first: Token<'a>,
    pub text: &'a str,
    /// What stands on the item's lines, and on lines of its own above it.
    comment: Option<String>,
}

impl<'a> Definition<'a> {
    pub fn parse(sql: &'a str) -> Self {
        let mut definition = Self::default();
        let (mut depth, mut in_item, mut previous_end) = (0, false, 0);
        let mut above = None;
        for token in SYNTAX.tokens(sql) {
            let starts_line = sql[previous_end..token.start].contains('\n');
            previous_end = token.end();
            if token.kind == Kind::Comment {
                let owner = match definition.items.last_mut() {
                    Some(item) if in_item || !starts_line => &mut item.comment,
                    None if depth == 0 || !starts_line => &mut definition.comment,
                    _ => &mut above,
                };
                append(owner, token.text);
                continue;
            }
            match (depth, token.text, definition.items.last_mut()) {
                (0, ..) => {}
                (1, ")", _) => break,
                (1, ",", _) => in_item = false,
                (_, _, Some(item)) if in_item => item.text = &sql[item.first.start..token.end()],
                _ => {
                    let item = Item { first: token, text: token.text, comment: above.take() };
                    definition.items.push(item);
                    in_item = true;
                }
            }
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        }
        definition
    }

    pub fn text_of(&self, column: &str) -> &'a str {
        self.items.iter().find(|item| item.first.unquoted() == column).map_or("", |item| item.text)
    }

    pub fn comment_on(&self, column: &str) -> Option<String> {
        let mut commented = self.items.iter().filter(|item| item.comment.is_some());
        commented.find(|item| item.first.unquoted() == column)?.comment.clone()
    }
}

fn append(comment: &mut Option<String>, raw: &str) {
    let inner = match raw.strip_prefix("/*") {
        Some(block) => block.strip_suffix("*/").unwrap_or(block),
        None => raw.trim_start_matches('-'),
    };
    for word in inner.split_whitespace() {
        match comment {
            Some(text) => text.extend([" ", word]),
            None => *comment = Some(word.into()),
        }
    }
}
