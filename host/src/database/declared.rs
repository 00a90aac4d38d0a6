//! A statement that the operator wrote, with typed parameters.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ParamType {
    String,
    Integer,
    Number,
    Boolean,
}

/// What is run for it.
pub struct Declared {
    pub sql: String,
    /// For `$1`, `$2` and so on, the place of the declared parameter that is bound there.
    pub bound: Vec<usize>,
}
