//! Reads the packed values of `execute-many`.

use crate::database::Error;
use crate::database::packed::{self, Cell};
use rusqlite::types::ValueRef;

/// Takes the next value off the front of `packed`.
pub fn next<'a>(packed: &mut &'a [u8]) -> Result<ValueRef<'a>, Error> {
    Ok(match packed::next(packed) {
        Some(Cell::Null) => ValueRef::Null,
        Some(Cell::Integer(number)) => ValueRef::Integer(number),
        Some(Cell::Real(number)) => ValueRef::Real(number),
        Some(Cell::Text(text)) => ValueRef::Text(text),
        Some(Cell::Blob(bytes)) => ValueRef::Blob(bytes),
        _ => {
            let cause = "the packed values are malformed, or end in the middle of a row";
            return Err(Error::Invalid(cause.into()));
        }
    })
}
