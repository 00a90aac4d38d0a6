//! `enclos undo`: takes back one change, or all since some time.

use super::history::{describe, require_writable_mount};
use super::{print, startup};
use crate::config::{Age, Config, Grants};
use crate::history::History;
use crate::mounts::View;
use anyhow::{Context, Result, ensure};
use std::collections::HashSet;
use std::process::ExitCode;
use std::time::Duration;

const MAX_LISTED_CHANGES: usize = 50;

#[derive(clap::Args)]
pub struct Undo {
    /// The change, as `enclos history` lists it [default: the latest that still stands]
    id: Option<u64>,
    /// Take back every change of this last while, such as 10m, newest first
    #[arg(long, value_name = "TIME", conflicts_with = "id")]
    since: Option<Age>,
    /// Go on even if a file has changed since; what is overwritten goes into the history
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    grants: Grants,
}

impl Undo {
    pub fn run(self) -> Result<ExitCode> {
        let config = Config::load(&[], &self.grants)?;
        ensure!(config.history.is_some(), "these settings turn the history off");
        require_writable_mount(&config)?;
        startup::run(config, 1, async |host| {
            let (history, view) =
                (host.history.context("there is no history")?, host.catalog.mounts.whole());
            view.recover(&history);
            let ids: Vec<_> = match self.since {
                Some(Age(age)) => {
                    standing_since(&view, &history, age).into_iter().map(Some).collect()
                }
                None => vec![self.id],
            };
            if ids.is_empty() {
                print("No change since then still stands.\n");
            }
            history.spared.lock().extend(ids.iter().flatten());
            for id in ids {
                let text = id.map(|id| id.to_string());
                match host.dispatcher.undo(&view, text.as_deref(), self.force) {
                    Ok(undone) => {
                        history.spared.lock().retain(|spared| Some(*spared) != id);
                        print(&format!("Undid {}", describe(&undone, MAX_LISTED_CHANGES)))
                    }
                    Err(reason) => {
                        let what =
                            id.map_or("the latest change".into(), |id| format!("change {id}"));
                        eprintln!("error: cannot undo {what}: {reason}");
                        if reason.ends_with(" since") {
                            eprintln!(
                                "  help: undo the later changes first, or add --force, which keeps what it overwrites in the history"
                            );
                        } else if self.force {
                            eprintln!("  help: earlier changes can still be undone by their IDs");
                        }
                        return Ok(ExitCode::FAILURE);
                    }
                }
            }
            Ok(ExitCode::SUCCESS)
        })
    }
}

/// What must be taken back to return to that moment. An undo counts if it undid something earlier.
fn standing_since(view: &View, history: &History, age: Duration) -> Vec<u64> {
    let recent = view
        .entries(history)
        .map(|(entry, _)| entry)
        .take_while(|entry| entry.header.time.is_within(age));
    let recent =
        Vec::from_iter(recent.map(|entry| (entry.id, entry.header.undoes, entry.undone_by)));
    let ids: HashSet<u64> = recent.iter().map(|(id, ..)| *id).collect();
    let stands = |(_, undoes, undone_by): &(u64, Option<u64>, Option<u64>)| {
        undone_by.is_none() && undoes.is_none_or(|target| !ids.contains(&target))
    };
    recent.into_iter().filter(stands).map(|(id, ..)| id).collect()
}
