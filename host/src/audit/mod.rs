//! The audit log: one JSON line for each call.

mod arguments;

pub use arguments::capped;

use crate::history::Changed;
use crate::os::fs::{self as os, Kind, Stat};
use anyhow::{Context, Result};
use arguments::cut;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

pub const FORMAT_VERSION: u32 = 1;
/// The history has the rest.
const MAX_CHANGED: usize = 1000;

pub struct Audit {
    path: PathBuf,
    log: Mutex<Log>,
}

struct Log {
    file: File,
    /// What could not be written yet. It goes first, so that no line is lost or torn.
    backlog: Vec<u8>,
}

pub struct Record<'a> {
    /// For a resource or a prompt, the MCP method and its name.
    pub tool: &'a str,
    /// The plugin's name and SHA-256, unless no plugin offers the tool.
    pub plugin: Option<(&'a str, &'a str)>,
    pub arguments: Value,
    pub client: Option<Arc<str>>,
    pub outcome: &'static str,
    pub started: Instant,
    pub denied: Vec<String>,
    pub changed: &'a [Changed],
    /// Their entry in the history.
    pub change: Option<u64>,
    /// A script's id, by which the lines of its calls name it.
    pub id: Option<&'a str>,
    pub script: Option<&'a str>,
    /// Its changes were only rehearsed.
    pub is_dry_run: bool,
}

impl<'a> Record<'a> {
    pub fn new(tool: &'a str, client: Option<Arc<str>>, arguments: Value) -> Self {
        let started = Instant::now();
        Self {
            tool,
            plugin: None,
            arguments,
            client,
            outcome: "ok",
            started,
            denied: Vec::new(),
            changed: &[],
            change: None,
            id: None,
            script: None,
            is_dry_run: false,
        }
    }
}

impl Audit {
    pub fn open(path: &Path) -> Result<Self> {
        let opened = os::private_options().read(true).append(true).create(true).open(path);
        let file =
            opened.with_context(|| format!("cannot open the audit log {}", path.display()))?;
        // A line that a crash cut short must not swallow the next one.
        let last =
            file.metadata()?.len().checked_sub(1).map(|offset| os::read_at(&file, offset, 1));
        let backlog = if last.transpose()?.is_none_or(|last| last == b"\n") {
            Vec::new()
        } else {
            vec![b'\n']
        };
        Ok(Self { path: path.into(), log: Mutex::new(Log { file, backlog }) })
    }

    /// Fails if a call that starts now might go unrecorded.
    pub fn check(&self) -> Result<(), String> {
        let mut log = self.log.lock();
        log.write_backlog().and_then(|()| log.probe()).map_err(|error| self.explain(&error))
    }

    pub fn record(&self, record: Record) -> Result<(), String> {
        let took = record.started.elapsed();
        let mut line = json!({
            "v": FORMAT_VERSION,
            "time": humantime::format_rfc3339_millis(SystemTime::now() - took).to_string(),
            "tool": cut(record.tool),
            "plugin": record.plugin.map(|(name, _)| name),
            "sha256": record.plugin.map(|(_, sha256)| sha256),
            "arguments": record.arguments,
            "outcome": record.outcome,
            "ms": took.as_micros() as f64 / 1000.0,
            "denied": Vec::from_iter(record.denied.iter().map(|text| cut(text))),
            "client": record.client.as_deref().map(cut),
        });
        for (key, id) in [("id", record.id), ("script", record.script)] {
            id.into_iter().for_each(|id| line[key] = id.into());
        }
        if record.is_dry_run {
            line["dry_run"] = true.into();
        }
        if !record.changed.is_empty() || record.change.is_some() {
            line["changed"] = json!(record.changed[..record.changed.len().min(MAX_CHANGED)]);
            line["change"] = json!(record.change.map(|id| id.to_string()));
        }
        if let Some(more @ 1..) = record.changed.len().checked_sub(MAX_CHANGED) {
            line["more_changed"] = more.into();
        }
        let mut log = self.log.lock();
        log.backlog.extend(format!("{}\n", without_line_ends(&line)).bytes());
        log.write_backlog().map_err(|error| self.explain(&error))
    }

    fn explain(&self, error: &io::Error) -> String {
        tracing::error!("cannot write to the audit log {}: {error}", self.path.display());
        format!("Calls are refused while the audit log cannot be written: {error}.")
    }
}

impl Log {
    fn write_backlog(&mut self) -> io::Result<()> {
        while !self.backlog.is_empty() {
            match self.file.write(&self.backlog)? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                written => drop(self.backlog.drain(..written)),
            }
        }
        Ok(())
    }

    fn probe(&mut self) -> io::Result<()> {
        let stat = Stat::of(&self.file)?;
        if stat.kind == Kind::File && stat.links == 0 {
            return Err(io::Error::other("it was deleted; restart the server"));
        }
        // Setting space aside finds a full disk before the call has run, not after.
        os::reserve_space(&self.file, stat.size, 32 << 10)?;
        self.file.write(&[]).map(drop)
    }
}

/// JSON allows these raw, but some readers take them for the end of a line.
fn without_line_ends(line: &Value) -> String {
    let escape = |text: String, end: char| text.replace(end, &format!("\\u{:04x}", end as u32));
    ['\u{85}', '\u{2028}', '\u{2029}'].into_iter().fold(line.to_string(), escape)
}
