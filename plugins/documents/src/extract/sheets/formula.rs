//! Cell references, and the formulas that a range of cells shares.

use super::column_name;

/// The row and the column of "B2", counted from 0.
pub fn place(name: &str) -> Option<(u32, u32)> {
    let (letters, row) = name.split_at(name.bytes().position(|byte| byte.is_ascii_digit())?);
    Some((row.parse::<u32>().ok()?.checked_sub(1)?, column(letters)?))
}

fn column(letters: &str) -> Option<u32> {
    let is_column =
        (1..=3).contains(&letters.len()) && letters.bytes().all(|b| b.is_ascii_alphabetic());
    let add = |sum, letter: u8| sum * 26 + u32::from(letter & 0x1F);
    is_column.then(|| letters.bytes().fold(0, add) - 1)
}

/// `formula` as it reads when copied so many rows down and columns right.
pub fn shifted(formula: &str, rows: i32, columns: i32) -> String {
    let is_in_word = |sign: char| sign.is_alphanumeric() || "$_.".contains(sign);
    let (mut rest, mut copy) = (formula, String::new());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' | '\'' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
            _ => rest.find(|sign| !is_in_word(sign)).unwrap_or(rest.len()).max(first.len_utf8()),
        };
        let (word, after) = rest.split_at(length);
        let moved =
            shifted_reference(word, rows, columns).filter(|_| !after.starts_with(['(', '!']));
        copy += moved.as_deref().unwrap_or(word);
        rest = after;
    }
    copy
}

fn shifted_reference(word: &str, rows: i32, columns: i32) -> Option<String> {
    let (row, column) = place(&word.replace('$', ""))?;
    let (is_column_fixed, is_row_fixed) = (word.starts_with('$'), word.get(1..)?.contains('$'));
    let column = column.checked_add_signed(if is_column_fixed { 0 } else { columns })?;
    let row = (row + 1).checked_add_signed(if is_row_fixed { 0 } else { rows })?;
    let dollar = |is_fixed| if is_fixed { "$" } else { "" };
    Some(format!("{}{}{}{row}", dollar(is_column_fixed), column_name(column), dollar(is_row_fixed)))
}

#[test]
fn only_relative_references_move() {
    let moved = shifted("LOG10(Z1)+$B2*B$2&\"A1\"+'Q1 A1'!$C$3+Q1!ZZ9", 2, 1);
    assert_eq!(moved, "LOG10(AA3)+$B4*C$2&\"A1\"+'Q1 A1'!$C$3+Q1!AAA11");
}
