//! Puts Hebrew and Arabic, which a page holds as they are seen, in the order in which they are read.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

const BRACKETS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];

pub fn is_right_to_left(text: &str) -> bool {
    text.starts_with(is_right_to_left_letter)
}

fn is_right_to_left_letter(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8FF}' | '\u{FB1D}'..='\u{FEFC}')
        && matches!(bidi_class(character), BidiClass::R | BidiClass::AL)
}

/// Whether most of the letters are of a script that runs leftwards.
pub fn runs_leftwards<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    let letters = texts.flat_map(str::chars).filter(|character| character.is_alphabetic());
    letters.map(|letter| if is_right_to_left_letter(letter) { 1 } else { -1 }).sum::<isize>() > 0
}

/// The rules that order a line for display also undo that order, in all but rare cases. Each piece
/// is a glyph's text, which stays whole.
pub fn reorder<T: Copy>(pieces: &mut Vec<(&str, T)>, page_runs_leftwards: bool) {
    if !pieces.iter().any(|(piece, _)| is_right_to_left(piece)) {
        return;
    }
    let is_leftwards =
        page_runs_leftwards || runs_leftwards(pieces.iter().map(|(piece, _)| *piece));
    // Brackets are paired by their order, which is still reversed, so they pass as plain marks.
    let initials = String::from_iter(pieces.iter().map(|(piece, _)| match piece.chars().next() {
        Some('(' | ')' | '[' | ']' | '{' | '}') | None => '!',
        Some(space) if space.is_whitespace() || space.is_control() => ' ',
        // A number is not Arabic for standing to the right of an Arabic word.
        Some(letter) if is_right_to_left_letter(letter) => 'א',
        Some('٠'..='٩') => '0',
        Some(initial) => initial,
    }));
    let level = if is_leftwards { Level::rtl() } else { Level::ltr() };
    let line = ParagraphBidiInfo::new(&initials, Some(level));
    let levels = line.reordered_levels_per_char(0..initials.len());
    let order = ParagraphBidiInfo::reorder_visual(&levels);
    *pieces = Vec::from_iter(order.iter().map(|index| pieces[*index]));

    // Programs differ on whether a bracket's glyph stands for its shape or for its meaning.
    for (opening, closing) in BRACKETS {
        let is_bracket = |piece: &str| piece == opening || piece == closing;
        let mut found = pieces.iter().map(|(piece, _)| *piece).filter(|piece| is_bracket(piece));
        if (found.next(), found.next_back()) == (Some(closing), Some(opening)) {
            for (piece, _) in pieces.iter_mut().filter(|(piece, _)| is_bracket(piece)) {
                *piece = if *piece == opening { closing } else { opening };
            }
        }
    }
}
