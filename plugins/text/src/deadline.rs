//! When to stop working, so that a long call still answers, with a cursor for the rest.

use enclos_sdk::context;
use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Deadline {
    reserve: Duration,
}

impl Deadline {
    /// Keeps back much of the call's time, since a step such as opening a large document cannot be
    /// interrupted.
    pub fn for_this_call() -> Self {
        Self { reserve: context::time_left() * 2 / 5 }
    }

    pub fn has_passed(self) -> bool {
        context::time_left() <= self.reserve
    }
}

/// Watches a [`Deadline`] from a loop. Asking the host for the time has a cost, so it asks only
/// after so much work.
pub struct Clock {
    deadline: Deadline,
    unchecked_bytes: usize,
    left_at_last_check: Duration,
}

impl Clock {
    const BYTES_BETWEEN_CHECKS: usize = 256 << 10;
    const BYTES_FOR_AN_ENTRY: usize = 4 << 10;

    pub fn new(deadline: Deadline) -> Self {
        Self { deadline, unchecked_bytes: 0, left_at_last_check: Duration::ZERO }
    }

    pub fn for_this_call() -> Self {
        Self::new(Deadline::for_this_call())
    }

    pub fn deadline(&self) -> Deadline {
        self.deadline
    }

    /// Counts one directory entry as handled, and says whether to stop.
    pub fn is_short_after_entry(&mut self) -> bool {
        self.is_short_after(Self::BYTES_FOR_AN_ENTRY)
    }

    /// Counts as much work as searching `bytes` takes, and says whether to stop: that is, whether
    /// another stretch like the last would pass the deadline.
    pub fn is_short_after(&mut self, bytes: usize) -> bool {
        self.unchecked_bytes = self.unchecked_bytes.saturating_add(bytes);
        if self.unchecked_bytes < Self::BYTES_BETWEEN_CHECKS {
            return false;
        }
        self.unchecked_bytes = 0;
        let left = context::time_left();
        let last_stretch =
            std::mem::replace(&mut self.left_at_last_check, left).saturating_sub(left);
        left < self.deadline.reserve + last_stretch
    }
}
