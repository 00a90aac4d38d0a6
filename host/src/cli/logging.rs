//! The log, on stderr. A client that never reads it loses lines, and never stalls the server.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

const QUEUED_LINES: usize = 2048;
const TIME_TO_FLUSH: Duration = Duration::from_millis(100);

static QUEUE: OnceLock<SyncSender<Entry>> = OnceLock::new();

enum Entry {
    Line(String),
    /// Dropped once all before it is written.
    Marker(#[expect(dead_code)] SyncSender<()>),
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Level {
    Off,
    Error,
    Warn,
    Info,
    Debug,
    Trace,
}

pub fn start(level: Level) {
    // Libraries are chatty, and at their finest they print whole messages and queries.
    let (own, libraries) = match level {
        Level::Off => (LevelFilter::OFF, LevelFilter::OFF),
        Level::Error => (LevelFilter::ERROR, LevelFilter::ERROR),
        Level::Warn => (LevelFilter::WARN, LevelFilter::ERROR),
        Level::Info => (LevelFilter::INFO, LevelFilter::ERROR),
        Level::Debug => (LevelFilter::DEBUG, LevelFilter::INFO),
        Level::Trace => (LevelFilter::TRACE, LevelFilter::DEBUG),
    };
    let targets = Targets::new().with_default(libraries).with_target("enclos", own);
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(|| Stderr);
    tracing_subscriber::registry().with(targets).with(lines).init();
}

/// From now on a thread writes the lines. It must not start before the process is confined.
pub fn stop_blocking() {
    let (sender, entries) = mpsc::sync_channel(QUEUED_LINES);
    std::thread::spawn(move || {
        for entry in entries {
            if let Entry::Line(line) = entry {
                let _ = io::stderr().write_all(line.as_bytes());
            }
        }
    });
    let _ = QUEUE.set(sender);
}

pub fn finish() {
    let (marker, reached) = mpsc::sync_channel(0);
    if QUEUE.get().is_some_and(|queue| queue.try_send(Entry::Marker(marker)).is_ok()) {
        let _ = reached.recv_timeout(TIME_TO_FLUSH);
    }
}

struct Stderr;

impl Write for Stderr {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = crate::redact::in_message(&String::from_utf8_lossy(bytes));
        match QUEUE.get() {
            Some(queue) => drop(queue.try_send(Entry::Line(line))),
            None => drop(io::stderr().write_all(line.as_bytes())),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
