//! Finds the columns of a table without borders, so that an empty cell keeps its place.

use super::geometry::{Span, sorted};
use super::phrases::is_number;
use super::rows::{Cell, MAX_ROW_PITCH, Row};

const MAX_COLUMNS: usize = 256;
/// Lines of one cell, such as a heading or the rest of a description, between two rows.
const MAX_LINES_BETWEEN: usize = 4;

pub fn align(rows: Vec<Row>) -> Vec<Row> {
    let mut aligned = Vec::with_capacity(rows.len());
    let mut rest = rows.into_iter();
    while rest.len() > 0 {
        let length = table_length(rest.as_slice());
        let start = aligned.len();
        aligned.extend(rest.by_ref().take(length));
        let table = &mut aligned[start..];
        if length > 1
            && let Some(columns) = columns(table)
        {
            table.iter_mut().for_each(|row| assign(&mut row.cells, &columns));
            if is_prose(table, columns.len()) {
                let lines = column_by_column(aligned.split_off(start));
                aligned.extend(lines);
            } else {
                let mut table = Row::join_wrapped(aligned.split_off(start));
                Row::finish_table(&mut table);
                aligned.extend(table);
            }
        }
    }
    aligned
}

/// How many of the first rows may form a table; at least one.
fn table_length(rows: &[Row]) -> usize {
    let (mut length, mut fullest) = (1, &rows[0]);
    for (index, row) in rows.iter().enumerate().skip(1) {
        let above = &rows[index - 1];
        let pitch = (row.top - above.bottom) / row.size.max(above.size);
        if fullest.cells.len() < 2
            || !(0.0..MAX_ROW_PITCH).contains(&pitch)
            || index > length + MAX_LINES_BETWEEN
        {
            break;
        }
        // Text across the columns ends the table, unless it is the label of a sum.
        let is_across = |cell: &Cell| {
            fullest
                .cells
                .iter()
                .take(MAX_COLUMNS)
                .filter(|above| above.span.gap(cell.span) < 0.0)
                .count()
                > 1
        };
        let has_number = row.cells.len() > 1 && row.cells.iter().any(|cell| is_number(&cell.text));
        if !has_number && row.cells.len() <= fullest.cells.len() && row.cells.iter().any(is_across)
        {
            break;
        }
        if row.cells.len() > 1 {
            length = index + 1;
        }
        if row.cells.len() >= fullest.cells.len() {
            fullest = row;
        }
    }
    // A sum may stand alone under its column.
    let is_sum = |row: &Row| {
        let last = &rows[length - 1];
        matches!(&row.cells[..], [cell] if is_number(&cell.text) && cell.span.left > last.cells[0].span.right)
            && (0.0..2.5 * row.size).contains(&(row.top - last.bottom))
    };
    length + usize::from(length > 1 && rows.get(length).is_some_and(is_sum))
}

/// The fullest rows give the columns. Others, such as a title or a sum, often keep to none.
fn columns(table: &[Row]) -> Option<Vec<Span>> {
    let count =
        table.iter().map(|row| row.cells.len()).max().filter(|count| *count <= MAX_COLUMNS)?;
    let fullest = || table.iter().filter(|row| row.cells.len() == count);

    // No row is full where each has either a debit or a credit.
    let mut by_position: Vec<(Span, usize, usize)> = Vec::new();
    for cell in sorted(Vec::from_iter(fullest().flat_map(|row| &row.cells)), |cell| cell.span.left)
    {
        if by_position.last().is_none_or(|(column, ..)| column.right < cell.span.left) {
            by_position.push((cell.span, 0, 0));
        }
        let (column, cells, numbers) = by_position.last_mut()?;
        column.widen(cell.span);
        (*cells, *numbers) = (*cells + 1, *numbers + usize::from(is_number(&cell.text)));
    }
    let rows = fullest().count();
    let is_sound = |(_, cells, numbers): &(Span, usize, usize)| {
        *cells == rows || numbers == cells || (*cells > 1 && count > 2)
    };
    if (count + 1..=MAX_COLUMNS).contains(&by_position.len()) && by_position.iter().all(is_sound) {
        return Some(by_position.into_iter().map(|(column, ..)| column).collect());
    }

    let mut by_rank = Vec::from_iter(fullest().nth(rows / 2)?.cells.iter().map(|cell| cell.span));
    for row in fullest() {
        for (rank, cell) in row.cells.iter().enumerate() {
            // A row that keeps to other columns must not blur these.
            let is_clear =
                by_rank[..rank].last().is_none_or(|before| before.right < cell.span.left)
                    && by_rank.get(rank + 1).is_none_or(|after| cell.span.right < after.left);
            if is_clear {
                by_rank[rank].widen(cell.span);
            }
        }
    }
    Some(by_rank)
}

fn assign(cells: &mut [Cell], columns: &[Span]) {
    let (count, mut free) = (cells.len(), 0);
    for (index, cell) in cells.iter_mut().enumerate() {
        let is_number = is_number(&cell.text);
        let distance = |column: &usize| match columns[*column].gap(cell.span) {
            // A cell that spans columns is in the first.
            ..0.0 => 0.0,
            // Numbers are set to the right, and their heading often to the left.
            gap if is_number && columns[*column].left > cell.span.left => gap + 1000.0,
            gap => gap,
        };
        // Each later cell needs a column too.
        let possible = free..columns.len() + index + 1 - count;
        cell.column = possible.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(free);
        free = cell.column + 1;
    }
}

/// Whether these are columns of running text, which were drawn line by line across the page.
fn is_prose(rows: &[Row], columns: usize) -> bool {
    let is_running = |column: usize| {
        let cells = || rows.iter().flat_map(|row| &row.cells).filter(|cell| cell.column == column);
        let long = cells().filter(|cell| cell.text.split(' ').count() >= 4).count();
        let unfinished = cells().filter(|cell| !cell.text.ends_with(['.', '?', '!'])).count();
        let going_on = cells().filter(|cell| cell.text.starts_with(char::is_lowercase)).count();
        long * 4 >= rows.len() * 3 && going_on * 2 >= rows.len() && unfinished * 2 >= rows.len()
    };
    rows.len() >= 4 && columns <= 4 && (0..columns).all(is_running)
}

fn column_by_column(rows: Vec<Row>) -> Vec<Row> {
    let order = rows[0].order;
    let cells = Vec::from_iter(rows.into_iter().flat_map(|row| row.cells));
    let lines = sorted(cells, |cell| cell.column as f32).into_iter().map(|cell| {
        let Span { baseline, size, .. } = cell.span;
        let cells = vec![Cell { column: 0, ..cell }];
        Row { cells, top: baseline, bottom: baseline, size, order, ..Row::default() }
    });
    lines.collect()
}
