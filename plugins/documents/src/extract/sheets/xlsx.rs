//! The XML parts of a workbook.

use super::{Grid, MAX_SHEETS, Sheet, Workbook, formula, margin_text};
use crate::extract::composer::Composer;
use crate::extract::line::{Line, Script, Style};
use crate::extract::ooxml::{MAX_KEPT, Part, comment_label};
use crate::extract::xml::{Element, Node};
use crate::extract::{Flow, symbols};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

/// The version of Excel that XlsxWriter and its ports pass for. A 0 that others save is a result.
const LIBRARY_VERSION: &str = "124519";
/// Excel's own limit.
const MAX_FORMULA: usize = 8192;
const MAX_SHARED_FORMULAS: usize = 2000;

pub fn workbook(main: &Part) -> Flow<Workbook> {
    let mut workbook = Workbook::default();
    main.package.walk(&main.name, &["sheets", "definedNames"], &mut |node| {
        let Node::Whole(element) = node else { return Ok(()) };
        match element.name() {
            "workbookPr" => workbook.formats.is_1904 = element.is_true("date1904"),
            "calcPr" => {
                workbook.is_uncalculated = element.is_true("fullCalcOnLoad")
                    && element.string("calcId") == LIBRARY_VERSION;
            }
            "sheet" if workbook.sheets.len() < MAX_SHEETS => workbook.sheets.push(Sheet {
                name: unescaped(element.string("name")).into(),
                is_hidden: !matches!(&*element.string("state"), "" | "visible"),
                link: element.get_prefixed("id").unwrap_or_default().into(),
            }),
            _ => {}
        }
        Ok(())
    })?;
    Ok(workbook)
}

/// Loads what cells refer to: number formats and shared texts.
pub fn texts(main: &Part, workbook: &mut Workbook) -> Flow {
    if let Some(part) = main.linked_or_beside("styles", "styles.xml") {
        let (formats, mut is_for_cells) = (&mut workbook.formats, false);
        let lists = ["numFmts", "cellXfs", "cellStyleXfs", "cellStyles", "dxfs", "fonts"];
        main.package.walk(&part, &lists, &mut |node| {
            match node {
                Node::Open(list) => is_for_cells = list.name() == "cellXfs",
                Node::Whole(entry) => match (entry.name(), entry.number("numFmtId").unwrap_or(0)) {
                    ("numFmt", id) => formats.define(id, &entry.string("formatCode")),
                    ("xf", id) if is_for_cells => {
                        formats.add_style(id, entry.number("fontId").unwrap_or(0))
                    }
                    ("font", _) => {
                        let (name, script, is_struck) = font(entry);
                        formats.add_font(&name, script, is_struck);
                    }
                    _ => {}
                },
                Node::Close(_) => {}
            }
            Ok(())
        })?;
    }
    let Some(part) = main.linked_or_beside("sharedStrings", "sharedStrings.xml") else {
        return Ok(());
    };
    main.package.walk(&part, &[], &mut |node| match node {
        Node::Whole(item) if item.name() == "si" => workbook.strings.push(&rich_text(item)),
        _ => Ok(()),
    })
}

pub fn sheet(part: &Part, workbook: &Workbook, composer: &mut Composer) -> Flow {
    let mut cells = Cells { workbook, grid: Grid::default(), next_row: 0, shared: BTreeMap::new() };
    let lists = ["sheetData", "mergeCells", "hyperlinks", "dataValidations", "extLst"];
    part.package.walk(&part.name, &lists, &mut |node| match node {
        Node::Open(data) if data.name() == "sheetData" => composer.start_table(),
        Node::Close("sheetData") => composer.end_table(),
        Node::Whole(row) if row.name() == "row" => cells.row(row, composer),
        Node::Whole(margins) if margins.name() == "headerFooter" => {
            let mut seen = BTreeSet::new();
            margins
                .children()
                .filter(|margin| seen.insert(margin.text().into_owned()))
                .try_for_each(|margin| {
                    let label = if margin.name().ends_with("Header") { "Header" } else { "Footer" };
                    margin_text(label, &unescaped(margin.text()), composer)
                })
        }
        _ => Ok(()),
    })?;
    composer.finish()
}

struct Cells<'w> {
    workbook: &'w Workbook,
    grid: Grid,
    /// Rows and cells need not say where they are.
    next_row: u32,
    /// The formulas without a result that later cells copy, each with its place.
    shared: BTreeMap<usize, (String, u32, u32)>,
}

