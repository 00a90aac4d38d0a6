//! The workbooks of Excel 5 to 2003, as [MS-XLS] describes them.

use super::{Grid, MAX_SHEETS, Workbook, cell_name, error_name, margin_text, packed_number, truth};
use crate::extract::bytes::Bytes;
use crate::extract::composer::Composer;
use crate::extract::{Error, Flow, Halt, Output, Role};
use encoding_rs::{Encoding, WINDOWS_1252};
use std::borrow::Cow;
use std::collections::BTreeMap;

const FORMULA: u16 = 0x06;
const END: u16 = 0x0A;
const HEADER: u16 = 0x14;
const FOOTER: u16 = 0x15;
const NOTE: u16 = 0x1C;
const DATE_SYSTEM: u16 = 0x22;
const PASSWORD: u16 = 0x2F;
const FONT: u16 = 0x31;
const CONTINUE: u16 = 0x3C;
const CODE_PAGE: u16 = 0x42;
const OBJECT: u16 = 0x5D;
const SHEET: u16 = 0x85;
const PACKED_NUMBERS: u16 = 0xBD;
const RICH_LABEL: u16 = 0xD6;
const STYLE: u16 = 0xE0;
const SHARED_STRINGS: u16 = 0xFC;
const SHARED_LABEL: u16 = 0xFD;
const TEXT_OBJECT: u16 = 0x1B6;
const NUMBER: u16 = 0x203;
const LABEL: u16 = 0x204;
const TRUTH_OR_ERROR: u16 = 0x205;
const FORMULA_TEXT: u16 = 0x207;
const PACKED_NUMBER: u16 = 0x27E;
const FORMAT: u16 = 0x41E;
const BEGIN: u16 = 0x809;
const CHART_TEXT: u16 = 0x100D;

const PICTURE_OBJECT: u16 = 0x08;
const NOTE_OBJECT: u16 = 0x19;

/// The records from some point of the stream on.
#[derive(Clone, Copy)]
struct Records<'s>(Bytes<'s>);

/// A record, which may go on in the records that follow.
#[derive(Clone, Copy)]
struct Record<'s> {
    kind: u16,
    data: Bytes<'s>,
    following: Records<'s>,
}

struct Book {
    shared: Workbook,
    /// That of Excel 5 and 95, whose text is not Unicode.
    encoding: Option<&'static Encoding>,

    /// Each with its name, whether it is hidden, and where it starts.
    sheets: Vec<(String, bool, usize)>,
}

pub fn extract(stream: &[u8], output: &mut Output) -> Flow {
    let book = Book::read(stream, output)?;
    for (index, (name, is_hidden, start)) in book.sheets.iter().enumerate() {
        if output.sheet(index, name, *is_hidden)? {
            let composer = &mut Composer::new(output);
            composer.section_if_hidden("Sheet", name, *is_hidden)?;
            book.sheet(stream.get(*start..).unwrap_or_default(), composer)?;
            composer.end_part()?;
        }
    }
    Ok(())
}

impl Book {
    fn read(stream: &[u8], output: &mut Output) -> Flow<Self> {
        let mut records = Records(Bytes(stream));
        let mut first = records.next().filter(|first| first.kind == BEGIN).ok_or_else(cut_short)?;
        let encoding = (first.data.u16() == Some(0x500)).then_some(WINDOWS_1252);
        let mut book = Self { shared: Workbook::default(), encoding, sheets: Vec::new() };
        for mut record in records {
            output.step()?;
            match record.kind {
                END => return Ok(book),
                PASSWORD => return Err(Error::Encrypted.into()),
                SHARED_STRINGS => {
                    // The counts that it starts with are not always right.
                    record.data.skip(8);
                    while let Some(text) = book.string(&mut record, 2) {
                        output.step()?;
                        book.shared.strings.push(&text)?;
                    }
                }
                _ => book.setting(record).ok_or_else(cut_short)?,
            }
        }
        Err(cut_short())
    }

