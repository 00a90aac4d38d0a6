//! A guest's stdout, stderr and log lines. They go to the server's log, never to its stdout.

use super::Secrets;
use crate::text::one_line;
use bytes::Bytes;
use parking_lot::Mutex;
use std::sync::Arc;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

const MAX_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 1000;
/// Enough for a panic's message or the end of a traceback.
const TAIL_BYTES: usize = 1000;

#[derive(Clone)]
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

impl IsTerminal for Printed {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Printed {
    /// Only WASI 0.3 uses this, and it is not linked.
    fn async_stream(&self) -> Box<dyn tokio::io::AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}

impl OutputStream for Printed {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.0.lock().take(&bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(64 << 10)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Printed {
    async fn ready(&mut self) {}
}
