//! Watches a pipe for a moment before sleeping on it. Waking a process on an idle core takes longer
//! than a lookup by key, above all in a virtual machine.

use std::time::{Duration, Instant};

const SPIN_TIME: Duration = Duration::from_micros(200);
const MAX_SKIPS: u32 = 255;

/// Spins ever more rarely while that does not pay: with slow or sparse queries, and on a busy
/// machine, where a yield gives away a whole time slice.
#[derive(Default)]
pub struct Spinner {
    skips_left: u32,
    skips_after_next_miss: u32,
}

impl Spinner {
    /// Whether `is_readable` came to hold.
    pub fn catches(&mut self, is_readable: impl Fn() -> bool) -> bool {
        if self.skips_left > 0 {
            self.skips_left -= 1;
            return false;
        }
        let start = Instant::now();
        while start.elapsed() < SPIN_TIME {
            if is_readable() {
                self.skips_after_next_miss = self.skips_after_next_miss * 3 / 4;
                return true;
            }
            // The writer, or the client, may be waiting for this very core.
            std::thread::yield_now();
        }
        self.skips_left = self.skips_after_next_miss;
        self.skips_after_next_miss = (2 * self.skips_left + 4).min(MAX_SKIPS);
        false
    }
}
