//! A guest's stdout, stderr and log lines. They go to the server's log, never to its stdout.

use super::{Secrets, output::Output};
use crate::text::one_line;
use parking_lot::Mutex;
use std::sync::Arc;

const MAX_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 1000;
/// Enough for a panic's message or the end of a traceback.
const TAIL_BYTES: usize = 1000;

pub struct Printed(Arc<Mutex<Inner>>);

struct Inner {
    plugin: Arc<str>,
    secrets: Secrets,
    tail_bytes: usize,
    lines: usize,
    line: Vec<u8>,
    tail: Vec<u8>,
}

impl Printed {
    pub fn new(plugin: Arc<str>, secrets: Secrets) -> Self {
        let (line, tail) = Default::default();
        let inner = Inner { plugin, secrets, tail_bytes: TAIL_BYTES, lines: 0, line, tail };
        Self(Arc::new(Mutex::new(inner)))
    }

    pub fn output(&self) -> Output {
        let inner = self.0.clone();
        Output::new(move |bytes| inner.lock().take(&bytes))
    }

    /// Sets the length of the [`tail`](Self::tail).
    pub fn keep_last(&self, bytes: usize) {
        self.0.lock().tail_bytes = bytes;
    }

    /// Counts a line from the `log` function, and gives it cut to size if it is within the cap.
    pub fn admit(&self, message: &str) -> Option<String> {
        let mut inner = self.0.lock();
        inner.count_line().then(|| {
            let end = message.ceil_char_boundary(MAX_LINE_BYTES + inner.secrets.longest());
            let mut masked = inner.secrets.mask_text(&message[..end]);
            masked.truncate(masked.floor_char_boundary(MAX_LINE_BYTES));
            masked
        })
    }

    pub fn flush(&self) {
        self.0.lock().end_line();
    }

    /// The last lines, for an error.
    pub fn tail(&self) -> String {
        let inner = self.0.lock();
        let tail = inner.secrets.mask(&inner.tail);
        let start = tail.len().saturating_sub(inner.tail_bytes);
        let mark = if start > 0 { "…" } else { "" };
        format!("{mark}{}", String::from_utf8_lossy(&tail[start..]).trim())
    }
}

impl Inner {
    fn take(&mut self, bytes: &[u8]) {
        // What is past a cut shows that there is one, and whether it splits a secret.
        let margin = self.secrets.longest() + 1;
        let kept = self.tail_bytes + margin;
        self.tail.extend(&bytes[bytes.len().saturating_sub(kept)..]);
        self.tail.drain(..self.tail.len().saturating_sub(kept));
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.lines > MAX_LINES {
                break;
            }
            self.line.extend(piece.iter().take(MAX_LINE_BYTES + margin - self.line.len()));
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let mut line = self.secrets.mask(&std::mem::take(&mut self.line));
        line.truncate(MAX_LINE_BYTES);
        if !line.trim_ascii().is_empty() && self.count_line() {
            tracing::info!(
                "{}: {}",
                self.plugin,
                one_line(&String::from_utf8_lossy(line.trim_ascii_end()))
            );
        }
    }

    fn count_line(&mut self) -> bool {
        self.lines = self.lines.saturating_add(1);
        if self.lines == MAX_LINES + 1 {
            tracing::warn!(
                "{}: the rest of this call's output is left out of the log",
                self.plugin
            );
        }
        self.lines <= MAX_LINES
    }
}
