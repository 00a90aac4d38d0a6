//! What a statement may do. SQLite asks while it compiles, and whatever is not named here is denied.

use crate::database::Error;
use rusqlite::hooks::AuthAction;

/// These load code, take pointers, write, or read a table that they are given by name.
const DENIED_FUNCTIONS: &[&str] = &["load_extension", "fts3_tokenizer", "optimize", "rtreecheck"];

/// These only read when they have no argument. Full-text tables use the first two themselves.
const REPORTING_PRAGMAS: &[&str] = &[
    "data_version",
    "page_size",
    "application_id",
    "collation_list",
    "compile_options",
    "encoding",
    "function_list",
    "page_count",
    "schema_version",
    "user_version",
];

/// These only read, whatever their argument, but they would describe hidden tables too.
const SCHEMA_PRAGMAS: &[&str] = &[
    "foreign_key_list",
    "index_info",
    "index_list",
    "index_xinfo",
    "table_info",
    "table_list",
    "table_xinfo",
];

/// `own` is for the worker's own statements, and for those that a virtual table prepares as it
/// connects: an R-tree prepares its writes then, though it never gets to run them.
pub fn judge(action: AuthAction<'_>, hide: &[String], own: bool) -> Result<(), Error> {
    match action {
        AuthAction::Read { table_name, .. } if is_among(table_name, hide) => Err(reads_hidden()),
        _ if own => Ok(()),
        AuthAction::Select | AuthAction::Recursive | AuthAction::Read { .. } => Ok(()),
        AuthAction::Function { function_name } if is_among(function_name, DENIED_FUNCTIONS) => {
            Err(Error::Refused(format!("refused: {function_name}() is not available")))
        }
        AuthAction::Function { .. } => Ok(()),
        AuthAction::Pragma { pragma_name, .. } if is_among(pragma_name, SCHEMA_PRAGMAS) => {
            if hide.is_empty() { Ok(()) } else { Err(reads_hidden()) }
        }
        AuthAction::Pragma { pragma_name, pragma_value: None }
            if is_among(pragma_name, REPORTING_PRAGMAS) =>
        {
            Ok(())
        }
        _ => Err(Error::not_a_read()),
    }
}

pub fn reads_hidden() -> Error {
    Error::Refused(
        "refused: the query reads something hidden; \
         only the listed tables can be read, and SQLite's own schema and statistics cannot"
            .into(),
    )
}

/// SQLite ignores the case of ASCII letters only.
pub fn is_among(name: &str, names: &[impl AsRef<str>]) -> bool {
    names.iter().any(|listed| listed.as_ref().eq_ignore_ascii_case(name))
}
