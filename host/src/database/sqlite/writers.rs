//! Outside WAL mode a reader keeps writers from committing, so a long statement gives way to them.

use super::files::Files;
use parking_lot::Mutex;
use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// Well within the five seconds for which most programs wait before they report a locked database.
pub const MAX_WRITER_WAIT: Duration = Duration::from_secs(2);

const CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// A thread that looks out for writers. The statement cannot: it may be inside one slow function, or
/// waiting for a plugin to ask for more rows.
pub struct WriterWatch {
    state: Arc<Mutex<State>>,
    thread: Thread,
}

#[derive(Default)]
struct State {
    reading: bool,
    writer_seen: Option<Instant>,
}

impl WriterWatch {
    /// `give_way` must end the process, which releases its locks.
    pub fn start(files: Arc<Files>, give_way: impl Fn() + Send + 'static) -> std::io::Result<Self> {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let handle = thread::Builder::new().spawn(move || {
            loop {
                thread::sleep(CHECK_INTERVAL);
                let mut state = shared.lock();
                if !state.reading {
                    drop(state);
                    thread::park();
                } else if !files.has_waiting_writer() {
                    state.writer_seen = None;
                } else if state.writer_seen.get_or_insert_with(Instant::now).elapsed()
                    >= MAX_WRITER_WAIT
                {
                    give_way();
                }
            }
        })?;
        Ok(Self { state, thread: handle.thread().clone() })
    }

    /// For `work` that holds the read lock throughout.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        *self.state.lock() = State { reading: true, writer_seen: None };
        self.thread.unpark();
        let outcome = work();
        self.state.lock().reading = false;
        outcome
    }
}
