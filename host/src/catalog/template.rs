//! A resource's address: a URI, or a template with `{segment}` and `{+anything}` variables.

use serde_json::{Map, Value};

pub struct Template {
    pub text: String,
    start: String,
    variables: Vec<Variable>,
}

struct Variable {
    name: String,
    spans_segments: bool,
    /// The literal text that follows it.
    until: String,
}

impl Template {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let invalid = || {
            format!(
                "`{text}` is not a URI, or a template of `{{name}}` and `{{+name}}` with text between them"
            )
        };
        let mut pieces = text.split('{');
        let start = pieces
            .next()
            .filter(|start| start.contains(':') && !text.contains(char::is_whitespace))
            .ok_or_else(invalid)?;
        let parse = |piece: &str| {
            let (name, until) = piece.split_once('}')?;
            let bare = name.strip_prefix('+').unwrap_or(name);
            let is_name = !bare.is_empty()
                && bare.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            is_name.then(|| Variable {
                name: bare.into(),
                spans_segments: bare != name,
                until: until.into(),
            })
        };
        let variables: Vec<Variable> =
            pieces.map(parse).collect::<Option<_>>().ok_or_else(invalid)?;
        if variables.iter().rev().skip(1).any(|variable| variable.until.is_empty()) {
            return Err(invalid());
        }
        Ok(Self { text: text.into(), start: start.into(), variables })
    }

    pub fn is_template(&self) -> bool {
        !self.variables.is_empty()
    }

    /// What each variable stands for in `uri`, if that matches.
    pub(super) fn variables(&self, uri: &str) -> Option<Value> {
        let mut rest = uri.strip_prefix(&self.start)?;
        let mut values = Map::new();
        for (index, variable) in self.variables.iter().enumerate() {
            let value;
            (value, rest) = if index + 1 == self.variables.len() {
                (rest.strip_suffix(&variable.until)?, "")
            } else {
                rest.split_once(&variable.until)?
            };
            if value.is_empty() || (!variable.spans_segments && value.contains('/')) {
                return None;
            }
            values.insert(
                variable.name.clone(),
                percent_encoding::percent_decode_str(value).decode_utf8().ok()?.into(),
            );
        }
        rest.is_empty().then_some(values.into())
    }
}
