//! A large folder, listed page by page.

use crate::call::{Call, Expected};
use crate::race::{Runner, race};
use crate::report;
use crate::setup::{Server, Setup};
use anyhow::Result;
use serde_json::json;

const SMALLER: &str = "enclos, 10,000 names";

pub fn list(setup: &Setup) -> Result<()> {
    let mut runners = Vec::new();
    for (name, files) in [("enclos", 100_000), (SMALLER, 10_000)] {
        let folder = setup.fixtures.flat_folder(files)?;
        let lines = (0..files).map(|file| format!("[FILE] file-{file}.txt")).collect();
        let call = Call::new("list_directory", json!({ "path": folder }), Expected::Lines(lines));
        let mut client = setup.serve(Server::Enclos, &folder)?;
        runners.push(Runner::new(name, setup.runs(10), move |_| client.call(&call)));
    }
    // Sorting takes a little more than ten times as long.
    report::row(
        "`list_directory`, all pages of 100,000 names",
        &race(runners)?,
        &[(SMALLER, 13.0)],
    );
    Ok(())
}
