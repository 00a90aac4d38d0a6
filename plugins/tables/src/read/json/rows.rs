//! Turns one JSON value into the cells of a row.

use crate::batch::{Batch, Cell, Form, Name};
use crate::infer::number;
use enclos_sdk::Result;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::collections::HashMap;

/// The column for an item that is no object.
const VALUE_COLUMN: &str = "value";

#[derive(Default)]
pub struct Rows {
    columns: HashMap<String, usize>,
}

impl Rows {
    pub fn add(&mut self, json: &str, batch: &mut Batch) -> Result<()> {
        let members = match json.starts_with('{') {
            true => serde_json::Deserializer::from_str(json).deserialize_map(Members)?,
            false => vec![(VALUE_COLUMN.into(), json)],
        };
        for (place, (key, json)) in members.into_iter().enumerate() {
            // Most objects have their keys in the same order.
            let is_in_place =
                matches!(batch.names.get(place), Some(Name::Key(known)) if *known == key);
            let column = if is_in_place { place } else { self.column(&key, batch)? };
            match json.as_bytes()[0] {
                b'n' => batch.set(column, Cell::Null),
                b't' | b'f' => batch.set(column, Cell::Boolean(json == "true")),
                b'"' => batch
                    .set(column, Cell::Text(Form::String, &serde_json::from_str::<Str>(json)?.0)),
                b'{' | b'[' => batch.set(column, Cell::Text(Form::Json, &compact(json))),
                _ => batch.set(
                    column,
                    number::value(json).map_or(Cell::Text(Form::Code, json), Cell::from),
                ),
            }
        }
        Ok(())
    }

    fn column(&mut self, key: &str, batch: &mut Batch) -> Result<usize> {
        if let Some(column) = self.columns.get(key) {
            return Ok(*column);
        }
        let column = batch.add_column(Name::Key(key.into()))?;
        self.columns.insert(key.into(), column);
        Ok(column)
    }
}

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
struct Str<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's keys, each with the text of its value.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(Cow<'a, str>, &'a str)>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut members = Vec::with_capacity(16);
        while let Some((Str(key), value)) = map.next_entry::<Str, &RawValue>()? {
            members.push((key, value.get()));
        }
        Ok(members)
    }
}

/// Without the blanks between its tokens. Parsing and writing it again would round long numbers.
fn compact(json: &str) -> String {
    let (mut is_in_string, mut is_escaped) = (false, false);
    let mut compact = json.to_owned();
    compact.retain(|letter| {
        is_in_string ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        is_in_string || !letter.is_ascii_whitespace()
    });
    compact
}

#[test]
fn only_blanks_outside_strings_go() {
    assert_eq!(compact("{ \"a \\\" b\\\\\" : [ 1.50,\n 2 ] }"), "{\"a \\\" b\\\\\":[1.50,2]}");
}
