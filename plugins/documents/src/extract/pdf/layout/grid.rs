//! Reads tables by their borders, in whatever order their text was drawn.

use super::frame::{Frame, Word};
use super::geometry::{Rule, Rules, TOUCHING, grouped, sorted};
use super::phrases::{self, Phrase, is_number};
use super::rows::Row;

/// A page with more borders than this in one direction is a drawing.
const MAX_BORDERS: usize = 1000;
const MAX_GRIDS: usize = 64;
/// In points. A narrower column with no text is only room between two borders.
const MAX_SPACING: f32 = 24.0;
/// A box with more lines is a column of the page.
const MAX_CELL_LINES: usize = 24;

/// Takes the words of every table out of `words`.
pub fn take_tables(frame: &Frame, words: &mut Vec<Word>, rules: &Rules) -> Vec<Row> {
    let mut rows = Vec::new();
    // The smallest comes first, since a table may be inside a page's frame.
    for grid in sorted(grids(rules), Grid::area).iter().take(MAX_GRIDS) {
        if let Some(table) = grid.read(frame, words) {
            rows.extend(table);
            words.retain(|word| !grid.holds(word));
        }
    }
    rows
}

/// Borders that touch each other.
struct Grid {
    /// The borders at each height, from the top, and those at each `x`, from the left.
    levels: Vec<Vec<Rule>>,
    uprights: Vec<Vec<Rule>>,
}

/// The lines in one cell.
struct Content {
    column: usize,
    lines: Vec<Phrase>,
    width: f32,
}

fn grids(rules: &Rules) -> Vec<Grid> {
    if rules.vertical.is_empty() {
        return Vec::new();
    }
    let (horizontal, vertical) = (borders(&rules.horizontal), borders(&rules.vertical));
    if horizontal.len().max(vertical.len()) > MAX_BORDERS {
        return Vec::new();
    }
    let mut parents = Vec::from_iter(0..horizontal.len() + vertical.len());
    let root = |parents: &mut [usize], mut member: usize| {
        while parents[member] != member {
            parents[member] = parents[parents[member]];
            member = parents[member];
        }
        member
    };
    for (one, level) in horizontal.iter().enumerate() {
        for (other, upright) in (horizontal.len()..).zip(&vertical) {
            if level.covers(upright.at, TOUCHING) && upright.covers(level.at, TOUCHING) {
                let (one, other) = (root(&mut parents, one), root(&mut parents, other));
                parents[one] = other;
            }
        }
    }
    let mut sets = Vec::from_iter(parents.iter().map(|_| Rules::default()));
    for (index, rule) in horizontal.iter().chain(&vertical).enumerate() {
        let set = &mut sets[root(&mut parents, index)];
        if index < horizontal.len() { &mut set.horizontal } else { &mut set.vertical }.push(*rule);
    }
    let grids =
        sets.into_iter().filter(|set| !set.horizontal.is_empty() && !set.vertical.is_empty());
    let grids = grids.map(|set| Grid {
        levels: with_edges(&set.horizontal, &set.vertical),
        uprights: with_edges(&set.vertical, &set.horizontal),
    });
    grids.filter(|grid| grid.levels.len() > 1 && grid.uprights.len() > 2).collect()
}

/// Joins the pieces in which each border was drawn.
fn borders(rules: &[Rule]) -> Vec<Rule> {
    let mut borders: Vec<Rule> = Vec::new();
    for line in grouped(rules.to_vec(), |rule| rule.at, |first, rule| rule.at - first.at < 1.0) {
        let start = borders.len();
        for piece in sorted(line, |rule| rule.from) {
            match borders[start..].last_mut() {
                Some(last) if piece.from < last.to + TOUCHING => last.to = last.to.max(piece.to),
                _ => borders.push(piece),
            }
        }
    }
    borders.retain(|border| border.to - border.from > 2.0 * TOUCHING);
    borders
}

/// Groups `rules` by position, and adds the outer two, which many tables leave undrawn.
fn with_edges(rules: &[Rule], across: &[Rule]) -> Vec<Vec<Rule>> {
    let first = across.iter().map(|rule| rule.from).fold(f32::MAX, f32::min);
    let last = across.iter().map(|rule| rule.to).fold(f32::MIN, f32::max);
    let edges = [first, last].map(|at| Rule { at, from: f32::MIN, to: f32::MAX });
    grouped(
        [rules, &edges].concat(),
        |rule| rule.at,
        |first, rule| rule.at - first.at < 1.5 * TOUCHING,
    )
}

/// The borders on either side of `position` among those that pass `across`.
fn between(borders: &[Vec<Rule>], position: f32, across: f32) -> (usize, usize) {
    let next = borders.partition_point(|border| border[0].at <= position);
    let passes = |border: &Vec<Rule>| border.iter().any(|rule| rule.covers(across, 0.0));
    let after = borders[next..].iter().position(passes).map_or(borders.len() - 1, |at| next + at);
    (borders[..next].iter().rposition(passes).unwrap_or(0), after)
}

fn centre(word: &Word) -> (f32, f32) {
    (word.span.middle(), word.span.baseline - 0.3 * word.span.size)
}

fn extent(borders: &[Vec<Rule>]) -> std::ops::Range<f32> {
    borders[0][0].at..borders[borders.len() - 1][0].at
}

impl Grid {
    fn area(&self) -> f32 {
        let (across, down) = (extent(&self.uprights), extent(&self.levels));
        (across.end - across.start) * (down.end - down.start)
    }

    fn holds(&self, word: &Word) -> bool {
        let (x, y) = centre(word);
        extent(&self.uprights).contains(&x) && extent(&self.levels).contains(&y)
    }

