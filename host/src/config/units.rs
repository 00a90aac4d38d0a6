//! Limits, which read the same as flags and in the file.

use crate::sandbox::Limits;
use serde::{Deserialize, Deserializer, de::Error};
use std::{fmt, str::FromStr, time::Duration};

#[derive(Debug, Clone, Copy, Default, clap::Args, Deserialize)]
#[command(next_help_heading = "Limits")]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct LimitOverrides {
    /// Rows from one query to the model [default: 50]
    #[arg(long, value_name = "N")]
    pub max_rows: Option<Count<100_000_000>>,
    /// Characters from one document; a reply holds 5 times that [default: 20000]
    #[arg(long, value_name = "N")]
    pub max_chars: Option<Count<100_000_000>>,
    /// Wall time of one call [default: 10s]
    #[arg(long, value_name = "TIME")]
    pub timeout: Option<Timeout>,
    /// All of one call's guest memory [default: 256MiB]
    #[arg(long, value_name = "SIZE")]
    pub max_memory: Option<Size<{ 2 << 20 }>>,
    /// Bytes that one call may write [default: 1GiB]
    #[arg(long, value_name = "SIZE")]
    pub max_write: Option<Size<0>>,
    /// Calls running at once; the rest wait [default: 32]
    #[arg(long, value_name = "N")]
    pub max_calls: Option<Count<512>>,
}

impl LimitOverrides {
    pub fn over(&self, base: Limits) -> Limits {
        Limits {
            max_rows: self.max_rows.map_or(base.max_rows, |rows| rows.0),
            max_chars: self.max_chars.map_or(base.max_chars, |chars| chars.0),
            timeout: self.timeout.map_or(base.timeout, |timeout| timeout.0),
            max_memory: self.max_memory.map_or(base.max_memory, |size| size.0),
            max_write: self.max_write.map_or(base.max_write, |size| size.0),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Count<const MOST: u32>(pub u32);

#[derive(Debug, Clone, Copy)]
pub struct Size<const LEAST: u64>(pub u64);

#[derive(Debug, Clone, Copy)]
pub struct Timeout(pub Duration);

impl<const MOST: u32> FromStr for Count<MOST> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count = text.trim().parse().ok().filter(|count| (1..=MOST).contains(count));
        count.map(Self).ok_or_else(|| format!("`{text}` is not a whole number from 1 to {MOST}"))
    }
}

impl<const LEAST: u64> FromStr for Size<LEAST> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().parse::<bytesize::ByteSize>() {
            Ok(size) if size.0 >= LEAST => Ok(Self(size.0)),
            Ok(_) => Err(format!(
                "`{text}` is less than {}; write a size with its unit, such as 256MiB",
                bytesize::ByteSize(LEAST)
            )),
            Err(_) => Err(format!("`{text}` is not a size; write one such as 256MiB or 1GiB")),
        }
    }
}

impl FromStr for Timeout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sensible = Duration::from_millis(1)..=Duration::from_secs(7 * 24 * 3600);
        let time =
            humantime::parse_duration(text.trim()).ok().filter(|time| sensible.contains(time));
        time.map(Self).ok_or_else(|| format!("`{text}` is not a time from 1ms to 7days; write one with its unit, such as 10s or 2m"))
    }
}

/// Reads a TOML string or number as the same flag would be read.
fn parse_scalar<'de, T: FromStr<Err: fmt::Display>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    text.parse().map_err(D::Error::custom)
}

impl<'de, const MOST: u32> Deserialize<'de> for Count<MOST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

impl<'de, const LEAST: u64> Deserialize<'de> for Size<LEAST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

impl<'de> Deserialize<'de> for Timeout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}
