//! Settings that came from variables, which stay out of the logs even if their plugin prints them.

use serde_json::Value;
use std::sync::Arc;

/// Anything shorter is no secret, and turns up in innocent text.
const MIN_BYTES: usize = 4;
/// A message may have been cut in the middle of a secret, so this much of its start is masked too.
const MIN_START_BYTES: usize = 8;

#[derive(Clone, Default)]
pub struct Secrets(Option<Arc<[String]>>);

impl Secrets {
    /// Each line counts by itself, since the log takes one at a time: as it is, and as JSON has it.
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        let lines = values.into_iter().flat_map(str::lines).map(str::trim);
        let spellings = lines.filter(|line| line.len() >= MIN_BYTES).flat_map(|line| {
            let quoted = Value::from(line).to_string();
            [line.into(), quoted[1..quoted.len() - 1].into()]
        });
        Self(Some(spellings.collect()))
    }

    /// How far past a cut one must look, to see the whole of a secret that it would split.
    pub(super) fn longest(&self) -> usize {
        self.spellings().map(<[u8]>::len).max().unwrap_or(0)
    }

    /// Gives as many bytes, so that a cut falls in the same place.
    pub(super) fn mask(&self, bytes: &[u8]) -> Vec<u8> {
        let mut masked = bytes.to_vec();
        for secret in self.spellings() {
            for start in 0..bytes.len() {
                let length = bytes[start..].iter().zip(secret).take_while(|(a, b)| a == b).count();
                if length >= secret.len().min(MIN_START_BYTES) {
                    masked[start..start + length].fill(b'*');
                }
            }
        }
        masked
    }

    pub(super) fn mask_text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.mask(text.as_bytes())).into()
    }

    fn spellings(&self) -> impl Iterator<Item = &[u8]> {
        self.0.as_deref().unwrap_or_default().iter().map(String::as_bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_overlaps_and_escapes_are_masked_and_short_values_are_not() {
        let secrets = Secrets::new(["abcd\r\ncdef\n", "a\"é\"", "on"]);
        assert_eq!(secrets.mask_text(r#"on abcdef a"é" a\"é\""#), "on ****** ***** *******");
        assert_eq!(
            Secrets::new(["0123456789"]).mask_text("0123456 01234567…"),
            "0123456 ********…"
        );
    }
}
