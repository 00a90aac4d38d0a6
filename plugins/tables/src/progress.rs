//! Tells the client how far a long call is, and the call when to stop.

use enclos_sdk::context;
use std::time::Duration;

const BETWEEN_REPORTS: Duration = Duration::from_millis(250);

pub struct Progress {
    rows: u64,
    /// Both are times that were left.
    last_report: Duration,
    reserve: Duration,
}

impl Progress {
    /// Keeps back a fifth of the call's time, to save the work or to say what to do.
    pub fn start() -> Self {
        let left = context::time_left();
        Self { rows: 0, last_report: left, reserve: left / 5 }
    }

    pub fn add(&mut self, rows: u64, message: impl FnOnce() -> String) {
        self.rows += rows;
        let left = context::time_left();
        if rows > 0 && left + BETWEEN_REPORTS <= self.last_report {
            self.last_report = left;
            context::progress(self.rows as f64, None, Some(&message()));
        }
    }

    pub fn has_begun(&self) -> bool {
        self.rows > 0
    }

    pub fn is_out_of_time(&self) -> bool {
        context::time_left() <= self.reserve
    }
}
