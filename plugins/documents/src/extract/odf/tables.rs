//! Tables and sheets. A cell is saved with its text as shown.

use super::Reader;
use super::frames::is_shape;
use crate::extract::Flow;
use crate::extract::composer::Composer;
use crate::extract::sheets::cell_name;
use crate::extract::xml::Element;

#[derive(Default)]
pub struct Table {
    /// Whether it is a sheet outside the selection.
    pub is_skipped: bool,
    next_row: u32,
}

impl Reader<'_> {
    pub(super) fn start_table(&mut self, table: Element, composer: &mut Composer) -> Flow {
        if self.has_sheets {
            let (name, is_hidden) = (table.string("name"), self.is_hidden(table));
            let is_skipped = !composer.output().sheet(self.parts, &name, is_hidden)?;
            (self.table, self.lists, self.comments) =
                (Table { is_skipped, next_row: 0 }, Default::default(), 0);
            self.parts += 1;
            if is_skipped {
                return Ok(());
            }
            composer.section_if_hidden("Sheet", &name, is_hidden)?;
        }
        composer.start_table()
    }

    pub(super) fn end_table(&mut self, composer: &mut Composer) -> Flow {
        if std::mem::take(&mut self.table.is_skipped) {
            return Ok(());
        }
        composer.end_table()?;
        if self.has_sheets {
            self.catch_up(composer)?;
            composer.end_part()?;
        }
        Ok(())
    }

    /// A table in a cell, a frame or a note.
    pub(super) fn inner_table(&mut self, table: Element, composer: &mut Composer) -> Flow {
        composer.start_table()?;
        self.blocks(table, composer)?;
        composer.end_table()
    }

    pub(super) fn row(&mut self, row: Element, composer: &mut Composer) -> Flow {
        let mut column = 0_u32;
        for cell in row.children().filter(|cell| cell.name().ends_with("table-cell")) {
            let copies = cell.number("number-columns-repeated").unwrap_or(1);
            composer.start_cell(copies as usize)?;
            if !cell.child("p").exists() {
                composer.plain(&unshown(cell))?;
            } else if self.has_sheets {
                self.cell_look = self.styles.look(&cell.string("style-name"), Default::default());
            }
            for child in cell.children() {
                match child.name() {
                    "annotation" => {
                        self.comment(child, &cell_name(self.table.next_row, column), composer)?
                    }
                    name if self.has_sheets && is_shape(name) => {
                        self.postpone("", child, composer)?
                    }
                    _ => self.block(child, composer)?,
                }
            }
            (column, self.cell_look) = (column.saturating_add(copies), Default::default());
        }
        let copies = row.number("number-rows-repeated").unwrap_or(1);
        self.table.next_row = self.table.next_row.saturating_add(copies);
        composer.end_row(copies as usize)
    }
}

/// What a cell holds whose text was not saved: its value, or else its formula.
fn unshown(cell: Element) -> String {
    let (mut value, mut formula) = (None, None);
    for (name, _) in cell.raw_attributes() {
        match name.rsplit(':').next().unwrap_or_default() {
            name @ ("value" | "string-value" | "date-value" | "time-value" | "boolean-value") => {
                value = cell.get(name)
            }
            "formula" => formula = cell.get("formula"),
            _ => {}
        }
    }
    let as_typed = || {
        let formula = formula?;
        // "of:=SUM([.B2:.B3])"
        let pieces = formula[formula.find('=')?..].split('"').enumerate().map(|(index, piece)| {
            match index % 2 {
                0 => piece.replace("[.", "").replace(":.", ":").replace(['[', ']'], ""),
                _ => piece.into(),
            }
        });
        Some(Vec::from_iter(pieces).join("\""))
    };
    value.map(String::from).or_else(as_typed).unwrap_or_default()
}
