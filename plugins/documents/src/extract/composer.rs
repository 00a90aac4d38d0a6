//! Lays out headings, paragraphs, lists and tables the same way for every format, like Markdown.

use super::line::{Line, Style};
use super::table::Table;
use super::{Error, Flow, Output, Role};
use enclos_sdk::paths;

pub const BULLET: &str = "-";
const IMAGE: &str = "[Image]";

/// A paragraph or a row is held whole. A few bytes of a file can repeat a cell without end.
const MAX_LINE: usize = 8 << 20;
const MAX_INDENT: usize = 8;
/// Tables further inside one another are read as the text of their cell.
const MAX_TABLES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Paragraph,
    Item,
    Row,
}

pub struct Composer<'o, 's> {
    output: &'o mut Output<'s>,
    /// The paragraph or cell so far.
    line: Line,
    /// How text is formatted from now on.
    pub style: Style,
    /// What the next paragraph with any text is.
    marker: Marker,
    previous: Option<Block>,
    /// The open tables, from the outermost in, and how many more there are.
    tables: Vec<(Table, Option<Inner>)>,
    excess_tables: usize,
    /// Tables from within the row's cells, which follow it so that both keep their columns.
    below: String,
}

#[derive(Default)]
struct Marker {
    heading: Option<usize>,
    /// A slide's title is a heading that shows no level.
    is_title: bool,
    /// Where the heading starts in its cell.
    start: usize,
    depth: usize,
    label: String,
}

/// A table in a cell. Only its end tells whether it holds data or merely places text.
#[derive(Default)]
struct Inner {
    /// The text of the cell around it.
    around: Line,
    rows: String,
    words: String,
    /// The rows with more than one filled cell.
    wide_rows: usize,
}

impl<'o, 's> Composer<'o, 's> {
    pub fn new(output: &'o mut Output<'s>) -> Self {
        Self {
            output,
            line: Line::default(),
            style: Style::default(),
            marker: Marker::default(),
            previous: None,
            tables: Vec::new(),
            excess_tables: 0,
            below: String::new(),
        }
    }

