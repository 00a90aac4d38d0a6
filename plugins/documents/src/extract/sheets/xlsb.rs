//! The binary parts of a workbook, as [MS-XLSB] describes them.

use super::{
    Formats, Grid, MAX_SHEETS, Sheet, Workbook, cell_name, error_name, margin_text, packed_number,
    truth,
};
use crate::extract::bytes::Bytes;
use crate::extract::composer::Composer;
use crate::extract::ooxml::Part;
use crate::extract::output::step;
use crate::extract::{Error, Flow, Halt, xml};
use std::borrow::Cow;
use std::io::{BufRead, Read};

const MAX_RECORD: u64 = 8 << 20;

const ROW: u64 = 0;
const SHARED_STRING: u64 = 19;
const FONT: u64 = 43;
const FORMAT: u64 = 44;
const STYLE: u64 = 47;
const RICH_CELL: u64 = 62;
const END_OF_CELLS: u64 = 146;
const WORKBOOK_PROPERTIES: u64 = 153;
const SHEET: u64 = 156;
const HEADERS_AND_FOOTERS: u64 = 479;
const CELL_STYLES: u64 = 617;
const END_OF_CELL_STYLES: u64 = 618;
const AUTHOR: u64 = 632;
const COMMENT: u64 = 635;
const COMMENT_TEXT: u64 = 637;

