//! The load test: a flood of calls, a long run in which nothing may pile up, and two servers of
//! which one keeps being killed.

mod kills;

use crate::call::{Call, Expected};
use crate::client::Client;
use crate::fixtures::{Database, Notes, Tree};
use crate::process;
use crate::setup::{Server, Setup};
use anyhow::{Result, ensure};
use serde_json::json;
use std::{ops::Range, time::Duration};

const AT_ONCE: usize = 5000;
const STAGES: usize = 10;
const CALLS_IN_A_STAGE: usize = 10_000;
const IN_FLIGHT: usize = 64;
/// The server returns its free memory once a second.
const TIME_TO_SETTLE: Duration = Duration::from_millis(1500);
/// An allocator's drift. A leak of 64 bytes a call comes to more.
const MEMORY_SLACK_MIB: f64 = 2.0;
/// A pool may open a connection late. A leak on any kind of call comes to a thousand or more.
const DESCRIPTOR_SLACK: f64 = 4.0;

pub fn run(setup: &Setup) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let work = Work {
        notes: setup.fixtures.notes()?,
        database: setup.fixtures.database()?,
        tree: setup.fixtures.tree(4)?,
        larger_tree: setup.fixtures.tree(100)?,
        writable: scratch.path().canonicalize()?.display().to_string(),
    };
    let plain = setup.guest("plain");
    let grants = [
        ["--dir", &work.notes.folder],
        ["--dir", &work.tree.root],
        ["--dir", &work.larger_tree.root],
        ["--rw", &work.writable],
        ["--db", &work.database.path],
        ["--plugin", &plain],
    ];
    setup.warm_cache(grants.as_flattened())?;
    // A server each, or the memory that the flood frees would hide a leak.
    let start = || setup.start(setup.enclos("serve", grants.as_flattened()));
    flood(start()?, &work.calls(0..setup.runs(AT_ONCE)))?;
    long_run(start()?, &work, setup.runs(CALLS_IN_A_STAGE))?;
    kills::run(setup)
}

fn flood(mut client: Client, calls: &[Call]) -> Result<()> {
    let seconds = client.call_at_once(calls)?.as_secs_f64();
    std::thread::sleep(TIME_TO_SETTLE);
    let memory = process::memory(client.pid())?;
    println!(
        "{} calls sent at once: all answered rightly in {seconds:.2} s, with {memory:.1} MiB resident after.\n",
        calls.len()
    );
    client.finish()
}

fn long_run(mut client: Client, work: &Work, calls_in_a_stage: usize) -> Result<()> {
    let warm_up = calls_in_a_stage;
    client.call_overlapping(&work.slow_calls(), IN_FLIGHT)?;
    client.call_overlapping(&work.calls(0..warm_up), IN_FLIGHT)?;
    println!("After {warm_up} calls to warm up, with {IN_FLIGHT} in flight:\n");
    println!(
        "| Calls answered rightly | Calls a second | Resident memory | Anonymous memory | Descriptors |"
    );
    println!("| ---: | ---: | ---: | ---: | ---: |");
    let (mut memory, mut descriptors) = (Vec::new(), Vec::new());
    for stage in 0..STAGES {
        let made = (stage + 1) * calls_in_a_stage;
        client.call_overlapping(&work.slow_calls(), IN_FLIGHT)?;
        let time = client.call_overlapping(
            &work.calls(warm_up + made - calls_in_a_stage..warm_up + made),
            IN_FLIGHT,
        )?;
        let rate = calls_in_a_stage as f64 / time.as_secs_f64();
        std::thread::sleep(TIME_TO_SETTLE);
        let resident = process::memory(client.pid())?;
        memory.push(process::anonymous_memory(client.pid())?);
        descriptors.push(process::descriptors(client.pid())?.len() as f64);
        println!(
            "| {made} | {rate:.0} | {resident:.1} MiB | {:.1} MiB | {} |",
            memory[stage], descriptors[stage]
        );
    }
    let (memory, descriptors) = (growth(&memory), growth(&descriptors));
    println!(
        "\nGrowth from the first three stages to the last three: {memory:.1} MiB of anonymous \
         memory (at most {MEMORY_SLACK_MIB}) and {descriptors} descriptors \
         (at most {DESCRIPTOR_SLACK})."
    );
    ensure!(memory <= MEMORY_SLACK_MIB, "memory grows");
    ensure!(descriptors <= DESCRIPTOR_SLACK, "descriptors pile up");
    client.finish()
}

/// The median of the last three samples, less that of the first three.
fn growth(samples: &[f64]) -> f64 {
    let median = |three: &[f64]| three[0].clamp(three[1].min(three[2]), three[1].max(three[2]));
    median(&samples[samples.len() - 3..]) - median(&samples[..3])
}

struct Work {
    notes: Notes,
    database: Database,
    tree: Tree,
    larger_tree: Tree,
    writable: String,
}

impl Work {
    /// These fill the pools of workers and threads, which any stall would do at a random moment.
    fn slow_calls(&self) -> Vec<Call> {
        const STEPS: usize = 100_000;
        let query = format!(
            "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {STEPS}) \
             SELECT count(*) FROM c"
        );
        let expected = Expected::Json("/rows", json!([[STEPS]]));
        let count = Call::new("read_query", json!({ "query": query }), expected);
        let search = self.larger_tree.by_text().call(Server::Enclos);
        [vec![count; IN_FLIGHT], vec![search; IN_FLIGHT]].concat()
    }

    /// Every plugin and every way out of the sandbox, failures included.
    fn calls(&self, numbers: Range<usize>) -> Vec<Call> {
        let searches =
            [self.tree.by_name(), self.tree.by_text()].map(|search| search.call(Server::Enclos));
        let call = |number: usize| match number % 50 {
            kind @ (0 | 1) => searches[kind].clone(),
            2 => self.notes.read_pdf(),
            3 => {
                let (path, text) =
                    (format!("{}/{number}.txt", self.writable), format!("call {number}\n"));
                let arguments = json!({ "path": path, "content": text });
                Call::new("write_file", arguments, Expected::Written { path, text })
            }
            4 => {
                let name = format!("missing-{number}.txt");
                let arguments = json!({ "path": format!("{}/{name}", self.notes.folder) });
                Call::new("read_text_file", arguments, Expected::Error(name))
            }
            5 => {
                let table = format!("missing_{number}");
                Call::new(
                    "read_query",
                    json!({ "query": format!("SELECT * FROM {table}") }),
                    Expected::Error(table),
                )
            }
            6..16 => self.notes.read("slurp", number),
            16..32 => {
                // Few rows, or SQLite's page caches would fill all through the run, like a leak.
                let mut call = self.database.one_row(Server::Enclos, number % 31);
                let sql = call.arguments["query"].as_str().unwrap_or_default();
                call.arguments["query"] = format!("{sql} -- call {number}").into();
                call
            }
            _ => self.notes.read("read_text_file", number),
        };
        numbers.map(call).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_leak_is_growth_and_a_spike_is_not() {
        let leaked =
            |stage: usize| 30.0 + (stage * CALLS_IN_A_STAGE * 64) as f64 / f64::from(1 << 20);
        assert!(growth(&Vec::from_iter((0..STAGES).map(leaked))) > MEMORY_SLACK_MIB);
        assert_eq!(growth(&[20.0, 30.0, 30.0, 30.0, 30.0, 30.0, 45.0]), 0.0);
    }
}
