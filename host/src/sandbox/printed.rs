//! A guest's stdout, stderr and log lines. They go to the server's log, never to its stdout.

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
    lines: usize,
    line: Vec<u8>,
    tail: Vec<u8>,
}

impl Printed {
    pub fn new(plugin: Arc<str>) -> Self {
        Self(Arc::new(Mutex::new(Inner { plugin, lines: 0, line: Vec::new(), tail: Vec::new() })))
    }

    /// Counts a line from the `log` function, and gives it cut to size if it is within the cap.
    pub fn admit<'a>(&self, message: &'a str) -> Option<&'a str> {
        self.0.lock().count_line().then(|| &message[..message.floor_char_boundary(MAX_LINE_BYTES)])
    }

    pub fn flush(&self) {
        self.0.lock().end_line();
    }

    /// The last lines, for the error of a trap.
    pub fn tail(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().tail).trim().to_owned()
    }
}

impl Inner {
    fn take(&mut self, bytes: &[u8]) {
        self.tail.extend(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.lines > MAX_LINES {
                break;
            }
            self.line.extend(piece.iter().take(MAX_LINE_BYTES - self.line.len()));
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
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
