//! `enclos history`: what was changed, newest first.

mod diffs;

use super::{print, startup};
use crate::config::{Config, Grants};
use crate::history::{self, Body, Entry, History, Summary};
use crate::os::paths::to_system;
use crate::text::one_line;
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeSet;

/// In a list. One entry by itself shows them all.
const MAX_LISTED_CHANGES: usize = 8;

#[derive(clap::Args)]
pub struct ShowHistory {
    /// Show this change alone, with its diff
    id: Option<u64>,
    /// Print JSON, for scripts
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    grants: Grants,
}

impl ShowHistory {
    pub fn run(self) -> Result<()> {
        let config = Config::load(&[], &self.grants)?;
        ensure!(config.history.is_some(), "these settings turn the history off");
        if config.mounts.is_empty() {
            // It is this user's own, and reading it changes nothing.
            let history = History::open(history::Spec::default(), Vec::new());
            let entries =
                history.entries().filter_map(|entry| entry.body().ok().map(|body| (entry, body)));
            return self.show(&history, entries);
        }
        require_writable_mount(&config)?;
        startup::run(config, 1, async |host| {
            let (history, view) =
                (host.history.context("there is no history")?, host.catalog.mounts.whole());
            view.recover(&history);
            self.show(&history, view.entries(&history))
        })
    }

    fn show(
        &self,
        history: &History,
        mut entries: impl Iterator<Item = (Entry, Body)>,
    ) -> Result<()> {
        if let Some(reason) = &history.unusable {
            bail!("cannot use the history: {reason}");
        }
        let Some(id) = self.id else {
            let summaries = entries.map(|(entry, body)| entry.summary(&body));
            if self.json {
                print(&format!("{:#}\n", serde_json::json!(Vec::from_iter(summaries))));
            } else if summaries
                .map(|summary| print(&describe(&summary, MAX_LISTED_CHANGES)))
                .count()
                == 0
            {
                print("No changes.\n");
            }
            return Ok(());
        };
        // The entries that came after it hold what it wrote, if that has since been replaced.
        let mut later = Vec::new();
        let (entry, body) = loop {
            match entries.next() {
                Some(found) if found.0.id == id => break found,
                Some((entry, _)) if entry.id > id => later.push(entry.id),
                _ => bail!(
                    "the history has no change {id} here\n  help: `enclos history` lists them; old ones are pruned"
                ),
            }
        };
        let (summary, diffs) = (entry.summary(&body), diffs::of(history, &entry, &body, &later));
        if self.json {
            let mut json = serde_json::json!(summary);
            json["diff"] = diffs.into();
            print(&format!("{json:#}\n"));
        } else {
            print(&format!("{}{diffs}", describe(&summary, usize::MAX)));
        }
        Ok(())
    }
}

pub fn describe(summary: &Summary, max_changes: usize) -> String {
    let Summary { id, time, tool, client, undoes, undone_by, changed } = summary;
    let notes = [
        client.as_ref().map(|client| format!("  by {}", one_line(client))),
        undoes.as_ref().map(|other| format!("  (undoes {other})")),
        undone_by.as_ref().map(|other| format!("  (undone by {other})")),
    ];
    let time = time.replace('T', " ").replace('Z', " UTC");
    let mut text = format!(
        "{id:<4} {time}  {}{}\n",
        one_line(tool),
        String::from_iter(notes.into_iter().flatten())
    );
    text.extend(changed.iter().take(max_changes).map(|line| format!("     {line}\n")));
    if let Some(more @ 1..) = changed.len().checked_sub(max_changes) {
        text += &format!("     and {more} more\n");
    }
    text
}

/// The error names the folders that the latest changes were made in.
pub fn require_writable_mount(config: &Config) -> Result<()> {
    if config.mounts.iter().any(|mount| mount.writable) {
        return Ok(());
    }
    let history = History::open(history::Spec::default(), Vec::new());
    let folder = |entry: Entry| Some(one_line(&to_system(entry.header.path.rsplit_once('/')?.0)));
    let folders = Vec::from_iter(BTreeSet::from_iter(history.entries().take(5).filter_map(folder)));
    let latest = if folders.is_empty() {
        String::new()
    } else {
        format!("; the latest changes are in {}", folders.join(", "))
    };
    bail!(
        "no writable mount is named\n  help: give the server's own --rw DIR or --config FILE{latest}"
    )
}
