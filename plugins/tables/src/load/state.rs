//! How far a load has come. It is kept in the cache, and changes in one transaction with the rows.

use crate::infer::{Column, Survey, Totals};
use crate::read::Position;
use enclos_sdk::database::Value;
use enclos_sdk::{Result, store};
use serde::{Deserialize, Serialize};

/// A file's types are known only at its end, but its start nearly always has them. So the rows are
/// stored while they are surveyed, and only a surprise makes for a second reading.
#[derive(Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    #[default]
    SurveyingAndStoring,
    Surveying,
    Storing,
    Done,
}

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub stage: Stage,
    pub survey: Survey,
    /// Those of the table as it stands.
    pub columns: Vec<Column>,
    pub rows: u64,
    pub file: usize,
    pub position: Position,
    pub totals: Totals,
    pub notes: Vec<String>,
}

impl State {
    pub fn read(schema: &str) -> Result<Self> {
        let exists = format!("SELECT 1 FROM {schema}.sqlite_schema WHERE name = '_state'");
        if store::query(&exists, &[], 2)?.next().transpose()?.is_none() {
            return Ok(Self::default());
        }
        let row = store::query(&format!("SELECT state FROM {schema}._state"), &[], 2)?
            .next()
            .transpose()?;
        match row.as_ref().map(|row| row.values()) {
            Some([Value::Blob(bytes)]) => Ok(postcard::from_bytes(bytes)?),
            _ => Ok(Self::default()),
        }
    }

    /// Begins the transaction. It waits for any other call that loads the same files, and so finds
    /// the state that that one left.
    pub fn lock(schema: &str) -> Result<Self> {
        store::execute(&format!("CREATE TABLE IF NOT EXISTS {schema}._state (state)"), &[])?;
        store::execute(&format!("BEGIN; DELETE FROM {schema}._state WHERE state IS NULL"), &[])?;
        Self::read(schema)
    }

    pub fn commit(&self, schema: &str) -> Result<()> {
        let save = format!("REPLACE INTO {schema}._state (rowid, state) VALUES (1, $1)");
        // That of a wide table is too large for a plain parameter.
        let mut state = store::Packed::default();
        state.blob(&postcard::to_allocvec(self)?);
        store::execute_many(&save, &mut state)?;
        store::execute("COMMIT", &[])?;
        Ok(())
    }
}
