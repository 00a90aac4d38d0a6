//! Counts what the values of one column look like.

use super::date::{self, Written};
use super::number::{self, Digits, Number};
use crate::batch::{Cell, Form};
use serde::{Deserialize, Serialize};

/// How many values are of some kind, and the first of them.
#[derive(Default, Serialize, Deserialize)]
pub struct Seen {
    pub count: u64,
    pub example: String,
}

impl Seen {
    #[inline]
    fn add(&mut self, text: &str) {
        if self.count == 0 {
            self.example = text[..text.floor_char_boundary(256)].into();
        }
        self.count += 1;
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    // Each value that is not null counts in one of these.
    pub numbers: Seen,
    /// Numbers with a unit.
    pub measures: Seen,
    /// Numbers that the file says are strings.
    pub numerals: Seen,
    pub codes: Seen,
    pub dates: Seen,
    pub booleans: Seen,
    pub json: Seen,
    pub blobs: Seen,
    /// Such as `n/a`. They say nothing about the column's type.
    pub placeholders: Seen,
    pub others: Seen,

    pub unit: String,
    pub has_several_units: bool,
    pub has_fractions: bool,
    /// An integer that a float would round.
    pub has_wide_integers: bool,
    /// Whether some number is no day of 1954 to 2064, as a spreadsheet counts them.
    pub has_other_than_days: bool,
    pub only_with_point: u64,
    pub only_with_comma: u64,
    /// Such as `1.200`.
    pub unclear_points: Seen,
    /// Such as `1,200`.
    pub unclear_commas: Seen,

    pub only_day_first: u64,
    pub only_month_first: u64,
    pub unclear_dates: Seen,
    pub short_years: Seen,
    pub dotted_dates: u64,
    pub has_times: bool,
}

pub fn boolean(text: &str) -> Option<bool> {
    match text.len() {
        4 => text.eq_ignore_ascii_case("true").then_some(true),
        5 => text.eq_ignore_ascii_case("false").then_some(false),
        _ => None,
    }
}

fn is_placeholder(text: &str) -> bool {
    let is_among = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    match text.len() {
        0 => true,
        1 | 2 => is_among(&["-", "?", ".", "na", "--", "\\N"]),
        3 => is_among(&["n/a", "nan", "inf", "nil", "–", "—"]),
        4 => is_among(&["null", "none", "-inf", "n.a.", "#n/a"]),
        // A spreadsheet's errors.
        _ => text.starts_with('#') && text.ends_with(['!', '?']),
    }
}

impl Tally {
    pub fn kinds(&self) -> [&Seen; 10] {
        [
            &self.others,
            &self.placeholders,
            &self.measures,
            &self.numerals,
            &self.codes,
            &self.numbers,
            &self.dates,
            &self.booleans,
            &self.json,
            &self.blobs,
        ]
    }

    /// How many values are not null.
    pub fn count(&self) -> u64 {
        self.kinds().iter().map(|kind| kind.count).sum()
    }

    pub fn add(&mut self, cell: Cell) {
        match cell {
            Cell::Null => {}
            Cell::Boolean(truth) => self.booleans.add(if truth { "true" } else { "false" }),
            Cell::Integer(integer) => self.add_typed(Number::Integer(integer)),
            Cell::Real(real) => self.add_typed(Number::Real(real)),
            Cell::Blob(_) => self.blobs.add("bytes"),
            Cell::Text(Form::Code, text) => self.codes.add(text),
            Cell::Text(Form::Date, text) => {
                self.has_times |= text.len() > date::DAY_BYTES && !text.ends_with(date::MIDNIGHT);
                self.dates.add(text);
            }
            Cell::Text(Form::Json, text) => self.json.add(text),
            Cell::Text(form, text) => self.add_text(text.trim_ascii(), form == Form::Loose),
        }
    }

    fn add_typed(&mut self, number: Number) {
        let example = match number {
            _ if self.numbers.count > 0 => String::new(),
            Number::Integer(integer) => integer.to_string(),
            Number::Real(real) => zmij::Buffer::new().format(real).into(),
        };
        self.numbers.add(&example);
        self.add_value(number);
    }

    fn add_value(&mut self, number: Number) {
        self.has_other_than_days |=
            !matches!(number, Number::Integer(20_000..60_000) | Number::Real(2e4..6e4));
        match number {
            Number::Integer(integer) => self.has_wide_integers |= integer.unsigned_abs() > 1 << 53,
            Number::Real(_) => self.has_fractions = true,
        }
    }

    fn add_text(&mut self, text: &str, is_loose: bool) {
        if let Some(written) = date::parse(text) {
            return self.add_date(text, written);
        }
        match number::parse(text) {
            Some(Digits::Code) => self.codes.add(text),
            Some(Digits::Number { unit: "", .. }) if !is_loose => self.numerals.add(text),
            Some(Digits::Number { point, comma, unit }) if is_loose => {
                self.add_unit(text, unit);
                match (point, comma) {
                    (Some(_), None) => self.only_with_point += 1,
                    (None, _) => self.only_with_comma += 1,
                    _ if point == comma => {}
                    _ if text.contains(',') => return self.unclear_commas.add(text),
                    _ => return self.unclear_points.add(text),
                }
                point.or(comma).into_iter().for_each(|number| self.add_value(number));
            }
            _ if is_loose && boolean(text).is_some() => self.booleans.add(text),
            _ if is_placeholder(text) => self.placeholders.add(text),
            _ => self.others.add(text),
        }
    }

    fn add_unit(&mut self, text: &str, unit: &str) {
        if unit.is_empty() {
            return self.numbers.add(text);
        }
        if self.measures.count == 0 {
            self.unit = unit.into();
        }
        self.has_several_units |= self.unit != unit;
        self.measures.add(text);
    }

    fn add_date(&mut self, text: &str, written: Written) {
        self.dates.add(text);
        self.has_times |= written.has_time();
        if written.has_short_year {
            self.short_years.add(text);
        }
        match (written.day_first, written.month_first) {
            (Some(_), None) => self.only_day_first += 1,
            (None, _) => self.only_month_first += 1,
            (one, other) if one == other => {}
            _ => {
                self.dotted_dates += u64::from(written.has_dots);
                self.unclear_dates.add(text);
            }
        }
    }
}
