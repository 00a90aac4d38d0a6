//! Excel workbooks: each sheet's cells, then its comments, drawings, headers and footers.

mod format;
mod formula;
#[cfg(test)]
mod tests;
pub mod xls;
mod xlsb;
mod xlsx;
pub mod xml_2003;

use super::composer::Composer;
use super::line::{Line, Script, Style};
use super::numerals::{self, Numerals};
use super::ooxml::drawing::Canvas;
use super::ooxml::{self, Part, comment_label, or_mark};
use super::symbols::Font;
use super::xml::{self, Node};
use super::{Error, Flow, Output};
pub use format::Format;
use format::Formats;

/// The texts that cells share are held whole.
const MAX_STRINGS: usize = 64 << 20;
const MAX_SHEETS: usize = 20_000;
/// Excel's own limit.
const MAX_COLUMNS: u32 = 16_384;

#[derive(Default)]
struct Workbook {
    sheets: Vec<Sheet>,
    formats: Formats,
    strings: Strings,
    /// Whether the program that saved it writes 0 for the result of every formula.
    is_uncalculated: bool,
}

struct Sheet {
    name: String,
    is_hidden: bool,
    /// The identifier of the link to its part.
    link: String,
}

#[derive(Default)]
struct Strings {
    text: String,
    ends: Vec<u32>,
}

impl Strings {
    fn push(&mut self, text: &str) -> Flow {
        let size = self.text.len() + text.len() + self.ends.len() * size_of::<u32>();
        if size > MAX_STRINGS || self.text.try_reserve(text.len()).is_err() {
            return Err(xml::too_large("its list of texts"));
        }
        self.text += text;
        self.ends.push(self.text.len() as u32);
        Ok(())
    }

    fn get(&self, index: usize) -> &str {
        let Some(end) = self.ends.get(index) else { return "[Missing text]" };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..*end as usize]
    }
}

/// Lays out cells that come with their places, row by row.
#[derive(Default)]
struct Grid {
    row: u32,
    next_column: u32,
}

impl Grid {
    fn cell(&mut self, row: u32, column: u32, text: &str, composer: &mut Composer) -> Flow {
        if text.is_empty() {
            return Ok(());
        }
        let column = column.min(MAX_COLUMNS);
        if row != self.row || column < self.next_column {
            composer.end_row(1)?;
            (self.row, self.next_column) = (row, 0);
        }
        if column > self.next_column {
            composer.start_cell((column - self.next_column) as usize)?;
        }
        self.next_column = column + 1;
        composer.start_cell(1)?;
        composer.plain(text)
    }
}

/// Reads XLSX or, if `is_binary`, XLSB.
pub fn extract(main: &Part, is_binary: bool, output: &mut Output) -> Flow {
    let mut workbook = if is_binary { xlsb::workbook(main)? } else { xlsx::workbook(main)? };
    let mut has_texts = false;
    for (index, sheet) in std::mem::take(&mut workbook.sheets).iter().enumerate() {
        // Old macro modules are listed as sheets, and have no part.
        if sheet.link.is_empty() || !output.sheet(index, &sheet.name, sheet.is_hidden)? {
            continue;
        }
        if !std::mem::replace(&mut has_texts, true) {
            (if is_binary { xlsb::texts } else { xlsx::texts })(main, &mut workbook)?;
        }
        let composer = &mut Composer::new(output);
        composer.section_if_hidden("Sheet", &sheet.name, sheet.is_hidden)?;
        let Some(link) = main.link(&sheet.link) else {
            or_mark("This sheet", composer, &mut |_| Err(Error::damaged("its part is missing")))?;
            composer.end_part()?;
            continue;
        };
        let part = Part::open(main.package, &link.part)?;
        (if is_binary { xlsb::sheet } else { xlsx::sheet })(&part, &workbook, composer)?;
        or_mark("Its list of comments", composer, &mut |composer| {
            let threads = xlsx::threads(main, &part, composer)?;
            (if is_binary { xlsb::comments } else { xlsx::comments })(
                &part,
                &mut |cell, author, text| {
                    // A thread is also saved as a note, for older programs.
                    if threads.contains(cell) {
                        Ok(())
                    } else {
                        comment(cell, author, text, composer)
                    }
                },
            )
        })?;
        or_mark("Its drawing", composer, &mut |composer| drawings(&part, composer))?;
        composer.end_part()?;
    }
    Ok(())
}

