//! Excel 2003's workbook in one XML file, which many programs still export under the name XLS.

use super::{Format, Grid, cell_name, comment};
use crate::extract::composer::Composer;
use crate::extract::ooxml::MAX_KEPT;
use crate::extract::xml::{self, Element, Node};
use crate::extract::{Flow, Output};
use enclos_text::Clock;
use std::collections::BTreeMap;

pub fn is_workbook(head: &[u8]) -> bool {
    let has = |text: &str| memchr::memmem::find(head, text.as_bytes()).is_some();
    has("Workbook") && has("\"urn:schemas-microsoft-com:office:spreadsheet\"")
}

#[derive(Default)]
struct Sheet {
    grid: Grid,
    next_row: u32,
    /// Each with its cell and its author.
    comments: Vec<[String; 3]>,
}

pub fn extract(text: &str, output: &mut Output) -> Flow {
    let mut clock = Clock::new(output.deadline());
    let composer = &mut Composer::new(output);
    let (mut formats, mut sheets, mut sheet) = (BTreeMap::new(), 0, None);
    let containers: &[&str] = &["Styles", "Worksheet", "Table"];
    let mut visit = |node: Node| {
        match node {
            Node::Whole(style) if style.name() == "Style" && formats.len() < MAX_KEPT => {
                let code = style.child("NumberFormat").string("Format");
                formats.insert(style.string("ID").into(), Format::parse(named_format(&code)));
            }
            Node::Open(start) if start.name() == "Worksheet" => {
                let name = start.string("Name");
                sheet = composer.output().sheet(sheets, &name, false)?.then(Sheet::default);
                sheets += 1;
                if sheet.is_some() {
                    composer.section("Sheet", &name)?;
                    composer.start_table()?;
                }
            }
            Node::Whole(row) if row.name() == "Row" => {
                sheet.iter_mut().try_for_each(|sheet| sheet.row(row, &formats, composer))?;
            }
            Node::Close("Worksheet") => {
                let Some(Sheet { comments, .. }) = sheet.take() else { return Ok(()) };
                composer.finish()?;
                for [cell, author, text] in comments {
                    comment(&cell, &author, &text, composer)?;
                }
                composer.end_part()?;
            }
            _ => {}
        }
        Ok(())
    };
    xml::stream(&mut text.as_bytes(), "its XML", Some(containers), &mut clock, &mut visit).map(drop)
}

fn named_format(code: &str) -> &str {
    match code {
        "Percent" => "0%",
        "Currency" | "Euro Currency" | "Fixed" | "Standard" | "Scientific" | "General Number" => "",
        _ if code.ends_with(" Time") => "h",
        _ if code.contains('/') && !code.contains(['0', '#', '?']) => "",
        _ => code,
    }
}

impl Sheet {
    fn row(
        &mut self,
        cells: Element,
        formats: &BTreeMap<String, Format>,
        composer: &mut Composer,
    ) -> Flow {
        let index = |element: Element, next| {
            element.number::<u32>("Index").map_or(next, |n| n.saturating_sub(1))
        };
        let (row, mut next_column) = (index(cells, self.next_row), 0);
        self.next_row = row.saturating_add(1);
        for cell in cells.all("Cell") {
            let (column, data) = (index(cell, next_column), cell.child("Data"));
            next_column =
                column.saturating_add(cell.number("MergeAcross").unwrap_or(0)).saturating_add(1);
            let (value, format) = (data.text(), formats.get(&*cell.string("StyleID")));
            let text = match (&*data.string("Type"), value.trim().parse()) {
                _ if !data.exists() => cell.string("Formula"),
                ("Number", Ok(number)) => {
                    format.unwrap_or(&Format::default()).show(number, false).into()
                }
                ("Boolean", _) => super::truth((value == "1").into()).into(),
                ("DateTime", _) => {
                    let moment = value.trim_end_matches(".000").trim_start_matches("1899-12-31T");
                    moment.trim_end_matches("T00:00:00").replace('T', " ").into()
                }
                _ => value,
            };
            self.grid.cell(row, column, &text, composer)?;
            for note in cell.all("Comment").take(MAX_KEPT - self.comments.len()) {
                self.comments.push([
                    cell_name(row, column),
                    note.string("Author").into(),
                    note.text().into(),
                ]);
            }
        }
        Ok(())
    }
}
