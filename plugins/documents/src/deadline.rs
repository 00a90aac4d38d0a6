//! When to stop working, so that a long call still answers.

use enclos_sdk::context;
use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Deadline {
    spare: Duration,
}

impl Deadline {
    /// Spares much of the call's time, since opening a large document cannot be interrupted.
    pub fn for_this_call() -> Self {
        Self { spare: context::time_left() * 2 / 5 }
    }

    pub fn has_passed(self) -> bool {
        context::time_left() <= self.spare
    }
}