    pub fn output(&mut self) -> &mut Output<'s> {
        self.output
    }

    pub fn text(&mut self, text: &str) -> Flow {
        fits(self.line.len() + text.len())?;
        self.line.push(text, self.style);
        Ok(())
    }

    /// Adds text that the formatting around it does not apply to.
    pub fn plain(&mut self, text: &str) -> Flow {
        fits(self.line.len() + text.len())?;
        self.line.push(text, Style::default());
        Ok(())
    }

    /// Marks the place of something that cannot be rendered.
    pub fn gap(&mut self, what: &str) -> Flow {
        self.plain(&format!("[{what}]"))
    }

    pub fn image(&mut self, description: &str) -> Flow {
        match Vec::from_iter(description.split_whitespace()).join(" ").as_str() {
            "" => self.plain(IMAGE),
            description => self.gap(&format!("Image: {description}")),
        }
    }

    /// Like [`text`](Self::text), for markup in which any run of white space is one space.
    pub fn words(&mut self, text: &str) -> Flow {
        for (index, word) in text.split([' ', '\t', '\n', '\r', '\x0C']).enumerate() {
            if index > 0 {
                self.space();
            }
            self.text(word)?;
        }
        Ok(())
    }

    pub fn space(&mut self) {
        self.line.space();
    }

    pub fn heading(&mut self, level: usize) {
        self.marker.heading = Some(level.clamp(1, 9));
        self.marker.start = self.line.text().len();
    }

    pub fn title(&mut self) {
        self.heading(1);
        self.marker.is_title = true;
    }

    /// `depth` is 0 for the outermost list. `label` is a number, or [`BULLET`].
    pub fn item(&mut self, depth: usize, label: &str) {
        if !self.is_in_cell() {
            (self.marker.depth, self.marker.label) = (depth.min(MAX_INDENT), label.into());
        } else if label != BULLET && self.line.len() < MAX_LINE {
            self.line.push(label, Style::default());
            self.space();
        }
    }

    /// Forgets the marker of a heading or an item that turned out empty.
    pub fn unmark(&mut self) {
        self.marker = Marker::default();
    }

    /// Ends a paragraph that shows its number even if it has no text.
    pub fn end_item(&mut self) -> Flow {
        if self.marker.label != BULLET && self.line.text().trim().is_empty() {
            let number = std::mem::take(&mut self.marker.label);
            self.plain(&number)?;
        }
        self.end_paragraph()?;
        self.unmark();
        Ok(())
    }

    /// Writes a paragraph of ours or of plain text, such as a comment.
    pub fn paragraph(&mut self, text: &str) -> Flow {
        self.end_paragraph()?;
        self.plain(text)?;
        self.end_paragraph()
    }

    pub fn end_paragraph(&mut self) -> Flow {
        if self.is_in_cell() {
            let title = self.line.text().get(self.marker.start..).unwrap_or_default().trim();
            if let Some(level) = self.marker.heading.take_if(|_| !title.is_empty()) {
                self.output.heading(level, title)?;
            }
            self.space();
            return Ok(());
        }
        let text = self.line.text().trim_start_matches('\n').trim_end();
        if text.is_empty() {
            self.line.clear();
            return Ok(());
        }
        let Marker { heading, is_title, depth, label, .. } = std::mem::take(&mut self.marker);
        let label = if heading.is_some() && label == BULLET { "" } else { &label };
        let space = if label.is_empty() { "" } else { " " };
        let (block, role, start) = match heading {
            Some(_) if is_title => (Block::Paragraph, Role::Heading, String::new()),
            Some(level) => (Block::Paragraph, Role::Heading, "#".repeat(level.min(6)) + " "),
            None if !label.is_empty() => (Block::Item, Role::Text, "  ".repeat(depth)),
            None if text == IMAGE => (Block::Paragraph, Role::Label, String::new()),
            None => (Block::Paragraph, Role::Text, String::new()),
        };
        let line = [&start, label, space, text, "\n"].concat();
        self.line.clear();
        self.separate(block)?;
        if let Some(level) = heading {
            self.output.heading(level, line[start.len()..].trim())?;
        }
        self.output.write_as(role, &line)
    }

    /// Starts a slide or a sheet, which searches then give as the place of a passage.
    pub fn section(&mut self, kind: &str, name: &str) -> Flow {
        self.section_if_hidden(kind, name, false)
    }

    pub fn section_if_hidden(&mut self, kind: &str, name: &str, is_hidden: bool) -> Flow {
        self.end_paragraph()?;
        self.output.set_in_section(false);
        self.output.set_place(format!("{} {name}", kind.to_lowercase()));
        let remark = if is_hidden { " (hidden)" } else { "" };
        self.label(&format!("[{kind} {}]{remark}", paths::escape_controls(name)))
    }

    /// Writes a line of ours that says what follows.
    pub fn label(&mut self, label: &str) -> Flow {
        if self.is_in_cell() {
            return self.paragraph(label);
        }
        self.end_paragraph()?;
        let gap = if self.previous.take().is_some() { "\n" } else { "" };
        self.output.write_as(Role::Label, &[gap, label, "\n"].concat())
    }

    /// Ends a part, with the blank line that [`section`](Self::section) puts between two.
    pub fn end_part(&mut self) -> Flow {
        self.previous = None;
        self.output.write_as(Role::Label, "\n")
    }

    /// Lets another reader write a block of text here. In a cell, that comes before the row.
    pub fn insert(&mut self, write: &mut dyn FnMut(&mut Output) -> Flow) -> Flow {
        self.end_paragraph()?;
        self.separate(Block::Paragraph)?;
        write(self.output)
    }

    /// Starts the paragraph with a label, which must not pass for the text of a cell.
    pub fn prefix(&mut self, label: &str) -> Flow {
        if !self.is_in_cell() {
            return self.plain(&[label, " "].concat());
        }
        self.separate(Block::Row)?;
        self.output.write(&[label, "\n"].concat())
    }

    pub fn is_in_cell(&self) -> bool {
        self.tables.last().is_some_and(|(table, inner)| table.cell.is_some() || inner.is_some())
    }

    pub fn open_tables(&self) -> usize {
        self.tables.len() + self.excess_tables
    }

    fn table(&mut self) -> Option<&mut Table> {
        self.tables.last_mut().filter(|_| self.excess_tables == 0).map(|(table, _)| table)
    }

    pub fn start_table(&mut self) -> Flow {
        self.end_paragraph()?;
        if self.tables.len() == MAX_TABLES {
            self.excess_tables += 1;
        } else if self.is_in_cell() {
            let inner = Inner { around: std::mem::take(&mut self.line), ..Inner::default() };
            self.tables.push((Table::default(), Some(inner)));
        } else {
            self.previous = self.previous.map(|_| Block::Paragraph);
            self.tables.push((Table::default(), None));
        }
        Ok(())
    }

    pub fn end_table(&mut self) -> Flow {
        self.end_row(1)?;
        if self.excess_tables > 0 {
            self.excess_tables -= 1;
        } else if let Some((_, Some(inner))) = self.tables.pop() {
            self.line = inner.around;
            if inner.wide_rows < 2 {
                return self.plain(&inner.words);
            }
            self.below.extend([&inner.rows, "\n"]);
            fits(self.below.len())?;
            self.plain("[Table below] ")?;
        }
        Ok(())
    }

    /// Ends a row below which no cell reaches.
    pub fn end_row_group(&mut self) -> Flow {
        self.end_row(1)?;
        self.table().into_iter().for_each(Table::end_row_group);
        Ok(())
    }

    /// Starts a cell that stands for `copies` equal ones. It ends at the next cell or row.
    pub fn start_cell(&mut self, copies: usize) -> Flow {
        self.end_cell()?;
        if let Some(table) = self.table() {
            table.start_cell(copies);
        }
        Ok(())
    }

    /// Makes the open cell cover several columns.
    pub fn span(&mut self, columns: usize) {
        if let Some(Table { cell: Some(cell), .. }) = self.table() {
            cell.columns = columns.max(1);
        }
    }

    /// Makes the open cell cover several rows, which then leave its columns out.
    pub fn span_rows(&mut self, rows: usize) {
        if let Some(Table { cell: Some(cell), .. }) = self.table() {
            cell.rows = rows;
        }
    }

    pub fn end_row(&mut self, copies: usize) -> Flow {
        self.end_cell()?;
        let Some((row, filled @ 1..)) = self.table().map(Table::end_row) else { return Ok(()) };
        if let Some((_, Some(inner))) = self.tables.last_mut() {
            fits(row.len().saturating_mul(copies).saturating_add(inner.rows.len()))?;
            inner.rows += &row.repeat(copies);
            inner.wide_rows += if filled > 1 { copies } else { 0 };
            return Ok(());
        }
        // What is not shown must not cost time that no limit on the text would end.
        for _ in 0..if self.output.is_showing() { copies } else { 1 } {
            self.separate(Block::Row)?;
            self.output.write(&row)?;
        }
        match std::mem::take(&mut self.below) {
            below if below.is_empty() => Ok(()),
            below => self.output.write(&["\n", &below].concat()),
        }
    }

    /// Counts a row that has no cells of its own.
    pub fn end_empty_row(&mut self) {
        self.table().into_iter().for_each(Table::end_empty_row);
    }

    /// Writes what a document leaves open at its end.
    pub fn finish(&mut self) -> Flow {
        self.finish_to(0)
    }

    /// The same, but for so many outer tables.
    pub fn finish_to(&mut self, open_tables: usize) -> Flow {
        while self.open_tables() > open_tables {
            self.end_table()?;
        }
        self.end_paragraph()
    }

    fn end_cell(&mut self) -> Flow {
        self.end_paragraph()?;
        let (Some((table, inner)), 0) = (self.tables.last_mut(), self.excess_tables) else {
            return Ok(());
        };
        let (text, is_cell) = (self.line.text().trim(), table.cell.is_some());
        table.end_cell(text)?;
        match inner {
            _ if text.is_empty() => {}
            Some(inner) if is_cell => inner.words.extend([text, " "]),
            // A caption.
            Some(inner) => {
                fits(inner.around.len())?;
                inner.around.push(&[text, " "].concat(), Style::default());
            }
            None => {}
        }
        self.line.clear();
        if is_cell {
            self.unmark();
        }
        Ok(())
    }

    fn separate(&mut self, block: Block) -> Flow {
        let previous = self.previous.replace(block);
        if previous.is_some_and(|previous| previous != block || block == Block::Paragraph) {
            self.output.write("\n")?;
        }
        Ok(())
    }
}

/// A bullet that says something, as a ticked box does, is kept.
pub fn bullet(drawn: &str) -> String {
    let is_telling = |c: char| "☐☑☒✓✔✗✘".contains(c);
    let is_words = drawn.chars().filter(|c| c.is_alphabetic()).count() > 1;
    if is_words || drawn.contains(is_telling) { drawn.trim().into() } else { BULLET.into() }
}

pub(super) fn fits(length: usize) -> Flow {
    if length > MAX_LINE {
        let why = format!("one paragraph or row is over {} MiB", MAX_LINE >> 20);
        return Err(Error::TooLarge(why).into());
    }
    Ok(())
}
