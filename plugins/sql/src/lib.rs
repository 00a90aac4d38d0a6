//! The `sql` tools. They only shape what a model sees: the host decides what a query may do.

mod declared;
mod description;
mod listing;

use declared::declared_query;
use enclos_results::Page;
use enclos_sdk::database::Database;
use enclos_sdk::{Result, arguments, tool};

#[arguments]
struct ReadQuery {
    /// One SELECT, WITH, VALUES or EXPLAIN statement, in the database's own dialect.
    query: String,
    /// Needed only when there are several.
    database: Option<String>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// Run one read-only SQL query. The answer is JSON with `columns`, `rows` and `truncated`.
/// A page has few rows, so count, aggregate and filter in SQL.
#[tool(needs = "database", title = "Run a query")]
fn read_query(args: ReadQuery) -> Result<String> {
    let database = open(args.database)?;
    Page::of(&args.query, &[], "cursor", &args.cursor)?
        .fetch(|batch_rows| Ok(database.query_in_batches(&args.query, &[], batch_rows)?))
}

#[arguments]
struct ListTables {
    /// Needed only when there are several.
    database: Option<String>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// List a database's tables and views, and name its SQL dialect.
/// A small schema comes with its columns.
#[tool(needs = "database", title = "List tables")]
fn list_tables(args: ListTables) -> Result<String> {
    listing::list(&open(args.database)?, &args.cursor)
}

#[arguments]
struct DescribeTable {
    /// The table or view, as `list_tables` names it.
    table_name: String,
    /// Needed only when there are several.
    database: Option<String>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// Describe a table or view as JSON: columns, types, comments, keys, foreign keys and indexes.
#[tool(needs = "database", title = "Describe a table")]
fn describe_table(args: DescribeTable) -> Result<String> {
    description::page(&open(args.database)?.describe(&args.table_name)?, &args.cursor)
}

#[arguments]
struct SearchSchema {
    /// Text to find in any letter case. `*` or `%` stands for any text.
    pattern: String,
    /// Needed only when there are several.
    database: Option<String>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// Find tables, views and columns by a part of their name or comment.
#[tool(needs = "database", title = "Search the schema")]
fn search_schema(args: SearchSchema) -> Result<String> {
    listing::search(&open(args.database)?, &args.pattern, &args.cursor)
}

fn open(name: Option<String>) -> Result<Database> {
    // Some models fill every optional argument, with an empty string if need be.
    match name.filter(|name| !name.is_empty()) {
        Some(name) => Ok(Database::open(&name)?),
        None => Database::only().map_err(|error| error.context("`database` is required")),
    }
}

enclos_sdk::plugin! {
    tools: [list_tables, describe_table, search_schema, read_query, declared_query]
}
