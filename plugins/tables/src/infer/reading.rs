//! Chooses how to read a column from all its values, and reads each that way.

use super::date::{self, FIRST_SHORT_YEAR, Order};
use super::number::{self, Digits, Mark, Number};
use super::tally::{self, Seen, Tally};
use crate::batch::{Cell, Form};
use crate::names::cited;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Reading {
    Text,
    Number { storage: Storage, mark: Mark, unit: String },
    Date { order: Order, has_times: bool },
    Boolean,
    Json,
    Blob,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Storage {
    Integer,
    Real,
    /// Each as it is, since a float would round some.
    Either,
}

/// What there is to say about a column. Each goes on a sentence that starts with its name.
#[derive(Default)]
pub struct Remarks {
    /// What could make an answer wrong.
    pub warnings: Vec<String>,
    /// What the values themselves settled.
    pub findings: Vec<String>,
}

/// Whether the first of two conventions prevails, if one does. A few slips do not count.
fn prevails(first: u64, second: u64) -> Option<bool> {
    (first.max(second) > first.min(second) * 10).then_some(first > second)
}

impl Reading {
    /// `points_are_decimal` is false where the rest of the file suggests that `1.200` is grouped.
    pub fn choose(tally: &Tally, points_are_decimal: bool, remarks: &mut Remarks) -> Self {
        let voters = tally.count() - tally.placeholders.count;
        let is_most = |count: u64| count > 0 && count * 2 >= voters;
        let has_one_unit = tally.measures.count > 0
            && !tally.has_several_units
            && (tally.numbers.count == 0 || number::is_currency(&tally.unit));
        let mut numeric = vec![&tally.numbers];
        numeric.extend(has_one_unit.then_some(&tally.measures));
        let numbers: u64 = numeric.iter().map(|kind| kind.count).sum();

        let (reading, fitting) = if is_most(numbers) && tally.codes.count == 0 {
            let unit = if has_one_unit { &tally.unit } else { "" };
            (Self::of_numbers(tally, unit, points_are_decimal, remarks), numeric)
        } else if is_most(tally.dates.count) {
            (Self::of_dates(tally, remarks), vec![&tally.dates])
        } else if is_most(tally.booleans.count)
            && numbers + tally.codes.count + tally.numerals.count == 0
        {
            (Self::Boolean, vec![&tally.booleans])
        } else if is_most(tally.json.count) {
            (Self::Json, vec![&tally.json])
        } else if is_most(tally.blobs.count) {
            (Self::Blob, vec![&tally.blobs])
        } else {
            // Zip codes need no warning, but amounts with a stray `007` do.
            let are_amounts = tally.has_fractions || tally.codes.count * 100 < numbers;
            let odd = match () {
                () if is_most(numbers) && are_amounts => Some(&tally.codes),
                () if is_most(tally.measures.count) => Some(&tally.measures),
                () if is_most(tally.numerals.count) && tally.codes.count == 0 => {
                    Some(&tally.numerals)
                }
                () => None,
            };
            remarks.warnings.extend(odd.map(|odd| {
                format!(
                    "is text, such as {}; CAST it to compare it as numbers",
                    cited(&odd.example)
                )
            }));
            return Self::Text;
        };

        let is_misfit =
            |kind: &&Seen| kind.count > 0 && !fitting.iter().any(|fit| std::ptr::eq(*fit, *kind));
        let misfits = Vec::from_iter(tally.kinds().into_iter().filter(is_misfit));
        if let (Some(first), false) = (misfits.first(), reading == Self::Text) {
            let count: u64 = misfits.iter().map(|kind| kind.count).sum();
            let effect = match reading {
                Self::Number { .. } => {
                    "; text may count as 0 in sum() and avg(), and compares above any number"
                }
                _ => "",
            };
            remarks.warnings.push(format!(
                "has values that are not {}, kept as they are ({count}, such as {}){effect}",
                reading.type_name(),
                cited(&first.example)
            ));
        }
        reading
    }

    fn of_numbers(
        tally: &Tally,
        unit: &str,
        points_are_decimal: bool,
        remarks: &mut Remarks,
    ) -> Self {
        let (points, commas) = (&tally.unclear_points, &tally.unclear_commas);
        let has_no_rival = tally.only_with_comma == 0 && commas.count == 0;
        let mark = match prevails(tally.only_with_point, tally.only_with_comma) {
            Some(false) => Mark::Comma,
            Some(true) => Mark::Point,
            None if points.count + commas.count == 0 || points_are_decimal && has_no_rival => {
                Mark::Point
            }
            None => {
                let example = &if commas.count > 0 { commas } else { points }.example;
                remarks.warnings.push(format!(
                    "is left as text, since {} is ambiguous: it may have decimals or grouped \
                     thousands; convert it with replace() and CAST",
                    cited(example)
                ));
                return Self::Text;
            }
        };
        if mark == Mark::Comma {
            remarks.findings.push("has decimal commas".into());
        }
        if !unit.is_empty() {
            remarks.warnings.push(format!("is read without its unit {}", cited(unit)));
        }
        let decimals = if mark == Mark::Point { points } else { commas };
        let storage = match tally.has_fractions || decimals.count > 0 {
            false => Storage::Integer,
            true if tally.has_wide_integers => Storage::Either,
            true => Storage::Real,
        };
        Self::Number { storage, mark, unit: unit.into() }
    }

    fn of_dates(tally: &Tally, remarks: &mut Remarks) -> Self {
        let (unclear, example) = (tally.unclear_dates.count, cited(&tally.unclear_dates.example));
        let order = match prevails(tally.only_day_first, tally.only_month_first) {
            Some(true) => {
                remarks.findings.push("has the day first".into());
                Order::DayFirst
            }
            Some(false) => {
                remarks.findings.push("has the month first".into());
                Order::MonthFirst
            }
            None if unclear == 0 => Order::DayFirst,
            // Nowhere do dots go with the month first.
            None if tally.dotted_dates == unclear && tally.only_month_first == 0 => {
                remarks.warnings.push(format!("is read with the day first, as in {example}"));
                Order::DayFirst
            }
            None => {
                remarks.warnings.push(format!(
                    "is left as text, since the date {example} is ambiguous: the day or the month \
                     may come first; convert it with substr()"
                ));
                return Self::Text;
            }
        };
        if tally.short_years.count > 0 {
            remarks.warnings.push(format!(
                "is read with the year last, and from {FIRST_SHORT_YEAR} on, in dates such as {}",
                cited(&tally.short_years.example)
            ));
        }
        Self::Date { order, has_times: tally.has_times }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number { storage: Storage::Integer, .. } => "integer",
            Self::Number { .. } => "real",
            Self::Date { has_times: false, .. } => "date",
            Self::Date { .. } => "datetime",
            Self::Boolean => "boolean",
            Self::Json => "json",
            Self::Blob => "blob",
        }
    }

    /// With it, `id = '7'` and a join of text to numbers work as in any table.
    pub fn affinity(&self) -> &'static str {
        match self {
            Self::Text | Self::Date { .. } | Self::Json => "TEXT",
            Self::Number { storage: Storage::Integer, .. } | Self::Boolean => "INTEGER",
            Self::Number { storage: Storage::Real, .. } => "REAL",
            Self::Number { storage: Storage::Either, .. } => "NUMERIC",
            Self::Blob => "BLOB",
        }
    }

    /// A value that does not fit stays as it is. `scratch` holds the text that is made.
    #[inline]
    pub fn read<'a>(&self, cell: Cell<'a>, scratch: &'a mut String) -> Cell<'a> {
        match (self, cell) {
            (Self::Number { mark, unit: wanted, .. }, Cell::Text(Form::Loose, text)) => {
                let value = match number::parse(text.trim_ascii()) {
                    Some(Digits::Number { point, comma, unit })
                        if unit.is_empty() || unit == wanted =>
                    {
                        if *mark == Mark::Point {
                            point.or(comma)
                        } else {
                            comma.or(point)
                        }
                    }
                    _ => None,
                };
                value.map_or(cell, Cell::from)
            }
            (Self::Date { has_times: false, .. }, Cell::Text(Form::Date, text)) => {
                Cell::Text(Form::Date, text.strip_suffix(date::MIDNIGHT).unwrap_or(text))
            }
            (Self::Date { .. }, Cell::Text(Form::Date, text)) if text.len() == date::DAY_BYTES => {
                *scratch = [text, date::MIDNIGHT].concat();
                Cell::Text(Form::Date, scratch)
            }
            (Self::Date { order, .. }, Cell::Text(Form::Loose | Form::String, text)) => {
                let text = text.trim_ascii();
                match date::parse(text) {
                    Some(written) if written.is_iso => Cell::Text(Form::Date, text),
                    written => {
                        written.and_then(|written| written.to_iso(*order)).map_or(cell, |iso| {
                            *scratch = iso;
                            Cell::Text(Form::Date, scratch)
                        })
                    }
                }
            }
            (Self::Boolean, Cell::Text(Form::Loose, text)) => {
                tally::boolean(text.trim_ascii()).map_or(cell, Cell::Boolean)
            }
            (Self::Boolean, _) => cell,
            (_, Cell::Boolean(truth)) => {
                Cell::Text(Form::String, if truth { "true" } else { "false" })
            }
            // SQLite would write it with fewer digits.
            (Self::Text | Self::Date { .. } | Self::Json, Cell::Real(real)) => {
                *scratch = zmij::Buffer::new().format(real).into();
                Cell::Text(Form::String, scratch)
            }
            _ => cell,
        }
    }
}

impl From<Number> for Cell<'_> {
    fn from(number: Number) -> Self {
        match number {
            Number::Integer(integer) => Self::Integer(integer),
            Number::Real(real) => Self::Real(real),
        }
    }
}
