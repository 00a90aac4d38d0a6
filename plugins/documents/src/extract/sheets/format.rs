//! Shows a number under its format: whole where the format only rounds it, and with whatever of the
//! format changes its meaning. Dates are in ISO order, which no reader can take the wrong way round.

use crate::extract::line::{Script, Style};
use crate::extract::symbols::Font;
use std::borrow::Cow;
use std::collections::BTreeMap;

const DAY: f64 = 86_400.0;
/// Excel's own limit.
const MAX_CODE: usize = 255;
const MAX_SYMBOLS: usize = 5;
const MAX_STYLES: usize = 1 << 17;

#[derive(Default)]
pub struct Format {
    sections: Vec<Section>,
}

#[derive(Default)]
struct Section {
    condition: Option<(String, f64)>,
    kind: Kind,
    /// Digit places, and the literal text before, between and after them.
    places: Vec<Place>,
}

#[derive(Default, Clone, Copy, PartialEq, PartialOrd)]
enum Kind {
    /// Text alone, in place of the number.
    #[default]
    Words,
    Integer,
    Decimal,
    Percent,
    /// Shown in thousands or millions, so its unit is not that of the whole value.
    Scaled,
    Time,
    Date,
    Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Zero,
    Optional,
    Literal(char),
}

/// A workbook's formats, and which of them each cell style has.
#[derive(Default)]
pub struct Formats {
    codes: BTreeMap<u16, Format>,
    /// The format and the font of each style.
    styles: Vec<(u16, u16)>,
    fonts: Vec<(Option<Font>, Style)>,
    pub is_1904: bool,
}

impl Formats {
    pub fn define(&mut self, id: u16, code: &str) {
        self.codes.insert(id, Format::parse(code));
    }

    pub fn add_font(&mut self, name: &str, script: Script, is_struck: bool) {
        if self.fonts.len() < MAX_STYLES {
            self.fonts.push((Font::named(name), Style { script, is_struck, is_hidden: false }));
        }
    }

    pub fn font_count(&self) -> usize {
        self.fonts.len()
    }

    /// What a font means for a run of text.
    pub fn font(&self, index: usize) -> (Option<Font>, Style) {
        self.fonts.get(index).copied().unwrap_or_default()
    }

    /// A cell's text as its font shows it: a tick is most often a letter in Wingdings.
    pub fn in_font<'t>(&self, text: Cow<'t, str>, style: usize) -> Cow<'t, str> {
        match self.styles.get(style).map(|(_, font)| self.font((*font).into())) {
            // A longer text has fonts of its own.
            Some((Some(font), _)) if text.chars().count() <= MAX_SYMBOLS => {
                font.decode(&text).into()
            }
            Some((_, Style { is_struck: true, .. }))
                if !text.is_empty() && !text.contains("~~") =>
            {
                format!("~~{text}~~").into()
            }
            _ => text,
        }
    }

    pub fn add_style(&mut self, id: u16, font: u16) {
        if self.styles.len() < MAX_STYLES {
            self.styles.push((id, font));
            self.codes.entry(id).or_insert_with(|| Format::parse(built_in(id)));
        }
    }

    pub fn show(&self, value: f64, style: usize) -> String {
        match self.styles.get(style).and_then(|(id, _)| self.codes.get(id)) {
            Some(format) => format.show(value, self.is_1904),
            None => digits(value),
        }
    }
}

/// What is alike in every language about the formats that a file need not define.
fn built_in(id: u16) -> &'static str {
    match id {
        9 | 10 | 67 | 68 => "0%",
        14..=17 | 22 | 27..=31 | 36 | 50..=58 | 71..=74 | 77 | 81 => "d",
        18..=21 | 32..=35 | 45 | 47 | 75 | 76 | 78 | 80 => "h",
        46 | 79 => "[h]",
        _ => "",
    }
}

impl Format {
    pub fn parse(code: &str) -> Self {
        let mut rest = &code[..code.floor_char_boundary(MAX_CODE)];
        let mut sections = Vec::new();
        while !rest.is_empty() && sections.len() < 3 {
            sections.push(Section::parse(&mut rest));
        }
        Self { sections }
    }

    pub fn show(&self, value: f64, is_1904: bool) -> String {
        let has_conditions = self.sections.iter().any(|section| section.condition.is_some());
        let index = match value {
            _ if has_conditions => self.sections.iter().position(|section| section.takes(value)),
            ..0.0 => Some(1),
            0.0 => Some(2),
            _ => Some(0),
        };
        let section = index.and_then(|index| self.sections.get(index)).or(self.sections.first());
        section.and_then(|section| section.show(value, is_1904)).unwrap_or_else(|| digits(value))
    }
}

