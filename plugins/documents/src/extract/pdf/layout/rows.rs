//! Joins phrases into rows, where no borders say what a row is.

use super::bidi;
use super::geometry::{Span, grouped, sorted};
use super::phrases::{Phrase, is_bullet, is_number};
use std::ops::Range;

/// From baseline to baseline within a cell, as a multiple of the letters' size.
const MAX_LEADING: f32 = 1.7;
/// The same from row to row of one table.
pub const MAX_ROW_PITCH: f32 = 3.5;
const MAX_CELL_LINES: usize = 16;
/// Longer text may be a line of prose.
const SHORT_CELL: usize = 32;
/// Short lines side by side for longer than this are an index or a list in columns.
const MAX_WORDY_ROWS: usize = 30;

pub struct Cell {
    pub text: String,
    pub span: Span,
    /// It is at least one more than that of the cell before.
    pub column: usize,
}

#[derive(Default)]
pub struct Row {
    /// From left to right.
    pub cells: Vec<Cell>,
    /// The first and last baselines.
    pub top: f32,
    pub bottom: f32,
    pub size: f32,
    pub order: usize,
    pub continues_table: bool,
    /// Whether the cells and their columns are already counted from the side where reading starts.
    pub is_aligned: bool,
}

impl Cell {
    /// Adds a line, which may go on with a word or a script that has no spaces.
    pub fn append(&mut self, phrase: &Phrase) {
        let is_wide = |c: char| matches!(c, '\u{3000}'..='\u{9FFF}' | '\u{FF00}'..='\u{FFEF}');
        let breaks_word =
            self.text.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_alphanumeric));
        let is_unspaced = self.text.ends_with(is_wide) && phrase.text.starts_with(is_wide);
        if !(self.text.is_empty() || breaks_word || is_unspaced) {
            self.text.push(' ');
        }
        self.text += &phrase.text;
        self.span.widen(phrase.span);
    }
}

impl Row {
    pub fn picture(order: usize) -> Self {
        Self { order, top: f32::MIN, bottom: f32::MIN, ..Self::default() }
    }

    /// Each cell is its column and its lines, of which it has some.
    pub fn new<'a>(cells: impl Iterator<Item = (usize, &'a [Phrase])>) -> Self {
        let mut row =
            Self { top: f32::MAX, bottom: f32::MIN, order: usize::MAX, ..Self::default() };
        for (column, lines) in cells {
            let mut cell = Cell { text: String::new(), span: lines[0].span, column };
            for line in lines {
                cell.append(line);
                (row.top, row.bottom) =
                    (row.top.min(line.span.baseline), row.bottom.max(line.span.baseline));
                (row.size, row.order) = (row.size.max(line.span.size), row.order.min(line.order));
            }
            row.cells.push(cell);
        }
        row.cells = sorted(row.cells, |cell| cell.span.left);
        row
    }

    pub fn runs_leftwards(rows: &[Self]) -> bool {
        let texts = || rows.iter().flat_map(|row| &row.cells).map(|cell| &*cell.text);
        !texts().all(str::is_ascii) && bidi::runs_leftwards(texts())
    }

    /// Adds each line that only goes on with a cell of the row above to that cell.
    pub fn join_wrapped(rows: Vec<Self>) -> Vec<Self> {
        let mut joined: Vec<Self> = Vec::with_capacity(rows.len());
        for mut row in rows {
            if let ([rest], Some(above)) = (&mut row.cells[..], joined.last_mut())
                && above.cells.len() > 2
                && rest.column > 0
                && !is_number(&rest.text)
                && row.top - above.bottom < 1.45 * row.size
                && let Some(cell) = above.cells.iter_mut().find(|cell| cell.column == rest.column)
                && (cell.span.left - rest.span.left).abs() < row.size
                && cell.text.contains(' ')
            {
                cell.append(&Phrase {
                    text: std::mem::take(&mut rest.text),
                    span: rest.span,
                    order: 0,
                });
                above.bottom = row.bottom;
            } else {
                joined.push(row);
            }
        }
        joined
    }

    /// Takes rows whose cells have their columns, counted from the left.
    pub fn finish_table(rows: &mut [Self]) {
        let last = rows.iter().filter_map(|row| row.cells.last()).map(|cell| cell.column).max();
        let is_mirrored = Self::runs_leftwards(rows);
        for (index, row) in rows.iter_mut().enumerate() {
            (row.continues_table, row.is_aligned) = (index > 0, true);
            if is_mirrored {
                row.cells.reverse();
                row.cells
                    .iter_mut()
                    .for_each(|cell| cell.column = last.unwrap_or(0).saturating_sub(cell.column));
            }
        }
    }

    pub fn into_text(mut self) -> String {
        if !self.is_aligned
            && self.cells.len() > 1
            && Self::runs_leftwards(std::slice::from_ref(&self))
        {
            self.cells.reverse();
        }
        let (mut text, mut column) = (String::new(), 0);
        for (index, cell) in self.cells.into_iter().enumerate() {
            let tabs = cell.column.saturating_sub(column).max(usize::from(index > 0));
            column += tabs;
            if column == 0 {
                text = cell.text;
            } else {
                text.extend(std::iter::repeat_n('\t', tabs));
                text += &cell.text;
            }
        }
        text
    }

    fn level(&self) -> Span {
        Span { baseline: self.top, size: self.size, ..self.cells[0].span }
    }
}

