//! Paragraphs and tables of the formats that say what one is only at its end: DOC and RTF.

use super::composer::Composer;
use super::line::Style;
use super::{Error, Flow, symbols};

/// What may wait for the end of its paragraph, table or document.
const MAX_HELD: usize = 48 << 20;
/// A longer table is written in parts, each of which finds its own columns.
const MAX_HELD_ROWS: usize = 1000;

#[derive(Default)]
pub struct Paragraph {
    runs: Vec<(String, Style)>,
    weight: usize,
    pub heading: Option<usize>,
    /// A list item's number or bullet, and its depth.
    pub label: String,
    pub depth: usize,
    pub is_in_table: bool,
}

pub enum Block {
    Paragraph(Paragraph),
    CellEnd,
    /// With the positions of the cells' edges, from the first's left one.
    RowEnd(Vec<i32>),
}

impl Paragraph {
    pub fn push(&mut self, text: &str, style: Style) -> Flow {
        if text.is_empty() {
            return Ok(());
        }
        if self.runs.last().is_none_or(|(_, last)| *last != style) {
            self.runs.push((String::new(), style));
            self.weight += 2 * size_of::<(String, Style)>();
        }
        self.runs.last_mut().into_iter().for_each(|(run, _)| *run += text);
        self.weight += text.len();
        within_limit(self.weight)
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.label.is_empty()
    }

    pub fn ends_with(&self, end: &str) -> bool {
        self.runs.last().is_some_and(|(run, _)| run.ends_with(end))
    }

    pub fn text(&self) -> String {
        self.runs.iter().map(|(run, _)| &**run).collect()
    }

    fn write(&self, composer: &mut Composer) -> Flow {
        self.heading.into_iter().for_each(|level| composer.heading(level));
        if !self.label.is_empty() {
            composer.item(self.depth, &self.label);
        }
        for (text, style) in &self.runs {
            composer.style = *style;
            composer.text(text)?;
        }
        composer.style = Style::default();
        composer.end_item()
    }
}

impl Block {
    /// About how much memory it takes.
    pub fn weight(&self) -> usize {
        2 * size_of::<Self>()
            + match self {
                Self::Paragraph(paragraph) => paragraph.weight + paragraph.label.len(),
                Self::CellEnd => 0,
                Self::RowEnd(edges) => size_of_val(&edges[..]),
            }
    }
}

pub fn within_limit(weight: usize) -> Flow {
    let why = || format!("a paragraph, a table or its notes take over {} MiB", MAX_HELD >> 20);
    if weight > MAX_HELD { Err(Error::TooLarge(why()).into()) } else { Ok(()) }
}

type Cell = Vec<Paragraph>;

pub struct Writer<'o, 's> {
    pub composer: Composer<'o, 's>,
    cell: Cell,
    row: Vec<Cell>,
    table: Vec<(Vec<Cell>, Vec<i32>)>,
    held: usize,
}

impl<'o, 's> Writer<'o, 's> {
    pub fn new(composer: Composer<'o, 's>) -> Self {
        Self { composer, cell: Vec::new(), row: Vec::new(), table: Vec::new(), held: 0 }
    }

    pub fn push(&mut self, block: Block) -> Flow {
        self.held += block.weight();
        within_limit(self.held)?;
        match block {
            Block::Paragraph(paragraph) if paragraph.is_in_table => self.cell.push(paragraph),
            Block::Paragraph(paragraph) => {
                self.end_table()?;
                paragraph.write(&mut self.composer)?;
            }
            Block::CellEnd => self.row.push(std::mem::take(&mut self.cell)),
            Block::RowEnd(edges) => {
                self.end_row(edges);
                if self.table.len() == MAX_HELD_ROWS {
                    self.composer.start_table()?;
                    self.write_rows()?;
                }
            }
        }
        Ok(())
    }

    pub fn end_table(&mut self) -> Flow {
        self.end_row(Vec::new());
        self.held = 0;
        if self.table.is_empty() {
            return Ok(());
        }
        self.composer.start_table()?;
        self.write_rows()
    }

    fn end_row(&mut self, edges: Vec<i32>) {
        if self.cell.iter().any(|paragraph| !paragraph.is_empty()) {
            self.row.push(std::mem::take(&mut self.cell));
        }
        self.cell.clear();
        if !self.row.is_empty() {
            self.table.push((std::mem::take(&mut self.row), edges));
        }
    }

    /// A merged cell is only wider than others, so the row with the most cells gives the columns.
    fn write_rows(&mut self) -> Flow {
        let table = std::mem::take(&mut self.table);
        let grid = table.iter().map(|(_, edges)| &edges[..]).max_by_key(|edges| edges.len());
        let starts = grid.and_then(<[i32]>::split_last).map_or(&[][..], |(_, starts)| starts);
        for (cells, edges) in &table {
            let mut free = 0;
            for (index, cell) in cells.iter().enumerate() {
                self.composer.output().step()?;
                let possible = free..(starts.len() + index + 1).saturating_sub(cells.len());
                let nearest =
                    |edge: &i32| possible.min_by_key(|column| starts[*column].abs_diff(*edge));
                let column = edges.get(index).and_then(nearest).unwrap_or(free);
                if column > free {
                    self.composer.start_cell(column - free)?;
                }
                self.composer.start_cell(1)?;
                cell.iter().try_for_each(|paragraph| paragraph.write(&mut self.composer))?;
                free = column + 1;
            }
            self.composer.end_row(1)?;
        }
        self.held = 0;
        self.composer.end_table()
    }
}

/// What a field shows by its instruction alone, with no result saved.
pub fn field_text(instruction: &str) -> Option<String> {
    let (kind, rest) = instruction.trim().split_once(' ')?;
    match &*kind.to_ascii_uppercase() {
        "SYMBOL" => {
            let code = rest.split_whitespace().next()?;
            let code = code
                .strip_prefix("0x")
                .map_or(code.parse(), |hex| u32::from_str_radix(hex, 16))
                .ok()?;
            let font = rest.split_once("\\f").and_then(|(_, font)| font.split('\\').next());
            symbols::character(font.unwrap_or_default(), code)
                .or(char::from_u32(code))
                .map(String::from)
        }
        "EQ" => Some(format!("[Equation: {}]", rest.trim())),
        "MACROBUTTON" => rest.trim().split_once(' ').map(|(_, shown)| shown.into()),
        _ => None,
    }
}
