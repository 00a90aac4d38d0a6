//! What all the runs behind one request share: its replays, and a script's calls.

use super::slots::Slot;
use crate::mounts::ChangeSet;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

const PAUSE_CHECK_INTERVAL: Duration = Duration::from_millis(20);

pub struct Scope {
    pub changes: Arc<ChangeSet>,
    /// Set once a guest has computed for a whole tick.
    pub(super) is_slow: AtomicBool,
    deadline: Mutex<Instant>,
    is_paused: AtomicBool,
    _slot: Slot,
}

impl Scope {
    pub(super) fn new(time: Duration, changes: ChangeSet, slot: Slot) -> Self {
        let (deadline, (is_slow, is_paused)) =
            (Mutex::new(Instant::now() + time), Default::default());
        Self { changes: changes.into(), is_slow, deadline, is_paused, _slot: slot }
    }

    pub fn deadline(&self) -> Instant {
        *self.deadline.lock()
    }

    pub fn has_expired(&self) -> bool {
        !self.is_paused.load(SeqCst) && Instant::now() >= self.deadline()
    }

    pub(super) async fn expired(&self) {
        loop {
            tokio::time::sleep_until(self.deadline().into()).await;
            if self.has_expired() {
                return;
            }
            tokio::time::sleep(PAUSE_CHECK_INTERVAL).await;
        }
    }

    /// Does not count the time of the server's own `work`, such as a compile.
    pub async fn pause_for<T>(&self, work: impl Future<Output = T>) -> T {
        let start = Instant::now();
        self.is_paused.store(true, SeqCst);
        let output = work.await;
        *self.deadline.lock() += start.elapsed();
        self.is_paused.store(false, SeqCst);
        output
    }
}
