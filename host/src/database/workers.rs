//! The databases' worker processes: how they are started, and what each does first.
//!
//! Whatever opens a file by name while serving runs in one. Landlock's rules hold on to files and
//! not to names, so a process that lives long needs a right to a whole folder, or goes stale.

use super::{resolver, sqlite, store};
use crate::os::confine::{self, Rule};
use crate::os::worker::{self, LAUNCHER_COMMAND, Launcher};
use anyhow::Context;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::process::ExitCode;

const NO_LANDLOCK: &str = "--no-landlock";

/// The launcher of `enclos COMMAND SUBJECT...`.
pub(super) fn launcher(
    command: &str,
    subjects: &[&OsStr],
    landlock: bool,
) -> anyhow::Result<Launcher> {
    let mut arguments = [&[command.as_ref()], subjects].concat();
    arguments.extend((!landlock).then_some(OsStr::new(NO_LANDLOCK)));
    Launcher::start(&arguments).context("cannot start the launcher of its worker processes")
}

/// Runs to its end if the process's arguments are those of a worker or a launcher.
pub fn run_if_worker() -> Option<ExitCode> {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let [command, subject, rest @ ..] = &arguments[..] else { return None };
    let confinement = Confinement { landlock: rest.last().is_none_or(|last| last != NO_LANDLOCK) };
    let outcome = match command.to_str()? {
        LAUNCHER_COMMAND => worker::run_launcher(&arguments[1..]),
        sqlite::WORKER_COMMAND => {
            watched(confinement, || sqlite::run_worker(subject.as_ref(), confinement))
        }
        store::WORKER_COMMAND => {
            let cache = rest.first()?.as_ref();
            watched(confinement, || store::run_worker(subject, cache, confinement))
        }
        resolver::WORKER_COMMAND => {
            watched(confinement, || resolver::run_worker(subject, confinement))
        }
        _ => return None,
    };
    Some(if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Ends the process as soon as the host lets go of it, however deep in a library `work` is.
fn watched(confinement: Confinement, work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    std::thread::Builder::new().spawn(move || {
        confinement.apply([], &[]);
        worker::wait_until_dropped();
        std::process::exit(0);
    })?;
    work()
}

#[derive(Clone, Copy)]
pub(super) struct Confinement {
    landlock: bool,
}

impl Confinement {
    /// Binds this thread, and those that it starts, for good.
    pub fn apply(self, rules: impl IntoIterator<Item = Rule>, tcp_ports: &[u16]) {
        if self.landlock {
            // A kernel without Landlock fails the host likewise, which reports it.
            let _ = confine::enforce(
                &BTreeSet::from_iter(rules),
                &BTreeSet::from_iter(tcp_ports.iter().copied()),
            );
        }
    }
}
