//! `run_script`, beside the calls that it replaces.

use super::peak_memory;
use crate::call::{Call, Expected};
use crate::client::Client;
use crate::race::{Runner, race};
use crate::report;
use crate::setup::{Server, Setup};
use anyhow::Result;
use serde_json::{Value, json};

const READS: usize = 1000;

pub fn all(setup: &Setup) -> Result<()> {
    least(setup)?;
    reads(setup)?;
    queries(setup)?;
    memory(setup)
}

fn script(code: &str, reply: impl ToString) -> Call {
    Call::new("run_script", json!({ "code": code }), Expected::Text(reply.to_string()))
}

fn least(setup: &Setup) -> Result<()> {
    let (notes, runs) = (&setup.fixtures.notes()?, setup.runs(3000));
    let serve = || setup.serve(Server::Enclos, &notes.folder);
    let (mut scripting, mut reading) = (serve()?, serve()?);
    let figures = race(vec![
        Runner::calling("enclos", runs, &mut scripting, |_| script("1+1", 2)),
        Runner::calling("one read", runs, &mut reading, |number| {
            notes.read("read_text_file", number)
        }),
    ])?;
    report::row("The script `1+1`", &figures, &[("one read", 5.0)]);
    [scripting, reading].into_iter().try_for_each(Client::finish)
}

fn reads(setup: &Setup) -> Result<()> {
    let (notes, runs) = (setup.fixtures.notes()?, setup.runs(30));
    let calls = Vec::from_iter((0..READS).map(|number| notes.read("read_text_file", number)));
    let paths = Value::from_iter(calls.iter().map(|call| call.arguments["path"].clone()));
    let characters = calls.iter().map(|call| match &call.expected {
        Expected::Text(text) => text.chars().count(),
        _ => 0,
    });
    let code = format!("sum([len(read_text_file(path=path)) for path in {paths}])");
    let all = script(&code, characters.sum::<usize>());

    let serve = || setup.serve(Server::Enclos, &notes.folder);
    let (mut scripting, mut reading) = (serve()?, serve()?);
    let figures = race(vec![
        Runner::calling("enclos", runs, &mut scripting, |_| all.clone()),
        Runner::new("over stdio", runs, |_| calls.iter().map(|call| reading.call(call)).sum()),
    ])?;
    report::row("1,000 reads of 4 KB in a script", &figures, &[("over stdio", 1.0)]);
    [scripting, reading].into_iter().try_for_each(Client::finish)
}

fn queries(setup: &Setup) -> Result<()> {
    let (database, runs) = (setup.fixtures.database()?, setup.runs(30));
    let calls = Vec::from_iter((0..READS).map(|number| database.one_row(Server::Enclos, number)));
    let queries = Value::from_iter(calls.iter().map(|call| call.arguments["query"].clone()));
    let all = script(&format!("len([read_query(query=query) for query in {queries}])"), READS);

    let serve = || setup.serve(Server::Enclos, &database.path);
    let (mut scripting, mut asking) = (serve()?, serve()?);
    let figures = race(vec![
        Runner::calling("enclos", runs, &mut scripting, |_| all.clone()),
        Runner::new("over stdio", runs, |_| calls.iter().map(|call| asking.call(call)).sum()),
    ])?;
    report::row("1,000 rows by key in a script", &figures, &[("over stdio", 1.0)]);
    [scripting, asking].into_iter().try_for_each(Client::finish)
}

fn memory(setup: &Setup) -> Result<()> {
    let notes = setup.fixtures.notes()?;
    let mut figures = Vec::new();
    for (name, flags, runs_script) in [
        ("enclos", &[][..], false),
        ("not listed", &["--deny-tools", "run_script"], false),
        ("after a script", &[], true),
    ] {
        let mut client =
            setup.start(setup.enclos("serve", &[&[&*notes.folder], flags].concat()))?;
        (0..READS)
            .try_for_each(|number| client.call(&notes.read("read_text_file", number)).map(drop))?;
        runs_script.then(|| client.call(&script("1+1", 2))).transpose()?;
        figures.push(peak_memory(name, &client)?);
        client.finish()?;
    }
    // Two runs of one server differ by this much.
    report::row(
        "Peak memory with `run_script` listed and unused",
        &figures,
        &[("not listed", 1.03)],
    );
    Ok(())
}
