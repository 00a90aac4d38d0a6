//! Dates as people write them.

use serde::{Deserialize, Serialize};
use std::fmt::Write;
use time::{Date, Month};

/// POSIX's rule for a year of two digits.
pub const FIRST_SHORT_YEAR: i32 = 1969;
/// Sheets and pandas keep a date as a moment, so only the whole column tells which it has.
pub const MIDNIGHT: &str = " 00:00:00";
pub const DAY_BYTES: usize = "2026-01-31".len();

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

/// A date under each order. At least one makes it a real day.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Written<'a> {
    pub day_first: Option<Date>,
    pub month_first: Option<Date>,
    pub has_short_year: bool,
    pub has_dots: bool,
    /// Whether the text is to stay as it is.
    pub is_iso: bool,
    time: Option<Time<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Time<'a> {
    clock: [u8; 3],
    /// Parts of a second, and the zone.
    rest: &'a str,
}

impl Written<'_> {
    pub fn has_time(self) -> bool {
        self.time.is_some()
    }

    pub fn to_iso(self, order: Order) -> Option<String> {
        let date = match order {
            Order::DayFirst => self.day_first.or(self.month_first),
            Order::MonthFirst => self.month_first.or(self.day_first),
        };
        let mut text = iso(date?);
        if let Some(Time { clock: [hour, minute, second], rest }) = self.time {
            write!(text, " {hour:02}:{minute:02}:{second:02}{rest}").ok()?;
        }
        Some(text)
    }
}

pub fn iso(date: Date) -> String {
    format!("{:04}-{:02}-{:02}", date.year(), u8::from(date.month()), date.day())
}

#[inline]
pub fn parse(text: &str) -> Option<Written<'_>> {
    // Every cell comes by here, so the usual ones are settled at a glance.
    match *text.as_bytes() {
        [a, b, c, d, b'-', e, f, b'-', g, h]
            if [a, b, c, d, e, f, g, h].iter().all(u8::is_ascii_digit) =>
        {
            let two = |tens: u8, units: u8| (tens - b'0') * 10 + units - b'0';
            let year = i32::from(two(a, b)) * 100 + i32::from(two(c, d));
            let day =
                Some(Date::from_calendar_date(year, two(e, f).try_into().ok()?, two(g, h)).ok()?);
            let (has_short_year, has_dots) = (false, false);
            Some(Written {
                day_first: day,
                month_first: day,
                has_short_year,
                has_dots,
                is_iso: true,
                time: None,
            })
        }
        [b'0'..=b'9', _, _, _, _, _, ..] if !is_plain_number(text) => parse_any(text),
        [a, b, c, _, _, _, ..] if month_starting(a, b, c).is_some() => parse_any(text),
        _ => None,
    }
}

fn is_plain_number(text: &str) -> bool {
    let rest = digits(text).1;
    rest.is_empty() || rest.starts_with('.') && digits(&rest[1..]).1.is_empty()
}

fn parse_any(text: &str) -> Option<Written<'_>> {
    let (first, rest) = part(text)?;
    let (separator, rest) = gap(rest)?;
    let (second, rest) = part(rest)?;
    let (other_separator, rest) = gap(rest)?;
    let (third, rest) = digits(rest);
    let (mut year, mut has_short_year) = (third, false);
    let (day_first, month_first) = match (month_named(first), month_named(second)) {
        (Some(month), _) => ((Some(month), second), None),
        (None, month) if first.len() == 4 => {
            year = first;
            ((month.or_else(|| short(second)), third), None)
        }
        (None, Some(month)) => ((Some(month), first), None),
        (None, None) => ((short(second), first), Some((short(first), second))),
    };
    let is_numeric = short(second).is_some() && first.starts_with(|c: char| c.is_ascii_digit());
    if is_numeric && (separator != other_separator || separator == " ") {
        return None;
    }
    let year: i32 = match year.len() {
        4 => year.parse().ok().filter(|year| *year >= 1000 || separator == "-")?,
        // Not `1.2.10`, which is a version, nor `12-03-45`, which is a code.
        2 if !is_numeric
            || separator == "/"
            || separator == "." && first.len() + second.len() == 4 =>
        {
            has_short_year = true;
            FIRST_SHORT_YEAR + (year.parse::<i32>().ok()? - FIRST_SHORT_YEAR).rem_euclid(100)
        }
        _ => return None,
    };
    let date = |(month, day): (Option<u8>, &str)| {
        Date::from_calendar_date(year, Month::try_from(month?).ok()?, short(day)?).ok()
    };
    let (day_first, month_first) = (date(day_first), month_first.map_or(date(day_first), date));
    day_first.or(month_first)?;
    let time = if rest.is_empty() { None } else { Some(time(rest)?) };
    let is_iso = separator == "-"
        && (first.len(), second.len(), third.len()) == (4, 2, 2)
        && (rest.is_empty() || rest.as_bytes()[3] == b':' && !rest.ends_with(['m', 'M']));
    let has_dots = separator == ".";
    Some(Written { day_first, month_first, has_short_year, has_dots, is_iso, time })
}

fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// A run of digits, or of letters.
fn part(text: &str) -> Option<(&str, &str)> {
    match digits(text) {
        ("", _) => {
            let length = text.bytes().take_while(u8::is_ascii_alphabetic).count();
            Some(text.split_at(length)).filter(|(word, _)| month_named(word).is_some())
        }
        number => Some(number),
    }
}

fn gap(text: &str) -> Option<(&str, &str)> {
    match text.as_bytes() {
        [b',' | b'.', b' ', ..] => Some(text.split_at(2)),
        [b'-' | b'/' | b'.' | b' ', ..] => Some(text.split_at(1)),
        _ => None,
    }
}

/// A number of one or two digits.
fn short(text: &str) -> Option<u8> {
    match *text.as_bytes() {
        [units @ b'0'..=b'9'] => Some(units - b'0'),
        [tens @ b'0'..=b'9', units @ b'0'..=b'9'] => Some((tens - b'0') * 10 + units - b'0'),
        _ => None,
    }
}

fn month_starting(a: u8, b: u8, c: u8) -> Option<u8> {
    Some(match &[a, b, c].map(|letter| letter.to_ascii_lowercase()) {
        b"jan" => 1,
        b"feb" => 2,
        b"mar" => 3,
        b"apr" => 4,
        b"may" => 5,
        b"jun" => 6,
        b"jul" => 7,
        b"aug" => 8,
        b"sep" => 9,
        b"oct" => 10,
        b"nov" => 11,
        b"dec" => 12,
        _ => return None,
    })
}

fn month_named(word: &str) -> Option<u8> {
    let [a, b, c, ..] = *word.as_bytes() else { return None };
    let month = month_starting(a, b, c)?;
    let name = Month::try_from(month).ok()?.to_string();
    name.get(..word.len())?.eq_ignore_ascii_case(word).then_some(month)
}

fn time(text: &str) -> Option<Time<'_>> {
    let (hour, rest) = digits(text.strip_prefix([' ', 'T']).or(text.strip_prefix(", "))?);
    let (minute, rest) = digits(rest.strip_prefix(':')?);
    let (second, mut rest) = rest.strip_prefix(':').map_or(("0", rest), digits);
    let mut clock = [short(hour)?, short(minute)?, short(second)?];
    for (suffix, added) in [("AM", 0), ("am", 0), ("PM", 12), ("pm", 12)] {
        if let Some(before) = rest.strip_suffix(suffix).filter(|_| clock[0] <= 12) {
            (clock[0], rest) = (clock[0] % 12 + added, before.trim_end());
        }
    }
    let is_rest = rest.bytes().all(|byte| byte.is_ascii_digit() || b".+-:Z".contains(&byte));
    (is_rest && clock[0] <= 24 && clock[1] < 60 && clock[2] <= 60).then_some(Time { clock, rest })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, order: Order) -> Option<String> {
        parse(text)?.to_iso(order)
    }

    #[test]
    fn a_date_with_one_reading_ignores_the_order() {
        for text in [
            "2024-01-31",
            "2024/1/31",
            "31/01/2024",
            "1/31/2024",
            "31.01.2024",
            "31-01-2024",
            "31 Jan 2024",
            "31-JAN-24",
            "January 31, 2024",
            "Jan. 31, 2024",
            "1/31/24",
            "31.01.24",
        ] {
            for order in [Order::DayFirst, Order::MonthFirst] {
                assert_eq!(read(text, order).as_deref(), Some("2024-01-31"), "{text}");
            }
        }
    }

    #[test]
    fn the_order_decides_the_others() {
        assert_eq!(read("03/04/69", Order::DayFirst).unwrap(), "1969-04-03");
        assert_eq!(read("03/04/68", Order::MonthFirst).unwrap(), "2068-03-04");
    }

    #[test]
    fn a_time_is_kept() {
        for (text, expected) in [
            ("1/31/2024 12:05 AM", "2024-01-31 00:05:00"),
            ("1/31/2024 1:05:09 pm", "2024-01-31 13:05:09"),
            ("31.01.2024, 9:05:01.25+01:00", "2024-01-31 09:05:01.25+01:00"),
        ] {
            assert_eq!(read(text, Order::DayFirst).unwrap(), expected);
        }
    }

    #[test]
    fn only_what_sqlite_reads_counts_as_iso() {
        for text in ["2024-01-31", "2024-01-31T09:05", "2024-01-31 09:05:01.5Z", "0001-01-01"] {
            assert!(parse(text).unwrap().is_iso, "{text}");
        }
        for text in ["2024-1-31", "2024-01-31 9:05", "2024-01-31 09:05 PM"] {
            assert!(!parse(text).unwrap().is_iso, "{text}");
        }
    }

    #[test]
    fn other_texts_are_no_dates() {
        for text in [
            "",
            "31/02/2024",
            "13/13/2024",
            "1.2.10",
            "12-03-45",
            "1 2 2024",
            "1/2-2024",
            "2024-01-31 later",
            "May",
            "May June 2024",
            "1/2/3",
            "2024-01-31 25:00",
            "é/é/2024",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