    fn setting(&mut self, mut record: Record) -> Option<()> {
        match record.kind {
            DATE_SYSTEM => self.shared.formats.is_1904 = record.data.u16()? == 1,
            CODE_PAGE => {
                let declared = codepage::to_encoding(record.data.u16()?);
                self.encoding = self.encoding.map(|usual| declared.unwrap_or(usual));
            }
            FONT => {
                let (flags, script) = (record.data.skip(2)?.u16()?, record.data.skip(4)?.u16()?);
                record.data.skip(4);
                let (name, formats) = (self.string(&mut record, 1), &mut self.shared.formats);
                // No font has the number 4.
                for _ in 0..if formats.font_count() == 4 { 2 } else { 1 } {
                    formats.add_font(
                        name.as_deref().unwrap_or(""),
                        super::script(script),
                        flags & 8 != 0,
                    );
                }
            }
            FORMAT => {
                let id = record.data.u16()?;
                let code = self.string(&mut record, if self.encoding.is_some() { 1 } else { 2 });
                self.shared.formats.define(id, &code.unwrap_or_default());
            }
            STYLE => {
                let font = record.data.u16()?;
                self.shared.formats.add_style(record.data.u16()?, font);
            }
            SHEET if self.sheets.len() < MAX_SHEETS => {
                let (start, state, kind) =
                    (record.data.u32()?, record.data.u8()?, record.data.u8()?);
                let is_macro_module = kind == 6;
                let sheet = (self.string(&mut record, 1)?, state & 3 != 0, start as usize);
                self.sheets.extend((!is_macro_module).then_some(sheet));
            }
            _ => {}
        }
        Some(())
    }

    fn sheet(&self, stream: &[u8], composer: &mut Composer) -> Flow {
        // Some programs write the cells in any order.
        let (mut cells, mut after, mut notes) = (Vec::new(), Vec::new(), BTreeMap::new());
        let (mut depth, mut is_chart, mut object, mut is_whole) = (0_usize, false, (0, 0), false);
        for mut record in Records(Bytes(stream)) {
            composer.output().step()?;
            let offset =
                (stream.len() - record.following.0.0.len() - record.data.0.len() - 4) as u32;
            let data = &mut record.data;
            match record.kind {
                BEGIN => {
                    (depth, is_chart) =
                        (depth + 1, data.skip(2).and_then(Bytes::u16) == Some(0x20));
                    after.extend(is_chart.then(|| "[Chart]".to_owned()));
                }
                _ if depth == 0 => break,
                END if depth == 1 => {
                    is_whole = true;
                    break;
                }
                END => (depth, is_chart) = (depth - 1, false),
                CHART_TEXT => after.extend(
                    record.data.skip(2).is_some().then(|| self.string(&mut record, 1)).flatten(),
                ),
                OBJECT if self.encoding.is_none() => {
                    object = data
                        .skip(4)
                        .and_then(|data| data.u16().zip(data.u16()))
                        .unwrap_or_default();
                    after.extend((object.0 == PICTURE_OBJECT).then(|| "[Image]".to_owned()));
                }
                TEXT_OBJECT => match (object, record.object_text()) {
                    ((NOTE_OBJECT, id), Some(text)) => drop(notes.insert(id, text)),
                    (_, text) => after.extend(text),
                },
                // A chart keeps a copy of the cells that it shows.
                _ if is_chart => {}
                FORMULA | PACKED_NUMBERS | RICH_LABEL | SHARED_LABEL | NUMBER | LABEL
                | TRUTH_OR_ERROR | PACKED_NUMBER | NOTE | HEADER | FOOTER => {
                    let is_cell = !matches!(record.kind, NOTE | HEADER | FOOTER);
                    let place = data.u16().zip(data.u16()).filter(|_| is_cell);
                    cells.push((place.unwrap_or((u16::MAX, u16::MAX)), offset));
                }
                _ => {}
            }
        }
        cells.sort_unstable();

        composer.start_table()?;
        let mut grid = Grid::default();
        for ((row, column), offset) in cells {
            composer.output().step()?;
            let mut record =
                Records(Bytes(&stream[offset as usize..])).next().ok_or_else(cut_short)?;
            if column == u16::MAX {
                composer.finish()?;
                self.remark(record, &mut notes, composer)?;
                continue;
            }
            record.data.skip(4);
            for column in u32::from(column).. {
                let Some(text) = self.value(&mut record) else { break };
                grid.cell(row.into(), column, &text, composer)?;
                if record.kind != PACKED_NUMBERS {
                    break;
                }
            }
        }
        composer.finish()?;
        after.iter().try_for_each(|text| composer.paragraph(text))?;
        if !is_whole {
            composer.output().write_as(Role::Gap, "[Damaged: this sheet is cut short]\n")?;
        }
        Ok(())
    }

    /// Writes a note, a header or a footer.
    fn remark(
        &self,
        mut record: Record,
        notes: &mut BTreeMap<u16, String>,
        composer: &mut Composer,
    ) -> Flow {
        let is_old = self.encoding.is_some();
        if record.kind != NOTE {
            let code = self.string(&mut record, if is_old { 1 } else { 2 }).unwrap_or_default();
            return margin_text(
                if record.kind == HEADER { "Header" } else { "Footer" },
                &code,
                composer,
            );
        }
        let mut read = || {
            let cell = cell_name(record.data.u16()?.into(), record.data.u16()?.into());
            if is_old {
                return Some((cell, String::new(), self.string(&mut record, 2)?));
            }
            let text = notes.remove(&record.data.skip(2)?.u16()?)?;
            Some((cell, self.string(&mut record, 2).unwrap_or_default(), text))
        };
        read()
            .map_or(Ok(()), |(cell, author, text)| super::comment(&cell, &author, &text, composer))
    }

