//! Turns a row into the author's types, through serde.

use super::Value;
use crate::{Result, anyhow};
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;
use std::rc::Rc;

#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    pub(super) columns: Rc<[String]>,
    pub(super) values: Vec<Value>,
}

impl Row {
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn into_values(self) -> Vec<Value> {
        self.values
    }

    /// The value in the first column called `column`.
    pub fn get<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        let cell = self.cells().find(|cell| cell.column == column);
        let missing = || anyhow!("no column `{column}`; there are {}", self.columns.join(", "));
        Ok(T::deserialize(cell.ok_or_else(missing)?)?)
    }

    /// The row as a struct by column name, as a tuple by position, or its only column as a value.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(T::deserialize(Whole(self))?)
    }

    fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        self.columns.iter().zip(&self.values).map(|(column, value)| Cell { column, value })
    }
}

struct Whole<'a>(&'a Row);

impl<'a> Whole<'a> {
    fn only_cell(&self) -> Result<Cell<'a>, Error> {
        match Vec::from_iter(self.0.cells())[..] {
            [cell] => Ok(cell),
            _ => Err(Error::custom("a row of several columns needs a struct or a tuple")),
        }
    }
}

macro_rules! from_only_cell {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.only_cell()?.$method(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Whole<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        MapDeserializer::new(self.0.cells().map(|cell| (cell.column, cell)))
            .deserialize_any(visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        SeqDeserializer::new(self.0.cells()).deserialize_any(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    from_only_cell! {
        deserialize_bool deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_f32
        deserialize_f64 deserialize_char deserialize_str deserialize_string deserialize_option
    }

    forward_to_deserialize_any! {
        bytes byte_buf unit unit_struct newtype_struct tuple_struct map struct enum identifier
        ignored_any
    }
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    column: &'a str,
    value: &'a Value,
}

impl Cell<'_> {
    fn blame<T>(self, result: Result<T, Error>) -> Result<T, Error> {
        result.map_err(|error| Error::custom(format!("column `{}`: {error}", self.column)))
    }
}

impl IntoDeserializer<'_, Error> for Cell<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// PostgreSQL's sums and averages are decimals, which authors expect to read as numbers.
macro_rules! numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            let Value::Decimal(digits) = self.value else { return self.deserialize_any(visitor) };
            self.blame(match (digits.parse(), digits.parse()) {
                (Ok(integer), _) => visitor.visit_i64(integer),
                (_, Ok(real)) => visitor.visit_f64(real),
                _ => visitor.visit_str(digits),
            })
        }
    )*};
}

impl<'de> Deserializer<'de> for Cell<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.blame(match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Boolean(flag) => visitor.visit_bool(*flag),
            Value::Integer(integer) => visitor.visit_i64(*integer),
            Value::Real(real) => visitor.visit_f64(*real),
            Value::Decimal(text) | Value::Text(text) => visitor.visit_str(text),
            Value::Blob(bytes) => visitor.visit_seq(SeqDeserializer::new(bytes.iter().copied())),
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    /// SQLite has no booleans.
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Integer(flag @ (0 | 1)) => visitor.visit_bool(*flag == 1),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.value {
            Value::Text(name) => self.blame(visitor.visit_enum(name.as_str().into_deserializer())),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    numbers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_u8
        deserialize_u16 deserialize_u32 deserialize_u64 deserialize_f32 deserialize_f64
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row() -> Row {
        Row {
            columns: ["paid", "total", "note"].map(String::from).into(),
            values: vec![Value::Integer(1), Value::Decimal("49.90".into()), Value::Null],
        }
    }

    #[test]
    fn a_row_reads_as_a_struct_or_a_tuple() {
        #[derive(Debug, PartialEq, serde::Deserialize)]
        struct Order {
            note: Option<String>,
            total: String,
        }
        assert_eq!(row().parse::<Order>().unwrap(), Order { note: None, total: "49.90".into() });
        assert_eq!(row().parse::<(bool, f64, Option<i64>)>().unwrap(), (true, 49.9, None));
    }

    #[test]
    fn a_mismatch_names_the_column() {
        let error = row().get::<String>("note").unwrap_err().to_string();
        assert!(error.starts_with("column `note`: invalid type"), "{error}");
    }
}