pub fn gather(phrases: Vec<Phrase>) -> Vec<Row> {
    let candidates = side_by_side(&phrases);
    let bounds = |cells: &Vec<Range<usize>>| cells[0].start..cells[cells.len() - 1].end;
    let is_stacked = |pair: &[Vec<Range<usize>>]| {
        let (above, below) = (bounds(&pair[0]), bounds(&pair[1]));
        let baselines = |lines: Range<usize>| phrases[lines].iter().map(|line| line.span.baseline);
        above.end == below.start
            && baselines(above).fold(f32::MIN, f32::max) < baselines(below).fold(f32::MAX, f32::min)
    };
    let (mut rows, mut done) = (Vec::new(), 0);
    for (index, cells) in candidates.iter().enumerate() {
        // A table drawn by columns looks like one row, with no other before or after it.
        let Range { start, end } = bounds(cells);
        let has_neighbour = candidates[index.saturating_sub(1)..]
            .windows(2)
            .take(1 + usize::from(index > 0))
            .any(is_stacked);
        let cells = Vec::from_iter(cells.iter().map(|lines| &phrases[lines.clone()]));
        if has_neighbour && is_wrapped_row(&cells) {
            rows.extend(by_lines(&phrases[done..start]));
            rows.push(Row::new(cells.into_iter().map(|lines| (0, lines))));
            done = end;
        }
    }
    rows.extend(by_lines(&phrases[done..]));
    join_columns(rows)
}

fn by_lines(phrases: &[Phrase]) -> impl Iterator<Item = Row> {
    let lines = phrases.chunk_by(|one, next| one.span.is_level_with(next.span));
    lines.map(|line| Row::new(line.chunks(1).map(|cell| (0, cell))))
}

/// Finds stacks of lines that were drawn one beside the other, as the cells of a row are.
fn side_by_side(phrases: &[Phrase]) -> Vec<Vec<Range<usize>>> {
    let span = |index: usize| phrases[index].span;
    let is_beside = |next: usize| {
        next < phrases.len()
            && span(next - 1).gap(span(next)) > 0.0
            && span(next - 1).drop(span(next)) < 0.35
    };
    let is_under =
        |next: usize| next < phrases.len() && continues(&phrases[next - 1], &phrases[next]);
    let (mut rows, mut free, mut second) = (Vec::new(), 0, 1);
    while second < phrases.len() {
        if !is_beside(second) {
            second += 1;
            continue;
        }
        let (mut cells, mut end) = (Vec::new(), second);
        let is_rightwards = |next: usize| span(next).left > span(next - 1).left;
        while is_beside(end) && is_rightwards(end) == is_rightwards(second) {
            let start = end;
            end += 1;
            while is_under(end) && span(end).gap(span(start - 1)) > 0.0 {
                end += 1;
            }
            cells.push(start..end);
        }

        // The first cell reaches as high as the others, or higher if they are centred on it.
        let top = (second..end).map(|index| span(index).baseline).fold(f32::MAX, f32::min);
        let bottom = (second..end).map(|index| span(index).baseline).fold(f32::MIN, f32::max);
        let last = span(second - 1);
        let start_at = |height: f32| {
            let mut start = second - 1;
            while start > free
                && is_under(start)
                && span(start - 1).gap(span(second)) > 0.0
                && span(start - 1).baseline > height - 0.2 * last.size
            {
                start -= 1;
            }
            start
        };
        let centred_top = top - (last.baseline - bottom).max(0.0);
        let is_centred = span(start_at(centred_top)).baseline < centred_top + 0.2 * last.size;
        cells.insert(0, start_at(if is_centred { centred_top } else { top })..second);
        rows.push(cells);
        (free, second) = (end, end + 1);
    }
    rows
}

