//! The text of words that share a line: where spaces go, what is raised, what is drawn twice.

use super::bidi;
use super::frame::{Frame, WORD_GAP, Word, is_copy};
use super::geometry::{Span, sorted};
use crate::extract::line::{Line, Script, Style};
use unicode_normalization::UnicodeNormalization;

/// How far back the first of two copies of a glyph can be.
const COPY_REACH: usize = 128;

pub fn spell(frame: &Frame, words: &[Word]) -> String {
    let glyphs = left_to_right(frame, words);
    let word_gap = word_gap(frame, words, &glyphs);
    let mut pieces = Vec::with_capacity(glyphs.len() + words.len());
    let Some(&first) = glyphs.first() else { return String::new() };
    // The last glyph, and the last that was neither raised nor lowered.
    let (mut previous, mut base) = (first, frame.glyphs[first].span);
    let mut reach = f32::MAX;
    for &index in &glyphs {
        let (glyph, last) = (&frame.glyphs[index], frame.glyphs[previous].span);
        let gap = (glyph.span.left - reach) / last.size.max(glyph.span.size);
        // Some programs kern with spaces that take no room.
        let has_room = gap.abs() > 0.05 || last.width() == 0.0;
        let starts_note = previous == first && script(glyph.span, last) == Script::Super;
        if gap > word_gap || starts_note || (glyph.spaces > 0 && previous + 1 == index && has_room)
        {
            pieces.push((" ", Style::default()));
        }
        let script = script(base, glyph.span);
        if script == Script::Normal {
            base = glyph.span;
        }
        pieces.push((
            frame.text(glyph),
            Style { script, is_struck: glyph.is_struck, ..Style::default() },
        ));
        reach = if index == first { glyph.span.right } else { reach.max(glyph.span.right) };
        previous = index;
    }
    if frame.right_to_left_glyphs > 0 {
        bidi::reorder(&mut pieces, frame.right_to_left_glyphs * 2 > frame.glyphs.len());
    }
    if pieces.iter().all(|(_, style)| *style == Style::default()) {
        return tidy(pieces.into_iter().map(|(text, _)| text).collect());
    }
    let mut line = Line::default();
    pieces.into_iter().for_each(|(text, style)| line.push(text, style));
    tidy(line.text().into())
}

fn script(base: Span, glyph: Span) -> Script {
    // What is smaller still follows a large initial.
    if !(base.size * 0.45..base.size * 0.92).contains(&glyph.size) {
        return Script::Normal;
    }
    match base.drop(glyph) {
        ..-0.2 => Script::Super,
        0.07.. => Script::Sub,
        _ => Script::Normal,
    }
}

/// The indexes of the glyphs, without copies.
fn left_to_right(frame: &Frame, words: &[Word]) -> Vec<usize> {
    let mut glyphs: Vec<usize> = Vec::with_capacity(words.iter().map(|w| w.glyphs.len()).sum());
    let mut reach = f32::MIN;
    for word in sorted(Vec::from_iter(words), |word| word.span.left) {
        let earlier = glyphs.len().saturating_sub(COPY_REACH)..glyphs.len();
        for index in word.glyphs.clone() {
            let glyph = &frame.glyphs[index];
            let repeats = |other: &usize| is_copy(frame, glyph, &frame.glyphs[*other]);
            if glyph.span.middle() > reach || !glyphs[earlier.clone()].iter().rev().any(repeats) {
                glyphs.push(index);
            }
        }
        reach = reach.max(word.span.right);
    }
    glyphs
}

/// Wider than usual where the letters of a title are spread out.
fn word_gap(frame: &Frame, words: &[Word], glyphs: &[usize]) -> f32 {
    const MAX_SPREAD: f32 = 0.4;
    if glyphs.len() < 5 || words.len() * 5 < glyphs.len() * 4 {
        return WORD_GAP;
    }
    let pairs = glyphs.windows(2).map(|pair| (&frame.glyphs[pair[0]], &frame.glyphs[pair[1]]));
    let in_words = pairs.filter(|(left, right)| {
        let is_letter = |glyph| frame.text(glyph).starts_with(char::is_alphabetic);
        right.spaces == 0 && is_letter(left) && is_letter(right)
    });
    let gaps =
        sorted(Vec::from_iter(in_words.map(|(left, right)| left.span.gap(right.span))), |gap| *gap);
    match gaps.get(gaps.len() / 2) {
        Some(usual) if gaps.len() * 2 > glyphs.len() && *usual < MAX_SPREAD => {
            usual.max(0.0) + WORD_GAP
        }
        _ => WORD_GAP,
    }
}

fn tidy(text: String) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && !text.starts_with(' ') {
        return text;
    }
    let mut tidy = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            _ if character.is_whitespace() => {
                tidy.extend((!tidy.is_empty() && !tidy.ends_with(' ')).then_some(' '));
            }
            _ if character.is_control() => {}
            '\u{200B}' | '\u{FEFF}' => {}
            // It was drawn, so it ends a line.
            '\u{AD}' => tidy.push('-'),
            // Ligatures, the letter shapes of Arabic and of formulas, and radicals for ideographs.
            '\u{1D400}'..='\u{1D7FF}'
            | 'ℎ'
            | '\u{FB00}'..='\u{FDFF}'
            | '\u{FE70}'..='\u{FEFC}'
            | '\u{2F00}'..='\u{2FD5}' => tidy.extend(character.nfkc()),
            // Word's bullets.
            '\u{F0B7}' | '\u{F0A7}' => tidy.push('•'),
            _ => tidy.push(character),
        }
    }
    tidy.trim_end().nfc().collect()
}
