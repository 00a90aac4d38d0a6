//! `enclos audit`: the audit log as a table.

use super::print;
use crate::audit::FORMAT_VERSION;
use crate::config::Age;
use crate::text::one_line;
use anyhow::{Context, Result};
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::time::SystemTime;

const MAX_ARGUMENT_CHARS: usize = 100;
const MAX_LISTED_CHANGES: usize = 8;

#[derive(clap::Args)]
pub struct ShowAudit {
    /// The file that --audit wrote
    file: PathBuf,
    /// Only the calls of this last while, such as 1h
    #[arg(long, value_name = "TIME")]
    since: Option<Age>,
    /// Only the calls that were refused, or in which something was
    #[arg(long)]
    denied: bool,
    /// Only the tools whose names match
    #[arg(long, value_name = "GLOB")]
    tool: Option<globset::Glob>,
}

impl ShowAudit {
    pub fn run(self) -> Result<()> {
        let name = self.file.display();
        let failed = || format!("cannot read the audit log {name}");
        let file = std::fs::File::open(&self.file).with_context(failed)?;
        let tool = self.tool.as_ref().map(globset::Glob::compile_matcher);
        let start = self.since.map(|Age(age)| SystemTime::now() - age);
        print(&row(["TIME (UTC)", "CLIENT", "TOOL", "OUTCOME", "MS", "ARGUMENTS"]));
        for (number, line) in (1..).zip(BufReader::new(file).split(b'\n')) {
            // Rotating a log by truncation can leave a run of NUL bytes.
            let line = line.with_context(failed)?;
            let line = String::from_utf8_lossy(&line);
            let line = line.trim_matches(|letter: char| {
                letter.is_whitespace() || ['\0', '\u{feff}'].contains(&letter)
            });
            let call = match serde_json::from_str::<Value>(line) {
                _ if line.is_empty() => continue,
                Ok(call) if call["v"] == FORMAT_VERSION => call,
                Ok(call) if call["v"].is_u64() => {
                    eprintln!("warning: {name}:{number}: skipped, as a newer enclos wrote it");
                    continue;
                }
                _ => {
                    eprintln!("warning: {name}:{number}: skipped, as it is not a whole audit line");
                    continue;
                }
            };
            let time = humantime::parse_rfc3339(text(&call["time"])).ok();
            let was_denied = call["outcome"] == "refused" || !list(&call["denied"]).is_empty();
            if start.is_none_or(|start| time.is_some_and(|time| time >= start))
                && (was_denied || !self.denied)
                && tool.as_ref().is_none_or(|tool| tool.is_match(text(&call["tool"])))
            {
                print(&rows(&call));
            }
        }
        Ok(())
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("-")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn row(cells: [&str; 6]) -> String {
    let [time, client, tool, outcome, ms, arguments] = cells.map(one_line);
    format!("{time:<19}  {client:<14}  {tool:<20}  {outcome:<9}  {ms:>7}  {arguments}")
        .trim_end()
        .to_owned()
        + "\n"
}

/// The call, then what it was denied and what it changed.
fn rows(call: &Value) -> String {
    let time = String::from_iter(text(&call["time"]).replace('T', " ").chars().take(19));
    let ms = call["ms"].as_f64().map_or("-".into(), |ms| format!("{ms:.1}"));
    let mut pairs = Vec::from_iter(
        call["arguments"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| format!("{key}={value}")),
    );
    // A long text must not push the path out of sight.
    pairs.sort_by_key(|pair| pair.len() > MAX_ARGUMENT_CHARS / 2 && !pair.starts_with("path"));
    let mut arguments = pairs.join(" ");
    if let Some((end, _)) = arguments.char_indices().nth(MAX_ARGUMENT_CHARS) {
        arguments.replace_range(end.., "…");
    }
    if let Some(id) = call["script"].as_str().or(call["id"].as_str()) {
        let place = if call["script"].is_string() { "in " } else { "" };
        let dry_run = if call["dry_run"] == true { ", dry run" } else { "" };
        arguments = format!("({place}script {id}{dry_run}) {arguments}");
    }
    let mut rows = row([
        &time,
        text(&call["client"]),
        text(&call["tool"]),
        text(&call["outcome"]),
        &ms,
        &arguments,
    ]);

    let changed = list(&call["changed"]);
    let entry = call["change"].as_str().map(|id| format!(" (change {id})")).unwrap_or_default();
    let denials = list(&call["denied"]).iter().map(|denied| format!("denied: {}", text(denied)));
    let changes = changed.iter().take(MAX_LISTED_CHANGES).map(|change| {
        let to = change["to"].as_str().map(|to| format!(" to {to}")).unwrap_or_default();
        format!("{} {}{to}{entry}", text(&change["action"]), text(&change["path"]))
    });
    let total = changed.len() + call["more_changed"].as_u64().unwrap_or(0) as usize;
    let more =
        (total > MAX_LISTED_CHANGES).then(|| format!("and {} more", total - MAX_LISTED_CHANGES));
    rows.extend(
        denials.chain(changes).chain(more).map(|detail| format!("    {}\n", one_line(&detail))),
    );
    rows
}
