//! SQL on a CSV file, beside the sqlite3 shell and DuckDB.

use super::peak_memory;
use crate::call::{Call, Expected};
use crate::client::Client;
use crate::fixtures::Sales;
use crate::race::{Runner, race};
use crate::report;
use crate::setup::{Setup, output};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::fs::File;
use std::time::{Duration, Instant, SystemTime};

const SHELL: &str = "sqlite3 shell";
const DUCKDB: &str = "DuckDB";
const SMALLER: &str = "enclos, 1,000,000 rows";

/// Times the query alone, as a server that has DuckDB loaded would.
const TIME_DUCKDB: &str = "
import duckdb, json, sys, time
duckdb.sql('SET enable_progress_bar = false')
start = time.perf_counter()
rows = duckdb.sql(sys.argv[1]).fetchall()
print(json.dumps([time.perf_counter() - start, rows]))";

struct Analyst<'a> {
    sales: &'a Sales,
    client: Client,
    call: Call,
}

impl<'a> Analyst<'a> {
    fn start(setup: &Setup, sales: &'a Sales) -> Result<Self> {
        let client = setup.start(setup.enclos("serve", &[&sales.folder, "--timeout", "10m"]))?;
        let arguments = json!({ "query": Sales::query("'sales.csv'") });
        let call = Call::new("query_data", arguments, Expected::Json("/rows", sales.totals()));
        let mut analyst = Self { sales, client, call };
        // So that no run waits for the plugin to load.
        let nothing = json!({ "query": "SELECT 1" });
        analyst.client.call(&Call::new(
            "query_data",
            nothing,
            Expected::Json("/rows", json!([[1]])),
        ))?;
        Ok(analyst)
    }

    /// A new time makes it a new file, to the store.
    fn first(&mut self) -> Result<Duration> {
        File::open(&self.sales.path)?.set_modified(SystemTime::now() - Duration::from_secs(60))?;
        self.later()
    }

    fn later(&mut self) -> Result<Duration> {
        self.client.call(&self.call)
    }
}

fn shell(setup: &Setup, sales: &Sales, totals: &Value) -> Result<Duration> {
    let import = format!(".import --csv \"{}\" sales", sales.path);
    let start = Instant::now();
    let printed =
        output(&mut setup.command("sqlite3", &[":memory:", &import, &Sales::query("sales")]))?;
    let time = start.elapsed();
    let cell = |text: &str| text.parse::<u64>().map_or(json!(text), Value::from);
    let rows =
        Value::from_iter(printed.lines().map(|line| Value::from_iter(line.split('|').map(cell))));
    ensure!(rows == *totals, "a wrong answer: {printed}");
    Ok(time)
}

fn duckdb(setup: &Setup, sales: &Sales, totals: &Value) -> Result<Duration> {
    let (python, query) =
        (format!("{}/python/bin/python", setup.cache), Sales::query(&format!("'{}'", sales.path)));
    let printed: Value =
        output(&mut setup.command(&python, &["-c", TIME_DUCKDB, &query]))?.parse()?;
    ensure!(printed[1] == *totals, "a wrong answer: {printed}");
    Ok(Duration::from_secs_f64(printed[0].as_f64().context("no time")?))
}

pub fn group_by(setup: &Setup) -> Result<()> {
    let sales = setup.fixtures.sales(1_000_000)?;
    let (mut analyst, totals, runs) =
        (Analyst::start(setup, &sales)?, sales.totals(), setup.runs(10));
    let figures = race(vec![
        Runner::new("enclos", runs, |_| analyst.first()),
        Runner::new(SHELL, runs, |_| shell(setup, &sales, &totals)),
        Runner::new(DUCKDB, runs, |_| duckdb(setup, &sales, &totals)),
    ])?;
    report::row("A group-by on a CSV of 1,000,000 rows, the first time", &figures, &[(SHELL, 1.0)]);
    let figures = race(vec![
        Runner::new("enclos", runs, |_| analyst.later()),
        Runner::new(DUCKDB, runs, |_| duckdb(setup, &sales, &totals)),
    ])?;
    report::row("… later", &figures, &[(DUCKDB, 2.0)]);
    analyst.client.finish()
}

pub fn large(setup: &Setup) -> Result<()> {
    let (large, small) = (setup.fixtures.sales(10_000_000)?, setup.fixtures.sales(1_000_000)?);
    let mut analysts =
        [("enclos", Analyst::start(setup, &large)?), (SMALLER, Analyst::start(setup, &small)?)];
    let runners = analysts
        .iter_mut()
        .map(|(name, analyst)| Runner::new(name, setup.runs(3), |_| analyst.first()));
    report::row(
        "The first group-by on 10,000,000 rows",
        &race(runners.collect())?,
        &[(SMALLER, 12.0)],
    );
    let peaks = analysts.iter().map(|(name, analyst)| peak_memory(name, &analyst.client));
    report::row("… peak memory", &peaks.collect::<Result<Vec<_>>>()?, &[("enclos", 300.0)]);
    analysts.into_iter().try_for_each(|(_, analyst)| analyst.client.finish())
}
