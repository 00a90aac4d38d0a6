//! Makes a stranger's text safe to show.

use std::time::Duration;

const MAX_DIFF_LINE_CHARS: usize = 200;
/// After this a diff is still right, but not the shortest.
const DIFF_TIME: Duration = Duration::from_millis(300);

/// Escapes what could end a line, steer a terminal or reorder the text around it.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        // The line and paragraph separators, then the overrides and isolates of direction.
        let is_layout = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || is_layout {
            line.extend(character.escape_default())
        } else {
            line.push(character)
        }
    }
    line
}

/// A unified diff of at most `max_lines`, each safe to show. `None` unless both are text.
pub fn diff(old: &[u8], new: &[u8], max_lines: usize) -> Option<String> {
    let [old, new] = [old, new].map(|bytes| encoding_rs::UTF_8.decode(bytes).0);
    if old.contains('\0') || new.contains('\0') {
        return None;
    }
    let diff = similar::TextDiff::configure().timeout(DIFF_TIME).diff_lines(&*old, &*new);
    let unified = diff.unified_diff().context_radius(2).to_string();
    let show = |line: &str| {
        let shown: String = line.chars().take(MAX_DIFF_LINE_CHARS).collect();
        let more = if shown.len() < line.len() { "…" } else { "" };
        format!("{}{more}\n", one_line(&shown.replace('\t', "    ")))
    };
    let mut text = String::from_iter(unified.lines().take(max_lines).map(show));
    if let Some(more @ 1..) = unified.lines().count().checked_sub(max_lines) {
        text += &format!("… and {more} more lines\n");
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_is_of_text_alone_and_says_when_it_is_cut() {
        let utf16 = [0xff, 0xfe, b'a', 0, b'\n', 0];
        assert_eq!(diff(&utf16, b"\x1bb\n", 9).unwrap(), "@@ -1 +1 @@\n-a\n+\\u{1b}b\n");
        assert_eq!(diff(b"a\n", b"b\n", 2).unwrap(), "@@ -1 +1 @@\n-a\n… and 1 more lines\n");
        assert_eq!(diff(b"PK\0", b"b\n", 9), None);
    }

    #[test]
    fn every_kind_of_line_end_is_escaped_and_letters_are_kept() {
        assert_eq!(
            one_line("é\n\r\u{85}\u{2028}\u{2029}\u{1b}\u{202e}語"),
            r"é\n\r\u{85}\u{2028}\u{2029}\u{1b}\u{202e}語"
        );
    }
}
