//! Database servers, which `scripts/bench` starts for this row.

use super::{calls::race_calls, serve_all};
use crate::fixtures::Database;
use crate::report;
use crate::setup::{Server, Setup};
use anyhow::Result;

const RUNS: usize = 1500;

pub fn on_each(setup: &Setup) -> Result<()> {
    for (engine, database) in
        [("PostgreSQL", Database::on_postgres()?), ("MariaDB", Database::on_mariadb()?)]
    {
        let clients = serve_all(setup, &[Server::Enclos, Server::Dbhub], &database.path)?;
        let figures =
            race_calls(setup, clients, RUNS, |server, number| database.one_row(server, number))?;
        report::row(
            &format!("One row by key from 200,000, on {engine}"),
            &figures,
            &[("dbhub", 1.0)],
        );
        super::exports::export(setup, engine, &database)?;
    }
    Ok(())
}
