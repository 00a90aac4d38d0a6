//! The index of documents, beside the first release's plugin, which reads everything each time.

use super::peak_memory;
use crate::client::Client;
use crate::fixtures::Library;
use crate::race::{Runner, race};
use crate::report::{self, Figure};
use crate::setup::Setup;
use anyhow::Result;
use std::fs;

const NO_INDEX: &str = "release 1's plugin";
const LISTING: &str = "`list_documents`";
const SMALLER: &str = "enclos, 1,000 documents";

pub fn search(setup: &Setup) -> Result<()> {
    let mut smaller = on_library(setup, 1000, "1,000")?;
    let larger = on_library(setup, 10_000, "10,000")?;
    smaller.name = SMALLER.into();
    report::row("… peak memory while building it", &[larger, smaller], &[(SMALLER, 1.25)]);
    Ok(())
}

/// Gives the peak memory of a server that has built the index.
fn on_library(setup: &Setup, documents: usize, count: &str) -> Result<Figure> {
    let library = setup.fixtures.library(documents)?;
    let (rare, common, listing) =
        (library.rare_search(), library.common_search(), library.listing());
    let mut older = serve(
        setup,
        &library,
        &["--no-builtins", "--plugin", &format!("{}/documents-1.wasm", setup.cache)],
    )?;
    older.call(&listing)?;

    let (mut builder, runs) = (None, setup.runs(3));
    let building = race(vec![
        Runner::new("enclos", runs, |_| {
            let _ = fs::remove_dir_all(format!("{}/compiled/enclos/store", setup.cache));
            let client = builder.insert(serve(setup, &library, &[])?);
            client.call(&listing)?;
            client.call(&rare)
        }),
        Runner::new(NO_INDEX, runs, |_| older.call(&rare)),
    ])?;
    let mut searcher = builder.expect("it has run");
    let peak = peak_memory("enclos", &searcher)?;
    report::row(
        &format!("First `search_documents`, {count} documents"),
        &building,
        &[(NO_INDEX, 1.5)],
    );

    let mut lister = serve(setup, &library, &[])?;
    for (words, call) in
        [("two rare words", &rare), ("a common, a middling and a rare word", &common)]
    {
        let warm = race(vec![
            Runner::new("enclos", setup.runs(30), |_| searcher.call_for_one_page(call)),
            Runner::new(NO_INDEX, runs, |_| older.call_for_one_page(call)),
            Runner::new(LISTING, setup.runs(30), |_| lister.call(&listing)),
        ])?;
        report::row(
            &format!("… later ones, for {words}"),
            &warm,
            &[(NO_INDEX, 1.0 / 50.0), (LISTING, 3.0)],
        );
    }
    Ok(peak)
}

/// With time to search everything in one call, and room to list it in few.
fn serve(setup: &Setup, library: &Library, flags: &[&str]) -> Result<Client> {
    let mut command = setup.enclos("serve", flags);
    command.args([&library.root, "--timeout", "10m", "--max-chars", "1000000"]);
    setup.start(command)
}
