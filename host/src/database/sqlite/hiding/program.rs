//! What a compiled statement reads, from its `EXPLAIN`.

use crate::database::sqlite::catalog::text;
use rusqlite::Connection;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Program {
    pub trees: Vec<Tree>,
    /// By their address, which lasts as long as the schema.
    pub virtual_tables: Vec<String>,
    /// By cursor, the places in a record that are read through it.
    fields: HashMap<i64, HashSet<i64>>,
    counted: HashSet<i64>,
    positioned: HashSet<i64>,
}

/// A table or an index that is opened. One cursor may be opened on several.
pub struct Tree {
    pub database: i64,
    pub root_page: i64,
    cursor: i64,
}

impl Program {
    /// `sql` is one statement, and not an `EXPLAIN`.
    pub fn of(connection: &Connection, sql: &str) -> rusqlite::Result<Self> {
        let mut listing = connection.prepare(&format!("EXPLAIN {sql}"))?;
        let (mut instructions, mut program) = (listing.raw_query(), Self::default());
        while let Some(row) = instructions.next()? {
            let (cursor, second) = (row.get(2)?, row.get(3)?);
            match row.get_ref(1)?.as_str().unwrap_or_default() {
                "OpenRead" | "ReopenIdx" | "OpenWrite" => {
                    program.trees.push(Tree { cursor, root_page: second, database: row.get(4)? });
                }
                "VOpen" => program.virtual_tables.push(text(row, 5)?),
                "Column" => _ = program.fields.entry(cursor).or_default().insert(second),
                "Count" => _ = program.counted.insert(cursor),
                "Rewind" | "Last" | "Found" | "NotFound" | "NoConflict" | "IfNoHope" | "SeekLT"
                | "SeekLE" | "SeekGE" | "SeekGT" => _ = program.positioned.insert(cursor),
                _ => {}
            }
        }
        Ok(program)
    }

    pub fn reads_field(&self, tree: &Tree, place: i64) -> bool {
        self.fields.get(&tree.cursor).is_some_and(|places| places.contains(&place))
    }

    /// A plain `count(*)` picks the smallest index, and looks at none of its entries.
    pub fn only_counts(&self, tree: &Tree) -> bool {
        self.counted.contains(&tree.cursor) && !self.positioned.contains(&tree.cursor)
    }
}