impl Cells<'_> {
    fn row(&mut self, cells: Element, composer: &mut Composer) -> Flow {
        let row = cells.number::<u32>("r").map_or(self.next_row, |number| number.saturating_sub(1));
        self.next_row = row.saturating_add(1);
        let mut next_column = 0;
        for cell in cells.all("c") {
            let (mut column, mut kind, mut style) = (next_column, Cow::Borrowed(""), 0);
            for (name, value) in cell.raw_attributes() {
                match name {
                    "r" => column = formula::place(&value).map_or(column, |(_, column)| column),
                    "t" => kind = value,
                    "s" => style = value.parse().unwrap_or(0),
                    _ => {}
                }
            }
            next_column = column + 1;
            let (workbook, value) = (self.workbook, cell.child("v").text());
            // Libraries that cannot calculate save nothing as a formula's result, or 0.
            let has_result = match &*value {
                "" => kind == "inlineStr" || kind == "str" && cell.child("v").exists(),
                "0" => !workbook.is_uncalculated || !matches!(&*kind, "" | "n"),
                _ => true,
            };
            let formula =
                if has_result { None } else { self.formula(cell.child("f"), row, column) };
            let text = match (formula, &*kind) {
                (Some(formula), _) => formula.into(),
                (_, "inlineStr") if cell.child("is").exists() => rich_text(cell.child("is")),
                _ if value.is_empty() => continue,
                (_, "s") => workbook.strings.get(value.trim().parse().unwrap_or(usize::MAX)).into(),
                (_, "b") => super::truth(matches!(value.trim(), "1" | "true").into()).into(),
                (_, "d") => value.trim_end_matches("T00:00:00").replace('T', " ").into(),
                (_, "" | "n") => match value.trim().parse() {
                    Ok(number) => workbook.formats.show(number, style).into(),
                    Err(_) => value,
                },
                _ => unescaped(value),
            };
            self.grid.cell(row, column, &workbook.formats.in_font(text, style), composer)?;
        }
        Ok(())
    }

    fn formula(&mut self, formula: Element, row: u32, column: u32) -> Option<String> {
        let (text, group) = (formula.text(), formula.number("si"));
        if text.is_empty() {
            let Some((model, top, left)) = self.shared.get(&group?) else {
                return Some("[Formula without a result]".into());
            };
            let (rows, columns) =
                (row.wrapping_sub(*top) as i32, column.wrapping_sub(*left) as i32);
            return Some(formula::shifted(model, rows, columns));
        }
        let text = format!("={}", text.trim_start_matches('=').replace("_xlfn.", ""));
        if self.shared.len() < MAX_SHARED_FORMULAS && text.len() <= MAX_FORMULA {
            self.shared.extend(group.map(|group| (group, (text.clone(), row, column))));
        }
        Some(text)
    }
}

/// Gives each note's cell, author and text.
pub fn comments(sheet: &Part, visit: &mut dyn FnMut(&str, &str, &str) -> Flow) -> Flow {
    let list = sheet.tree_of("comments")?;
    let authors = Vec::from_iter(list.root().child("authors").children().map(Element::text));
    list.root().child("commentList").all("comment").try_for_each(|comment| {
        let author = comment.number::<usize>("authorId").and_then(|id| authors.get(id));
        visit(
            &comment.string("ref"),
            author.map_or("", |name| name),
            &rich_text(comment.child("text")),
        )
    })
}

/// Writes the comments that can be replied to, and gives their cells.
pub fn threads(main: &Part, sheet: &Part, composer: &mut Composer) -> Flow<BTreeSet<String>> {
    let (mut cells, mut people) = (BTreeSet::new(), BTreeMap::<String, String>::new());
    if sheet.linked("threadedComment").next().is_some() {
        let list = main.tree_of("person")?;
        people.extend(
            list.root().children().map(|p| (p.string("id").into(), p.string("displayName").into())),
        );
    }
    sheet.each_of("threadedComment", &mut |comment| {
        let noun = if comment.get("parentId").is_some() { "Reply" } else { "Comment" };
        let (cell, author) = (comment.string("ref"), people.get(&*comment.string("personId")));
        let label = comment_label(noun, &cell, author.map_or("", |name| name));
        if cells.len() < MAX_KEPT {
            cells.insert(cell.into());
        }
        match comment.child("text") {
            text if text.exists() => composer.paragraph(&format!("{label} {}", text.text())),
            _ => Ok(()),
        }
    })?;
    Ok(cells)
}

/// The text of a string item, without the readings of its Japanese.
fn rich_text(item: Element) -> Cow<str> {
    if !item.child("r").exists() {
        return unescaped(item.child("t").text());
    }
    let mut line = Line::default();
    line.push(&unescaped(item.child("t").text()), Style::default());
    for run in item.all("r") {
        let (name, script, is_struck) = font(run.child("rPr"));
        let look = (symbols::Font::named(&name), Style { script, is_struck, is_hidden: false });
        super::add_run(&mut line, &unescaped(run.child("t").text()), look);
    }
    line.text().to_owned().into()
}

/// Its name, its script, and whether it is struck through.
fn font(font: Element) -> (Cow<str>, Script, bool) {
    let script = match &*font.child("vertAlign").string("val") {
        "superscript" => Script::Super,
        "subscript" => Script::Sub,
        _ => Script::Normal,
    };
    let strike = font.child("strike");
    let is_struck = strike.exists() && !matches!(&*strike.string("val"), "0" | "false");
    (font.child("name").or(font.child("rFont")).string("val"), script, is_struck)
}

/// Excel writes a character that XML cannot hold as `_x000D_`.
fn unescaped(text: Cow<str>) -> Cow<str> {
    if !text.contains("_x") {
        return text;
    }
    let (mut units, mut rest) = (Vec::new(), &*text);
    while let Some((before, after)) = rest.split_once("_x") {
        let code =
            after.get(..5).and_then(|code| u16::from_str_radix(code.strip_suffix('_')?, 16).ok());
        units.extend(before.encode_utf16());
        match code {
            Some(0x0D) if after[5..].starts_with('\n') => {}
            Some(code) => units.push(code),
            None => units.extend("_x".encode_utf16()),
        }
        rest = &after[if code.is_some() { 5 } else { 0 }..];
    }
    (String::from_utf16_lossy(&units) + rest).into()
}
