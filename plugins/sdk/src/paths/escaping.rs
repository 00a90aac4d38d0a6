//! Names made safe to print in a row. One that holds a line end could otherwise forge the next row.

use std::borrow::Cow;
use std::fmt::Write;

/// A name or path as it is, or as a JSON string if it has a line end or another control character.
pub fn one_line(name: &str) -> Cow<'_, str> {
    match name.contains(is_control) {
        true => escape_controls(&serde_json::Value::from(name).to_string()).into_owned().into(),
        false => name.into(),
    }
}

/// `text` with each line end and control character written as a JSON escape. Compact JSON stays
/// valid, and keeps its meaning.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => escaped += "\\n",
            '\r' => escaped += "\\r",
            _ if is_control(character) => _ = write!(escaped, "\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped.into()
}

fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}')
}

#[test]
fn an_escaped_name_is_one_row_and_parses_back() {
    assert_eq!(one_line("l'été \"1\" a\\b"), "l'été \"1\" a\\b");
    for odd in ['\n', '\r', '\u{1B}', '\u{7F}', '\u{85}', '\u{2028}', '\u{2029}'] {
        let name = format!("a\\{odd}\"b");
        assert!(!one_line(&name).contains(odd));
        assert_eq!(serde_json::from_str::<String>(&one_line(&name)).unwrap(), name);
    }
}
