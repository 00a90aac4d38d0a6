//! Passes whatever it is given to the database handle, and reports exactly what comes back.

use enclos_sdk::database::{Database, Error, Value};
use enclos_sdk::{Result, anyhow, arguments, tool};

#[arguments]
struct Query {
    sql: String,
    batch_rows: Option<u32>,
}

/// Every row, as typed values.
#[tool(needs = "database")]
fn raw_rows(args: Query) -> Result<String> {
    show(&Database::only()?, &args.sql, &[])
}

/// The same, with one parameter of each kind.
#[tool(needs = "database")]
fn raw_bound(args: Query) -> Result<String> {
    let decimal = Value::Decimal("2.5".into());
    let params = [true.into(), 7.into(), 0.1.into(), decimal, "l'été".into(), vec![0, 255].into()];
    show(&Database::only()?, &args.sql, &params)
}

/// Counts the rows and adds up their first column.
#[tool(needs = "database")]
fn raw_sum(args: Query) -> Result<String> {
    let rows = Database::only()?.query_in_batches(&args.sql, &[], args.batch_rows.unwrap_or(4096));
    let (mut count, mut sum) = (0, 0);
    for row in rows.map_err(with_kind)? {
        if let Value::Integer(number) = row.map_err(with_kind)?.values()[0] {
            sum += number;
        }
        count += 1;
    }
    Ok(format!("{count} rows, sum {sum}"))
}

/// Starts the statement again and again, and finishes none.
#[tool(needs = "database")]
fn raw_hoard(args: Query) -> Result<String> {
    let (database, mut open) = (Database::only()?, Vec::new());
    loop {
        open.push(database.query_in_batches(&args.sql, &[], 1).map_err(with_kind)?);
    }
}

/// Opens `shop` without having declared the need.
#[tool]
fn raw_undeclared(args: Query) -> Result<String> {
    show(&Database::open("shop").map_err(with_kind)?, &args.sql, &[])
}

/// Asks what a plugin that knows only two engines would ask.
#[tool(needs = "database")]
fn raw_engine() -> Result<String> {
    Ok(format!("{:?}", Database::only()?.engine()))
}

fn show(database: &Database, sql: &str, params: &[Value]) -> Result<String> {
    let rows = database.query(sql, params).map_err(with_kind)?;
    let rows: Result<Vec<_>, _> = rows.map(|row| row.map(|row| row.into_values())).collect();
    Ok(format!("{:?}", rows.map_err(with_kind)?).replace("Value::", ""))
}

fn with_kind(error: Error) -> enclos_sdk::Error {
    anyhow!("{:?}: {error}", error.kind)
}

enclos_sdk::plugin! {
    tools: [raw_rows, raw_bound, raw_sum, raw_hoard, raw_undeclared, raw_engine]
}
