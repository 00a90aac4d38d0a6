//! XLSX, XLSB, XLS and ODS, as the cells of each sheet.

use super::input::Input;
use crate::names::cited;
use calamine::{Data, Ods, Range, Reader, SheetType, SheetVisible, Xls, XlsOptions, Xlsb, Xlsx};
use enclos_sdk::{Error, Result, anyhow, bail, ensure};
use std::io::BufReader;
use zip::ZipArchive;

/// These are held whole, and take a few times their size: shared strings, styles, an XLS file.
const MAX_HELD_BYTES: u64 = 64 << 20;
/// All the cells of an ODS file are held, but its XML is wordy.
const MAX_ODS_BYTES: u64 = 256 << 20;
const MAX_XLS_CELLS: usize = 4_000_000;
/// Real sheets shrink up to some 30 times. A small part may do so by any factor.
const MAX_RATIO: u64 = 250;
const MAX_BYTES_AT_ANY_RATIO: u64 = 16 << 20;

type Source = BufReader<Input>;

/// Is given a cell's row, column and value.
pub type Visit<'a> = &'a mut dyn FnMut(u32, u32, Data) -> Result<()>;

pub enum Workbook {
    Xlsx(Xlsx<Source>),
    Xlsb(Xlsb<Source>),
    Xls(Xls<Source>),
    Ods(Ods<Source>),
}

impl Workbook {
    pub fn open(path: &str, is_zip: bool) -> Result<Self> {
        let input = Input::open(path)?;
        let source = || BufReader::with_capacity(64 << 10, input.clone());
        if !is_zip {
            if let Err(calamine::XlsxError::Password) = Xlsx::new(source()) {
                bail!("it is protected by a password; save a copy without one");
            }
            ensure!(input.size <= MAX_HELD_BYTES, too_large("the file", MAX_HELD_BYTES));
            let mut options = XlsOptions::default();
            options.max_cells = MAX_XLS_CELLS;
            return Xls::new_with_options(source(), options).map(Self::Xls).map_err(unreadable);
        }
        let archive = ZipArchive::new(source())
            .map_err(|_| anyhow!("its ZIP archive is cut short or corrupt"))?;
        let parts = checked_parts(&archive)?;
        let has = |name: &str| parts.iter().any(|part| part.ends_with(name));
        match () {
            () if has("workbook.xml") => Xlsx::new(source()).map(Self::Xlsx).map_err(unreadable),
            () if has("workbook.bin") => Xlsb::new(source()).map(Self::Xlsb).map_err(unreadable),
            () if has("content.xml") => Ods::new(source()).map(Self::Ods).map_err(unreadable),
            () => bail!("it is a ZIP archive or an office document, but no spreadsheet"),
        }
    }

    /// The hidden ones come last.
    pub fn sheets(&self) -> Vec<String> {
        let all = match self {
            Self::Xlsx(workbook) => workbook.sheets_metadata(),
            Self::Xlsb(workbook) => workbook.sheets_metadata(),
            Self::Xls(workbook) => workbook.sheets_metadata(),
            Self::Ods(workbook) => workbook.sheets_metadata(),
        };
        let sheets = all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let (shown, hidden): (Vec<_>, Vec<_>) =
            sheets.partition(|sheet| sheet.visible == SheetVisible::Visible);
        shown.into_iter().chain(hidden).map(|sheet| sheet.name.clone()).collect()
    }

    /// Row by row. A formula gives the result that was saved with it.
    pub fn visit(&mut self, sheet: &str, visit: Visit) -> Result<()> {
        match self {
            Self::Xlsx(workbook) => {
                let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
                while let Some((cell, style)) =
                    cells.next_cell_with_style_id().map_err(unreadable)?
                {
                    let format =
                        cells.styles().get(style).and_then(|style| style.number_format.as_ref());
                    let value = padded(
                        cell.get_value().clone().into(),
                        format.map_or("", |format| &format.format_code),
                    );
                    visit(cell.get_position().0, cell.get_position().1, value)?;
                }
                Ok(())
            }
            Self::Xlsb(workbook) => {
                let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
                while let Some(cell) = cells.next_cell().map_err(unreadable)? {
                    visit(
                        cell.get_position().0,
                        cell.get_position().1,
                        cell.get_value().clone().into(),
                    )?;
                }
                Ok(())
            }
            Self::Xls(workbook) => {
                visit_range(&workbook.worksheet_range(sheet).map_err(unreadable)?, visit)
            }
            Self::Ods(workbook) => {
                visit_range(&workbook.worksheet_range(sheet).map_err(unreadable)?, visit)
            }
        }
    }
}

fn visit_range(range: &Range<Data>, visit: Visit) -> Result<()> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().try_for_each(|(row, column, value)| {
        visit(top + row as u32, left + column as u32, value.clone())
    })
}

/// A format of zeros alone makes a number a code, such as a postcode.
fn padded(value: Data, format: &str) -> Data {
    match value {
        Data::Float(number)
            if (2..32).contains(&format.len())
                && format.bytes().all(|code| code == b'0')
                && number.fract() == 0.0 =>
        {
            Data::String(format!("{number:0width$}", width = format.len()))
        }
        _ => value,
    }
}

/// The names of the parts, in lower case. No part unpacks to more than the archive says.
fn checked_parts(archive: &ZipArchive<Source>) -> Result<Vec<String>> {
    let check = |index| {
        let part = archive.by_index_data(index).map_err(unreadable)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        let most = match &*name {
            "content.xml" => MAX_ODS_BYTES,
            _ if name.contains("sharedstrings.") || name.contains("styles.") => MAX_HELD_BYTES,
            _ => u64::MAX,
        };
        ensure!(part.size() <= most, too_large(&cited(&name), most));
        ensure!(
            part.size() <= MAX_BYTES_AT_ANY_RATIO
                || part.size() / MAX_RATIO <= part.compressed_size(),
            "its part {} unpacks to more than {MAX_RATIO} times its size",
            cited(&name)
        );
        Ok(name)
    };
    (0..archive.len()).map(check).collect()
}

fn too_large(what: &str, bytes: u64) -> String {
    format!(
        "{what} takes more than {} MiB, which cannot be held in memory; save the sheet as CSV",
        bytes >> 20
    )
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    anyhow!("it cannot be read as a spreadsheet: {error}")
}
