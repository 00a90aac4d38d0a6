//! Values as bytes, in the form that `wit/database.wit` and `wit/store.wit` describe. One buffer costs
//! far less to hand to a guest or a worker than a list of lists.

use super::Value;
use serde::{Deserialize, Deserializer, Serializer};

const NULL: u8 = 0;
const INTEGER: u8 = 1;
const REAL: u8 = 2;
const TEXT: u8 = 3;
const BLOB: u8 = 4;
const DECIMAL: u8 = 5;
const FALSE: u8 = 6;
const TRUE: u8 = 7;

/// A value that is still in its buffer. Its text has not been checked.
#[derive(Debug, PartialEq)]
pub enum Cell<'a> {
    Null,
    Boolean(bool),
    Integer(i64),
    Real(f64),
    Decimal(&'a [u8]),
    Text(&'a [u8]),
    Blob(&'a [u8]),
}

pub fn push(packed: &mut Vec<u8>, value: &Value) {
    let (tag, bytes) = match value {
        Value::Null => return packed.push(NULL),
        Value::Boolean(truth) => return packed.push(if *truth { TRUE } else { FALSE }),
        Value::Integer(number) => return put(packed, INTEGER, number.to_le_bytes()),
        Value::Real(number) => return put(packed, REAL, number.to_le_bytes()),
        Value::Decimal(digits) => (DECIMAL, digits.as_bytes()),
        Value::Text(text) => (TEXT, text.as_bytes()),
        Value::Blob(bytes) => (BLOB, &bytes[..]),
    };
    put(packed, tag, (bytes.len() as u32).to_le_bytes());
    packed.extend_from_slice(bytes);
}

fn put<const N: usize>(packed: &mut Vec<u8>, tag: u8, bytes: [u8; N]) {
    packed.push(tag);
    packed.extend_from_slice(&bytes);
}

/// Takes the next value off the front of `packed`.
pub fn next<'a>(packed: &mut &'a [u8]) -> Option<Cell<'a>> {
    Some(match take(packed)? {
        [NULL] => Cell::Null,
        [INTEGER] => Cell::Integer(i64::from_le_bytes(take(packed)?)),
        [REAL] => Cell::Real(f64::from_le_bytes(take(packed)?)),
        [TEXT] => Cell::Text(counted(packed)?),
        [BLOB] => Cell::Blob(counted(packed)?),
        [DECIMAL] => Cell::Decimal(counted(packed)?),
        [tag @ (FALSE | TRUE)] => Cell::Boolean(tag == TRUE),
        _ => return None,
    })
}

fn take<const N: usize>(packed: &mut &[u8]) -> Option<[u8; N]> {
    let (first, rest) = packed.split_first_chunk()?;
    *packed = rest;
    Some(*first)
}

fn counted<'a>(packed: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_le_bytes(take(packed)?);
    packed.split_off(..length as usize)
}

impl Cell<'_> {
    pub fn to_value(&self) -> Option<Value> {
        Some(match *self {
            Self::Null => Value::Null,
            Self::Boolean(truth) => Value::Boolean(truth),
            Self::Integer(number) => Value::Integer(number),
            Self::Real(number) => Value::Real(number),
            Self::Decimal(digits) => Value::Decimal(str::from_utf8(digits).ok()?.into()),
            Self::Text(text) => Value::Text(str::from_utf8(text).ok()?.into()),
            Self::Blob(bytes) => Value::Blob(bytes.into()),
        })
    }
}

/// Left to itself, serde would take the bytes one by one.
pub fn serialize<S: Serializer>(packed: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(packed)
}

pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    <&[u8]>::deserialize(deserializer).map(Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_whole_or_not_at_all() {
        let cases: [(&[u8], _); 8] = [
            (&[0], Value::Null),
            (&[1, 254, 255, 255, 255, 255, 255, 255, 255], Value::Integer(-2)),
            (&[2, 0, 0, 0, 0, 0, 0, 248, 63], Value::Real(1.5)),
            (b"\x03\x02\0\0\0ok", Value::Text("ok".into())),
            (b"\x04\0\0\0\0", Value::Blob(Vec::new())),
            (b"\x05\x03\0\0\x002.5", Value::Decimal("2.5".into())),
            (&[6], Value::Boolean(false)),
            (&[7], Value::Boolean(true)),
        ];
        for (mut bytes, value) in cases {
            let mut packed = Vec::new();
            push(&mut packed, &value);
            assert_eq!(packed, bytes);
            assert!((0..bytes.len()).all(|length| next(&mut &bytes[..length]).is_none()));
            assert_eq!((next(&mut bytes).unwrap().to_value(), bytes.len()), (Some(value), 0));
        }
        assert!(next(&mut &[8][..]).is_none());
    }
}
