//! Finds the row that names the columns, in a text or a sheet.

use super::fields::trimmed;
use crate::batch::{Batch, Name, push_composed};
use crate::infer::date;
use crate::infer::number::{self, Digits, Number};
use crate::names::{cited, distinct};
use enclos_sdk::Result;
use std::collections::HashSet;

/// The header is looked for among this many rows.
pub const MAX_SAMPLE_LINES: usize = 100;
/// A row is compared with this many below it.
const MAX_COMPARED_LINES: usize = 5;

/// A row that is not blank.
pub struct Line {
    pub number: u64,
    pub cells: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Look {
    Blank,
    Word,
    /// A number that may well name a column.
    Year,
    Number,
    Date,
}

fn look(cell: &str) -> Look {
    match number::parse(cell) {
        Some(Digits::Number { point: Some(Number::Integer(1900..=2100)), .. }) => Look::Year,
        Some(_) => Look::Number,
        None if cell.is_empty() => Look::Blank,
        None if date::parse(cell).is_some() => Look::Date,
        None => Look::Word,
    }
}

struct Grid<'a> {
    lines: &'a [Line],
    looks: Vec<Vec<Look>>,
}

/// Gives `batch` its columns, and returns the index of the first line of data. `unit` is what the
/// file calls a line.
pub fn apply(lines: &[Line], unit: &str, batch: &mut Batch) -> Result<usize> {
    let looks = lines.iter().map(|line| line.cells.iter().map(|cell| look(cell)).collect());
    let grid = Grid { lines, looks: looks.collect() };
    let Some(top) = grid.top() else { return Ok(0) };
    let Line { number, cells } = &lines[top];
    if top > 0 {
        let first = lines[0].cells.iter().find(|cell| !cell.is_empty());
        let first = cited(first.map_or("", String::as_str));
        batch.notes.push(format!(
            "The table starts on {unit} {number}; what is above ({first}) is left out."
        ));
    }
    if grid.is_data(top) {
        batch.notes.push(format!(
            "There seems to be no header, so {unit} {number} is data, and the columns are column_1 and so on."
        ));
        cells.iter().try_for_each(|_| batch.add_column(Name::Missing).map(drop))?;
        return Ok(top);
    }
    if !grid.has_only_words(top) && !grid.names_values(top) {
        batch
            .notes
            .push(format!("The values on {unit} {number} are taken for the names of the columns."));
    }
    let tidy = |cell: &String| {
        let mut name = String::new();
        push_composed(&mut name, &Vec::from_iter(trimmed(cell).split_whitespace()).join(" "));
        name
    };
    let names = Vec::from_iter(cells.iter().map(tidy));
    for (typed, name) in names.iter().zip(distinct(&names)) {
        batch.add_column(if typed.is_empty() { Name::Missing } else { Name::Heading(name) })?;
    }
    Ok(top + 1)
}

