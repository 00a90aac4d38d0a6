//! What a Parquet value means.

use crate::batch::{Cell, Form};
use crate::infer::{date, number};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::ColumnDescriptor;
use time::Date;

const JULIAN_DAY_OF_1970: i64 = 2_440_588;

pub enum Raw<'a> {
    Boolean(bool),
    Int32(i32),
    Int64(i64),
    Float(f32),
    Double(f64),
    Bytes(&'a [u8]),
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Plain,
    Unsigned,
    Decimal {
        scale: i32,
    },
    Date,
    /// `decimals` says what part of a second is counted.
    Time {
        decimals: u32,
    },
    Timestamp {
        decimals: u32,
        is_utc: bool,
    },
    Text(Form),
    Uuid,
    Float16,
    Interval,
}

impl Meaning {
    pub fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let decimals = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 3,
            TimeUnit::MICROS => 6,
            TimeUnit::NANOS => 9,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(kind)), _) => Self::Timestamp {
                decimals: decimals(&kind.unit),
                is_utc: kind.is_adjusted_to_u_t_c,
            },
            (Some(LogicalType::Time(kind)), _) => Self::Time { decimals: decimals(&kind.unit) },
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::Float16,
            (_, Old::TIMESTAMP_MILLIS) => Self::Timestamp { decimals: 3, is_utc: true },
            (_, Old::TIMESTAMP_MICROS) => Self::Timestamp { decimals: 6, is_utc: true },
            (_, Old::TIME_MILLIS) => Self::Time { decimals: 3 },
            (_, Old::TIME_MICROS) => Self::Time { decimals: 6 },
            (_, Old::DATE) => Self::Date,
            (_, Old::DECIMAL) => Self::Decimal { scale: column.type_scale() },
            (_, Old::UINT_32 | Old::UINT_64) => Self::Unsigned,
            (_, Old::UTF8 | Old::ENUM) => Self::Text(Form::String),
            (_, Old::JSON) => Self::Text(Form::Json),
            (_, Old::INTERVAL) => Self::Interval,
            _ if column.physical_type() == Type::INT96 => {
                Self::Timestamp { decimals: 6, is_utc: false }
            }
            _ => Self::Plain,
        }
    }

    pub fn cell<'a>(self, raw: Raw<'a>, scratch: &'a mut String) -> Cell<'a> {
        match (self, raw) {
            (_, Raw::Boolean(truth)) => Cell::Boolean(truth),
            (_, Raw::Double(number)) => real(number),
            (_, Raw::Float(number)) => narrow_real(number),
            (Self::Unsigned, Raw::Int32(bits)) => Cell::Integer((bits as u32).into()),
            (Self::Unsigned, Raw::Int64(bits)) => decimal((bits as u64).into(), 0, scratch),
            (_, Raw::Int32(number)) => self.integer(number.into(), scratch),
            (_, Raw::Int64(number)) => self.integer(number, scratch),
            (_, Raw::Bytes(bytes)) => self.bytes(bytes, scratch),
        }
    }

    /// A moment that no calendar has stays a number.
    fn integer(self, number: i64, scratch: &mut String) -> Cell<'_> {
        let text = match self {
            Self::Decimal { scale } => return decimal(number.into(), scale, scratch),
            Self::Date => day(number).map(|text| (Form::Date, text)),
            Self::Time { decimals } => Some((Form::String, clock(number, decimals))),
            Self::Timestamp { decimals, is_utc } => {
                let one_day = 86_400 * 10_i64.pow(decimals);
                let (time, zone) =
                    (clock(number.rem_euclid(one_day), decimals), if is_utc { "Z" } else { "" });
                day(number.div_euclid(one_day))
                    .map(|day| (Form::Date, format!("{day} {time}{zone}")))
            }
            _ => None,
        };
        let Some((form, text)) = text else { return Cell::Integer(number) };
        *scratch = text;
        Cell::Text(form, scratch)
    }

    fn bytes<'a>(self, bytes: &'a [u8], scratch: &'a mut String) -> Cell<'a> {
        *scratch = match (self, bytes.len()) {
            (Self::Text(form), _) => {
                return str::from_utf8(bytes)
                    .map_or(Cell::Blob(bytes), |text| Cell::Text(form, text));
            }
            (Self::Decimal { scale }, 1..=16) => {
                let sign = i128::from(bytes[0] as i8 >> 7);
                let unscaled =
                    bytes.iter().fold(sign, |value, byte| value << 8 | i128::from(*byte));
                return decimal(unscaled, scale, scratch);
            }
            (Self::Float16, 2) => {
                return narrow_real(half::f16::from_le_bytes([bytes[0], bytes[1]]).to_f32());
            }
            (Self::Uuid, 16) => {
                let hex = String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
                [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
            }
            (Self::Interval, 12) => {
                let [months, days, millis] =
                    [0, 1, 2].map(|index| u32::from_le_bytes(bytes.as_chunks().0[index]));
                format!("P{months}M{days}DT{}.{:03}S", millis / 1000, millis % 1000)
            }
            _ => return Cell::Blob(bytes),
        };
        Cell::Text(Form::String, scratch)
    }
}

/// SQLite would make null of a NaN.
fn real(number: f64) -> Cell<'static> {
    if number.is_nan() { Cell::Text(Form::String, "NaN") } else { Cell::Real(number) }
}

/// By its digits, so that 0.1 does not become 0.10000000149.
fn narrow_real(number: f32) -> Cell<'static> {
    real(zmij::Buffer::new().format(number).parse().unwrap_or(number.into()))
}

fn decimal(unscaled: i128, scale: i32, scratch: &mut String) -> Cell<'_> {
    *scratch = itoa::Buffer::new().format(unscaled).into();
    if scale != 0 {
        scratch.extend(["e", itoa::Buffer::new().format(-i64::from(scale))]);
    }
    number::value(scratch).map_or(Cell::Text(Form::Code, scratch), Cell::from)
}

fn day(since_1970: i64) -> Option<String> {
    let julian = since_1970.checked_add(JULIAN_DAY_OF_1970)?.try_into().ok()?;
    Date::from_julian_day(julian).ok().map(date::iso)
}

fn clock(count: i64, decimals: u32) -> String {
    let (seconds, part) = (count / 10_i64.pow(decimals), count % 10_i64.pow(decimals));
    let time = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match part {
        0 => time,
        _ => {
            format!("{time}.{part:0width$}", width = decimals as usize).trim_end_matches('0').into()
        }
    }
}
