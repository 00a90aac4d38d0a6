//! Numbers as people write them.

use serde::{Deserialize, Serialize};

const CURRENCIES: [char; 10] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '฿'];
const SPACES: [char; 4] = [' ', '\u{A0}', '\u{202F}', '\u{2009}'];
const MINUS: [char; 2] = ['-', '\u{2212}'];
/// A float holds this many digits exactly.
const MAX_EXACT_DIGITS: usize = 15;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    Integer(i64),
    Real(f64),
}

/// What sets off the decimals.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Mark {
    Point,
    Comma,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Digits<'a> {
    /// Its value under each decimal mark. At least one gives it a value.
    Number { point: Option<Number>, comma: Option<Number>, unit: &'a str },
    /// A number would lose some of it: leading zeros, a phone number's plus, the last of many digits.
    Code,
}

pub fn is_currency(unit: &str) -> bool {
    unit.starts_with(CURRENCIES)
}

#[inline]
pub fn parse(text: &str) -> Option<Digits<'_>> {
    if text.as_bytes().first()?.is_ascii_alphabetic() {
        return None;
    }
    plain(text).or_else(|| adorned(text))
}

/// The quick way, for nearly all numbers: `-12.5`.
fn plain(text: &str) -> Option<Digits<'_>> {
    const POWERS: [f64; MAX_EXACT_DIGITS] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let (sign, digits) = match text.as_bytes() {
        [b'-', digits @ ..] => (-1, digits),
        digits => (1, digits),
    };
    if digits.len() > MAX_EXACT_DIGITS
        || matches!(digits, [] | [b'.', ..] | [b'0', b'0'..=b'9', ..])
    {
        return None;
    }
    let (mut value, mut point_at) = (0_i64, None);
    for (at, byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => value = value * 10 + i64::from(byte - b'0'),
            b'.' if point_at.is_none() && at + 1 < digits.len() => point_at = Some(at),
            _ => return None,
        }
    }
    let whole = Some(Number::Integer(sign * value));
    let Some(at) = point_at else {
        return Some(Digits::Number { point: whole, comma: whole, unit: "" });
    };
    let decimals = digits.len() - at - 1;
    let may_be_grouped = decimals == 3 && at <= 3 && digits[0] != b'0';
    let point = Some(Number::Real((sign * value) as f64 / POWERS[decimals]));
    Some(Digits::Number { point, comma: whole.filter(|_| may_be_grouped), unit: "" })
}

fn adorned(text: &str) -> Option<Digits<'_>> {
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let signed = bracketed.or_else(|| text.strip_prefix(MINUS));
    let (rest, unit) = without_unit(signed.or(text.strip_prefix('+')).unwrap_or(text));
    let signed_within = rest.strip_prefix(MINUS).or(rest.strip_suffix(MINUS));
    let (body, is_negative) = match (signed, signed_within) {
        (None, Some(body)) => (body, true),
        _ => (rest, signed.is_some()),
    };
    let is_part = |letter: char| {
        letter.is_ascii_digit() || ".,'’eE+-".contains(letter) || SPACES.contains(&letter)
    };
    if !body.chars().all(is_part) || is_address(body) {
        return None;
    }
    let spellings = [Mark::Point, Mark::Comma].map(|mark| standard(body, mark));
    let is_phone = |digits: &str| text.starts_with('+') && digits.len() > 7;
    let is_code = |digits: &String| {
        !digits.contains('.') && (matches!(digits.as_bytes(), [b'0', _, ..]) || is_phone(digits))
    };
    if spellings.iter().flatten().any(is_code) {
        return Some(Digits::Code);
    }
    let sign = if is_negative { "-" } else { "" };
    let [point, comma] =
        spellings.each_ref().map(|digits| value(&[sign, digits.as_ref()?].concat()));
    match point.or(comma) {
        Some(_) => Some(Digits::Number { point, comma, unit }),
        None => spellings.iter().any(Option::is_some).then_some(Digits::Code),
    }
}

/// The value of a number in JSON's or Rust's form, if one can hold it.
pub fn value(text: &str) -> Option<Number> {
    match text.contains(['.', 'e', 'E']) {
        true => text.parse().ok().filter(|real: &f64| real.is_finite()).map(Number::Real),
        false => text.parse().ok().map(Number::Integer),
    }
}

/// Takes off a currency sign, a percent sign, or a short word after a space.
fn without_unit(text: &str) -> (&str, &str) {
    if let Some(rest) = text.strip_prefix(CURRENCIES) {
        return (rest.trim_start_matches(SPACES), &text[..text.len() - rest.len()]);
    }
    if let Some(rest) = text.strip_suffix(CURRENCIES).or(text.strip_suffix('%')) {
        return (rest.trim_end_matches(SPACES), &text[rest.len()..]);
    }
    let rest = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    match rest.strip_suffix(SPACES) {
        Some(number) if text.len() - rest.len() <= 3 => (number, &text[rest.len()..]),
        _ => (text, ""),
    }
}

