//! Excel workbooks, cell by cell. Formulas give the result that was saved with them.

use super::composer::Composer;
use super::output::{check, step};
use super::package::{Package, Part, too_large};
use super::{Error, Flow, Output};
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, Xlsx};
use enclos_text::Clock;

/// Parts other than sheets are loaded whole, and take a few times their size.
const MAX_STRINGS: u64 = 48 << 20;
const MAX_STYLES: u64 = 16 << 20;
/// Real sheets shrink up to some 30 times. One that shrinks far more may be a single huge cell.
const MAX_RATIO: u64 = 100;

pub fn extract(package: Package, output: &mut Output) -> Flow {
    if let Some(part) = package.parts().find(is_too_large) {
        return Err(too_large(&part.name));
    }
    let mut workbook = Xlsx::new(package.into_source()).map_err(Error::damaged)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut clock = Clock::new(output.deadline());

    for (index, sheet) in sheets.iter().enumerate().skip(output.first_part() as usize) {
        output.begin_part(index as u64);
        check(output.deadline())?;
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(Error::damaged)?;
        let mut composer = Composer::new(output);
        composer.section("Sheet", &sheet.name)?;
        composer.start_table()?;
        let (mut current_row, mut next_column) = (0, 0);
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(Error::damaged)? {
            step(&mut clock)?;
            let (row, column) = cell.get_position();
            if row != current_row {
                composer.end_row(1)?;
                (current_row, next_column) = (row, 0);
            }
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            if column > next_column {
                composer.start_cell((column - next_column) as usize)?;
            }
            composer.start_cell(1)?;
            composer.text(&show(cell.get_value(), format.map_or("", |f| &f.format_code)))?;
            next_column = column.saturating_add(1);
        }
        composer.finish()?;
        composer.end_part()?;
    }
    Ok(())
}

fn is_too_large(Part { name, size, compressed_size }: &Part) -> bool {
    match name {
        _ if name.ends_with("sharedstrings.xml") => *size > MAX_STRINGS,
        _ if name.ends_with("styles.xml") => *size > MAX_STYLES,
        _ => *size > MAX_STYLES && size / MAX_RATIO > *compressed_size,
    }
}

fn show(value: &DataRef, format: &str) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(integer) => integer.to_string(),
        DataRef::Float(value) => number(*value, format),
        DataRef::Bool(true) => "TRUE".into(),
        DataRef::Bool(false) => "FALSE".into(),
        DataRef::DateTime(moment) => date(moment),
        DataRef::Error(error) => error.to_string(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
    }
}

/// The whole value, where the format only rounds it; as shown, where that changes its meaning.
fn number(value: f64, format: &str) -> String {
    let is_percent = |code: &str| code.replace("\\%", "").replace("_%", "").contains('%');
    if format.contains('%') && format.split('"').step_by(2).any(is_percent) {
        return digits(value * 100.0) + "%";
    }
    // Postcodes and account numbers.
    if (2..32).contains(&format.len()) && format.bytes().all(|code| code == b'0') {
        return format!("{value:0width$}", width = format.len());
    }
    digits(value)
}

/// Spreadsheets keep 15 digits; any more are the noise of binary fractions.
fn digits(value: f64) -> String {
    let shortest = value.to_string();
    if shortest.len() <= 16 || value.fract() == 0.0 {
        return shortest;
    }
    format!("{value:.14e}").parse::<f64>().map_or(shortest, |rounded| rounded.to_string())
}

/// In ISO order, which no reader can take the wrong way round.
fn date(moment: &ExcelDateTime) -> String {
    const DAY: f64 = 86_400.0;
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let (sign, seconds) =
            (if days < 0.0 { "-" } else { "" }, (days.abs() * DAY).round() as u64);
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
