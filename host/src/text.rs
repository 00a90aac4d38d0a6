//! Makes a stranger's text safe to show.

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

#[cfg(test)]
mod tests {
    use super::one_line;

    #[test]
    fn every_kind_of_line_end_is_escaped_and_letters_are_kept() {
        assert_eq!(
            one_line("é\n\r\u{85}\u{2028}\u{2029}\u{1b}\u{202e}語"),
            r"é\n\r\u{85}\u{2028}\u{2029}\u{1b}\u{202e}語"
        );
    }
}