/// Whether `next` can be the line after `line` in a cell.
fn continues(line: &Phrase, next: &Phrase) -> bool {
    let (above, below) = (line.span, next.span);
    let shifts =
        [above.left - below.left, above.middle() - below.middle(), above.right - below.right];
    (0.5..MAX_LEADING).contains(&above.drop(below))
        && above.gap(below) < 0.0
        && (0.7..1.4).contains(&(above.size / below.size))
        && shifts.iter().any(|shift| shift.abs() < 0.5 * above.size)
        && !(is_number(&line.text) && is_number(&next.text))
}

fn is_wrapped_row(cells: &[&[Phrase]]) -> bool {
    let lines = || cells.iter().map(|lines| lines.len());
    let share_height = |weight: f32| {
        let height = |lines: &[Phrase]| {
            lines[0].span.baseline * weight + lines[lines.len() - 1].span.baseline * (1.0 - weight)
        };
        cells
            .iter()
            .all(|lines| (height(lines) - height(cells[0])).abs() < 0.4 * lines[0].span.size)
    };
    (2..=MAX_CELL_LINES).contains(&lines().max().unwrap_or(0))
        && lines().any(|count| count < 3)
        && [1.0, 0.5, 0.0].into_iter().any(share_height)
}

/// Makes one row of those that are level but were drawn at different times, if they form a table.
fn join_columns(rows: Vec<Row>) -> Vec<Row> {
    let rows = Vec::from_iter(rows.into_iter().enumerate());
    let is_level =
        |(_, first): &(usize, Row), (_, row): &(usize, Row)| first.level().drop(row.level()) < 0.25;
    let mut levels = grouped(rows, |(_, row)| row.top, is_level);
    let is_close =
        |above: &Level, below: &Level| above[0].1.level().drop(below[0].1.level()) < MAX_ROW_PITCH;
    for region in levels.chunk_by_mut(is_close) {
        let is_shared = |level: &Level| level.len() > 1;
        let (Some(first), Some(last)) =
            (region.iter().position(is_shared), region.iter().rposition(is_shared))
        else {
            continue;
        };
        let table = &mut region[first..=last];
        if !is_table(table) {
            continue;
        }
        let drawn = table.iter().flatten().map(|(index, row)| (*index, row.order)).min();
        let (index, order) = drawn.unwrap_or_default();
        for level in table {
            let mut joined = Row { order, top: level[0].1.top, bottom: f32::MIN, ..Row::default() };
            for (_, row) in level.drain(..) {
                (joined.bottom, joined.size) =
                    (joined.bottom.max(row.bottom), joined.size.max(row.size));
                joined.cells.extend(row.cells);
            }
            joined.cells = sorted(joined.cells, |cell| cell.span.left);
            level.push((index, joined));
        }
    }
    let rows = sorted(Vec::from_iter(levels.into_iter().flatten()), |(index, _)| *index as f32);
    rows.into_iter().map(|(_, row)| row).collect()
}

/// Rows at one height, each with its place in the drawing order.
type Level = Vec<(usize, Row)>;

/// Tells the columns of a table from those of a page, whose lines may be level too.
fn is_table(levels: &[Level]) -> bool {
    let (mut shared, mut with_value, mut terse) = (0, 0, 0);
    for level in levels.iter().filter(|level| level.len() > 1) {
        let rows =
            sorted(Vec::from_iter(level.iter().map(|(_, row)| row)), |row| row.cells[0].span.left);
        let is_lone = |row: &Row, test: fn(&str) -> bool| matches!(&row.cells[..], [cell] if test(&cell.text));
        let is_label = |text: &str| text.ends_with(':') && text.len() <= SHORT_CELL;
        let is_terse = |text: &str| text.chars().count() <= SHORT_CELL && !is_bullet(text);
        shared += 1;
        // A number on the left may be that of a line.
        with_value += usize::from(
            is_lone(rows[0], is_label) || rows[1..].iter().any(|row| is_lone(row, is_number)),
        );
        terse += usize::from(rows.iter().all(|row| is_lone(row, is_terse)));
    }
    let drawn = || levels.iter().flatten().map(|(index, _)| *index);
    let spread = drawn().max().unwrap_or(0) - drawn().min().unwrap_or(0) + 1;
    let was_drawn_together = spread <= drawn().count() + 2;
    let has_values = with_value * 2 >= shared && shared * 2 > levels.len();
    let is_wordy_table = terse * 5 >= shared * 4
        && shared * 5 >= levels.len() * 4
        && levels.len() <= MAX_WORDY_ROWS
        && drawn().count() > 4;
    match shared {
        1 => has_values && terse == 1,
        _ => has_values || (is_wordy_table && was_drawn_together),
    }
}
