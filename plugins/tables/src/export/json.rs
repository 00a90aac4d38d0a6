//! A list of objects, or one object a line.

use super::{Plain, Writer};
use crate::names::distinct;
use enclos_sdk::Result;
use enclos_sdk::database::Value;
use std::io::Write;

pub struct Json<'a> {
    output: &'a mut dyn Write,
    is_lines: bool,
    /// Each as it is written, with what comes before it.
    keys: Vec<String>,
    is_empty: bool,
    line: Vec<u8>,
    scratch: String,
}

impl<'a> Json<'a> {
    pub fn new(output: &'a mut dyn Write, is_lines: bool, columns: &[String]) -> Self {
        let key = |(index, name)| {
            format!("{}{}:", if index == 0 { "" } else { "," }, serde_json::Value::String(name))
        };
        let keys = distinct(columns).into_iter().enumerate().map(key).collect();
        Self { output, is_lines, keys, is_empty: true, line: Vec::new(), scratch: String::new() }
    }
}

impl Writer for Json<'_> {
    fn row(&mut self, values: &[Value]) -> Result<()> {
        let line = &mut self.line;
        line.clear();
        line.extend_from_slice(match (self.is_lines, std::mem::take(&mut self.is_empty)) {
            (true, _) => b"{",
            (false, true) => b"[\n{",
            (false, false) => b",\n{",
        });
        for (key, value) in self.keys.iter().zip(values) {
            line.extend_from_slice(key.as_bytes());
            match Plain::of(value, &mut self.scratch) {
                Plain::Null => line.extend_from_slice(b"null"),
                Plain::Boolean(truth) => {
                    line.extend_from_slice(if truth { b"true" } else { b"false" })
                }
                Plain::Number(digits) => line.extend_from_slice(digits.as_bytes()),
                Plain::Text(text) => serde_json::to_writer(&mut *line, text)?,
            }
        }
        line.extend_from_slice(if self.is_lines { b"}\n" } else { b"}" });
        Ok(self.output.write_all(line)?)
    }

    fn finish(self: Box<Self>) -> Result<Option<String>> {
        if !self.is_lines {
            self.output.write_all(if self.is_empty { b"[]\n" } else { b"\n]\n" })?;
        }
        Ok(None)
    }
}