impl Section {
    /// Takes one section off the start of `code`.
    fn parse(code: &mut &str) -> Self {
        let mut section = Self::default();
        let mut has_months = false;
        let until = |code: &mut &str, end| {
            let (inside, rest) = code.split_once(end).unwrap_or((code, ""));
            *code = rest;
            inside.to_owned()
        };
        let next = |code: &mut &str| {
            let first = code.chars().next()?;
            *code = &code[first.len_utf8()..];
            Some(first)
        };
        while let Some(sign) = next(code).filter(|sign| *sign != ';') {
            let (mut kind, mut literal) = (Kind::Words, String::new());
            match sign.to_ascii_lowercase() {
                '"' => literal = until(code, '"'),
                '\\' => literal.extend(next(code)),
                '_' | '*' => drop(next(code)),
                '[' => {
                    let inside = until(code, ']');
                    let number = inside.trim_start_matches(['<', '>', '=']);
                    if let Some(currency) = inside.strip_prefix('$') {
                        literal = currency.split('-').next().unwrap_or_default().into();
                    } else if let Ok(limit) = number.parse() {
                        section.condition =
                            Some((inside[..inside.len() - number.len()].into(), limit));
                    } else if inside.chars().all(|unit| "hmsHMS".contains(unit)) {
                        kind = Kind::Duration;
                    }
                }
                '0' | '#' | '?' | '@' => {
                    section.places.push(if sign == '0' { Place::Zero } else { Place::Optional });
                    kind = Kind::Integer;
                }
                'g' if code.get(..6).is_some_and(|rest| rest.eq_ignore_ascii_case("eneral")) => {
                    *code = &code[6..];
                    section.places.push(Place::Optional);
                    kind = Kind::Decimal;
                }
                'e' if code.starts_with(['+', '-']) => kind = Kind::Decimal,
                ',' if section.kind != Kind::Words && !code.starts_with(['0', '#', '?']) => {
                    kind = Kind::Scaled
                }
                '.' | ',' | '/' if section.kind != Kind::Words || code.starts_with(['0', '#']) => {
                    kind = Kind::Decimal;
                    *code = code
                        .trim_start_matches(|digit: char| sign == '/' && digit.is_ascii_digit());
                }
                '%' => kind = Kind::Percent,
                'h' | 's' => kind = Kind::Time,
                'd' | 'y' => kind = Kind::Date,
                'm' => has_months = true,
                _ => literal.push(sign),
            }
            section.places.extend(literal.chars().map(Place::Literal));
            if kind > section.kind {
                section.kind = kind;
            }
        }
        if has_months && section.kind == Kind::Words {
            section.kind = Kind::Date;
        }
        section
    }

    fn takes(&self, value: f64) -> bool {
        let Some((signs, limit)) = &self.condition else { return true };
        signs.contains(if value < *limit {
            '<'
        } else if value > *limit {
            '>'
        } else {
            '='
        })
    }

    fn show(&self, value: f64, is_1904: bool) -> Option<String> {
        let literal =
            |place: &Place| if let Place::Literal(sign) = place { Some(*sign) } else { None };
        let before = String::from_iter(self.places.iter().map_while(literal));
        let after = self
            .places
            .iter()
            .rposition(|place| literal(place).is_none())
            .map_or(0, |last| last + 1);
        let number = match self.kind {
            // A dash for zero, or nothing at all, would hide the value.
            Kind::Words => {
                return before.contains(char::is_alphanumeric).then(|| before.trim().into());
            }
            Kind::Scaled => return None,
            Kind::Duration => return Some(time(value)),
            Kind::Time | Kind::Date if value < 1.0 && (value != 0.0 || !is_1904) => {
                return Some(time(value));
            }
            Kind::Time if value < 366.0 => return Some(time(value)),
            Kind::Time | Kind::Date => return date(value, is_1904),
            Kind::Integer if value >= 0.0 && value.fract() == 0.0 && self.is_code(after) => {
                return Some(self.fill(&digits(value)));
            }
            Kind::Integer if self.places.iter().all(|place| *place == Place::Zero) => {
                return Some(format!("{:0after$}", digits(value).parse::<f64>().ok()?));
            }
            Kind::Percent => digits(value.abs() * 100.0) + "%",
            Kind::Integer | Kind::Decimal => digits(value.abs()),
        };
        // The sign is always ours, however the format shows it.
        let unit = |text: &str| text.replace(['(', ')', '-', '−', '+'], "");
        let (before, after) = (
            unit(&before),
            unit(&String::from_iter(self.places[after..].iter().filter_map(literal))),
        );
        let sign = if value < 0.0 { "-" } else { "" };
        let is_zero_as_dash =
            value == 0.0 && !self.places.contains(&Place::Zero) && before.is_empty();
        Some(
            [
                sign,
                before.trim_start(),
                &number,
                if is_zero_as_dash { "" } else { after.trim_end() },
            ]
            .concat(),
        )
    }

    /// Whether the digits are a postcode, a telephone number or the like, and not an amount.
    fn is_code(&self, end: usize) -> bool {
        let mut places =
            self.places[..end].iter().skip_while(|place| matches!(place, Place::Literal(_)));
        // A zero is forced at any place but the last.
        self.places[..end.saturating_sub(1)].contains(&Place::Zero)
            || places.any(|place| matches!(place, Place::Literal('-' | '.' | '/' | ':')))
    }

