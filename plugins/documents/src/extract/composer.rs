//! Lays out headings, paragraphs, lists and tables the same way for every format, like Markdown.

use super::{Error, Flow, Output, Role};

/// A paragraph or a row is held whole. A few bytes of a file can repeat a cell without end.
const MAX_LINE: usize = 8 << 20;
const MAX_INDENT: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Paragraph,
    Item,
    Row,
}

pub struct Composer<'o, 's> {
    output: &'o mut Output<'s>,
    /// The paragraph or cell so far.
    text: String,
    /// What the next paragraph with any text starts with.
    marker: String,
    previous: Option<Block>,
    /// Whether the next text starts a superscript.
    raised: bool,
    /// A table inside a cell is flattened into it.
    open_tables: usize,
    cell: Option<Cell>,
    row: String,
    /// Empty cells, which are written only if a filled one follows.
    blanks: usize,
}

#[derive(Clone, Copy)]
struct Cell {
    copies: usize,
    span: usize,
}

impl<'o, 's> Composer<'o, 's> {
    pub fn new(output: &'o mut Output<'s>) -> Self {
        Self {
            output,
            text: String::new(),
            marker: String::new(),
            previous: None,
            raised: false,
            open_tables: 0,
            cell: None,
            row: String::new(),
            blanks: 0,
        }
    }

    pub fn text(&mut self, text: &str) -> Flow {
        fits(self.text.len() + text.len())?;
        if std::mem::take(&mut self.raised) && joins_numbers(&self.text, text) {
            self.text.push('^');
        }
        self.text += text;
        Ok(())
    }

    pub fn superscript(&mut self) {
        self.raised = true;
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
        if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
            self.text.push(' ');
        }
    }

    pub fn heading(&mut self, level: usize) {
        self.marker = "#".repeat(level.clamp(1, 6)) + " ";
    }

    /// `depth` is 0 for the outermost list. A numbered heading stays a heading.
    pub fn item(&mut self, depth: usize, bullet: &str) {
        if !self.marker.starts_with('#') {
            self.marker = "  ".repeat(depth.min(MAX_INDENT)) + bullet + " ";
        }
    }

    /// Forgets the marker of a heading or an item that turned out empty.
    pub fn unmark(&mut self) {
        self.marker.clear();
    }

    pub fn end_paragraph(&mut self) -> Flow {
        self.raised = false;
        if self.cell.is_some() {
            self.space();
            return Ok(());
        }
        let text = std::mem::take(&mut self.text);
        let text = text.trim_start_matches('\n').trim_end();
        if text.is_empty() {
            return Ok(());
        }
        let marker = std::mem::take(&mut self.marker);
        let is_item = !marker.is_empty() && !marker.starts_with('#');
        self.write(if is_item { Block::Item } else { Block::Paragraph }, &(marker + text + "\n"))
    }

    /// Starts a slide or a sheet, which searches then give as the place of a passage.
    pub fn section(&mut self, kind: &str, name: &str) -> Flow {
        self.end_paragraph()?;
        let gap = if self.previous.take().is_some() { "\n" } else { "" };
        self.output.set_place(format!("{} {name}", kind.to_lowercase()));
        self.output.write_as(Role::Label, &format!("{gap}[{kind} {name}]\n"))
    }

    /// Ends a part, with the blank line that [`section`](Self::section) puts between two.
    pub fn end_part(self) -> Flow {
        self.output.write_as(Role::Label, "\n")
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
        self.end_row(1)?;
        self.open_tables = self.open_tables.saturating_sub(1);
        Ok(())
    }

    /// Starts a cell that stands for `copies` equal ones. It ends at the next cell or row.
    pub fn start_cell(&mut self, copies: usize) -> Flow {
        self.end_paragraph()?;
        if self.open_tables == 1 {
            self.end_cell()?;
            self.cell = Some(Cell { copies, span: 1 });
        }
        Ok(())
    }

    /// Makes the open cell cover several columns.
    pub fn span(&mut self, columns: usize) {
        if let (1, Some(cell)) = (self.open_tables, &mut self.cell) {
            cell.span = columns.max(1);
        }
    }

    pub fn end_row(&mut self, copies: usize) -> Flow {
        if self.open_tables != 1 {
            return self.end_paragraph();
        }
        self.end_cell()?;
        self.blanks = 0;
        if self.row.is_empty() {
            return Ok(());
        }
        let row = std::mem::take(&mut self.row) + "|\n";
        (0..copies).try_for_each(|_| self.write(Block::Row, &row))
    }

    /// Writes what a document leaves open at its end.
    pub fn finish(&mut self) -> Flow {
        self.open_tables = self.open_tables.min(1);
        self.end_table()?;
        self.end_paragraph()
    }

    fn end_cell(&mut self) -> Flow {
        let Some(Cell { copies, span }) = self.cell.take() else { return Ok(()) };
        let text = self.text.trim();
        if text.is_empty() {
            self.blanks = self.blanks.saturating_add(copies.saturating_mul(span));
        } else {
            let cell = match memchr::memchr3(b'|', b'\n', b'\r', text.as_bytes()) {
                Some(_) => {
                    ["| ", &text.replace('|', "\\|").replace(['\n', '\r'], " "), " "].concat()
                }
                None => ["| ", text, " "].concat(),
            };
            let added = cell.len().saturating_mul(copies).max(self.blanks.saturating_mul(2));
            fits(self.row.len().saturating_add(added))?;
            self.row.extend(std::iter::repeat_n("| ", self.blanks));
            self.row.extend(std::iter::repeat_n(cell.as_str(), copies));
            self.blanks = span - 1;
        }
        self.text.clear();
        self.unmark();
        Ok(())
    }

    fn write(&mut self, block: Block, line: &str) -> Flow {
        let previous = self.previous.replace(block);
        if previous.is_some_and(|previous| previous != block || block == Block::Paragraph) {
            self.output.write("\n")?;
        }
        self.output.write(line)
    }
}

/// Whether a superscript needs a mark, lest 10³ read as 103.
pub fn joins_numbers(before: &str, raised: &str) -> bool {
    before.ends_with(|last: char| last.is_ascii_digit())
        && raised.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | '−'))
}

fn fits(length: usize) -> Flow {
    if length > MAX_LINE {
        let why = format!("one paragraph or row is over {} MiB", MAX_LINE >> 20);
        return Err(Error::TooLarge(why).into());
    }
    Ok(())
}
