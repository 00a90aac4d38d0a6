//! The `tables` tools. Files are parsed here, in the sandbox, and queried in the host's store.

mod batch;
mod describe;
mod export;
mod infer;
mod insert;
mod load;
mod mentions;
mod names;
mod progress;
mod pull;
mod read;
mod source;
mod workspace;

use enclos_results::{Page, to_json};
use enclos_sdk::database::{Database, Value};
use enclos_sdk::{Result, arguments, ensure, tool};
use enclos_text::Budget;
use export::{BATCH_ROWS, Export};
use serde_json::json;
use workspace::{Input, Workspace};

#[arguments]
struct DescribeData {
    path: String,
}

/// Show the tables of a CSV, TSV, Excel, ODS, JSON, JSONL or Parquet file: columns, types, row
/// count and three rows.
#[tool(needs = "read, store", title = "Describe a data file")]
fn describe_data(args: DescribeData) -> Result<String> {
    describe::describe(&args.path)
}

#[arguments]
struct QueryData {
    query: String,
    /// Queries that a database runs first. Use their names in FROM.
    inputs: Option<Vec<Input>>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// Run one SQLite SELECT on data files of any size, and join them to databases. FROM takes
/// "sales.csv", "plan.xlsx#Sheet", "logs/*.jsonl" (adds _file) or database.table. Heed `notice`.
#[tool(needs = "store", wants = "read, database", title = "Query data files")]
fn query_data(args: QueryData) -> Result<String> {
    let inputs = args.inputs.unwrap_or_default();
    // A cursor is good only with the same inputs.
    let scope = inputs.iter().flat_map(|input| [&input.name, &input.database, &input.query]);
    let page = Page::of(
        &args.query,
        &Vec::from_iter(scope.cloned().map(Value::Text)),
        "cursor",
        &args.cursor,
    )?;
    let workspace = Workspace::prepare(&args.query, &inputs)?;
    page.with_notice(workspace.notice()).fetch(|batch_rows| workspace.run(batch_rows))
}

#[arguments]
struct ExportQuery {
    query: String,
    path: String,
    /// Runs the query there. Without it, as query_data does.
    database: Option<String>,
    inputs: Option<Vec<Input>>,
    overwrite: Option<bool>,
}

/// Save all rows of a query to a .csv, .tsv, .xlsx, .json or .jsonl file.
#[tool(needs = "write, store", wants = "read, database", title = "Export a query")]
fn export_query(args: ExportQuery) -> Result<String> {
    let inputs = args.inputs.unwrap_or_default();
    let export = Export::begin(&args.path, args.overwrite.unwrap_or(false))?;
    let mut answer = json!({ "path": enclos_sdk::paths::to_system(&export.path) });
    // Some models fill every optional argument, with an empty string if need be.
    let (assumed, (rows, changed)) = match args.database.filter(|name| !name.is_empty()) {
        Some(name) => {
            ensure!(inputs.is_empty(), "a database cannot see `inputs`; leave out `database`");
            let database = Database::open(&name)?;
            (String::new(), export.write(database.query_in_batches(&args.query, &[], BATCH_ROWS)?)?)
        }
        None => {
            let workspace = Workspace::prepare(&args.query, &inputs)?;
            (workspace.notice(), export.write(workspace.run(BATCH_ROWS)?)?)
        }
    };
    answer["rows"] = rows.into();
    let notice = [changed.unwrap_or_default(), assumed].join(" ");
    if !notice.trim().is_empty() {
        answer["notice"] = Budget::reply().share(2).clip(notice.trim().into()).into();
    }
    Ok(to_json(&answer))
}

enclos_sdk::plugin! { tools: [describe_data, query_data, export_query], working_directory: false }
