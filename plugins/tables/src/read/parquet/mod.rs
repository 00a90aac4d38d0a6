//! Parquet. Lists, maps and structs become JSON.

mod leaf;
mod nested;
mod pages;
mod values;

use super::{Position, Sink, end_row, input::Input};
use crate::batch::{Batch, Cell, Form, Name};
use enclos_sdk::{Context, Result, ensure};
use leaf::Leaf;
use nested::Node;
use parquet::file::metadata::ParquetMetaDataReader;

const ROWS_AT_ONCE: u64 = 256;
const DAMAGED: &str = "it cannot be read as Parquet";

pub fn read(
    path: &str,
    from: Position,
    batch: &mut Batch,
    sink: &mut dyn Sink,
) -> Result<Position> {
    let input = Input::open(path)?;
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&input).context(DAMAGED)?;
    let fields = metadata.file_metadata().schema().get_fields();
    let nodes = Node::of_fields(fields).context(DAMAGED)?;
    for field in fields {
        batch.add_column(Name::Key(field.name().into()))?;
    }
    let (mut at, mut end, mut scratch) = (from, 0_u64, String::new());
    for group in metadata.row_groups() {
        let start = end;
        end = start.saturating_add(u64::try_from(group.num_rows()).context(DAMAGED)?);
        if end <= at.offset {
            continue;
        }
        let open = |column| Leaf::open(&input, column, end - start, at.offset - start);
        let mut leaves =
            group.columns().iter().map(open).collect::<Result<Vec<_>>>().context(DAMAGED)?;
        ensure!(leaves.len() == nodes.last().map_or(0, Node::leaves_end), DAMAGED);
        while at.offset < end {
            let rows = ROWS_AT_ONCE.min(end - at.offset);
            leaves.iter_mut().try_for_each(|leaf| leaf.read(rows as usize)).context(DAMAGED)?;
            for _ in 0..rows {
                for (column, node) in nodes.iter().enumerate() {
                    scratch.clear();
                    let cell = match node.only_leaf() {
                        Some(index) => leaves[index].next(&mut scratch).context(DAMAGED)?,
                        None => {
                            node.write_json(&mut leaves, &mut scratch).context(DAMAGED)?;
                            if scratch == "null" {
                                Cell::Null
                            } else {
                                Cell::Text(Form::Json, &scratch)
                            }
                        }
                    };
                    batch.set(column, cell);
                }
                at.offset += 1;
                end_row(batch, at, sink)?;
            }
        }
    }
    Ok(at)
}
