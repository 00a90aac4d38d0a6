//! The benchmark and the load test. `scripts/bench` installs what they need and starts this.

mod call;
mod client;
mod fixtures;
mod process;
mod race;
mod report;
mod rows;
mod search;
mod setup;
mod soak;

use anyhow::{Context, Result, bail, ensure};
use setup::{Options, Server, Setup};

const USAGE: &str = "\
usage: scripts/bench [OPTION]... [ROW]...   measure these rows, or all
       scripts/bench [OPTION]... soak       the load test

options:
  --quick         a tenth of the runs
  --without A,B   leave out servers: native, reference, dbhub, mcp-server-sqlite
  --beside FILE   another build of enclos, for the row `builds`
  --sockets       stdio over sockets, as Node clients have it, rather than pipes

rows:";

fn main() -> Result<()> {
    let (mut options, mut chosen, mut soak) = (Options::default(), Vec::new(), false);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--help" => {
                println!("{USAGE}");
                rows::ALL.iter().for_each(|row| println!("  {:<15} {}", row.name, row.summary));
                return Ok(());
            }
            "--quick" => options.quick = true,
            "--sockets" => options.sockets = true,
            "--beside" => {
                let file = arguments.next().context("--beside needs an executable")?;
                options.other_build = Some(std::path::absolute(file)?.display().to_string());
            }
            "--without" => {
                for name in arguments.next().context("--without needs servers' names")?.split(',') {
                    options.without.push(Server::named(name)?);
                }
            }
            "soak" => soak = true,
            name => match rows::ALL.iter().find(|row| row.name == name) {
                Some(row) => chosen.push(row),
                None => bail!("{name:?} is no row or option: see --help"),
            },
        }
    }
    ensure!(!soak || chosen.is_empty(), "soak runs alone, without rows");
    if chosen.is_empty() {
        chosen.extend(rows::ALL.iter().filter(|row| !rows::ONLY_IF_NAMED.contains(&row.name)));
    }

    let setup = Setup::new(options)?;
    client::give_up_on_silence();
    report::hardware(&setup)?;
    if soak {
        return soak::run(&setup);
    }
    report::heading(&setup)?;
    chosen.iter().try_for_each(|row| (row.measure)(&setup).context(row.name))
}
