//! Prints the figures as Markdown.

use crate::process;
use crate::setup::{Server, Setup, output};
use anyhow::Result;
use std::fs;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Milliseconds,
    Mebibytes,
    CallsASecond,
}

#[derive(Clone)]
pub struct Figure {
    pub name: String,
    unit: Unit,
    /// In rising order, and never empty.
    samples: Vec<f64>,
}

/// The most that enclos's median may be: as a multiple of the named figure's, or, beside its own
/// name, in its own unit.
pub type Target = (&'static str, f64);

impl Figure {
    pub fn new(name: &str, unit: Unit, mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        Self { name: name.into(), unit, samples }
    }

    /// Turns the times of batches of `calls` into calls a second.
    pub fn as_rate(&self, calls: usize) -> Self {
        let rates = self.samples.iter().map(|milliseconds| calls as f64 * 1000.0 / milliseconds);
        Self::new(&self.name, Unit::CallsASecond, rates.collect())
    }

    fn median(&self) -> f64 {
        let count = self.samples.len();
        (self.samples[(count - 1) / 2] + self.samples[count / 2]) / 2.0
    }

    /// By nearest rank: the slowest, of fewer than 100 runs.
    fn p99(&self) -> f64 {
        self.samples[(self.samples.len() * 99).div_ceil(100) - 1]
    }

    fn show(&self, value: f64) -> String {
        let unit = match self.unit {
            Unit::Milliseconds => "ms",
            Unit::Mebibytes => "MiB",
            Unit::CallsASecond => "calls/s",
        };
        format!("{} {unit}", three_digits(value))
    }
}

pub fn hardware(setup: &Setup) -> Result<()> {
    let processor =
        process::field("/proc/cpuinfo", "model name").unwrap_or(std::env::consts::ARCH.into());
    let cores = std::thread::available_parallelism()?;
    let memory = process::size("/proc/meminfo", "MemTotal")? / 1024.0;
    let kernel = fs::read_to_string("/proc/sys/kernel/osrelease")?;
    let load = fs::read_to_string("/proc/loadavg")?;
    println!(
        "{processor}, {cores} cores, {memory:.0} GiB, Linux {}; load {} at the start; stdio over {}.\n",
        kernel.trim(),
        load.split(' ').next().unwrap_or_default(),
        if setup.options.sockets { "sockets" } else { "pipes" }
    );
    Ok(())
}

pub fn heading(setup: &Setup) -> Result<()> {
    let mut versions = Vec::new();
    if setup.includes(Server::Enclos) {
        versions.push(output(&mut setup.enclos("--version", &[]))?);
    }
    for registry in ["crates", "npm", "pypi"] {
        // The row `servers` alone installs only what comes from npm.
        let installed = fs::read_to_string(format!("{}/{registry}.installed", setup.cache));
        let installed = installed.unwrap_or_default();
        versions.extend(installed.split_whitespace().map(|package| format!("`{package}`")));
    }
    versions.push(format!("Node {}", output(&mut setup.command("node", &["--version"]))?));
    let python = format!("{}/python/bin/python", setup.cache);
    versions.extend(output(&mut setup.command(&python, &["--version"])).ok());
    for command in ["fd", "rg"] {
        let printed = output(&mut setup.command(command, &["--version"])).unwrap_or_default();
        versions.extend(printed.lines().next().map(Into::into));
    }
    println!("{}.\n", Vec::from_iter(versions.iter().map(|version| version.trim())).join(", "));
    println!("| Work | Server | Runs | Median | p99 | enclos ÷ this | Target | Met |");
    println!("| --- | --- | ---: | ---: | ---: | ---: | ---: | --- |");
    Ok(())
}

/// Prints a line for each figure, beside the one named `enclos`.
pub fn row(work: &str, figures: &[Figure], targets: &[Target]) {
    lines(work, figures, targets).iter().for_each(|line| println!("{line}"));
}

fn lines(mut work: &str, figures: &[Figure], targets: &[Target]) -> Vec<String> {
    let is_ours = |figure: &&Figure| figure.name == Server::Enclos.name();
    let ours = figures.iter().find(is_ours);
    let line = |figure: &Figure| {
        let ratio = ours.filter(|_| !is_ours(&figure)).map(|ours| ours.median() / figure.median());
        let target = targets.iter().find(|(name, _)| *name == figure.name).map(|(_, most)| *most);
        let judged = ours.map(|ours| ratio.unwrap_or(ours.median()));
        let met =
            judged.zip(target).map(|(value, most)| if value <= most { "yes" } else { "**no**" });
        let show_target =
            |most| if is_ours(&figure) { figure.show(most) } else { show_ratio(most) };
        let cells = [
            std::mem::take(&mut work).into(),
            figure.name.clone(),
            figure.samples.len().to_string(),
            figure.show(figure.median()),
            if figure.unit == Unit::Milliseconds {
                figure.show(figure.p99())
            } else {
                String::new()
            },
            ratio.map(show_ratio).unwrap_or_default(),
            target.map(|most| format!("≤ {}", show_target(most))).unwrap_or_default(),
            met.unwrap_or_default().into(),
        ];
        format!("| {} |", cells.join(" | "))
    };
    figures.iter().map(line).collect()
}

fn show_ratio(ratio: f64) -> String {
    let short = |value| three_digits(value).parse().unwrap_or(value);
    if ratio <= 0.5 { format!("1/{}", short(1.0 / ratio)) } else { format!("{} ×", short(ratio)) }
}

fn three_digits(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&step| value < step).count();
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_are_judged_on_medians() {
        let times = |name, samples: &[f64]| Figure::new(name, Unit::Milliseconds, samples.into());
        let figures =
            [times("enclos", &[90.0, 1.0, 2.0]), times("a", &[1.0, 2.0]), times("b", &[8.0])];
        assert_eq!(
            lines("Work", &figures, &[("enclos", 5.0), ("a", 1.0), ("b", 1.0 / 3.0)]),
            [
                "| Work | enclos | 3 | 2.00 ms | 90.0 ms |  | ≤ 5.00 ms | yes |",
                "|  | a | 2 | 1.50 ms | 2.00 ms | 1.33 × | ≤ 1 × | **no** |",
                "|  | b | 1 | 8.00 ms | 8.00 ms | 1/4 | ≤ 1/3 | yes |",
            ]
        );
    }

    #[test]
    fn p99_leaves_out_the_slowest_hundredth() {
        assert_eq!(
            Figure::new("", Unit::Milliseconds, (1..=200).map(f64::from).collect()).p99(),
            198.0
        );
    }
}
