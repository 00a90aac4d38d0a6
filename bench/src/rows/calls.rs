//! Short calls to a running server.

use super::{FILE_SERVERS, finish_all, peak_memory, serve_all};
use crate::call::Call;
use crate::client::Client;
use crate::race::{Runner, race};
use crate::report::{self, Figure};
use crate::setup::{Server, Setup};
use anyhow::Result;
use std::time::Duration;

pub const RUNS: usize = 3000;
const PAUSE: Duration = Duration::from_millis(20);

pub fn read(setup: &Setup) -> Result<()> {
    let notes = setup.fixtures.notes()?;
    let read = |_, number| notes.read("read_text_file", number);
    let figures = race_calls(setup, serve_all(setup, &FILE_SERVERS, &notes.folder)?, RUNS, read)?;
    report::row("`read_text_file`, 4 KB", &figures, &[("native", 0.75), ("reference", 1.0 / 3.0)]);
    Ok(())
}

pub fn sql(setup: &Setup) -> Result<()> {
    let database = setup.fixtures.database()?;
    let clients =
        serve_all(setup, &[Server::Enclos, Server::Dbhub, Server::Sqlite], &database.path)?;
    let figures =
        race_calls(setup, clients, RUNS / 2, |server, number| database.one_row(server, number))?;
    let targets = [("dbhub", 1.0 / 2.0), ("mcp-server-sqlite", 1.0 / 15.0)];
    report::row("One row by key from 200,000, a new SQL text each time", &figures, &targets);

    let mut clients = serve_all(setup, &[Server::Enclos, Server::Dbhub], &database.path)?;
    let runners = clients.iter_mut().map(|(server, client)| {
        let (server, database) = (*server, &database);
        // As warm as in the row above: Node's compiler needs many runs.
        (0..RUNS / 2).try_for_each(|number| {
            client.call(&database.one_row(server, RUNS + number)).map(drop)
        })?;
        Ok(Runner::calling(server.name(), setup.runs(RUNS / 10), client, move |number| {
            std::thread::sleep(PAUSE);
            database.one_row(server, number)
        }))
    });
    let figures = race(runners.collect::<Result<_>>()?)?;
    report::row("… after a pause of 20 ms", &figures, &targets);
    finish_all(clients)
}

pub fn memory(setup: &Setup) -> Result<()> {
    peaks(setup, &FILE_SERVERS)
}

pub fn peaks(setup: &Setup, servers: &[Server]) -> Result<()> {
    let (notes, runs) = (setup.fixtures.notes()?, setup.runs(RUNS));
    let mut clients = serve_all(setup, servers, &notes.folder)?;
    for number in 0..runs {
        for (_, client) in &mut clients {
            client.call(&notes.read("read_text_file", number))?;
        }
    }
    let peaks = clients.iter().map(|(server, client)| peak_memory(server.name(), client));
    let peaks = peaks.collect::<Result<Vec<_>>>()?;
    report::row(
        &format!("Peak memory after {runs} reads"),
        &peaks,
        &[("native", 2.5), ("reference", 1.0 / 3.0)],
    );
    finish_all(clients)
}

pub fn plain(setup: &Setup) -> Result<()> {
    let (notes, runs) = (&setup.fixtures.notes()?, setup.runs(RUNS));
    let grants = ["--dir", &notes.folder, "--plugin", &setup.guest("plain")];
    setup.warm_cache(&grants)?;
    let mut plain = setup.start(setup.enclos("serve", &grants))?;
    let mut others = serve_all(setup, &[Server::Enclos, Server::Native], &notes.folder)?;

    let mut runners =
        vec![Runner::calling("enclos", runs, &mut plain, |number| notes.read("slurp", number))];
    for (server, client) in &mut others {
        let name = if *server == Server::Enclos { "enclos, built-in tool" } else { server.name() };
        runners.push(Runner::calling(name, runs, client, |number| {
            notes.read("read_text_file", number)
        }));
    }
    report::row("A plain component reads 4 KB", &race(runners)?, &[("native", 0.75)]);
    finish_all(others)
}

pub fn in_flight(setup: &Setup) -> Result<()> {
    rates_in_flight(setup, &FILE_SERVERS)
}

pub fn rates_in_flight(setup: &Setup, servers: &[Server]) -> Result<()> {
    const BATCH: usize = 1000;
    let notes = setup.fixtures.notes()?;
    let calls = &Vec::from_iter((0..BATCH).map(|number| notes.read("read_text_file", number)));
    let mut clients = serve_all(setup, servers, &notes.folder)?;
    let runners = clients.iter_mut().map(|(server, client)| {
        Runner::new(server.name(), setup.runs(30), |_| client.call_overlapping(calls, 64))
    });
    let rates = Vec::from_iter(race(runners.collect())?.iter().map(|times| times.as_rate(BATCH)));
    report::row("`read_text_file` with 64 in flight, 1,000 a run", &rates, &[]);
    finish_all(clients)
}

pub fn race_calls(
    setup: &Setup,
    mut clients: Vec<(Server, Client)>,
    runs: usize,
    call: impl Fn(Server, usize) -> Call,
) -> Result<Vec<Figure>> {
    let runners = clients.iter_mut().map(|(server, client)| {
        Runner::calling(server.name(), setup.runs(runs), client, |number| call(*server, number))
    });
    let figures = race(runners.collect())?;
    finish_all(clients)?;
    Ok(figures)
}
