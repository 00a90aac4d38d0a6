//! Searches through a whole tree, beside the commands that an agent would use instead.

use super::{FILE_SERVERS, finish_all, peak_memory, serve_all};
use crate::call::Answer;
use crate::fixtures::Tree;
use crate::race::{Runner, race};
use crate::report::{self, Target};
use crate::search::{FD, FIND, RIPGREP, Search, Sought};
use crate::setup::{Server, Setup, output};
use anyhow::{Result, ensure};
use std::process::Command;
use std::time::Instant;

const FOLDERS: usize = 1000;
const SMALL_TREE: &str = "10,000 files in 1,000 folders (41 MB)";
const RUNS: usize = 60;
const TARGETS: [Target; 3] = [(FIND, 1.0), (FD, 1.0), (RIPGREP, 1.0)];

pub fn by_name(setup: &Setup) -> Result<()> {
    let search = setup.fixtures.tree(FOLDERS)?.by_name();
    let targets = [("native", 1.0), ("reference", 1.0 / 20.0)];
    beside_peers(setup, &search, SMALL_TREE, &FILE_SERVERS, &[RUNS, 30, 5], &targets)
}

/// The reference server has no such tool.
pub fn by_text(setup: &Setup) -> Result<()> {
    let (tree, servers) = (setup.fixtures.tree(FOLDERS)?, [Server::Enclos, Server::Native]);
    let targets = [("native", 1.0 / 20.0)];
    beside_peers(setup, &tree.by_text(), SMALL_TREE, &servers, &[RUNS, 3], &targets)?;
    beside_peers(setup, &tree.by_regex(), SMALL_TREE, &[Server::Enclos], &[RUNS], &[])
}

pub fn large(setup: &Setup) -> Result<()> {
    [Tree::by_name, Tree::by_text, Tree::by_regex]
        .into_iter()
        .try_for_each(|search| beside_smaller_tree(setup, search))
}

/// The right answer is the first command's.
pub fn in_sources(setup: &Setup) -> Result<()> {
    let root = format!("{}/sources", setup.cache);
    let sizes = output(Command::new("find").args([&root, "-type", "f", "-printf", "%s\n"]))?;
    let bytes: u64 = sizes.lines().flat_map(str::parse::<u64>).sum();
    let (files, megabytes) = (sizes.lines().count(), bytes / 1_000_000);
    let place = format!("the sources of its dependencies ({files} files, {megabytes} MB)");
    for sought in [
        Sought::Name("*clippy.toml".into()),
        Sought::Text("native_unwind_info".into()),
        Sought::Regex(r"fn \w+_unwind_info\(".into()),
    ] {
        let mut search = Search::new(&root, sought, Vec::new());
        let answer = output(&mut command(setup, &search.commands()[0].1))?;
        search.lines = answer.lines().map(Into::into).collect();
        ensure!(!search.lines.is_empty(), "{} finds nothing in {root}", search.title());
        beside_peers(setup, &search, &place, &[Server::Enclos], &[30], &[])?;
    }
    Ok(())
}

/// The commands run as often as the first server.
fn beside_peers(
    setup: &Setup,
    search: &Search,
    place: &str,
    servers: &[Server],
    runs: &[usize],
    targets: &[Target],
) -> Result<()> {
    let commands = in_shell(setup, search, runs[0])?;
    let mut clients = serve_all(setup, servers, &search.root)?;
    let runs = servers.iter().zip(runs).filter(|(server, _)| setup.includes(**server));
    let runners = clients.iter_mut().zip(runs).map(|((server, client), (_, runs))| {
        let call = search.call(*server);
        Runner::new(server.name(), setup.runs(*runs), move |_| client.call(&call))
    });
    let times = race(runners.chain(commands).collect())?;
    report::row(&format!("{}, {place}", search.title()), &times, &[targets, &TARGETS].concat());
    finish_all(clients)
}

/// The other servers would take minutes here.
fn beside_smaller_tree(setup: &Setup, search: fn(&Tree) -> Search) -> Result<()> {
    const SMALLER: &str = "enclos, 10,000 files";
    /// Ten times the work, and a fifth more, since it no longer fits the processor's caches.
    const IN_PROPORTION: [Target; 1] = [(SMALLER, 12.0)];
    const HARDLY_MORE: f64 = 1.25;

    let large = search(&setup.fixtures.tree(10 * FOLDERS)?);
    let small = search(&setup.fixtures.tree(FOLDERS)?);
    let (mut on_large, mut on_small) =
        (setup.serve(Server::Enclos, &large.root)?, setup.serve(Server::Enclos, &small.root)?);
    let [in_large, in_small] = [&large, &small].map(|search| search.call(Server::Enclos));
    let mut runners = vec![
        Runner::new("enclos", setup.runs(15), |_| on_large.call(&in_large)),
        Runner::new(SMALLER, setup.runs(15), |_| on_small.call(&in_small)),
    ];
    runners.extend(in_shell(setup, &large, 15)?);
    let work = format!("{}, 100,000 files in 10,000 folders (410 MB)", large.title());
    report::row(&work, &race(runners)?, &[&IN_PROPORTION[..], &TARGETS].concat());
    let peaks = [peak_memory("enclos", &on_large)?, peak_memory(SMALLER, &on_small)?];
    report::row("… its peak memory", &peaks, &[(SMALLER, HARDLY_MORE)]);
    Ok(())
}

/// Runs each command once first, which brings the tree into the page cache for everyone.
fn in_shell(setup: &Setup, search: &Search, runs: usize) -> Result<Vec<Runner<'static>>> {
    let runner = |(name, line): (_, Vec<_>)| {
        let (mut command, call) = (command(setup, &line), search.call(Server::Enclos));
        output(&mut command)?;
        Ok(Runner::new(name, setup.runs(runs), move |_| {
            let started = Instant::now();
            let text = output(&mut command)?;
            let time = started.elapsed();
            call.check(&Answer { text, is_error: false }).map(|()| time)
        }))
    };
    search.commands().into_iter().map(runner).collect()
}

fn command(setup: &Setup, line: &[&str]) -> Command {
    setup.command(line[0], &line[1..])
}