/// `192.168.100.200` has the shape of grouped digits.
fn is_address(body: &str) -> bool {
    body.parse::<std::net::Ipv4Addr>().is_ok()
}

/// An unsigned number without its grouping and with a point, if it is well formed under `mark`.
fn standard(body: &str, mark: Mark) -> Option<String> {
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (mantissa, exponent) = body.split_at(body.find(['e', 'E']).unwrap_or(body.len()));
    if let Some(power) = exponent.get(1..) {
        let power = power.strip_prefix(['+', '-']).unwrap_or(power);
        (!power.is_empty() && are_digits(power)).then_some(())?;
    }
    let mark = if mark == Mark::Point { '.' } else { ',' };
    let (whole, decimals) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
    if !are_digits(decimals) || whole.is_empty() && decimals.is_empty() {
        return None;
    }
    let mut digits = match whole.chars().find(|letter| !letter.is_ascii_digit()) {
        None => whole.to_owned(),
        Some('+' | '-') => return None,
        Some(separator) => {
            let groups = Vec::from_iter(whole.split(separator));
            let [first, middle @ .., last] = &groups[..] else { return None };
            let are_of = |length| middle.iter().all(|group| group.len() == length);
            // India has groups of two, but for the last.
            let is_grouped = (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && (are_of(3) || separator == ',' && are_of(2))
                && last.len() == 3;
            Some(groups.concat()).filter(|digits| is_grouped && are_digits(digits))?
        }
    };
    if whole.len() < mantissa.len() {
        digits.extend([".", decimals]);
    }
    Some(digits + exponent)
}

#[cfg(test)]
mod tests {
    use super::Number::{Integer, Real};
    use super::*;

    fn readings(text: &str) -> (Option<Number>, Option<Number>, &str) {
        match parse(text) {
            Some(Digits::Number { point, comma, unit }) => (point, comma, unit),
            other => panic!("{text} is {other:?}"),
        }
    }

    #[test]
    fn a_number_has_a_value_under_each_mark_that_fits() {
        for (text, point, comma) in [
            ("0", Some(Integer(0)), Some(Integer(0))),
            ("+5", Some(Integer(5)), Some(Integer(5))),
            ("-9223372036854775808", Some(Integer(i64::MIN)), Some(Integer(i64::MIN))),
            ("1 234", Some(Integer(1234)), Some(Integer(1234))),
            ("0.125", Some(Real(0.125)), None),
            (".5", Some(Real(0.5)), None),
            ("007.50", Some(Real(7.5)), None),
            ("1.5E+03", Some(Real(1500.0)), None),
            ("1,234.5", Some(Real(1234.5)), None),
            ("12,34,567", Some(Integer(1_234_567)), None),
            ("1'234.50", Some(Real(1234.5)), None),
            ("(20.25)", Some(Real(-20.25)), None),
            ("20.25-", Some(Real(-20.25)), None),
            ("−12,5", None, Some(Real(-12.5))),
            ("0,125", None, Some(Real(0.125))),
            ("1.234,5", None, Some(Real(1234.5))),
            ("1\u{202F}234,5", None, Some(Real(1234.5))),
            ("1,200", Some(Integer(1200)), Some(Real(1.2))),
            ("-1.200", Some(Real(-1.2)), Some(Integer(-1200))),
        ] {
            assert_eq!(readings(text), (point, comma, ""), "{text}");
        }
    }

    #[test]
    fn the_quick_way_agrees_with_the_general_one() {
        for number in (0..200_000_u64).map(|index| index * index * 7919 % 99_999_999_999) {
            let digits = number.to_string();
            let (whole, decimals) = digits.split_at(1 + number as usize % digits.len());
            let text = format!("-{whole}.{decimals}");
            assert_eq!(parse(&text), adorned(&text), "{text}");
        }
    }

    #[test]
    fn a_unit_is_set_apart() {
        assert_eq!(readings("-$1,234.50"), (Some(Real(-1234.5)), None, "$"));
        assert_eq!(readings("$-5"), (Some(Integer(-5)), Some(Integer(-5)), "$"));
        assert_eq!(readings("12,5 €"), (None, Some(Real(12.5)), "€"));
        assert_eq!(readings("2.5%"), (Some(Real(2.5)), None, "%"));
        assert_eq!(readings("2.5 kg"), (Some(Real(2.5)), None, "kg"));
    }

    #[test]
    fn digits_that_a_number_would_change_are_a_code() {
        for text in ["007", "00", "-01", "9223372036854775808", "+33612345678", "1e999", "01E5"] {
            assert_eq!(parse(text), Some(Digits::Code), "{text}");
        }
    }

    #[test]
    fn other_texts_are_no_numbers() {
        let texts =
            ["", "-", ".", "1,2,3", "1.2.3", "12-345", "2026-01-15", "1e", "--5", "12A", "$"];
        for text in texts.into_iter().chain(["192.168.100.200", "inf", "1 2", "(5", "5 apples"]) {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
