//! CSV and TSV that a spreadsheet opens safely.

use super::{Plain, Writer, is_number};
use enclos_sdk::Result;
use enclos_sdk::database::Value;
use std::io::Write;

/// Without it, Excel takes the file for the system's old code page.
const BYTE_ORDER_MARK: &str = "\u{FEFF}";
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub struct Delimited<'a> {
    output: &'a mut dyn Write,
    separator: u8,
    line: String,
    scratch: String,
    guarded: u64,
}

impl<'a> Delimited<'a> {
    pub fn new(output: &'a mut dyn Write, separator: u8, columns: &[String]) -> Result<Self> {
        output.write_all(BYTE_ORDER_MARK.as_bytes())?;
        let mut writer =
            Self { output, separator, line: String::new(), scratch: String::new(), guarded: 0 };
        writer.row(&Vec::from_iter(columns.iter().cloned().map(Value::Text)))?;
        Ok(writer)
    }
}

impl Writer for Delimited<'_> {
    fn row(&mut self, values: &[Value]) -> Result<()> {
        let line = &mut self.line;
        line.clear();
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                line.push(self.separator.into());
            }
            match Plain::of(value, &mut self.scratch) {
                Plain::Null => {}
                Plain::Boolean(truth) => *line += if truth { "true" } else { "false" },
                Plain::Number(digits) => *line += digits,
                Plain::Text(text) => {
                    let guard = if would_run(text) { "'" } else { "" };
                    self.guarded += guard.len() as u64;
                    match needs_quotes(text, self.separator) {
                        true => line.extend(["\"", guard, &text.replace('"', "\"\""), "\""]),
                        false => line.extend([guard, text]),
                    }
                }
            }
        }
        // Readers pass over an empty line.
        *line += if line.is_empty() { "\"\"\r\n" } else { "\r\n" };
        Ok(self.output.write_all(line.as_bytes())?)
    }

    fn finish(self: Box<Self>) -> Result<Option<String>> {
        Ok((self.guarded > 0).then(|| {
            format!(
                "Text cells that a spreadsheet would run as formulas got a leading ' ({} of them). \
                 XLSX and JSON keep such text as it is.",
                self.guarded
            )
        }))
    }
}

fn would_run(text: &str) -> bool {
    if text.as_bytes().first().is_none_or(u8::is_ascii_alphanumeric) {
        return false;
    }
    text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(FORMULA_STARTS) && text != "-" && !is_number(text)
}

/// Also for a semicolon, at which Excel splits in much of the world, and for blanks at either end.
fn needs_quotes(text: &str, separator: u8) -> bool {
    let is_special =
        |byte: u8| byte == separator || matches!(byte, b'"' | b'\n' | b'\r' | b'\t' | b';');
    text.is_empty() || text.bytes().any(is_special) || text.trim().len() < text.len()
}
