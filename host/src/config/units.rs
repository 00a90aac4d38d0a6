//! Limits, which read the same as flags and in the file.

use crate::sandbox::{Limits, MAX_REPLY_BYTES};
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
    /// Bytes of text in one reply of a built-in tool, before a cursor [default: 36000]
    #[arg(long, value_name = "BYTES")]
    pub page_size: Option<PageSize>,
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
            max_rows: self.max_rows.map(|rows| rows.0).or(base.max_rows),
            max_chars: self.max_chars.map(|chars| chars.0).or(base.max_chars),
            page_bytes: self.page_size.map(|size| size.0).or(base.page_bytes),
            timeout: self.timeout.map_or(base.timeout, |timeout| timeout.0),
            max_memory: self.max_memory.map_or(base.max_memory, |size| size.0),
            max_write: self.max_write.map_or(base.max_write, |size| size.0),
            ..base
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Count<const MAX: u32>(pub u32);

#[derive(Debug, Clone, Copy)]
pub struct Size<const MIN: u64>(pub u64);

#[derive(Debug, Clone, Copy)]
pub struct PageSize(pub u32);

#[derive(Debug, Clone, Copy)]
pub struct Timeout(pub Duration);

/// How long ago, or for how long.
#[derive(Debug, Clone, Copy)]
pub struct Age(pub Duration);

impl<const MAX: u32> FromStr for Count<MAX> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count = text.trim().parse().ok().filter(|count| (1..=MAX).contains(count));
        count.map(Self).ok_or_else(|| format!("`{text}` is not a whole number from 1 to {MAX}"))
    }
}

impl<const MIN: u64> FromStr for Size<MIN> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().parse::<bytesize::ByteSize>() {
            Ok(size) if size.0 >= MIN => Ok(Self(size.0)),
            Ok(_) => Err(format!(
                "`{text}` is less than {}; write a size with its unit, such as 256MiB",
                bytesize::ByteSize(MIN)
            )),
            Err(_) => Err(format!("`{text}` is not a size; write one such as 256MiB or 1GiB")),
        }
    }
}

impl FromStr for PageSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let size = text.trim().parse::<bytesize::ByteSize>().ok();
        let size = size.filter(|size| (1000..=MAX_REPLY_BYTES as u64).contains(&size.0));
        size.map(|size| Self(size.0 as u32))
            .ok_or_else(|| format!("`{text}` is not a size from 1000 bytes to 8MiB"))
    }
}

impl FromStr for Age {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sensible = Duration::from_millis(1)..=Duration::from_secs(100 * 366 * 24 * 3600);
        let age = humantime::parse_duration(text.trim()).ok().filter(|age| sensible.contains(age));
        age.map(Self).ok_or_else(|| {
            format!("`{text}` is not a length of time; write one with its unit, such as 10m or 14d")
        })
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

impl<'de, const MAX: u32> Deserialize<'de> for Count<MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

impl<'de, const MIN: u64> Deserialize<'de> for Size<MIN> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

impl<'de> Deserialize<'de> for Timeout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

impl<'de> Deserialize<'de> for PageSize {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

impl<'de> Deserialize<'de> for Age {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_unit_takes_its_whole_range_and_nothing_beyond() {
        fn takes<T: FromStr>(texts: [&str; 4]) -> [bool; 4] {
            texts.map(|text| text.parse::<T>().is_ok())
        }
        let inner = [false, true, true, false];
        assert_eq!(takes::<Count<512>>(["0", "1", " 512 ", "513"]), inner);
        assert_eq!(takes::<Size<2048>>(["2047", "2KiB", "1 GB", "big"]), inner);
        assert_eq!(takes::<PageSize>(["999", "1000", "8MiB", "8388609"]), inner);
        assert_eq!(takes::<Timeout>(["999us", "1ms", "7days", "7days 1s"]), inner);
        assert_eq!(takes::<Age>(["14", "1ms", "100years", "101years"]), inner);
    }

    #[test]
    fn an_override_changes_only_what_it_names() {
        let base = Limits { max_chars: Some(7), ..Limits::default() };
        let overrides: LimitOverrides = toml::from_str("max-rows = 3\npage-size = '2kB'").unwrap();
        assert_eq!(
            overrides.over(base),
            Limits { max_rows: Some(3), page_bytes: Some(2000), ..base }
        );
    }
}