pub fn workbook(main: &Part) -> Flow<Workbook> {
    let mut workbook = Workbook::default();
    records(main, &main.name, &mut |kind, mut record| {
        match kind {
            WORKBOOK_PROPERTIES => {
                workbook.formats.is_1904 = record.u8().ok_or_else(cut_short)? & 1 != 0
            }
            SHEET if workbook.sheets.len() < MAX_SHEETS => {
                let mut sheet = || {
                    let (is_hidden, link) = (record.u32()? != 0, string(record.skip(4)?)?);
                    Some(Sheet { is_hidden, link, name: string(&mut record)? })
                };
                workbook.sheets.push(sheet().ok_or_else(cut_short)?);
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(workbook)
}

pub fn texts(main: &Part, workbook: &mut Workbook) -> Flow {
    let mut is_for_cells = false;
    if let Some(part) = main.linked_or_beside("styles", "styles.bin") {
        records(main, &part, &mut |kind, mut record| {
            let mut read = || {
                match kind {
                    FONT => {
                        let (flags, script) =
                            (record.skip(2)?.u16()?, super::script(record.skip(2)?.u16()?));
                        workbook.formats.add_font(
                            &string(record.skip(13)?)?,
                            script,
                            flags & 8 != 0,
                        );
                    }
                    FORMAT => workbook.formats.define(record.u16()?, &string(&mut record)?),
                    CELL_STYLES | END_OF_CELL_STYLES => is_for_cells = kind == CELL_STYLES,
                    STYLE if is_for_cells => {
                        workbook.formats.add_style(record.skip(2)?.u16()?, record.u16()?)
                    }
                    _ => {}
                }
                Some(())
            };
            read().ok_or_else(cut_short)
        })?;
    }
    let Some(part) = main.linked_or_beside("sharedStrings", "sharedStrings.bin") else {
        return Ok(());
    };
    records(main, &part, &mut |kind, mut record| match kind {
        SHARED_STRING => {
            workbook.strings.push(&rich_text(&mut record, &workbook.formats).ok_or_else(cut_short)?)
        }
        _ => Ok(()),
    })
}

pub fn sheet(part: &Part, workbook: &Workbook, composer: &mut Composer) -> Flow {
    let (mut grid, mut row, mut column) = (Grid::default(), 0, u32::MAX);
    composer.start_table()?;
    records(part, &part.name, &mut |kind, mut record| {
        match kind {
            ROW => (row, column) = (record.u32().ok_or_else(cut_short)?, u32::MAX),
            1..=18 | RICH_CELL => {
                // The short kinds are those from 1 to 7 again, in the next column.
                let is_short = (12..=18).contains(&kind);
                column = if is_short {
                    column.wrapping_add(1)
                } else {
                    record.u32().ok_or_else(cut_short)?
                };
                let text = value(if is_short { kind - 11 } else { kind }, record, workbook);
                grid.cell(row, column, &text.ok_or_else(cut_short)?, composer)?;
            }
            END_OF_CELLS => composer.end_table()?,
            HEADERS_AND_FOOTERS => {
                record.skip(2);
                for label in ["Header", "Footer"] {
                    margin_text(label, &string(&mut record).unwrap_or_default(), composer)?;
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    composer.finish()
}

/// A formula's record starts like that of its result.
fn value<'w>(kind: u64, mut record: Bytes, workbook: &'w Workbook) -> Option<Cow<'w, str>> {
    let style = (record.u32()? & 0xFF_FFFF) as usize;
    let text = match kind {
        2 => workbook.formats.show(packed_number(record.u32()?), style).into(),
        3 | 11 => error_name(record.u8()?).into(),
        4 | 10 => truth(record.u8()?).into(),
        5 | 9 => workbook.formats.show(record.f64()?, style).into(),
        6 | 8 => string(&mut record)?.into(),
        7 => workbook.strings.get(record.u32()? as usize).into(),
        RICH_CELL => rich_text(&mut record, &workbook.formats)?.into(),
        _ => "".into(),
    };
    Some(workbook.formats.in_font(text, style))
}

pub fn comments(sheet: &Part, visit: &mut dyn FnMut(&str, &str, &str) -> Flow) -> Flow {
    let Some(part) = sheet.linked("comments").next() else { return Ok(()) };
    let (mut authors, mut current) = (Vec::new(), (0, String::new()));
    records(sheet, part, &mut |kind, mut record| {
        match kind {
            AUTHOR if authors.len() < 1000 && record.0.len() < 1000 => {
                authors.extend(string(&mut record))
            }
            COMMENT => {
                let mut read =
                    || Some((record.u32()?, cell_name(record.u32()?, record.skip(4)?.u32()?)));
                current = read().ok_or_else(cut_short)?;
            }
            COMMENT_TEXT => {
                let author = authors.get(current.0 as usize).map_or("", |name| name);
                visit(
                    &current.1,
                    author,
                    &rich_text(&mut record, &Formats::default()).ok_or_else(cut_short)?,
                )?;
            }
            _ => {}
        }
        Ok(())
    })
}

fn records(owner: &Part, part: &str, visit: &mut dyn FnMut(u64, Bytes) -> Flow) -> Flow {
    let mut clock = owner.package.clock();
    owner.package.read(part, &mut |source| {
        let mut record = Vec::new();
        while !source.fill_buf().map_err(Error::damaged)?.is_empty() {
            step(&mut clock)?;
            let (kind, length) = (number(source)?, number(source)?);
            if length > MAX_RECORD {
                return Err(xml::too_large(part));
            }
            record.clear();
            if source.take(length).read_to_end(&mut record).map_err(Error::damaged)?
                < length as usize
            {
                return Err(cut_short());
            }
            visit(kind, Bytes(&record))?;
        }
        Ok(())
    })
}

/// Seven bits a byte, for as long as the eighth is set.
fn number(source: &mut dyn BufRead) -> Flow<u64> {
    let (mut number, mut byte) = (0, [0x80]);
    for shift in [0, 7, 14, 21] {
        if byte[0] & 0x80 != 0 {
            source.read_exact(&mut byte).map_err(|_| cut_short())?;
            number |= u64::from(byte[0] & 0x7F) << shift;
        }
    }
    Ok(number)
}

fn units(record: &mut Bytes) -> Option<Vec<u16>> {
    let length = Some(record.u32()?).filter(|length| *length != u32::MAX).unwrap_or(0);
    let bytes = record.take((length as usize).checked_mul(2)?)?;
    Some(bytes.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit)).collect())
}

fn string(record: &mut Bytes) -> Option<String> {
    Some(String::from_utf16_lossy(&units(record)?))
}

fn rich_text(record: &mut Bytes, formats: &Formats) -> Option<String> {
    let (flags, units) = (record.u8()?, units(record)?);
    let count = if flags & 1 != 0 { record.u32()? } else { 0 };
    let mut run = || Some((record.u16()?.into(), record.u16()?.into()));
    Some(super::rich_text(&units, &Vec::from_iter((0..count).map_while(|_| run())), formats))
}

fn cut_short() -> Halt {
    Error::damaged("a record is cut short")
}
