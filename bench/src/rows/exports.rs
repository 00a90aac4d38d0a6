//! A million rows from a database server into a file, beside the engine's own client.

use super::peak_memory;
use crate::call::{Call, Expected};
use crate::fixtures::Database;
use crate::race::{Runner, race};
use crate::report;
use crate::setup::{Setup, output};
use anyhow::{Result, ensure};
use serde_json::json;
use std::fs::{self, File};
use std::path::Path;
use std::time::Instant;

const CLIENT: &str = "its own client";
const SMALLER: &str = "enclos, 200,000 rows";

/// The table, so many times over.
fn query(copies: usize) -> String {
    vec!["SELECT id, customer, cents FROM orders"; copies].join(" UNION ALL ")
}

/// Checks the file's length, and removes it.
fn take(file: &Path, rows: usize) -> Result<()> {
    let lines = fs::read_to_string(file)?.lines().filter(|line| line.contains("customer-")).count();
    ensure!(lines == rows, "{lines} rows were written, not {rows}");
    Ok(fs::remove_file(file)?)
}

pub fn export(setup: &Setup, engine: &str, database: &Database) -> Result<()> {
    let folder = tempfile::tempdir_in(&setup.cache)?;
    let (mount, runs) = (folder.path().join("mount"), setup.runs(10));
    let file = mount.join("orders.csv");
    fs::create_dir(&mount)?;
    let mut servers = Vec::new();
    for (name, copies) in [("enclos", 5), (SMALLER, 1)] {
        let mut command =
            setup.enclos("serve", &["--db", &format!("shop={}", database.path), "--timeout", "2m"]);
        command.arg("--rw").arg(&mount).env("XDG_STATE_HOME", folder.path());
        let (arguments, rows) = (
            json!({ "query": query(copies), "database": "shop", "path": file }),
            copies * Database::ROWS,
        );
        let call = Call::new("export_query", arguments, Expected::Json("/rows", json!(rows)));
        servers.push((name, setup.start(command)?, call, rows));
    }
    let runners = servers.iter_mut().map(|(name, client, call, rows)| {
        Runner::new(name, runs, |_| {
            client.call(call).and_then(|time| take(&file, *rows).map(|()| time))
        })
    });
    let own = Runner::new(CLIENT, runs, |_| {
        let start = Instant::now();
        output(database.exporting(&query(5))?.stdout(File::create(&file)?))?;
        let time = start.elapsed();
        take(&file, 5 * Database::ROWS).map(|()| time)
    });
    let figures = race(runners.chain([own]).collect())?;
    report::row(&format!("1,000,000 rows exported from {engine}"), &figures, &[(CLIENT, 2.0)]);
    let peaks = servers.iter().map(|(name, client, ..)| peak_memory(name, client));
    report::row("… peak memory", &peaks.collect::<Result<Vec<_>>>()?, &[(SMALLER, 1.25)]);
    servers.into_iter().try_for_each(|(_, client, ..)| client.finish())
}
