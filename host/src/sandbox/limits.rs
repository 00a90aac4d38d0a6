use std::time::Duration;

/// TypeScript clients disconnect at 10 MiB.
pub const MOST_REPLY_BYTES: usize = 8 << 20;

/// What one call may use up.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    pub max_rows: u32,
    pub max_chars: u32,
    pub timeout: Duration,
    pub max_memory: u64,
    pub max_write: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_rows: 50,
            max_chars: 20_000,
            timeout: Duration::from_secs(10),
            max_memory: 256 << 20,
            max_write: 1 << 30,
        }
    }
}

impl Limits {
    pub fn max_reply_chars(&self) -> u32 {
        self.max_chars.saturating_mul(5)
    }
}
