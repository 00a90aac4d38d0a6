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
        AuthAction::Read { table_name, column_name }
            if !hide.is_empty() && is_among(&format!("{table_name}.{column_name}"), hide) =>
        {
            Err(reads_hidden_column())
        }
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

pub fn reads_hidden_column() -> Error {
    Error::Refused(
        "refused: the query reads a hidden column; name the listed columns in place of *, \
         and join with ON"
            .into(),
    )
}

/// SQLite ignores the case of ASCII letters only.
pub fn is_among(name: &str, names: &[impl AsRef<str>]) -> bool {
    names.iter().any(|listed| listed.as_ref().eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rusqlite::hooks::TransactionOperation;

    fn open(action: AuthAction<'_>) -> Result<(), Error> {
        judge(action, &[], false)
    }

    fn hiding(action: AuthAction<'_>, own: bool) -> Result<(), Error> {
        judge(action, &["Staff".into()], own)
    }

    fn pragma<'a>(pragma_name: &'a str, pragma_value: Option<&'a str>) -> AuthAction<'a> {
        AuthAction::Pragma { pragma_name, pragma_value }
    }

    #[test]
    fn a_hidden_table_is_read_by_nobody() {
        let read = |table_name| AuthAction::Read { table_name, column_name: "pin" };
        for own in [false, true] {
            assert_eq!(hiding(read("STAFF"), own), Err(reads_hidden()));
            assert_eq!(hiding(read("staff_rota"), own), Ok(()));
        }
        assert_eq!(open(read("staff")), Ok(()));
    }

    #[test]
    fn a_hidden_column_leaves_the_others_readable() {
        let read = |table_name, column_name| {
            judge(AuthAction::Read { table_name, column_name }, &["staff.Pin".into()], true)
        };
        assert_eq!(read("STAFF", "pin"), Err(reads_hidden_column()));
        assert_eq!((read("staff", "login"), read("doors", "pin")), (Ok(()), Ok(())));
    }

    #[test]
    fn only_the_worker_may_do_more_than_read() {
        assert_eq!((open(AuthAction::Select), open(AuthAction::Recursive)), (Ok(()), Ok(())));
        for action in [
            AuthAction::Insert { table_name: "t" },
            AuthAction::Update { table_name: "t", column_name: "c" },
            AuthAction::Delete { table_name: "t" },
            AuthAction::CreateTempTable { table_name: "t" },
            AuthAction::DropTable { table_name: "t" },
            AuthAction::Attach { filename: "other.db" },
            AuthAction::Analyze { table_name: "t" },
            AuthAction::Transaction { operation: TransactionOperation::Begin },
            pragma("journal_mode", None),
            pragma("query_only", Some("off")),
        ] {
            assert_eq!(open(action), Err(Error::not_a_read()), "{action:?}");
            assert_eq!(hiding(action, true), Ok(()), "{action:?}");
        }
    }

    #[test]
    fn functions_that_reach_further_are_denied_by_name() {
        let call = |function_name| open(AuthAction::Function { function_name });
        for name in ["LOAD_EXTENSION", "fts3_tokenizer", "optimize", "rtreecheck"] {
            assert!(matches!(call(name), Err(Error::Refused(message)) if message.contains(name)));
        }
        assert_eq!(call("length"), Ok(()));
    }

    #[test]
    fn pragmas_report_but_set_nothing_and_describe_nothing_hidden() {
        assert_eq!(hiding(pragma("USER_VERSION", None), false), Ok(()));
        assert_eq!(open(pragma("user_version", Some("3"))), Err(Error::not_a_read()));
        for action in [pragma("table_info", Some("orders")), pragma("table_list", None)] {
            assert_eq!(open(action), Ok(()));
            assert_eq!(hiding(action, false), Err(reads_hidden()));
            assert_eq!(hiding(action, true), Ok(()));
        }
    }

    #[test]
    fn only_ascii_letters_match_in_either_case() {
        assert!(is_among("éTé", &["x", "été"]) && !is_among("Été", &["été"]));
    }
}
