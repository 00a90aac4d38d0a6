//! The commonest work, beside another build of enclos: the static one beside glibc's, or today's
//! beside a release.

use super::calls::{self, RUNS, race_calls};
use super::{serve_all, starts};
use crate::fixtures::Tree;
use crate::report;
use crate::setup::{Server, Setup};
use anyhow::Result;

const BUILDS: [Server; 2] = [Server::Enclos, Server::OtherBuild];

pub fn compare(setup: &Setup) -> Result<()> {
    let (notes, database) = (setup.fixtures.notes()?, setup.fixtures.database()?);
    report::row("Spawn to first result, warm cache", &starts::race_starts(setup, &BUILDS)?, &[]);

    let read = |_, number| notes.read("read_text_file", number);
    let times = race_calls(setup, serve_all(setup, &BUILDS, &notes.folder)?, RUNS, read)?;
    report::row("`read_text_file`, 4 KB", &times, &[]);
    calls::rates_in_flight(setup, &BUILDS)?;

    let row = |server, number| database.one_row(server, number);
    let times = race_calls(setup, serve_all(setup, &BUILDS, &database.path)?, RUNS, row)?;
    report::row("One row by key", &times, &[]);

    let tree = setup.fixtures.tree(1000)?;
    for search in [Tree::by_name, Tree::by_text, Tree::by_regex].map(|search| search(&tree)) {
        let clients = serve_all(setup, &BUILDS, &tree.root)?;
        let times = race_calls(setup, clients, 60, |server, _| search.call(server))?;
        report::row(&format!("{}, 10,000 files", search.title()), &times, &[]);
    }
    calls::peaks(setup, &BUILDS)
}
