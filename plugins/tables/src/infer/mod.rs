//! Works out a table's columns and their types from all its values.

pub mod date;
pub mod number;
mod reading;
mod tally;
mod totals;

pub use reading::{Reading, Remarks};
pub use totals::{MAX_LAST_ROWS, Totals};

use crate::batch::{Batch, MAX_COLUMNS, Name};
use crate::names::{distinct, quoted};
use enclos_sdk::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use tally::Tally;

/// The column that says which file a row is from.
pub const FILE_COLUMN: &str = "_file";

/// What has been seen so far, in one file or several.
#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    columns: Vec<Surveyed>,
    favours_comma: bool,
}

#[derive(Serialize, Deserialize)]
struct Surveyed {
    name: String,
    is_named: bool,
    tally: Tally,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub reading: Reading,
    /// Its place in the survey.
    pub index: usize,
}

impl Column {
    /// As in `CREATE TABLE`.
    pub fn definition(&self) -> String {
        format!("{} {}", quoted(&self.name), self.reading.affinity())
    }
}

impl Survey {
    /// For each column of the survey, where `batch` has it. New ones are added.
    pub fn align(&mut self, batch: &Batch) -> Result<Vec<Option<usize>>> {
        let known = || self.columns.iter().enumerate().rev();
        let exact: HashMap<_, _> = known().map(|(at, known)| (known.name.clone(), at)).collect();
        let folded: HashMap<_, _> =
            known().map(|(at, known)| (known.name.to_lowercase(), at)).collect();
        let mut places = vec![None; self.columns.len()];
        for (place, name) in batch.names.iter().enumerate() {
            let text = match name {
                Name::Heading(text) | Name::Key(text) => text.clone(),
                Name::Missing => format!("column_{}", place + 1),
            };
            let alike =
                || folded.get(&text.to_lowercase()).filter(|_| matches!(name, Name::Heading(_)));
            match exact.get(&text).or_else(alike) {
                Some(&at) if places[at].is_none() => places[at] = Some(place),
                _ => {
                    let is_named = *name != Name::Missing;
                    self.columns.push(Surveyed { name: text, is_named, tally: Tally::default() });
                    places.push(Some(place));
                }
            }
        }
        ensure!(self.columns.len() <= MAX_COLUMNS, "there are more than {MAX_COLUMNS} columns");
        Ok(places)
    }

    /// `places` comes from [`align`](Self::align).
    pub fn add(&mut self, batch: &Batch, places: &[Option<usize>]) {
        self.favours_comma |= batch.favours_comma;
        for (column, place) in self.columns.iter_mut().zip(places) {
            let Some(place) = *place else { continue };
            (0..batch.rows).for_each(|row| column.tally.add(batch.get(row, place)));
        }
    }

    /// The table's columns, each with what there is to say about it.
    pub fn conclude(&self, has_file_column: bool) -> (Vec<Column>, Vec<Remarks>) {
        let any =
            |count: fn(&Tally) -> u64| self.columns.iter().any(|column| count(&column.tally) > 0);
        let points_are_decimal = any(|tally| tally.only_with_point)
            || !self.favours_comma && !any(|tally| tally.only_with_comma);
        // A separator at the end of each line makes no column.
        let is_used =
            |(_, column): &(usize, &Surveyed)| column.is_named || column.tally.count() > 0;
        let used = || self.columns.iter().enumerate().filter(is_used);
        let mut names = Vec::from_iter(has_file_column.then(|| FILE_COLUMN.to_owned()));
        // SQL cannot hold a NUL.
        names.extend(used().map(|(_, column)| column.name.replace('\0', "")));
        let names = distinct(&names).into_iter().skip(has_file_column.into());
        let conclude = |((index, column), name): ((usize, &Surveyed), String)| {
            let mut remarks = Remarks::default();
            let reading = Reading::choose(&column.tally, points_are_decimal, &mut remarks);
            if matches!(reading, Reading::Number { .. })
                && !column.tally.has_other_than_days
                && is_for_dates(&name)
            {
                remarks.warnings.push(
                    "may hold dates as a spreadsheet counts them; date(x + 2415018.5) converts one"
                        .into(),
                );
            }
            (Column { name, reading, index }, remarks)
        };
        used().zip(names).map(conclude).unzip()
    }
}

fn is_for_dates(name: &str) -> bool {
    let is_word = |word: &str| {
        ["date", "day", "datum", "fecha"].iter().any(|known| word.eq_ignore_ascii_case(known))
    };
    name.ends_with("Date") || name.split([' ', '_', '-']).any(is_word)
}
