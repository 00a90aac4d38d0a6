//! `REGEXP` and `unaccent`.

use super::FLAGS;
use regex::Regex;
use rusqlite::functions::Context;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result};
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

type Cause = Box<dyn std::error::Error + Send + Sync>;

pub fn add_to(connection: &Connection) -> Result<()> {
    // SQLite turns `text REGEXP pattern` into `regexp(pattern, text)`.
    connection.create_scalar_function("regexp", 2, FLAGS, |call| {
        let (Some(pattern), Some(text)) = (text(call, 0), text(call, 1)) else { return Ok(None) };
        let compiled = call.get_or_create_aux(0, |_| Regex::new(&pattern).map_err(Cause::from))?;
        Ok(Some(compiled.is_match(&text)))
    })?;
    connection.create_scalar_function("unaccent", 1, FLAGS, |call| {
        Ok(text(call, 0).map(|text| unaccent(&text)))
    })
}

fn text<'a>(call: &'a Context<'_>, index: usize) -> Option<Cow<'a, str>> {
    match call.get_raw(index) {
        ValueRef::Null => None,
        ValueRef::Integer(integer) => Some(integer.to_string().into()),
        ValueRef::Real(real) => Some(format!("{real:?}").into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes)),
    }
}

/// Only Latin and Greek letters lose their marks. In other scripts a mark makes another letter.
fn unaccent(text: &str) -> String {
    let (mut plain, mut drops_marks) = (String::with_capacity(text.len()), false);
    for letter in text.nfd() {
        if !is_combining_mark(letter) {
            drops_marks = letter < '\u{400}';
        } else if drops_marks {
            continue;
        }
        match spelt_out(letter) {
            Some(letters) => plain.push_str(letters),
            None => plain.push(letter),
        }
    }
    plain.nfc().collect()
}

/// The common letters that Unicode does not take apart.
fn spelt_out(letter: char) -> Option<&'static str> {
    Some(match letter {
        'Æ' => "AE",
        'æ' => "ae",
        'Œ' => "OE",
        'œ' => "oe",
        'ß' => "ss",
        'Ø' => "O",
        'ø' => "o",
        'Ł' => "L",
        'ł' => "l",
        'Đ' | 'Ð' => "D",
        'đ' | 'ð' => "d",
        'Þ' => "TH",
        'þ' => "th",
        'ı' => "i",
        _ => return None,
    })
}