impl Grid<'_> {
    /// The table's first line, below any title.
    fn top(&self) -> Option<usize> {
        let all = 0..self.lines.len();
        let mut widths = Vec::from_iter(all.clone().map(|line| self.filled(line)));
        widths.sort_unstable();
        // Not the widest, which may be a broken line or have remarks beside it.
        let usual = *widths.get(widths.len() * 3 / 4)?;
        let mut top = all.clone().find(|line| self.filled(*line) * 2 > usual)?;
        // Details of an export, or names of groups, may be nearly as wide as the header.
        let mut widest = self.filled(top);
        for line in all.skip(top + 1) {
            let is_set_off = self.lines[line].number > self.lines[line - 1].number + 1;
            let is_wider = self.filled(line) > widest && self.filled(line) >= usual;
            let is_new_table =
                is_set_off && self.lines[line].cells.len() > self.lines[top].cells.len();
            if is_wider && self.could_be_names(line) && (self.names_values(line) || is_new_table) {
                top = line;
            }
            widest = widest.max(self.filled(line));
        }
        // A header may lack half its names, as `,total` does over an index.
        let is_under_names = top > 0
            && self.lines[top].number == self.lines[top - 1].number + 1
            && (self.filled(top - 1) > 1 || self.looks[top - 1][0] == Look::Blank)
            && self.is_data(top);
        Some(top - usize::from(is_under_names))
    }

    fn filled(&self, line: usize) -> usize {
        self.looks[line].iter().filter(|look| **look != Look::Blank).count()
    }

    fn has_only_words(&self, line: usize) -> bool {
        self.looks[line].iter().all(|look| matches!(look, Look::Blank | Look::Word))
    }

    fn could_be_names(&self, line: usize) -> bool {
        let cells = self.lines[line].cells.iter().filter(|cell| !cell.is_empty());
        !self.looks[line].contains(&Look::Number)
            && HashSet::<&String>::from_iter(cells).len() == self.filled(line)
    }

    /// How the next few cells of a column look, blanks aside.
    fn below(&self, line: usize, column: usize) -> impl Iterator<Item = Look> {
        let rows = self.looks[line + 1..].iter().take(MAX_COMPARED_LINES);
        rows.filter_map(move |row| row.get(column).copied()).filter(|look| *look != Look::Blank)
    }

    /// Whether it has a word above numbers or dates.
    fn names_values(&self, line: usize) -> bool {
        self.looks[line].iter().enumerate().any(|(column, look)| {
            let values = self.below(line, column).filter(|look| *look != Look::Word).count();
            *look == Look::Word && values * 2 > self.below(line, column).count()
        })
    }

    /// Whether it is like the lines below it.
    fn is_data(&self, line: usize) -> bool {
        let numbers = self.lines[line].cells.iter().filter_map(|cell| cell.parse::<i32>().ok());
        let numbers = Vec::from_iter(numbers.map(i64::from));
        // Months or years, across the top.
        let counts_up = numbers.len() > 3 && numbers.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        let is_like = |(column, look): (usize, &Look)| {
            !matches!(look, Look::Blank | Look::Word)
                && self.below(line, column).filter(|below| below == look).count() * 2
                    >= self.below(line, column).count()
                && (*look == Look::Number || self.below(line, column).next().is_some())
        };
        !counts_up && !self.names_values(line) && self.looks[line].iter().enumerate().any(is_like)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names, and the number of the first line of data.
    fn header(text: &str) -> (String, u64) {
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty());
        let split = |line: &str| line.split(',').map(String::from).collect();
        let lines = Vec::from_iter(lines.map(|(number, line)| Line { number, cells: split(line) }));
        let mut batch = Batch::default();
        let first = apply(&lines, "line", &mut batch).unwrap();
        let names = batch.names.iter().map(|name| match name {
            Name::Heading(name) => name,
            _ => "?",
        });
        (Vec::from_iter(names).join(","), lines[first].number)
    }

    #[test]
    fn the_header_is_found_below_whatever_is_above_it() {
        for (text, names, first) in [
            ("a,b\nx,y", "a,b", 2),
            ("Sales\n\na,b\nx,y", "a,b", 4),
            ("Sales,,\na,b,c\n1,2,3", "a,b,c", 3),
            ("By:,Ann\nOn:,2026-01-01\n\na,b,c\nx,y,z\nu,v,w", "a,b,c", 5),
            ("Who,,What,How\na,b,c,d\nx,y,1,2\nu,v,3,4", "a,b,c,d", 3),
            (",total\n0,5\n1,7", "?,total", 2),
            (",a,b\nx,y,z\n\nu,v,w", "?,a,b", 2),
            ("a,A, b  c \n1,2,3", "a,A_2,b c", 2),
            ("region,2023,2024\nNorth,5,7", "region,2023,2024", 2),
            ("who,1,2,3,4\nAnn,9,5,7,1", "who,1,2,3,4", 2),
            ("a,b\n1,2\n1,2,3,4,5\n3,4\n5,6", "a,b", 2),
            ("Ann,5\nBob,7", "?,?", 1),
            ("Ann,1990\nBob,1985", "?,?", 1),
        ] {
            assert_eq!(header(text), (names.into(), first), "{text}");
        }
    }
}
