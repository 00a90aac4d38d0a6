//! Notices a row of totals at the end of a file, which would double every sum.

use crate::batch::Cell;
use crate::names::cited;
use serde::{Deserialize, Serialize};

const WORDS: [&str; 16] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "totaux",
    "totale",
    "totaal",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "suma",
    "summa",
    "razem",
    "итого",
    "合计",
    "合計",
];
/// A source or a remark may follow the totals.
pub const MAX_LAST_ROWS: usize = 3;

/// Watches the rows of one file go by, as they are stored.
#[derive(Default, Serialize, Deserialize)]
pub struct Totals {
    columns: Vec<Running>,
    rows: u64,
    /// The number of the last row that looked like one, and why.
    suspect: Option<(u64, String)>,
    is_sum: bool,
    has_gap: bool,
    label: Option<String>,
}

#[derive(Default, Clone, Serialize, Deserialize)]
struct Running {
    sum: f64,
    values: u64,
}

impl Totals {
    /// Only the rows that `may_be_last` are searched for a label.
    #[inline]
    pub fn add(&mut self, column: usize, cell: Cell, may_be_last: bool) {
        if column >= self.columns.len() {
            self.columns.resize(column + 1, Running::default());
        }
        let running = &mut self.columns[column];
        let number = match cell {
            Cell::Null => return self.has_gap |= running.values == self.rows,
            Cell::Integer(integer) => integer as f64,
            Cell::Real(real) => real,
            Cell::Text(_, text) if may_be_last && is_label(text) => {
                self.label = Some(text.into());
                0.0
            }
            _ => 0.0,
        };
        // Two rows above are too few to tell a sum from chance.
        self.is_sum |= number != 0.0 && running.values > 2 && (number - running.sum).abs() < 0.006;
        running.sum += number;
        running.values += 1;
    }

    pub fn end_row(&mut self) {
        self.rows += 1;
        if let Some(label) = self.label.take() {
            self.suspect = Some((self.rows, format!("it says {}", cited(&label))));
        } else if self.is_sum && self.has_gap {
            self.suspect = Some((self.rows, "it holds the sum of a column".into()));
        }
        (self.is_sum, self.has_gap) = (false, false);
    }

    pub fn warning(self) -> Option<String> {
        let (row, why) = self.suspect.filter(|(row, _)| *row > 1)?;
        let which = match (self.rows - row) as usize {
            0 => "The last row",
            1..MAX_LAST_ROWS => "One of the last rows",
            _ => return None,
        };
        Some(format!(
            "{which} looks like a total ({why}); it is in the table, so leave it out of sums."
        ))
    }
}

fn is_label(text: &str) -> bool {
    const MAX_WORDS: usize = 3;
    let text = text.to_lowercase();
    let words = Vec::from_iter(text.split([' ', ':', '-']).filter(|word| !word.is_empty()));
    let is_word = |word: Option<&&str>| word.is_some_and(|word| WORDS.contains(word));
    words.len() <= MAX_WORDS && (is_word(words.first()) || is_word(words.last()))
}
