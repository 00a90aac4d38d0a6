//! A workbook of one sheet, written as the rows come. Libraries hold it in memory or in a
//! temporary file, and a plugin has little of the one and none of the other.

use super::{Plain, Writer};
use enclos_sdk::database::Value;
use enclos_sdk::{Result, ensure};
use std::io::Write;
use zip::write::{SimpleFileOptions, StreamWriter, ZipWriter};

/// Excel's limits. The header is one of the rows.
const MAX_ROWS: u32 = 1_048_576;
const MAX_CELL_UNITS: usize = 32_767;
const MAX_DIGITS: usize = 15;
const BYTES_AT_ONCE: usize = 64 << 10;

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const PARTS: [(&str, &str); 5] = [
    ("[Content_Types].xml", include_str!("content_types.xml")),
    ("_rels/.rels", include_str!("package_rels.xml")),
    ("xl/workbook.xml", include_str!("workbook.xml")),
    ("xl/_rels/workbook.xml.rels", include_str!("workbook_rels.xml")),
    ("xl/styles.xml", include_str!("styles.xml")),
];
const SHEET_START: &str = "<worksheet xmlns=\"http://schemas.openxmlformats.org/spreadsheetml/2006/main\">\
    <sheetViews><sheetView workbookViewId=\"0\">\
    <pane ySplit=\"1\" topLeftCell=\"A2\" activePane=\"bottomLeft\" state=\"frozen\"/>\
    </sheetView></sheetViews><sheetFormatPr defaultColWidth=\"16\" defaultRowHeight=\"15\"/><sheetData>";

pub struct Xlsx<'a> {
    archive: ZipWriter<StreamWriter<&'a mut dyn Write>>,
    letters: Vec<String>,
    rows: u32,
    xml: String,
    scratch: String,
    long_numbers: u64,
}

impl<'a> Xlsx<'a> {
    pub fn new(output: &'a mut dyn Write, columns: &[String]) -> Result<Self> {
        let mut archive = ZipWriter::new_stream(output);
        let options = SimpleFileOptions::DEFAULT.compression_level(Some(2));
        for (name, xml) in PARTS {
            archive.start_file(name, options)?;
            archive.write_all([DECLARATION, xml].concat().as_bytes())?;
        }
        archive.start_file("xl/worksheets/sheet1.xml", options)?;
        let (letters, xml) =
            ((0..columns.len()).map(letters).collect(), [DECLARATION, SHEET_START].concat());
        let mut writer =
            Self { archive, letters, rows: 0, xml, scratch: String::new(), long_numbers: 0 };
        writer.row(&Vec::from_iter(columns.iter().cloned().map(Value::Text)))?;
        Ok(writer)
    }
}

impl Writer for Xlsx<'_> {
    fn row(&mut self, values: &[Value]) -> Result<()> {
        ensure!(
            self.rows < MAX_ROWS,
            "a sheet holds {} rows below its header, and there are more; export to .csv",
            MAX_ROWS - 1
        );
        self.rows += 1;
        let (xml, mut digits) = (&mut self.xml, itoa::Buffer::new());
        let (row, style) =
            (digits.format(self.rows), if self.rows == 1 { "\" s=\"1\"" } else { "\"" });
        xml.extend(["<row r=\"", row, "\">"]);
        for (letters, value) in
            self.letters.iter().zip(values).filter(|(_, value)| !matches!(value, Value::Null))
        {
            xml.extend(["<c r=\"", letters, row, style]);
            let plain = match Plain::of(value, &mut self.scratch) {
                Plain::Number(digits)
                    if !matches!(value, Value::Real(_)) && is_too_long(digits) =>
                {
                    self.long_numbers += 1;
                    Plain::Text(digits)
                }
                plain => plain,
            };
            match plain {
                Plain::Null => *xml += "/>",
                Plain::Boolean(truth) => {
                    xml.extend([" t=\"b\"><v>", if truth { "1" } else { "0" }, "</v></c>"])
                }
                Plain::Number(digits) => xml.extend(["><v>", digits, "</v></c>"]),
                Plain::Text(text) => {
                    ensure!(
                        text.len() <= MAX_CELL_UNITS
                            || text.encode_utf16().count() <= MAX_CELL_UNITS,
                        "cell {letters}{row} would have more than the {MAX_CELL_UNITS} characters \
                         that a cell holds; shorten it with substr(), or export to .csv"
                    );
                    *xml += " t=\"inlineStr\"><is><t xml:space=\"preserve\">";
                    push_escaped(xml, text);
                    *xml += "</t></is></c>";
                }
            }
        }
        *xml += "</row>";
        if xml.len() >= BYTES_AT_ONCE {
            self.archive.write_all(xml.as_bytes())?;
            xml.clear();
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Option<String>> {
        self.xml += "</sheetData></worksheet>";
        self.archive.write_all(self.xml.as_bytes())?;
        self.archive.finish()?;
        let count = self.long_numbers;
        Ok((count > 0).then(|| format!("Numbers of more than {MAX_DIGITS} digits are written as text ({count} of them), since a sheet would round them.")))
    }
}

fn is_too_long(number: &str) -> bool {
    let number = if number.contains('.') { number.trim_end_matches('0') } else { number };
    number.trim_start_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count()
        > MAX_DIGITS
}

/// A to Z, then AA.
fn letters(column: usize) -> String {
    let before = if column < 26 { String::new() } else { letters(column / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

/// What XML cannot hold is written `_x0001_`, so text that looks like that is escaped too.
fn push_escaped(xml: &mut String, text: &str) {
    let is_escape = |at: usize| matches!(text.as_bytes()[at..], [b'_', b'x', a, b, c, d, b'_', ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit));
    for (at, letter) in text.char_indices() {
        match letter {
            '&' => *xml += "&amp;",
            '<' => *xml += "&lt;",
            '>' => *xml += "&gt;",
            '\r' => *xml += "&#13;",
            '\t' | '\n' => xml.push(letter),
            '_' if is_escape(at) => *xml += "_x005F_",
            ..' ' | '\u{FFFE}' | '\u{FFFF}' => *xml += &format!("_x{:04X}_", u32::from(letter)),
            _ => xml.push(letter),
        }
    }
}

#[test]
fn columns_are_lettered_as_in_a_spreadsheet() {
    assert_eq!([0, 25, 26, 701, 702].map(letters), ["A", "Z", "AA", "ZZ", "AAA"]);
}
