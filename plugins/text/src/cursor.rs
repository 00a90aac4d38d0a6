//! The opaque value that ends a cut reply, and lets the next call go on from there.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use enclos_sdk::{Context, Result};
use serde::{Serialize, de::DeserializeOwned};

/// Packs `position`, which is best a tuple. `scope` is what must stay the same for it to make
/// sense: the tool's name, the path, the query.
pub fn encode(scope: &[&str], position: &impl Serialize) -> String {
    let payload = postcard::to_allocvec(position).expect("a position is plain data");
    URL_SAFE_NO_PAD.encode([&seal(scope, &payload)[..], &payload].concat())
}

/// Unpacks the call's cursor if it has one, unless it is mistyped or comes from another `scope`.
pub fn decode<T: DeserializeOwned>(scope: &[&str], cursor: &Option<String>) -> Result<Option<T>> {
    // Some clients send an empty one for none.
    let Some(cursor) = cursor.as_deref().filter(|cursor| !cursor.is_empty()) else {
        return Ok(None);
    };
    let bytes = URL_SAFE_NO_PAD.decode(cursor.trim()).unwrap_or_default();
    bytes
        .split_first_chunk()
        .filter(|(check, payload)| **check == seal(scope, payload))
        .and_then(|(_, payload)| postcard::from_bytes(payload).ok())
        .map(Some)
        .context(
            "`cursor` is not one that this call gave: pass it unchanged with the same other \
             arguments, or leave it out to start again",
        )
}

/// The end of a cut reply. `why` is a sentence, and the cursor is the last word.
pub fn notice(why: &str, cursor: &str) -> String {
    format!("\n\n[{why}] To go on, repeat the call with cursor: {cursor}")
}

/// Like [`notice`], for a file's text in a reply that cannot itself be continued.
pub fn notice_to_read_on(why: &str, cursor: &str) -> String {
    format!("\n\n[{why}] To go on, call read_text_file with this path and cursor: {cursor}")
}

/// The lines of `text` that are the notice of a cut reply, with its cursor or without. One that
/// only quotes a notice, within other text or with the cursor shortened, is not.
pub fn notices_in(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| {
        let Some((why, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) else {
            return false;
        };
        match rest.strip_prefix(" To go on, ").and_then(|rest| rest.rsplit_once(" cursor: ")) {
            Some((_, cursor)) => {
                cursor.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
            }
            None => {
                let tells_where =
                    [" at byte ", " characters"].iter().any(|part| why.contains(part));
                rest.is_empty() && why.starts_with("Cut ") && tells_where
            }
        }
    })
}

/// FNV-1a. It catches slips, and is no guard: a cursor grants nothing.
pub fn checksum(bytes: impl IntoIterator<Item = u8>) -> u32 {
    bytes
        .into_iter()
        .fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

fn seal(scope: &[&str], payload: &[u8]) -> [u8; 4] {
    let scope = scope.iter().flat_map(|part| part.bytes().chain([0]));
    checksum(scope.chain(payload.iter().copied())).to_le_bytes()
}

#[test]
fn only_a_real_notice_is_found() {
    let why = "Cut before line 9, at byte 80 of 100.";
    let cursor = encode(&["a"], &80);
    for real in [notice(why, &cursor), notice_to_read_on(why, &cursor), format!("\n[{why}]")] {
        assert_eq!(notices_in(&format!("text{real}\nmore")).count(), 1, "{real}");
    }
    let quoted = format!("\"{}\"", notice(why, &cursor).trim());
    for other in [&notice(why, "q1Zb…"), &quoted, "[Cut to: the kitchen]", "[Cut] To go on, rest"]
    {
        assert_eq!(notices_in(other).count(), 0, "{other}");
    }
}