    /// `None` if it is no table but a chart, a frame, or a table with only some of its borders.
    fn read(&self, frame: &Frame, words: &[Word]) -> Option<Vec<Row>> {
        let mut placed = Vec::new();
        let mut crossing = 0;
        for word in words.iter().filter(|word| self.holds(word)) {
            let (x, y) = centre(word);
            let ((row, _), (column, end)) =
                (between(&self.levels, y, x), between(&self.uprights, x, y));
            let (left, right) = (self.uprights[column][0].at, self.uprights[end][0].at);
            let overhang = (left - word.span.left).max(word.span.right - right);
            crossing += usize::from(overhang > word.span.size);
            placed.push(((row, column), right - left, word));
        }
        let order = placed.first()?.2.order;
        if crossing * 10 > placed.len() {
            return None;
        }

        let placed =
            sorted(placed, |((row, column), ..)| (row * self.uprights.len() + column) as f32);
        let mut bands = Vec::new();
        for band in placed.chunk_by(|one, next| one.0.0 == next.0.0) {
            let cells = band.chunk_by(|one, next| one.0 == next.0).map(|cell| {
                let words = Vec::from_iter(cell.iter().map(|(.., word)| (*word).clone()));
                Content {
                    column: cell[0].0.1,
                    width: cell[0].1,
                    lines: phrases::gather(frame, &words),
                }
            });
            bands.push(Vec::from_iter(cells.filter(|cell| !cell.lines.is_empty())));
        }
        let pairs = || bands.iter().flatten().flat_map(|cell| cell.lines.windows(2));
        let parted = pairs()
            .filter(|pair| pair[0].span.is_level_with(pair[1].span) && is_number(&pair[1].text));
        if parted.count() * 8 > bands.iter().flatten().map(|cell| cell.lines.len()).sum() {
            return None;
        }

        let mut rows = Vec::new();
        for band in bands.into_iter().filter(|band| !band.is_empty()) {
            if holds_several_rows(&band) {
                rows.extend(Row::join_wrapped(line_by_line(band)));
            } else if band.iter().any(|cell| cell.lines.len() > MAX_CELL_LINES) {
                return None;
            } else {
                rows.push(Row::new(band.iter().map(|cell| (cell.column, &cell.lines[..]))));
            }
        }
        drop_spacing_columns(&mut rows, &self.uprights);
        rows.iter_mut().for_each(|row| row.order = order);
        Row::finish_table(&mut rows);
        rows.iter().any(|row| row.cells.len() > 1).then_some(rows)
    }
}

/// Whether the lines between two borders are rows, as on a bank statement, and not wrapped text.
fn holds_several_rows(band: &[Content]) -> bool {
    let breaks = |cell: &Content, test: &dyn Fn(&Phrase, &Phrase) -> bool| {
        let pairs = cell.lines.windows(2);
        pairs
            .filter(|pair| pair[0].span.drop(pair[1].span) > 0.5 && test(&pair[0], &pair[1]))
            .count()
    };
    let is_list = |cell: &&Content| {
        // A line ends by choice if the next word would have fitted on it.
        let by_choice = breaks(cell, &|line, next| {
            let word =
                next.text.split(' ').next().map_or(0, str::len) as f32 / next.text.len() as f32;
            line.span.width() + next.span.width() * word + 1.5 * line.span.size < cell.width
        });
        by_choice > 0 && by_choice * 3 >= (cell.lines.len() - 1) * 2
    };
    let has_amounts = |cell: &Content| {
        breaks(cell, &|line, next| is_number(&line.text) && is_number(&next.text)) > 0
    };
    let lists = Vec::from_iter(band.iter().filter(is_list));
    let several = band.iter().filter(|cell| cell.lines.len() > 1).count();
    let is_even =
        lists.iter().all(|cell| cell.lines.len() > 2 && cell.lines.len() == lists[0].lines.len());
    let most_lines = band.iter().map(|cell| cell.lines.len()).max().unwrap_or(0);
    let is_statement =
        several > 1 && band.iter().any(has_amounts) && (several * 2 > band.len() || most_lines > 3);
    is_statement || (lists.len() > 1 && lists.len() == band.len() && is_even)
}

fn line_by_line(band: Vec<Content>) -> Vec<Row> {
    let lines = band
        .into_iter()
        .flat_map(|cell| cell.lines.into_iter().map(move |line| (cell.column, line)));
    let is_level =
        |first: &(usize, Phrase), other: &(usize, Phrase)| first.1.span.is_level_with(other.1.span);
    let levels = grouped(lines.collect(), |(_, line)| line.span.baseline, is_level).into_iter();
    let rows = levels.map(|level| {
        let (columns, lines): (Vec<_>, Vec<_>) =
            sorted(level, |(_, line)| line.span.left).into_iter().unzip();
        let mut rest = &lines[..];
        Row::new(
            columns
                .chunk_by(usize::eq)
                .filter_map(|same| Some((same[0], rest.split_off(..same.len())?))),
        )
    });
    rows.collect()
}

fn drop_spacing_columns(rows: &mut [Row], uprights: &[Vec<Rule>]) {
    let widths = uprights.windows(2).map(|pair| pair[1][0].at - pair[0][0].at).chain([0.0]);
    let mut is_used = Vec::from_iter(widths.map(|width| width > MAX_SPACING));
    rows.iter().flat_map(|row| &row.cells).for_each(|cell| is_used[cell.column] = true);
    for cell in rows.iter_mut().flat_map(|row| &mut row.cells) {
        cell.column = is_used[..cell.column].iter().filter(|is_used| **is_used).count();
    }
}
