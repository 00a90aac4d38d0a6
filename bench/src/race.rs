//! Times several programs in rounds, so that noise falls on all of them alike.

use crate::call::Call;
use crate::client::Client;
use crate::report::{Figure, Unit};
use anyhow::{Context, Result};
use std::time::Duration;

const ROUNDS: usize = 30;

pub struct Runner<'a> {
    name: &'a str,
    runs: usize,
    /// Does the work once and checks it. It is given a number that it has not had before.
    run: Box<dyn FnMut(usize) -> Result<Duration> + 'a>,
}

impl<'a> Runner<'a> {
    pub fn new(
        name: &'a str,
        runs: usize,
        run: impl FnMut(usize) -> Result<Duration> + 'a,
    ) -> Self {
        Self { name, runs, run: Box::new(run) }
    }

    pub fn calling(
        name: &'a str,
        runs: usize,
        client: &'a mut Client,
        call: impl Fn(usize) -> Call + 'a,
    ) -> Self {
        Self::new(name, runs, move |number| client.call(&call(number)))
    }
}

/// Gives each runner's times. Before them it makes a fifth as many runs, untimed, to warm up.
pub fn race(mut runners: Vec<Runner>) -> Result<Vec<Figure>> {
    for Runner { name, runs, run } in &mut runners {
        for number in *runs..*runs + *runs / 5 {
            run(number).context(name.to_string())?;
        }
    }
    let mut times = vec![Vec::new(); runners.len()];
    for round in 0..ROUNDS {
        for place in 0..runners.len() {
            let index = (place + round) % runners.len();
            let Runner { name, runs, run } = &mut runners[index];
            for number in *runs * round / ROUNDS..*runs * (round + 1) / ROUNDS {
                times[index].push(run(number).context(name.to_string())?.as_secs_f64() * 1000.0);
            }
        }
    }
    let figure =
        |(runner, times): (&Runner, _)| Figure::new(runner.name, Unit::Milliseconds, times);
    Ok(runners.iter().zip(times).map(figure).collect())
}
