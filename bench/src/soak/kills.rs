//! Two servers write, undo, run scripts, query and search in one folder, and one keeps being killed.

use super::{DESCRIPTOR_SLACK, TIME_TO_SETTLE, growth};
use crate::call::{Call, Expected};
use crate::client::Client;
use crate::process;
use crate::setup::{Setup, output};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;
use std::{fs, thread};

const STAGES: usize = 10;
const KILLS_IN_A_STAGE: usize = 20;
const ROWS: usize = 2000;
const CAP_BYTES: u64 = 4 << 20;
/// The workers' page caches fill and empty with the calls.
const MEMORY_SLACK_MIB: f64 = 8.0;

pub fn run(setup: &Setup) -> Result<()> {
    let scratch = tempfile::tempdir_in(&setup.cache)?;
    let (mount, state) = (scratch.path().join("mount"), scratch.path().join("state"));
    fs::create_dir(&mount)?;
    let store = Path::new(&setup.cache).join("compiled/enclos/store");
    let (cap, folder) = (CAP_BYTES.to_string(), mount.display().to_string());
    let flags = ["--rw", &folder, "--history-size", &cap, "--store-size", &cap, "--timeout", "1m"];
    setup.warm_cache(&flags)?;
    let start = || {
        let mut command = setup.enclos("serve", &flags);
        command.env("XDG_STATE_HOME", &state);
        setup.start(command)
    };

    println!("\nTwo servers in one folder, of which one is killed at random moments:\n");
    println!(
        "| Kills | Rounds of calls | The survivor's anonymous memory | Its descriptors | History | Store |"
    );
    println!("| ---: | ---: | ---: | ---: | ---: | ---: |");
    let (mut survivor, mut random) = (start()?, fastrand::Rng::with_seed(20));
    let mut agents = ["survivor", "victim"].map(|name| Agent {
        name,
        mount: &mount,
        round: 0,
        logged: Vec::new(),
    });
    let (mut memory, mut descriptors) = (Vec::new(), Vec::new());
    let kills = setup.runs(KILLS_IN_A_STAGE);
    for stage in 1..=STAGES {
        let ([staying, dying], is_over) = (&mut agents, AtomicBool::new(false));
        thread::scope(|scope| {
            let surviving = scope.spawn(|| {
                while !is_over.load(SeqCst) {
                    staying.play_round(&mut survivor)?;
                }
                anyhow::Ok(())
            });
            let life =
                |_| dying.play_until_killed(start()?, Duration::from_millis(random.u64(..400)));
            let killed = (0..kills).try_for_each(life);
            is_over.store(true, SeqCst);
            surviving.join().expect("a round does not panic").and(killed)
        })?;
        agents[0].play_round(&mut survivor)?;
        check_log(&mount, &agents)?;

        thread::sleep(TIME_TO_SETTLE);
        memory.push(process::anonymous_memory(survivor.pid())?);
        descriptors.push(process::descriptors(survivor.pid())?.len() as f64);
        let [in_history, in_store] = [&state, &store].map(|folder| bytes_in(folder));
        println!(
            "| {} | {} | {:.1} MiB | {} | {} kB | {} kB |",
            stage * kills,
            agents[0].round + agents[1].round,
            memory[stage - 1],
            descriptors[stage - 1],
            in_history / 1000,
            in_store / 1000
        );
        ensure!(in_history.max(in_store) <= CAP_BYTES, "the history or the store is over its cap");
    }
    ensure!(growth(&memory) <= MEMORY_SLACK_MIB, "memory grows");
    ensure!(growth(&descriptors) <= DESCRIPTOR_SLACK, "descriptors pile up");
    survivor.finish()
}

struct Agent<'a> {
    name: &'static str,
    mount: &'a Path,
    round: usize,
    /// The lines that a server has said it added to the shared log.
    logged: Vec<String>,
}

impl Agent<'_> {
    fn play_until_killed(&mut self, mut client: Client, life: Duration) -> Result<()> {
        let (pid, is_killed) = (client.pid().to_string(), AtomicBool::new(false));
        thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(life);
                is_killed.store(true, SeqCst);
                output(Command::new("kill").args(["-KILL", &pid]))
            });
            loop {
                match self.play_round(&mut client) {
                    Ok(()) => {}
                    Err(_) if is_killed.load(SeqCst) => return Ok(()),
                    Err(error) => return Err(error),
                }
            }
        })?;
        // Each version of it is all of one round's number.
        let table = fs::read_to_string(self.mount.join("victim.csv")).unwrap_or_default();
        let rows = Vec::from_iter(table.lines().skip(1));
        ensure!(table.is_empty() || rows == [rows[0]; ROWS], "a file is torn");
        Ok(())
    }

    fn play_round(&mut self, client: &mut Client) -> Result<()> {
        self.round += 1;
        let Self { name, round, .. } = *self;
        let mut call = |tool: &str, arguments: Value, expected| {
            client.call(&Call::new(tool, arguments, expected)).map(drop).context(name)
        };
        let says = |part: &str| Expected::Containing(part.into());

        let line = format!("{name} {round}");
        call(
            "write_file",
            json!({ "path": "shared.log", "content": format!("{line}\n"), "append": true }),
            says("shared.log"),
        )?;
        self.logged.push(line);

        let (table, note) = (format!("{name}.csv"), format!("{name}.md"));
        let code = format!(
            "write_file(path='{table}', content='n\\n' + '{round}\\n' * {ROWS})\n\
             write_file(path='{note}', content='{name}mark{round}x')\n'written'"
        );
        call("run_script", json!({ "code": code }), says("written"))?;
        let sum = json!({ "query": format!("select sum(n) from \"{table}\"") });
        call("query_data", sum.clone(), Expected::Json("/rows", json!([[round * ROWS]])))?;
        call(
            "search_documents",
            json!({ "query": format!("{name}mark{round}x") }),
            says("Found 1 passage"),
        )?;

        call("delete_file", json!({ "path": table }), says(&table))?;
        call("query_data", sum.clone(), Expected::Error(table.clone()))?;
        let changes =
            client.text(&Call::new("list_changes", json!({ "path": table }), says(&table)))?;
        let id = changes.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
        client.call(&Call::new("undo_change", json!({ "id": id }), says(&table)))?;
        client
            .call(&Call::new("query_data", sum, Expected::Json("/rows", json!([[round * ROWS]]))))
            .map(drop)
    }
}

/// A line whose call was killed before its reply may be there or not.
fn check_log(mount: &Path, agents: &[Agent]) -> Result<()> {
    let log = fs::read_to_string(mount.join("shared.log"))?;
    let lines = BTreeSet::from_iter(log.lines());
    ensure!(lines.len() == log.lines().count(), "a line was added twice");
    for line in agents.iter().flat_map(|agent| &agent.logged) {
        ensure!(lines.contains(line.as_str()), "the line {line:?} is lost");
    }
    Ok(())
}

fn bytes_in(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => bytes_in(&entry.path()),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    };
    fs::read_dir(folder).into_iter().flatten().flatten().map(size).sum()
}
