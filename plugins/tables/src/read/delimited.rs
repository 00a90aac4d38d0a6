//! CSV, TSV and their like.

use super::separator::Sample;
use super::{Position, Sink, end_row, fields, header, text::Text};
use crate::batch::{Batch, Cell, Form, Name};
use crate::names::cited;
use enclos_sdk::{Error, Result, anyhow, bail};

/// This many lines without a separator may follow the table.
const MAX_FOOTER_LINES: usize = 20;

pub fn read(
    mut text: Text,
    from: Position,
    batch: &mut Batch,
    sink: &mut dyn Sink,
) -> Result<Position> {
    let mut sample = Sample::of(&text);
    while sample.lines.len() < 2 && !text.is_complete() {
        text.read_more(sample.starts[sample.lines.len()].lines + 1)?;
        sample = Sample::of(&text);
    }
    let first = sample.starts[header::apply(&sample.lines, "line", batch)?];
    batch.favours_comma = sample.separator == Some(b';');
    let mut at = if from.offset > first.offset { from } else { first };
    text.skip_to(at.offset, sink)?;

    let width = batch.names.len();
    // Lines of one field, which are broken unless they end the file.
    let mut footer: Vec<(u64, String)> = Vec::new();
    loop {
        let (mut rest, mut fields) = (text.rest(), Vec::new());
        while !rest.is_empty() {
            let line = at.lines + 1;
            let record =
                match fields::split(rest, sample.separator, text.is_complete(), &mut fields) {
                    Ok(record) => record,
                    Err(fields::Error::Incomplete) => break,
                    Err(fields::Error::UnclosedQuote) => {
                        bail!("a quote on line {line} is never closed")
                    }
                };
            rest = &rest[record.bytes..];
            at = Position {
                offset: at.offset + record.bytes as u64,
                lines: at.lines + record.lines,
            };
            let Some(last) = fields.iter().rposition(|field| !field.is_empty()) else { continue };
            if fields.len() == 1 && width > 1 && footer.len() < MAX_FOOTER_LINES {
                footer.push((line, cited(&fields[0])));
                continue;
            }
            if let Some((line, _)) = footer.first() {
                return Err(broken(*line, 1, width));
            }
            if last >= width || fields.len() < width && is_named_from(batch, fields.len()) {
                return Err(broken(line, fields.len(), width));
            }
            for (column, field) in fields.iter().enumerate().filter(|(_, field)| !field.is_empty())
            {
                batch.set(column, Cell::Text(Form::Loose, field));
            }
            end_row(batch, at, sink)?;
        }
        if text.is_complete() {
            break;
        }
        sink.wait()?;
        text.advance((at.offset - text.offset()) as usize);
        text.read_more(at.lines + 1)?;
    }
    if let Some((line, first)) = footer.first() {
        batch.notes.push(format!(
            "The table ends before line {line}; what follows ({first}) is left out."
        ));
    }
    Ok(at)
}

/// A header may end in a separator that the rows lack.
fn is_named_from(batch: &Batch, column: usize) -> bool {
    batch.names[column..].iter().any(|name| *name != Name::Missing)
}

fn broken(line: u64, fields: usize, width: usize) -> Error {
    let cause = match fields > width {
        true => "a value with the separator in it needs quotes",
        false => "it may be cut short, or a value with a line break may lack quotes",
    };
    let plural = if fields == 1 { "" } else { "s" };
    anyhow!("line {line} has {fields} field{plural}, but the table has {width} columns: {cause}")
}
