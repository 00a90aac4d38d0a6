//! The `context` interface, natively, with the server's default limits.

use super::HOST;
use crate::context::{Level, Mount};

pub fn mounts() -> Vec<Mount> {
    HOST.with_borrow(|host| host.mounts.clone())
}

pub fn home() -> Option<String> {
    std::env::var("HOME").ok()
}

pub fn guest_path(path: &str) -> String {
    path.into()
}

pub fn system_path(path: &str) -> String {
    path.into()
}

pub fn settings() -> String {
    HOST.with_borrow(|host| host.settings.as_ref().map_or("{}".into(), ToString::to_string))
}

pub fn max_rows() -> u32 {
    50
}

pub fn max_chars() -> u32 {
    20_000
}

pub fn page_bytes() -> u32 {
    36_000
}

pub fn max_reply_chars() -> u32 {
    5 * max_chars()
}

pub fn max_reply_bytes() -> u32 {
    8 << 20
}

pub fn time_left_ms() -> u64 {
    10_000
}

pub fn progress(_done: f64, _total: Option<f64>, _message: Option<&str>) {}

pub fn log(level: Level, message: &str) {
    eprintln!("{level:?}: {message}");
}