    fn value(&self, record: &mut Record) -> Option<Cow<'_, str>> {
        let (style, data) = (record.data.u16()?.into(), &mut record.data);
        let number = |value| self.shared.formats.show(value, style).into();
        let text = match (record.kind, data.0) {
            (PACKED_NUMBER | PACKED_NUMBERS, _) => number(packed_number(data.u32()?)),
            (SHARED_LABEL, _) => self.shared.strings.get(data.u32()? as usize).into(),
            (LABEL | RICH_LABEL, _) => self.string(record, 2)?.into(),
            (TRUTH_OR_ERROR, [value, 0, ..])
            | (FORMULA, [1, _, value, _, _, _, 0xFF, 0xFF, ..]) => truth(*value).into(),
            (TRUTH_OR_ERROR, [code, ..]) | (FORMULA, [2, _, code, _, _, _, 0xFF, 0xFF, ..]) => {
                error_name(*code).into()
            }
            (FORMULA, [0, _, _, _, _, _, 0xFF, 0xFF, ..]) => {
                // A shared formula or an array may come in between.
                let mut text = record.following.take(2).find(|next| next.kind == FORMULA_TEXT)?;
                self.string(&mut text, 2)?.into()
            }
            // Libraries that cannot calculate ask for it to be done when the file opens.
            (FORMULA, [3, _, _, _, _, _, 0xFF, 0xFF, flags, ..]) if flags & 2 != 0 => {
                "[Formula without a result]".into()
            }
            (FORMULA, [_, _, _, _, _, _, 0xFF, 0xFF, ..]) => "".into(),
            _ => number(data.f64()?),
        };
        Some(self.shared.formats.in_font(text, style))
    }

    /// A string whose length takes `width` bytes.
    fn string(&self, record: &mut Record, width: usize) -> Option<String> {
        let length = record.number(width)?;
        if let Some(encoding) = self.encoding {
            let bytes = record.data.take(length.min(record.data.0.len()))?;
            return Some(encoding.decode_without_bom_handling(bytes).0.into());
        }
        let flags = record.number(1)?;
        let runs = if flags & 8 != 0 { record.number(2)? } else { 0 };
        let mut reading = if flags & 4 != 0 { record.number(4)? } else { 0 };
        let units = record.units(length, flags & 1 != 0);
        let mut run = || Some((record.number(2)?, record.number(2)?));
        let runs = Vec::from_iter((0..runs).map_while(|_| run()));
        while reading > 0 && record.number(1).is_some() {
            reading -= 1;
        }
        Some(super::rich_text(&units, &runs, &self.shared.formats))
    }
}

impl<'s> Iterator for Records<'s> {
    type Item = Record<'s>;

    fn next(&mut self) -> Option<Record<'s>> {
        let (kind, length) = (self.0.u16()?, self.0.u16()?);
        Some(Record { kind, data: Bytes(self.0.take(length.into())?), following: *self })
    }
}

impl Record<'_> {
    fn go_on(&mut self) -> Option<()> {
        self.data = self
            .following
            .next()
            .filter(|next| next.kind == CONTINUE)
            .or_else(|| {
                self.following = Records(Bytes::default());
                None
            })?
            .data;
        Some(())
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        let mut number = 0;
        for index in 0..width {
            while self.data.0.is_empty() {
                self.go_on()?;
            }
            number |= usize::from(self.data.u8()?) << (8 * index);
        }
        Some(number)
    }

    /// Where text goes on in another record, that starts by saying again how wide its units are.
    fn units(&mut self, length: usize, mut is_wide: bool) -> Vec<u16> {
        let mut units = Vec::new();
        while units.len() < length {
            match if is_wide { self.data.u16() } else { self.data.u8().map(u16::from) } {
                Some(unit) => units.push(unit),
                None => match self.go_on().and_then(|()| self.data.u8()) {
                    Some(flags) => is_wide = flags & 1 != 0,
                    None => break,
                },
            }
        }
        units
    }

    /// The text of a note or a text box.
    fn object_text(mut self) -> Option<String> {
        let length = self.data.skip(10)?.u16()?;
        self.data = Bytes::default();
        Some(String::from_utf16_lossy(&self.units(length.into(), false)))
    }
}

fn cut_short() -> Halt {
    Error::damaged("its workbook is cut short or corrupt")
}