fn drawings(sheet: &Part, composer: &mut Composer) -> Flow {
    for name in sheet.linked("drawing") {
        let drawing = Part::open(sheet.package, name)?;
        sheet.package.walk(name, &[], &mut |node| match node {
            Node::Whole(anchor) => Canvas::new(&drawing).shape(anchor, composer),
            _ => Ok(()),
        })?;
    }
    let mut objects = sheet.linked("package").chain(sheet.linked("oleObject"));
    objects.try_for_each(|object| ooxml::embed(sheet.package, Some(object), "", composer))
}

fn comment(cell: &str, author: &str, text: &str, composer: &mut Composer) -> Flow {
    // Excel starts a note with its author's name.
    let rest = text.strip_prefix(author).and_then(|rest| rest.strip_prefix(':'));
    let label = comment_label("Comment", cell, author);
    composer.paragraph(&format!("{label} {}", rest.unwrap_or(text).trim()))
}

/// "B2", for a row and a column counted from 0.
pub fn cell_name(row: u32, column: u32) -> String {
    column_name(column) + &row.saturating_add(1).to_string()
}

fn column_name(column: u32) -> String {
    let letters = Numerals::Alphabetic(numerals::UPPER_LATIN);
    let (column, last) =
        (column.min(MAX_COLUMNS), |column| numerals::format(column % 26 + 1, letters));
    numerals::format(column / 26, if column < 26 { Numerals::None } else { letters })
        + &last(column)
}

/// Writes what was typed into a header or footer, without its codes for fonts and fields.
fn margin_text(label: &str, code: &str, composer: &mut Composer) -> Flow {
    let (mut signs, mut areas) = (code.chars().peekable(), vec![(String::new(), false)]);
    while let (Some(sign), Some((text, has_page))) = (signs.next(), areas.last_mut()) {
        match if sign == '&' { signs.next() } else { None } {
            None => text.push(sign),
            Some('&') => text.push('&'),
            Some('L' | 'C' | 'R') => areas.push(Default::default()),
            Some('"') => while signs.next().is_some_and(|sign| sign != '"') {},
            Some('K') => drop(signs.nth(5)),
            Some('0'..='9') => while signs.next_if(char::is_ascii_digit).is_some() {},
            Some(field) => *has_page |= field == 'P',
        }
    }
    // "Page of", without its numbers, says nothing.
    let is_telling = |(text, has_page): &&(String, bool)| {
        text.chars().filter(|sign| sign.is_alphanumeric()).count() > if *has_page { 10 } else { 0 }
    };
    let areas = Vec::from_iter(areas.iter().filter(is_telling).map(|(text, _)| text.trim()));
    if areas.is_empty() {
        Ok(())
    } else {
        composer.paragraph(&format!("{label}: {}", areas.join("\t")))
    }
}

/// The value of a packed number, which XLS and XLSB share.
fn packed_number(bits: u32) -> f64 {
    let value = match bits & 2 {
        0 => f64::from_bits(u64::from(bits & !3) << 32),
        _ => f64::from(bits as i32 >> 2),
    };
    if bits & 1 == 0 { value } else { value / 100.0 }
}

fn truth(value: u8) -> &'static str {
    if value == 0 { "FALSE" } else { "TRUE" }
}

fn error_name(code: u8) -> &'static str {
    match code {
        0x00 => "#NULL!",
        0x07 => "#DIV/0!",
        0x17 => "#REF!",
        0x1D => "#NAME?",
        0x24 => "#NUM!",
        0x2A => "#N/A",
        _ => "#VALUE!",
    }
}

/// Text in UTF-16 whose `runs` each start at a unit and have a font.
fn rich_text(units: &[u16], runs: &[(usize, usize)], formats: &Formats) -> String {
    let (mut line, mut start, mut look) = (Line::default(), 0, Default::default());
    for &(end, next) in runs.iter().chain(&[(units.len(), 0)]) {
        let end = end.clamp(start, units.len());
        add_run(&mut line, &String::from_utf16_lossy(&units[start..end]), look);
        (start, look) = (end, formats.font(next));
    }
    line.text().into()
}

fn add_run(line: &mut Line, text: &str, (font, style): (Option<Font>, Style)) {
    line.push(font.map(|font| font.decode(text)).as_deref().unwrap_or(text), style);
}

/// By the number that the binary formats give it in a font.
fn script(number: u16) -> Script {
    [Script::Normal, Script::Super, Script::Sub]
        .get(usize::from(number))
        .copied()
        .unwrap_or_default()
}
