//! A tool call, with the answer that it must get.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fs;

#[derive(Clone)]
pub struct Call {
    pub tool: String,
    pub arguments: Value,
    pub expected: Expected,
}

#[derive(Clone)]
pub enum Expected {
    Text(String),
    Containing(String),
    /// These lines, in any order.
    Lines(Vec<String>),
    /// These `path:line:text` rows, given as each path with `  line:column: text` under it.
    Grouped(Vec<String>),
    /// JSON, with this value at this pointer.
    Json(&'static str, Value),
    /// The file holds this text afterwards. Checking removes it.
    Written {
        path: String,
        text: String,
    },
    /// A tool error that contains this.
    Error(String),
}

/// What a tool said.
#[derive(Default)]
pub struct Answer {
    pub text: String,
    pub is_error: bool,
}

impl Answer {
    pub fn of(reply: &Value) -> Result<Self> {
        let result = &reply["result"];
        let blocks = result["content"].as_array();
        let blocks = blocks.with_context(|| format!("not a tool's result: {reply}"))?;
        let text = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
        Ok(Self { text, is_error: result["isError"] == true })
    }

    /// Takes the notice off a page that enclos cut, and gives its cursor.
    pub fn take_cursor(&mut self) -> Option<String> {
        let (page, cursor) = self.text.rsplit_once("] To go on, repeat the call with cursor: ")?;
        let (page, _) = page.rsplit_once("\n\n[")?;
        let cursor = cursor.to_owned();
        self.text = if page == "No matches so far" { String::new() } else { format!("{page}\n") };
        Some(cursor)
    }
}

impl Call {
    pub fn new(tool: &str, arguments: Value, expected: Expected) -> Self {
        Self { tool: tool.into(), arguments, expected }
    }

    pub fn check(&self, answer: &Answer) -> Result<()> {
        let Self { tool, arguments, expected } = self;
        ensure!(
            expected.is(answer),
            "{tool} {arguments} got a wrong answer: {:.2000}",
            answer.text
        );
        Ok(())
    }
}

impl Expected {
    pub fn is(&self, Answer { text, is_error }: &Answer) -> bool {
        match self {
            Self::Error(part) => *is_error && text.contains(part),
            _ if *is_error => false,
            Self::Text(whole) => text == whole,
            Self::Containing(part) => text.contains(part),
            Self::Lines(lines) => {
                // The last page of a search that was cut may hold nothing more.
                let text = text.strip_suffix("\nNo matches found").unwrap_or(text);
                sorted(text.lines().map(Into::into).collect()) == sorted(lines.clone())
            }
            Self::Grouped(rows) => ungroup(text).map(sorted) == Some(sorted(rows.clone())),
            Self::Json(pointer, value) => serde_json::from_str::<Value>(text)
                .is_ok_and(|json| json.pointer(pointer) == Some(value)),
            Self::Written { path, text } => {
                fs::read_to_string(path).is_ok_and(|held| held == *text)
                    && fs::remove_file(path).is_ok()
            }
        }
    }
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}

fn ungroup(text: &str) -> Option<Vec<String>> {
    let (mut path, mut rows) = ("", Vec::new());
    for line in text.lines() {
        match line.strip_prefix("  ") {
            Some(row) => {
                rows.push(format!("{path}:{}:{}", row.split_once(':')?.0, row.split_once(": ")?.1))
            }
            None => path = line,
        }
    }
    Some(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(text: &str) -> Answer {
        Answer { text: text.into(), is_error: false }
    }

    #[test]
    fn a_missing_extra_or_repeated_line_is_wrong() {
        let expected = Expected::Lines(vec!["a".into(), "b".into()]);
        assert!(expected.is(&said("b\na")));
        for wrong in ["", "a", "a\nb\nc", "a\na\nb"] {
            assert!(!expected.is(&said(wrong)), "{wrong:?}");
        }
    }

    #[test]
    fn an_error_is_right_only_where_one_is_expected() {
        let error = Answer { text: "gone".into(), is_error: true };
        assert!(!Expected::Text("gone".into()).is(&error));
        assert!(Expected::Error("gone".into()).is(&error));
        assert!(!Expected::Error("gone".into()).is(&said("gone")));
    }

    #[test]
    fn grouped_matches_are_compared_by_path_line_and_text() {
        let expected = Expected::Grouped(vec!["/a:3:x: y".into()]);
        assert!(expected.is(&said("/a\n  3:0: x: y\n\n")));
        assert!(!expected.is(&said("/a\n  4:0: x: y\n\n")));
    }

    #[test]
    fn a_cut_page_gives_its_rows_and_its_cursor() {
        let mut page = said("a\nb\n\n[Cut.] To go on, repeat the call with cursor: Zm9v");
        assert_eq!(page.take_cursor().as_deref(), Some("Zm9v"));
        assert_eq!(page.text, "a\nb\n");
        assert_eq!(page.take_cursor(), None);
    }
}
