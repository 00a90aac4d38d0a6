//! Makes a table of a sheet's cells.

use super::fields::trimmed;
use super::header::{self, Line, MAX_SAMPLE_LINES};
use super::{Position, Sink, end_row, workbook::Workbook};
use crate::batch::{Batch, Cell, Form, MAX_COLUMNS, Name};
use calamine::{Data, ExcelDateTime};
use enclos_sdk::{Result, ensure};

const CELLS_BETWEEN_WAITS: u32 = 16 << 10;

/// The cells that are not blank, each with its column.
struct Row {
    number: u64,
    cells: Vec<(usize, Data)>,
}

struct Table<'a> {
    batch: &'a mut Batch,
    sink: &'a mut dyn Sink,
    from: Position,
    /// The rows that wait until the header is known.
    waiting: Option<Vec<Row>>,
}

pub fn read(
    workbook: &mut Workbook,
    sheet: &str,
    from: Position,
    batch: &mut Batch,
    sink: &mut dyn Sink,
) -> Result<Position> {
    let mut table = Table { batch, sink, from, waiting: Some(Vec::new()) };
    let (mut row, mut visited) = (Row { number: 0, cells: Vec::new() }, 0_u32);
    workbook.visit(sheet, &mut |index, column, value| {
        visited = (visited + 1) % CELLS_BETWEEN_WAITS;
        if visited == 0 {
            table.sink.wait()?;
        }
        let number = u64::from(index) + 1;
        if number != row.number {
            table.add(std::mem::replace(&mut row, Row { number, cells: Vec::new() }))?;
        }
        if !matches!(&value, Data::Empty)
            && !matches!(&value, Data::String(text) if trimmed(text).is_empty())
        {
            ensure!(
                (column as usize) < MAX_COLUMNS,
                "row {number} has more than {MAX_COLUMNS} columns"
            );
            row.cells.push((column as usize, value));
        }
        Ok(())
    })?;
    let end = Position { offset: row.number, lines: 0 };
    table.add(row)?;
    table.find_header()?;
    Ok(end)
}

impl Table<'_> {
    fn add(&mut self, row: Row) -> Result<()> {
        match &mut self.waiting {
            _ if row.cells.is_empty() => Ok(()),
            Some(waiting) => {
                waiting.push(row);
                if waiting.len() == MAX_SAMPLE_LINES { self.find_header() } else { Ok(()) }
            }
            None if row.number <= self.from.offset => Ok(()),
            None => {
                let mut scratch = String::new();
                for (column, value) in &row.cells {
                    while self.batch.names.len() <= *column {
                        self.batch.add_column(Name::Missing)?;
                    }
                    self.batch.set(*column, cell(value, &mut scratch));
                }
                end_row(self.batch, Position { offset: row.number, lines: 0 }, self.sink)
            }
        }
    }

    fn find_header(&mut self) -> Result<()> {
        let Some(rows) = self.waiting.take() else { return Ok(()) };
        let first = header::apply(&Vec::from_iter(rows.iter().map(line)), "row", self.batch)?;
        rows.into_iter().skip(first).try_for_each(|row| self.add(row))
    }
}

fn line(row: &Row) -> Line {
    let mut cells = Vec::new();
    for (column, value) in &row.cells {
        cells.resize(cells.len().max(column + 1), String::new());
        cells[*column] = match cell(value, &mut String::new()) {
            Cell::Text(_, text) => text.into(),
            _ => value.to_string(),
        };
    }
    Line { number: row.number, cells }
}

fn cell<'a>(value: &'a Data, scratch: &'a mut String) -> Cell<'a> {
    let form;
    (form, *scratch) = match value {
        Data::Empty => return Cell::Null,
        Data::Bool(truth) => return Cell::Boolean(*truth),
        Data::Int(integer) => return Cell::Integer(*integer),
        // A sheet has only floats.
        Data::Float(real) if real.fract() == 0.0 && real.abs() < 9e15 => {
            return Cell::Integer(*real as i64);
        }
        Data::Float(real) if real.is_finite() => return Cell::Real(*real),
        Data::String(text) => return Cell::Text(Form::Loose, trimmed(text)),
        Data::Float(_) | Data::Error(_) => (Form::String, value.to_string()),
        Data::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => {
            (Form::String, clock(moment.as_f64() * 86_400.0))
        }
        Data::DateTime(moment) => (Form::Date, date(moment)),
        Data::DateTimeIso(text) => {
            (Form::Date, text.trim_end_matches("T00:00:00").replace('T', " "))
        }
        Data::DurationIso(text) => {
            (Form::String, seconds(text).map_or_else(|| text.clone(), clock))
        }
    };
    Cell::Text(form, scratch)
}

fn date(moment: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}

fn clock(seconds: f64) -> String {
    let (sign, seconds) = (if seconds < 0.0 { "-" } else { "" }, seconds.abs().round() as u64);
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// Of a duration such as `PT09H30M00S`.
fn seconds(duration: &str) -> Option<f64> {
    let (hours, rest) = duration.strip_prefix("PT")?.split_once('H')?;
    let (minutes, seconds) = rest.strip_suffix('S')?.split_once('M')?;
    [hours, minutes, seconds]
        .iter()
        .try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))
}
