//! Puts lists, maps and structs together again from their leaves, as JSON.

use super::leaf::Leaf;
use crate::batch::{Cell, Form};
use base64::prelude::{BASE64_STANDARD, Engine};
use enclos_sdk::{Result, ensure};
use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::{Type, TypePtr};
use serde_json::json;
use std::ops::Range;

const MAX_DEPTH: usize = 100;

pub struct Node {
    /// The definition level from which it is not null.
    defined: i16,
    leaves: Range<usize>,
    shape: Shape,
}

enum Shape {
    Leaf,
    Struct(Vec<(String, Node)>),
    List { item: Box<Node>, repetition: i16, is_map: bool },
}

/// Where a field is in the schema.
#[derive(Clone, Copy, Default)]
struct Place {
    definition: i16,
    repetition: i16,
    first_leaf: usize,
    depth: usize,
}

impl Node {
    pub fn of_fields(fields: &[TypePtr]) -> Result<Vec<Self>> {
        Self::children(fields, Place::default())
    }

    fn children(fields: &[TypePtr], mut place: Place) -> Result<Vec<Self>> {
        place.depth += 1;
        ensure!(place.depth <= MAX_DEPTH, "its columns are nested more than {MAX_DEPTH} deep");
        let child = |field: &TypePtr| {
            let node = Self::of(field, place)?;
            place.first_leaf = node.leaves.end;
            Ok(node)
        };
        fields.iter().map(child).collect()
    }

    fn of(field: &Type, place: Place) -> Result<Self> {
        ensure!(field.get_basic_info().has_repetition(), "a column is not described");
        let inner = Place { definition: place.definition + 1, ..place };
        match field.get_basic_info().repetition() {
            Repetition::REQUIRED => Self::single(field, place),
            Repetition::OPTIONAL => Self::single(field, inner),
            Repetition::REPEATED => {
                let repetition = place.repetition + 1;
                let item = Box::new(Self::single(field, Place { repetition, ..inner })?);
                let leaves = item.leaves.clone();
                Ok(Self {
                    defined: place.definition,
                    leaves,
                    shape: Shape::List { item, repetition, is_map: false },
                })
            }
        }
    }

    fn single(field: &Type, place: Place) -> Result<Self> {
        let (defined, start) = (place.definition, place.first_leaf);
        if field.is_primitive() {
            return Ok(Self { defined, leaves: start..start + 1, shape: Shape::Leaf });
        }
        let fields = field.get_fields();
        let mut children = Self::children(fields, place)?;
        let leaves = start..children.last().map_or(start, Self::leaves_end);
        // A list or a map is written as a group around one repeated group.
        let kind = field.get_basic_info().converted_type();
        if let [Self { shape: Shape::List { item, is_map, .. }, .. }] = &mut children[..]
            && matches!(
                kind,
                ConvertedType::LIST | ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE
            )
        {
            let is_old_item = fields[0].name() == "array" || fields[0].name().ends_with("_tuple");
            match &mut item.shape {
                Shape::Struct(only) if only.len() == 1 && !is_old_item => **item = only.remove(0).1,
                Shape::Struct(pair) => *is_map = pair.len() == 2 && kind != ConvertedType::LIST,
                _ => {}
            }
            return Ok(children.remove(0));
        }
        let names = fields.iter().map(|field| json!(field.name()).to_string());
        Ok(Self { defined, leaves, shape: Shape::Struct(names.zip(children).collect()) })
    }

    pub fn leaves_end(&self) -> usize {
        self.leaves.end
    }

    /// The leaf, if it is no more than that.
    pub fn only_leaf(&self) -> Option<usize> {
        matches!(self.shape, Shape::Leaf).then_some(self.leaves.start)
    }

    pub fn write_json(&self, leaves: &mut [Leaf], json: &mut String) -> Result<()> {
        let first = self.leaves.start;
        let definition = if self.leaves.is_empty() { -1 } else { leaves[first].definition() };
        let mut write_empty = |text| {
            leaves[self.leaves.clone()].iter_mut().for_each(Leaf::pass);
            json.push_str(text);
        };
        match &self.shape {
            _ if definition < self.defined => write_empty("null"),
            Shape::List { is_map, .. } if definition == self.defined => {
                write_empty(if *is_map { "{}" } else { "[]" })
            }
            Shape::Leaf => *json += &to_json(leaves[first].next(&mut String::new())?),
            Shape::Struct(members) => {
                for (index, (name, member)) in members.iter().enumerate() {
                    json.extend([if index == 0 { "{" } else { "," }, name, ":"]);
                    member.write_json(leaves, json)?;
                }
                json.push('}');
            }
            Shape::List { item, repetition, is_map } => {
                json.push(if *is_map { '{' } else { '[' });
                loop {
                    match &item.shape {
                        Shape::Struct(pair) if *is_map => {
                            let mut key = String::new();
                            pair[0].1.write_json(leaves, &mut key)?;
                            *json +=
                                &if key.starts_with('"') { key } else { json!(key).to_string() };
                            json.push(':');
                            pair[1].1.write_json(leaves, json)?;
                        }
                        _ => item.write_json(leaves, json)?,
                    }
                    if leaves[first].repetition() != *repetition {
                        break;
                    }
                    json.push(',');
                }
                json.push(if *is_map { '}' } else { ']' });
            }
        }
        Ok(())
    }
}

fn to_json(cell: Cell) -> String {
    match cell {
        Cell::Text(Form::Json, json) => return json.into(),
        Cell::Null => json!(null),
        Cell::Boolean(truth) => json!(truth),
        Cell::Integer(number) => json!(number),
        Cell::Real(number) if number.is_finite() => json!(number),
        Cell::Real(number) => json!(if number > 0.0 { "Infinity" } else { "-Infinity" }),
        Cell::Text(_, text) => json!(text),
        Cell::Blob(bytes) => json!(BASE64_STANDARD.encode(bytes)),
    }
    .to_string()
}