    fn fill(&self, number: &str) -> String {
        let first = self.places.iter().position(|place| !matches!(place, Place::Literal(_)));
        let (mut digits, mut reversed) = (number.chars().rev(), String::new());
        for (index, place) in self.places.iter().enumerate().rev() {
            match place {
                Place::Literal(sign) => reversed.push(*sign),
                Place::Zero => reversed.push(digits.next().unwrap_or('0')),
                Place::Optional => reversed.extend(digits.next()),
            }
            if Some(index) == first {
                reversed.extend(&mut digits);
            }
        }
        reversed.trim().chars().rev().collect()
    }
}

/// Spreadsheets keep 15 digits; any more are the noise of binary fractions.
fn digits(value: f64) -> String {
    let shortest = (value + 0.0).to_string();
    if shortest.len() <= 16 {
        return shortest;
    }
    match format!("{value:.14e}").parse::<f64>() {
        Ok(rounded) if !(1e-15..1e21).contains(&value.abs()) => format!("{rounded:E}"),
        Ok(rounded) if value.fract() != 0.0 => rounded.to_string(),
        _ => shortest,
    }
}

fn time(days: f64) -> String {
    let (sign, thousandths) =
        (if days < 0.0 { "-" } else { "" }, (days.abs() * DAY * 1e3).round() as u64);
    let (seconds, fraction) = (thousandths / 1000, format!(".{:03}", thousandths % 1000));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn date(value: f64, is_1904: bool) -> Option<String> {
    let seconds = Some((value * DAY).round()).filter(|_| value < 2_958_466.0)? as u64;
    let (serial, seconds) = (seconds / 86_400 + if is_1904 { 1462 } else { 0 }, seconds % 86_400);
    // Days since 1 March of the year 0. Excel counts a 29 February 1900, which never was.
    let days = serial + 693_899 + u64::from(serial < 60);
    let (century, in_century) = ((4 * days + 3) / 146_097, (4 * days + 3) % 146_097 / 4);
    let (year, in_year) = ((4 * in_century + 3) / 1461, (4 * in_century + 3) % 1461 / 4);
    let (month, day) = ((5 * in_year + 2) / 153, (5 * in_year + 2) % 153 / 5 + 1);
    let (year, month) = (100 * century + year + month / 10, (month + 2) % 12 + 1);
    let date = format!("{year}-{month:02}-{day:02}");
    Some(if seconds == 0 { date } else { format!("{date} {}", time(seconds as f64 / DAY)) })
}

#[test]
fn a_format_adds_meaning_and_never_rounds() {
    for (code, value, expected) in [
        ("General", 0.1 + 0.2, "0.3"),
        ("General", 6.02e23, "6.02E23"),
        ("0.00E+00", 1234.5, "1234.5"),
        ("#,##0.00", 1234.567, "1234.567"),
        ("0", 2.5, "2.5"),
        ("0.0%", -0.075, "-7.5%"),
        ("0\\%", 7.0, "7%"),
        ("0#\\ ##\\ ##", 12_345.0, "01 23 45"),
        ("00000", 1200.0, "01200"),
        ("\"INV-\"0000", 42.0, "INV-0042"),
        ("000\\-00\\-0000", 12_345_678.0, "012-34-5678"),
        ("[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", 2_125_550_100.0, "(212) 555-0100"),
        ("#\\ ##0", 1234.0, "1234"),
        ("#,##0.00\\ [$€-40C];[Red]\\-#,##0.00\\ [$€-40C]", -38.5, "-38.5 €"),
        ("_(\"$\"* #,##0.00_);_(\"$\"* \\(#,##0.00\\);_(\"$\"* \"-\"??_)", -5.0, "-$5"),
        ("_(* #,##0_);_(* \\(#,##0\\);_(* \"-\"_)", 0.0, "0"),
        ("0.0\" days\"", 3.0, "3 days"),
        ("0.0,,\" M\"", 2_500_000.0, "2500000"),
        ("# ?/8", 1.5, "1.5"),
        ("\"Yes\";;\"No\"", 0.0, "No"),
        (";;;", 4.0, "4"),
        ("dd/mm/yyyy", 46_054.0, "2026-02-01"),
        ("[$-409]mmm\\-yy;@", 59.0, "1900-02-28"),
        ("m/d/yy h:mm", 36_585.999_999_9, "2000-03-01"),
        ("yyyy-mm-dd hh:mm", 45_657.75, "2024-12-31 18:00:00"),
        ("h:mm AM/PM", 0.395_833_333_333_333, "09:30:00"),
        ("mm:ss.0", 61.5 / DAY, "00:01:01.5"),
        ("[h]:mm", 1.5, "36:00:00"),
    ] {
        assert_eq!(Format::parse(code).show(value, false), expected, "{code}");
    }
    assert_eq!(Format::parse("d mmm").show(1.0, true), "1904-01-02");
}
