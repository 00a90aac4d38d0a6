//! The audit log: one JSON line for each call.

use crate::redact;
use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

const FORMAT_VERSION: u32 = 1;
const MAX_STRING_CHARS: usize = 1000;
const MAX_ARGUMENT_BYTES: usize = 8000;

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
}

impl<'a> Record<'a> {
    pub fn new(tool: &'a str, client: Option<Arc<str>>, arguments: Value) -> Self {
        let started = Instant::now();
        Self { tool, plugin: None, arguments, client, outcome: "ok", started, denied: Vec::new() }
    }
}

impl Audit {
    pub fn open(path: &Path) -> Result<Self> {
        let opened = File::options().read(true).append(true).create(true).mode(0o600).open(path);
        let file =
            opened.with_context(|| format!("cannot open the audit log {}", path.display()))?;
        // A line that a crash cut short must not swallow the next one.
        let mut last = [b'\n'];
        if let Some(offset) = file.metadata()?.len().checked_sub(1) {
            file.read_exact_at(&mut last, offset)?;
        }
        let backlog = if last == [b'\n'] { Vec::new() } else { vec![b'\n'] };
        Ok(Self { path: path.into(), log: Mutex::new(Log { file, backlog }) })
    }

    /// Fails if a call that starts now might go unrecorded.
    pub fn check(&self) -> Result<(), String> {
        let mut log = self.log.lock();
        log.write_backlog().and_then(|()| log.probe()).map_err(|error| self.refusal(&error))
    }

    pub fn record(&self, record: Record) -> Result<(), String> {
        let took = record.started.elapsed();
        let line = json!({
            "v": FORMAT_VERSION,
            "time": humantime::format_rfc3339_millis(SystemTime::now() - took).to_string(),
            "tool": cut(record.tool),
            "client": record.client.as_deref().map(cut),
            "plugin": record.plugin.map(|(name, _)| name),
            "sha256": record.plugin.map(|(_, sha256)| sha256),
            "arguments": record.arguments,
            "outcome": record.outcome,
            "ms": took.as_micros() as f64 / 1000.0,
            "denied": Vec::from_iter(record.denied.iter().map(|text| cut(text))),
        });
        let mut log = self.log.lock();
        log.backlog.extend(format!("{line}\n").bytes());
        log.write_backlog().map_err(|error| self.refusal(&error))
    }

    fn refusal(&self, error: &io::Error) -> String {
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
        let metadata = self.file.metadata()?;
        if metadata.is_file() && std::os::unix::fs::MetadataExt::nlink(&metadata) == 0 {
            return Err(io::Error::other("it was deleted; restart the server"));
        }
        // Setting room aside finds a full disk before the call has run, not after.
        #[cfg(target_os = "linux")]
        if let Err(
            full @ (rustix::io::Errno::NOSPC | rustix::io::Errno::DQUOT | rustix::io::Errno::FBIG),
        ) = rustix::fs::fallocate(
            &self.file,
            rustix::fs::FallocateFlags::KEEP_SIZE,
            metadata.len(),
            32 << 10,
        ) {
            return Err(full.into());
        }
        self.file.write(&[]).map(drop)
    }
}

/// A copy of `arguments` that is small enough to log. It stays an object, and says where it is cut.
pub fn capped(arguments: &Value) -> Value {
    let copy = cut_strings(arguments);
    let text = copy.to_string();
    if text.len() <= MAX_ARGUMENT_BYTES { copy } else { json!({ "(cut)": cut(&text) }) }
}

fn cut_strings(value: &Value) -> Value {
    match value {
        Value::String(text) => cut(text).into(),
        Value::Array(items) => items.iter().map(cut_strings).collect(),
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| {
                let is_secret = value.is_string() && key.to_lowercase().ends_with("password");
                (key.clone(), if is_secret { redact::MASK.into() } else { cut_strings(value) })
            };
            fields.iter().map(field).collect()
        }
        other => other.clone(),
    }
}

/// Masks first: a cut could take away what shows that a password is one.
fn cut(text: &str) -> String {
    let masked = redact::in_data(text);
    match masked.char_indices().nth(MAX_STRING_CHARS) {
        Some((end, _)) => format!("{}… ({} bytes in all)", &masked[..end], text.len()),
        None => masked,
    }
}
