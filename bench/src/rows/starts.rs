//! From spawning a server, through the handshake, to its first result.

use super::FILE_SERVERS;
use crate::client::Client;
use crate::race::{Runner, race};
use crate::report::{self, Figure};
use crate::setup::{Server, Setup};
use anyhow::{Result, ensure};
use std::{fs, time::Duration};

const PLUGINS: usize = 50;

pub fn warm(setup: &Setup) -> Result<()> {
    let targets = [("native", 1.5), ("reference", 1.0 / 30.0)];
    report::row("Spawn to first result, warm cache", &race_starts(setup, &FILE_SERVERS)?, &targets);
    Ok(())
}

pub fn race_starts(setup: &Setup, servers: &[Server]) -> Result<Vec<Figure>> {
    let notes = &setup.fixtures.notes()?;
    let runner = |server: Server| {
        let runs = setup.runs(if server == Server::Reference { 10 } else { 100 });
        Runner::new(server.name(), runs, move |number| {
            let call = notes.read("read_text_file", number);
            time_first(setup.serve(server, &notes.folder)?, |client| client.call(&call).map(drop))
        })
    };
    race(servers.iter().copied().filter(|server| setup.includes(*server)).map(runner).collect())
}

pub fn cold(setup: &Setup) -> Result<()> {
    let notes = setup.fixtures.notes()?;
    let firsts = [
        ("`tools/list`", None, 2000.0),
        ("`read_text_file`", Some(notes.read("read_text_file", 0)), 4000.0),
        ("`read_document` of a PDF", Some(notes.read_pdf()), 5000.0),
        // Half of the minute after which most clients give up.
        ("`run_script`", Some(notes.read_by_script()), 30_000.0),
    ];
    for (what, call, most_ms) in &firsts {
        let runner = Runner::new("enclos", setup.runs(3), |_| {
            let (mut command, cache) =
                (setup.enclos("serve", &[&notes.folder]), tempfile::tempdir()?);
            command.env("XDG_CACHE_HOME", cache.path());
            time_first(setup.start(command)?, |client| match call {
                Some(call) => client.call(call).map(drop),
                None => require_listed(client, "read_text_file", 1),
            })
        });
        report::row(
            &format!("Spawn to first {what}, empty cache"),
            &race(vec![runner])?,
            &[("enclos", *most_ms)],
        );
    }
    Ok(())
}

pub fn many_plugins(setup: &Setup) -> Result<()> {
    let (notes, folder) = (&setup.fixtures.notes()?, tempfile::tempdir()?);
    let (plugin, mut flags) = (fs::read(setup.guest("plugin"))?, Vec::new());
    for number in 0..PLUGINS {
        // A custom section makes each copy a plugin of its own to hash, compile, cache and load.
        let section = [0, 6, 4, b'c', b'o', b'p', b'y', number as u8];
        let path = format!("{}/plugin-{number}.wasm", folder.path().display());
        fs::write(&path, [&plugin[..], &section].concat())?;
        flags.push(format!("--plugin=p{number}_={path}"));
    }
    let grants = Vec::from_iter(
        ["--dir", &notes.folder].into_iter().chain(flags.iter().map(String::as_str)),
    );
    setup.warm_cache(&grants)?;

    let runner = |name, plugins: usize, tool| {
        let (grants, call) = (&grants[..2 + plugins], notes.read(tool, 0));
        Runner::new(name, setup.runs(20), move |_| {
            time_first(setup.start(setup.enclos("serve", grants))?, |client| {
                require_listed(client, "_slurp", plugins)?;
                client.call(&call).map(drop)
            })
        })
    };
    let last = format!("p{}_slurp", PLUGINS - 1);
    let figures =
        race(vec![runner("enclos", PLUGINS, &last), runner("enclos, one plugin", 1, "p0_slurp")])?;
    let size = plugin.len() / 1000;
    report::row(
        &format!("Spawn, list and call with {PLUGINS} plugins of {size} KB, warm cache"),
        &figures,
        &[],
    );
    Ok(())
}

fn time_first(mut client: Client, ask: impl FnOnce(&mut Client) -> Result<()>) -> Result<Duration> {
    ask(&mut client)?;
    Ok(client.spawn_to_latest_reply())
}

fn require_listed(client: &mut Client, ending: &str, count: usize) -> Result<()> {
    let names = client.tool_names()?;
    let listed = names.iter().filter(|name| name.ends_with(ending)).count();
    ensure!(listed == count, "{count} of these tools should end with {ending}: {names:?}");
    Ok(())
}
