//! What one call may use up.

use std::time::Duration;

/// TypeScript clients disconnect at 10 MiB.
pub const MAX_REPLY_BYTES: usize = 8 << 20;
/// Of one answer to a script.
pub const MAX_WHOLE_BYTES: usize = 16 << 20;
/// A tool that fills this page has gone past that limit, so its part is not taken for the whole.
const WHOLE_PAGE_BYTES: u32 = 24 << 20;
const MAX_WHOLE_ROWS: u32 = 1_000_000;
const DEFAULT_MAX_ROWS: u32 = 50;
const DEFAULT_MAX_CHARS: u32 = 20_000;
/// Gemini CLI drops the middle of a reply past 40,000 characters, and Codex past 48,000 bytes.
const DEFAULT_PAGE_BYTES: u32 = 36_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    /// These three are `None` unless the operator gave them, since their defaults vary.
    pub max_rows: Option<u32>,
    pub max_chars: Option<u32>,
    pub page_bytes: Option<u32>,
    pub timeout: Duration,
    pub max_memory: u64,
    pub max_write: u64,
    /// The answer goes to a script, which takes it whole, and not to a model.
    pub is_for_script: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_rows: None,
            max_chars: None,
            page_bytes: None,
            timeout: Duration::from_secs(10),
            max_memory: 256 << 20,
            max_write: 1 << 30,
            is_for_script: false,
        }
    }
}

impl Limits {
    pub fn max_rows(&self) -> u32 {
        self.max_rows.unwrap_or(if self.is_for_script { MAX_WHOLE_ROWS } else { DEFAULT_MAX_ROWS })
    }

    pub fn max_chars(&self) -> u32 {
        let default = if self.is_for_script { WHOLE_PAGE_BYTES } else { DEFAULT_MAX_CHARS };
        self.max_chars.unwrap_or(default)
    }

    pub fn max_reply_bytes(&self) -> u32 {
        if self.is_for_script { WHOLE_PAGE_BYTES } else { MAX_REPLY_BYTES as u32 }
    }

    pub fn max_reply_chars(&self) -> u32 {
        self.max_chars().saturating_mul(5)
    }

    /// An operator who chose a size in characters keeps it: the page then holds a whole reply.
    pub fn page_bytes(&self) -> u32 {
        if self.is_for_script {
            return WHOLE_PAGE_BYTES;
        }
        let whole_reply = self.max_reply_chars().saturating_mul(char::MAX_LEN_UTF8 as u32);
        let raised = whole_reply.clamp(DEFAULT_PAGE_BYTES, MAX_REPLY_BYTES as u32);
        self.page_bytes.or(self.max_chars.and(Some(raised))).unwrap_or(DEFAULT_PAGE_BYTES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_follows_max_chars_only_if_that_alone_is_given() {
        let page = |max_chars, page_bytes| {
            Limits { max_chars, page_bytes, ..Limits::default() }.page_bytes()
        };
        assert_eq!(page(None, None), 36_000);
        assert_eq!(page(Some(20_000), None), 400_000);
        assert_eq!(page(Some(100), None), 36_000);
        assert_eq!(page(Some(100_000_000), None), 8_388_608);
        assert_eq!(page(Some(20_000), Some(5000)), 5000);
    }

    #[test]
    fn the_defaults_are_the_documented_ones() {
        let limits = Limits::default();
        assert_eq!((limits.max_chars(), limits.max_reply_chars()), (20_000, 100_000));
        assert_eq!((limits.max_memory, limits.max_write), (268_435_456, 1_073_741_824));
        assert_eq!((limits.max_rows(), limits.max_reply_bytes()), (50, 8_388_608));
    }

    #[test]
    fn a_script_s_page_is_larger_than_any_answer_that_it_may_take() {
        let limits = Limits { is_for_script: true, ..Limits::default() };
        assert_eq!((limits.max_rows(), MAX_WHOLE_BYTES), (1_000_000, 16_777_216));
        assert_eq!([limits.page_bytes(), limits.max_reply_bytes()], [25_165_824; 2]);
    }
}
