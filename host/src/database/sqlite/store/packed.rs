//! Reads the packed values of `execute-many`.

use crate::database::Error;
use rusqlite::types::ValueRef;

/// Takes the next value off the front of `packed`.
pub fn next<'a>(packed: &mut &'a [u8]) -> Result<ValueRef<'a>, Error> {
    parse(packed).ok_or_else(|| {
        Error::Invalid("the packed values are malformed, or end in the middle of a row".into())
    })
}

fn parse<'a>(packed: &mut &'a [u8]) -> Option<ValueRef<'a>> {
    Some(match take(packed)? {
        [0] => ValueRef::Null,
        [1] => ValueRef::Integer(i64::from_le_bytes(take(packed)?)),
        [2] => ValueRef::Real(f64::from_le_bytes(take(packed)?)),
        [3] => ValueRef::Text(counted(packed)?),
        [4] => ValueRef::Blob(counted(packed)?),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_whole_or_not_at_all() {
        let cases: [(&[u8], _); 5] = [
            (&[0], ValueRef::Null),
            (&[1, 254, 255, 255, 255, 255, 255, 255, 255], ValueRef::Integer(-2)),
            (&[2, 0, 0, 0, 0, 0, 0, 248, 63], ValueRef::Real(1.5)),
            (b"\x03\x02\0\0\0ok", ValueRef::Text(b"ok")),
            (b"\x04\0\0\0\0", ValueRef::Blob(b"")),
        ];
        for (mut bytes, value) in cases {
            assert!((0..bytes.len()).all(|length| next(&mut &bytes[..length]).is_err()));
            assert_eq!((next(&mut bytes), bytes.len()), (Ok(value), 0));
        }
        assert!(next(&mut &[5][..]).is_err());
    }
}
