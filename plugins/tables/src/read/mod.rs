//! Readers for each format. They hand their rows to a [`Sink`] in batches.

mod delimited;
mod fields;
mod header;
mod input;
mod json;
mod parquet;
mod separator;
mod sheet;
mod text;
mod workbook;

use crate::batch::Batch;
use crate::names::{cited, listed};
use enclos_sdk::{Context, Result, ensure, files, paths};
use serde::{Deserialize, Serialize};
use text::Text;
use workbook::Workbook;

/// Where a later call goes on. The default is the start.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// In bytes of decoded text, or in rows.
    offset: u64,
    /// How many lines of text come before it.
    lines: u64,
}

/// An error from either function ends the reading.
pub trait Sink {
    /// Called at least once, and for the last time with whatever is left.
    fn take(&mut self, batch: &Batch, next: Position) -> Result<()>;

    /// Called now and then while a reader works without finding rows to hand over.
    fn wait(&mut self) -> Result<()>;
}

/// Ends the row that is being read, and hands over the batch if it is full.
fn end_row(batch: &mut Batch, next: Position, sink: &mut dyn Sink) -> Result<()> {
    batch.rows += 1;
    if batch.is_full() {
        sink.take(batch, next)?;
        batch.clear();
    }
    Ok(())
}

/// An open file, of a format that its contents tell.
pub struct Document {
    path: String,
    format: Format,
    /// The sheets, or the lists in a JSON object. Empty if the file is one table.
    pub parts: Vec<String>,
}

enum Format {
    Delimited,
    Json(json::Shape),
    Parquet,
    Workbook(Box<Workbook>),
}

impl Document {
    pub fn open(path: &str) -> Result<Self> {
        let start = files::read_at(path, 0, 4)?.bytes;
        let (format, parts) = match &start[..] {
            b"PAR1" | b"PARE" => (Format::Parquet, Vec::new()),
            b"PK\x03\x04" | b"\xD0\xCF\x11\xE0" => {
                let workbook = Workbook::open(path, start[0] == b'P')?;
                let sheets = workbook.sheets();
                ensure!(!sheets.is_empty(), "it has no sheet of cells");
                (Format::Workbook(Box::new(workbook)), sheets)
            }
            _ => Self::open_text(path)?,
        };
        Ok(Self { path: path.into(), format, parts })
    }

    fn open_text(path: &str) -> Result<(Format, Vec<String>)> {
        let (text, extension) = (Text::open(path)?, extension(path));
        let start = text.rest().trim_start();
        let is_markup = ["<!doctype", "<html", "<?xml", "<table"]
            .iter()
            .any(|tag| start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag)));
        ensure!(!is_markup, "it is HTML or XML; save it as CSV or XLSX");
        let mut marks = start.chars().filter(|letter| !letter.is_whitespace());
        let is_json = matches!(&*extension, "json" | "jsonl" | "ndjson")
            || matches!(
                (marks.next(), marks.next()),
                (Some('{'), Some('"')) | (Some('['), Some('{'))
            );
        if !is_json {
            return Ok((Format::Delimited, Vec::new()));
        }
        let shape = json::Shape::of(text, matches!(&*extension, "jsonl" | "ndjson"))?;
        let parts = shape.lists();
        Ok((Format::Json(shape), parts))
    }

    /// Reads the part that is `typed`, or else the first.
    pub fn read(&mut self, typed: Option<&str>, from: Position, sink: &mut dyn Sink) -> Result<()> {
        let part = typed.map_or(Ok(0), |typed| self.find_part(typed))?;
        let mut batch = Batch::default();
        if let (None, [first, others @ ..]) = (typed, &self.parts[..])
            && !others.is_empty()
        {
            let (first, others) = (cited(first), listed(others));
            batch.notes.push(format!(
                "This is its part {first}; after a #, name one of {others} for another."
            ));
        }
        let end = match &mut self.format {
            Format::Delimited => delimited::read(Text::open(&self.path)?, from, &mut batch, sink),
            Format::Json(shape) => {
                shape.read(Text::open(&self.path)?, part, from, &mut batch, sink)
            }
            Format::Parquet => parquet::read(&self.path, from, &mut batch, sink),
            Format::Workbook(workbook) => {
                sheet::read(workbook, &self.parts[part], from, &mut batch, sink)
            }
        }?;
        sink.take(&batch, end)
    }

    fn find_part(&self, typed: &str) -> Result<usize> {
        ensure!(!self.parts.is_empty(), "it holds one table; leave out the # and what follows");
        let fold = |name: &str| name.trim().to_lowercase();
        let exact = self.parts.iter().position(|name| name == typed);
        exact.or_else(|| self.parts.iter().position(|name| fold(name) == fold(typed))).with_context(
            || format!("it has no part {}, only {}", cited(typed), listed(&self.parts)),
        )
    }
}

/// In lower case, and without a `.gz` after it.
pub fn extension(path: &str) -> String {
    let name = paths::file_name(path).to_ascii_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).into()
}
