//! Lays out headings, paragraphs, lists and tables the same way for every format, like Markdown.

pub use super::line::joins_numbers;
use super::line::{Line, Script, Style};
use super::{Error, Flow, Output, Role};
use enclos_sdk::paths;

pub const BULLET: &str = "-";
const IMAGE: &str = "[Image]";

/// A paragraph or a row is held whole. A few bytes of a file can repeat a cell without end.
const MAX_LINE: usize = 8 << 20;
const MAX_INDENT: usize = 8;
/// Only in so many columns can a cell reach down into later rows.
const MAX_SPANNED_COLUMNS: usize = 1000;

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
    /// The same for the next text alone.
    next_script: Option<Script>,
    /// What the next paragraph with any text is.
    marker: Marker,
    previous: Option<Block>,
    /// A table inside a cell is flattened into it.
    open_tables: usize,
    cell: Option<Cell>,
    row: String,
    /// Empty cells, which are written only if a filled one follows.
    blanks: usize,
    column: usize,
    /// For each column, how many rows from this one on a cell above covers.
    covered: Vec<usize>,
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

#[derive(Clone, Copy)]
struct Cell {
    copies: usize,
    columns: usize,
    rows: usize,
}

impl<'o, 's> Composer<'o, 's> {
    pub fn new(output: &'o mut Output<'s>) -> Self {
        Self {
            output,
            line: Line::default(),
            style: Style::default(),
            next_script: None,
            marker: Marker::default(),
            previous: None,
            open_tables: 0,
            cell: None,
            row: String::new(),
            blanks: 0,
            column: 0,
            covered: Vec::new(),
        }
    }

    pub fn output(&mut self) -> &mut Output<'s> {
        self.output
    }

    pub fn text(&mut self, text: &str) -> Flow {
        fits(self.line.len() + text.len())?;
        let script = self.next_script.take().unwrap_or(self.style.script);
        self.line.push(text, Style { script, ..self.style });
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

    pub fn superscript(&mut self) {
        self.next_script = Some(Script::Super);
    }

    pub fn subscript(&mut self) {
        self.next_script = Some(Script::Sub);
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
        if self.cell.is_none() {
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
        self.next_script = None;
        if self.cell.is_some() {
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
        if self.cell.is_some() {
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

    pub fn is_in_cell(&self) -> bool {
        self.cell.is_some()
    }

    pub fn start_table(&mut self) -> Flow {
        self.end_paragraph()?;
        self.open_tables += 1;
        if self.open_tables == 1 {
            self.previous = self.previous.map(|_| Block::Paragraph);
        }
        Ok(())
    }

    pub fn end_table(&mut self) -> Flow {
        self.end_row_group()?;
        self.open_tables = self.open_tables.saturating_sub(1);
        Ok(())
    }

    /// Ends a row below which no cell reaches.
    pub fn end_row_group(&mut self) -> Flow {
        self.end_row(1)?;
        if self.open_tables == 1 {
            self.covered.clear();
        }
        Ok(())
    }

    /// Starts a cell that stands for `copies` equal ones. It ends at the next cell or row.
    pub fn start_cell(&mut self, copies: usize) -> Flow {
        self.end_paragraph()?;
        if self.open_tables == 1 {
            self.end_cell()?;
            while self.covered.get(self.column).is_some_and(|rows| *rows > 0) {
                (self.column, self.blanks) = (self.column + 1, self.blanks + 1);
            }
            self.cell = Some(Cell { copies, columns: 1, rows: 1 });
        }
        Ok(())
    }

    /// Makes the open cell cover several columns.
    pub fn span(&mut self, columns: usize) {
        if let (1, Some(cell)) = (self.open_tables, &mut self.cell) {
            cell.columns = columns.max(1);
        }
    }

    /// Makes the open cell cover several rows, which then leave its columns out.
    pub fn span_rows(&mut self, rows: usize) {
        if let (1, Some(cell)) = (self.open_tables, &mut self.cell) {
            cell.rows = rows;
        }
    }

    pub fn end_row(&mut self, copies: usize) -> Flow {
        self.end_paragraph()?;
        if self.open_tables != 1 {
            return Ok(());
        }
        self.end_cell()?;
        if self.column > 0 {
            self.pass_row();
        }
        (self.blanks, self.column) = (0, 0);
        if self.row.is_empty() {
            return Ok(());
        }
        let mut row = std::mem::take(&mut self.row);
        row += "|\n";
        // What is not shown must not cost time that no limit on the text would end.
        for _ in 0..if self.output.is_showing() { copies } else { 1 } {
            self.separate(Block::Row)?;
            self.output.write(&row)?;
        }
        row.clear();
        self.row = row;
        Ok(())
    }

    /// Counts a row that has no cells of its own.
    pub fn end_empty_row(&mut self) {
        if self.open_tables == 1 && self.cell.is_none() && self.column == 0 {
            self.pass_row();
        }
    }

    fn pass_row(&mut self) {
        self.covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
    }

    /// Writes what a document leaves open at its end.
    pub fn finish(&mut self) -> Flow {
        self.open_tables = self.open_tables.min(1);
        self.end_table()?;
        self.end_paragraph()
    }

    fn end_cell(&mut self) -> Flow {
        let Some(Cell { copies, columns, rows }) = self.cell.take() else { return Ok(()) };
        let width = copies.saturating_mul(columns);
        let end = self.column.saturating_add(width);
        if rows > 1 && end <= MAX_SPANNED_COLUMNS {
            self.covered.resize(self.covered.len().max(end), 0);
            self.covered[self.column..end].fill(rows);
        }
        self.column = end;
        let text = self.line.text().trim();
        if text.is_empty() {
            self.blanks = self.blanks.saturating_add(width);
        } else {
            let escaped = memchr::memchr3(b'|', b'\n', b'\r', text.as_bytes())
                .map(|_| text.replace('|', "\\|").replace("\r\n", " ").replace(['\n', '\r'], " "));
            let text = escaped.as_deref().unwrap_or(text);
            let added = (text.len() + 3).saturating_mul(copies).max(self.blanks.saturating_mul(2));
            fits(self.row.len().saturating_add(added))?;
            self.row.extend(std::iter::repeat_n("| ", self.blanks));
            (0..copies).for_each(|_| self.row.extend(["| ", text, " "]));
            self.blanks = columns - 1;
        }
        self.line.clear();
        self.unmark();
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

fn fits(length: usize) -> Flow {
    if length > MAX_LINE {
        let why = format!("one paragraph or row is over {} MiB", MAX_LINE >> 20);
        return Err(Error::TooLarge(why).into());
    }
    Ok(())
}
