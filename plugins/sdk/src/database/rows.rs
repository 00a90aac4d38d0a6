//! Takes a statement's rows from the host, in the packed form that `wit/database.wit` describes.

use super::{Error, Row, Value};
use crate::host::database as host;
use std::rc::Rc;

/// The rows of a running statement. Dropping it stops the statement.
pub struct Rows {
    columns: Rc<[String]>,
    source: Option<host::Rows>,
    batch: Vec<u8>,
    next_row_at: usize,
    rows_left: u32,
    values: Vec<Value>,
}

impl Rows {
    pub(crate) fn new(source: host::Rows) -> Self {
        let (columns, (batch, values)) = (source.columns().into(), Default::default());
        Self { columns, source: Some(source), batch, next_row_at: 0, rows_left: 0, values }
    }

    /// In the statement's order, duplicates included.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The next row's values. Quicker than the iterator, since each row reuses the last one's memory.
    pub fn next_values(&mut self) -> Result<Option<&[Value]>, Error> {
        if self.rows_left == 0 {
            let Some(source) = self.source.take() else { return Ok(None) };
            self.batch = Vec::new();
            ((self.rows_left, self.batch), self.next_row_at) = (source.next_packed()?, 0);
            if self.rows_left == 0 {
                return Ok(None);
            }
            self.source = Some(source);
        }
        self.values.resize(self.columns.len(), Value::Null);
        let mut packed = &self.batch[self.next_row_at..];
        for value in &mut self.values {
            unpack(&mut packed, value).expect("the host packs whole rows");
        }
        (self.next_row_at, self.rows_left) = (self.batch.len() - packed.len(), self.rows_left - 1);
        Ok(Some(&self.values))
    }
}

impl Iterator for Rows {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let taken = self.next_values().transpose()?.map(drop);
        let values = std::mem::take(&mut self.values);
        Some(taken.map(|()| Row { columns: self.columns.clone(), values }))
    }
}

fn unpack(packed: &mut &[u8], value: &mut Value) -> Option<()> {
    let [tag] = take(packed)?;
    *value = match tag {
        0 => Value::Null,
        1 => Value::Integer(i64::from_le_bytes(take(packed)?)),
        2 => Value::Real(f64::from_le_bytes(take(packed)?)),
        3 | 5 => {
            let mut text = match value {
                Value::Text(last) | Value::Decimal(last) => std::mem::take(last),
                _ => String::new(),
            };
            text.clear();
            text.push_str(str::from_utf8(counted(packed)?).ok()?);
            if tag == 3 { Value::Text(text) } else { Value::Decimal(text) }
        }
        4 => Value::Blob(counted(packed)?.into()),
        _ => Value::Boolean(tag == 7),
    };
    Some(())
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
