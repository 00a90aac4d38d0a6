//! Writes all the rows of a query to a file, which appears whole or not at all.

mod delimited;
mod json;
mod xlsx;

use crate::names::cited;
use crate::progress::Progress;
use base64::prelude::{BASE64_STANDARD, Engine};
use enclos_sdk::database::{Rows, Value};
use enclos_sdk::files::{self, StagedFile};
use enclos_sdk::{Result, bail, ensure, paths};
use std::io::{BufWriter, Write};

pub const BATCH_ROWS: u32 = 4096;

/// One format's way to write rows.
trait Writer {
    fn row(&mut self, values: &[Value]) -> Result<()>;

    /// Gives what the reply must say about the file, if anything.
    fn finish(self: Box<Self>) -> Result<Option<String>>;
}

#[derive(Clone, Copy)]
enum Format {
    Delimited(u8),
    Json { is_lines: bool },
    Xlsx,
}

pub struct Export {
    pub path: String,
    format: Format,
    file: StagedFile,
    may_replace: bool,
}

impl Export {
    /// Fails now for all that can be known before the query runs.
    pub fn begin(typed: &str, may_replace: bool) -> Result<Self> {
        let path = paths::locate_for_writing(typed)?;
        let name = paths::file_name(&path).to_ascii_lowercase();
        let format = match name.rsplit_once('.').unwrap_or_default().1 {
            "csv" => Format::Delimited(b','),
            "tsv" => Format::Delimited(b'\t'),
            "json" => Format::Json { is_lines: false },
            "jsonl" | "ndjson" => Format::Json { is_lines: true },
            "xlsx" => Format::Xlsx,
            _ => bail!(
                "{} must end in .csv, .tsv, .xlsx, .json or .jsonl",
                cited(paths::file_name(&path))
            ),
        };
        let file = StagedFile::create_with_parents(&path)?;
        ensure!(
            may_replace || files::stat_link(&path).is_err(),
            "{} exists; give another path, or `overwrite: true` to replace all of it",
            paths::shown(&path)
        );
        Ok(Self { path, format, file, may_replace })
    }

    /// Gives the number of rows, and what there is to say about the file.
    pub fn write(mut self, mut rows: Rows) -> Result<(u64, Option<String>)> {
        let mut output = BufWriter::with_capacity(1 << 20, &mut self.file);
        let mut writer: Box<dyn Writer> = match self.format {
            Format::Delimited(separator) => {
                Box::new(delimited::Delimited::new(&mut output, separator, rows.columns())?)
            }
            Format::Json { is_lines } => {
                Box::new(json::Json::new(&mut output, is_lines, rows.columns()))
            }
            Format::Xlsx => Box::new(xlsx::Xlsx::new(&mut output, rows.columns())?),
        };
        let (mut count, mut progress) = (0, Progress::start());
        while let Some(values) = rows.next_values()? {
            writer.row(values)?;
            count += 1;
            if count % u64::from(BATCH_ROWS) == 0 {
                progress.add(BATCH_ROWS.into(), || format!("Exporting: {count} rows"));
            }
        }
        let notice = writer.finish()?;
        output.flush()?;
        drop(output);
        if self.may_replace { self.file.commit() } else { self.file.commit_new() }?;
        Ok((count, notice))
    }
}

/// A value in the few kinds that files tell apart.
enum Plain<'a> {
    Null,
    Boolean(bool),
    /// Its digits, in a form that JSON takes.
    Number(&'a str),
    Text(&'a str),
}

impl<'a> Plain<'a> {
    fn of(value: &'a Value, scratch: &'a mut String) -> Self {
        scratch.clear();
        match value {
            Value::Null => return Self::Null,
            Value::Boolean(truth) => return Self::Boolean(*truth),
            Value::Text(text) => return Self::Text(text),
            Value::Decimal(digits) if is_number(digits) => return Self::Number(digits),
            Value::Decimal(text) => return Self::Text(text),
            Value::Real(number) if number.is_nan() => return Self::Text("NaN"),
            Value::Real(f64::INFINITY) => return Self::Text("Infinity"),
            Value::Real(f64::NEG_INFINITY) => return Self::Text("-Infinity"),
            Value::Blob(bytes) => {
                BASE64_STANDARD.encode_string(bytes, scratch);
                return Self::Text(scratch);
            }
            Value::Integer(number) => scratch.push_str(itoa::Buffer::new().format(*number)),
            Value::Real(number) => scratch.push_str(zmij::Buffer::new().format_finite(*number)),
        }
        Self::Number(scratch)
    }
}

/// Digits, with no spare zero before them, and perhaps a minus and decimals.
fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let (whole, decimals) = digits.split_once('.').unwrap_or((digits, "0"));
    let are_digits =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    are_digits(whole) && are_digits(decimals) && (whole == "0" || !whole.starts_with('0'))
}
