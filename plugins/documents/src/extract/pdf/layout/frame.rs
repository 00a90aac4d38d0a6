//! The glyphs that run in one direction, in drawing order, with accents joined to their letters.

use super::geometry::{Direction, Span};
use kurbo::{Point, Vec2};
use std::ops::Range;
use unicode_normalization::char::is_combining_mark;

/// Stands for glyphs whose font does not say which characters they are.
pub const UNKNOWN: &str = "\u{FFFD}";
/// As a fraction of the letters' size.
pub const WORD_GAP: f32 = 0.14;
/// It bounds the cost of comparing two words.
const MAX_WORD_GLYPHS: usize = 64;

/// Where a glyph is on the page.
#[derive(Clone, Copy)]
pub struct Placed {
    pub start: Point,
    pub end: Point,
    /// The way that its line runs, as a unit vector.
    pub forward: Vec2,
    pub size: f32,
    /// Whether it hangs from its origin, as TeX's large symbols do.
    pub hangs: bool,
}

#[derive(Clone, Copy)]
pub struct Glyph {
    text: (u32, u32),
    pub span: Span,
    /// How many spaces were drawn just before it.
    pub spaces: u8,
    pub is_struck: bool,
}

/// Glyphs drawn one after the other, with no room between them.
#[derive(Clone)]
pub struct Word {
    pub glyphs: Range<usize>,
    pub span: Span,
    /// Its place in the drawing order.
    pub order: usize,
}

#[derive(Default)]
pub struct Frame {
    pub glyphs: Vec<Glyph>,
    text: String,
    spaces: u8,
    /// Whether the last glyph hangs, and waits for the next to give it a baseline.
    is_hanging: bool,
    /// Vowel signs that were drawn before their letter.
    early_marks: String,
    last_end: Point,
    pub right_to_left_glyphs: usize,
}

impl Frame {
    pub fn text(&self, glyph: &Glyph) -> &str {
        &self.text[glyph.text.0 as usize..glyph.text.1 as usize]
    }

    pub fn has_text(&self, character: char) -> bool {
        self.text.contains(character)
    }

    /// An empty `text` is more of the last glyph.
    pub fn place(&mut self, text: &str, placed: Placed, is_oblique: bool) {
        let mut span = self.locate(placed, is_oblique);
        if !(span.left + span.right + span.baseline + span.size).is_finite() {
            return;
        }
        let first = text.chars().next();
        if first.is_some_and(char::is_whitespace) && text.trim().is_empty() {
            self.spaces = self.spaces.saturating_add(1);
            return;
        }
        let is_hanging = std::mem::replace(&mut self.is_hanging, placed.hangs || text == "√");
        if let Some(last) = self.glyphs.last_mut()
            && (is_hanging || self.is_hanging)
            && last.span.gap(span) < 1.0
            && last.span.drop(span).abs() < 2.0
            && span.left >= last.span.left
        {
            match std::mem::take(&mut self.is_hanging) {
                true => span.baseline = last.span.baseline,
                false => last.span.baseline = span.baseline,
            }
        }
        if !self.joins_last(text, span) {
            let spaces = std::mem::take(&mut self.spaces);
            self.push(text, span, spaces);
        }
    }

    pub fn push(&mut self, text: &str, span: Span, spaces: u8) {
        let start = self.text.len() as u32;
        self.text += text;
        if !text.is_ascii() {
            self.right_to_left_glyphs += usize::from(super::bidi::is_right_to_left(text));
            self.text += &std::mem::take(&mut self.early_marks);
        }
        self.glyphs.push(Glyph {
            text: (start, self.text.len() as u32),
            span,
            spaces,
            is_struck: false,
        });
    }

    pub fn words(&self) -> Vec<Word> {
        let mut words: Vec<Word> = Vec::new();
        for (index, glyph) in self.glyphs.iter().enumerate() {
            let span = glyph.span;
            if let Some(word) = words.last_mut()
                && glyph.spaces == 0
                && word.glyphs.len() < MAX_WORD_GLYPHS
                && (span.left - word.span.right).abs() <= WORD_GAP * span.size
                && span.left >= self.glyphs[index - 1].span.middle()
                && (span.baseline - word.span.baseline).abs() <= WORD_GAP * span.size
            {
                (word.glyphs.end, word.span.right) = (index + 1, span.right);
                word.span.size = word.span.size.max(span.size);
            } else {
                words.push(Word { glyphs: index..index + 1, span, order: index });
            }
        }
        words
    }

    fn locate(&mut self, placed: Placed, is_oblique: bool) -> Span {
        let direction = Direction(placed.forward);
        let ((mut start, mut baseline), (end, _)) =
            (direction.locate(placed.start), direction.locate(placed.end));
        let (width, size) = (end - start, placed.size.max(0.01));
        // Text that follows a curve is straightened.
        if is_oblique {
            let step = placed.start - std::mem::replace(&mut self.last_end, placed.end);
            if let Some(last) = self.glyphs.last().filter(|_| step.length() < size.into()) {
                start = last.span.right + step.dot(placed.forward) as f32;
                start += f32::from(self.spaces.min(1)) * size / 4.0;
                baseline = last.span.baseline;
            }
        }
        Span { left: start.min(start + width), right: start.max(start + width), baseline, size }
    }

    /// Takes a glyph that is part of the last one: its accent, its letter, or more of its shape.
    fn joins_last(&mut self, text: &str, span: Span) -> bool {
        let Some(&last) = self.glyphs.last() else { return text.is_empty() };
        let is_near = last.span.drop(span).abs() < 0.8;
        let overlap = last.span.right.min(span.right) - last.span.left.max(span.left);
        let is_over = is_near && overlap > last.span.width().min(span.width()) / 2.0;
        match text.chars().next() {
            None if is_near && last.span.gap(span) < 1.0 => self.widen_last(span),
            None => {}
            Some('\u{FFFD}') if self.text(&last) == UNKNOWN && last.span.gap(span) < WORD_GAP => {
                if !is_near || self.spaces > 0 {
                    return false;
                }
                self.widen_last(span);
            }
            Some(mark @ '\u{591}'..='\u{6ED}') if is_combining_mark(mark) => {
                let x = span.left + WORD_GAP * span.size / 2.0;
                match is_near && (last.span.left..last.span.right).contains(&x) {
                    true => self.extend_last(text),
                    false => self.early_marks += text,
                }
            }
            // TeX draws the stroke of ≠ first.
            Some('=' | '∈' | '≡' | '⊂') if self.text.ends_with('\u{338}') => {
                self.text.pop();
                self.glyphs
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.text.1 = self.text.len() as u32);
                let spaces = std::mem::take(&mut self.spaces);
                self.push(&format!("{text}\u{338}"), span, spaces);
            }
            Some(mark @ '\u{300}'..) if is_near && is_combining_mark(mark) => {
                self.extend_last(text);
                if last.span.gap(span) < WORD_GAP {
                    self.widen_last(span);
                }
            }
            Some(_) if !is_over => return false,
            Some(_) => match (combining(self.text(&last)), combining(text)) {
                (Some(accent), None) => {
                    self.glyphs.pop();
                    self.text.truncate(last.text.0 as usize);
                    self.push(&accented(text, accent), span, last.spaces);
                }
                (None, Some(accent)) => {
                    let letter = accented(self.text(&last), accent);
                    self.text.truncate(last.text.0 as usize);
                    self.extend_last(&letter);
                }
                _ => return false,
            },
        }
        true
    }

    fn extend_last(&mut self, text: &str) {
        if let Some(last) = self.glyphs.last_mut() {
            self.text += text;
            last.text.1 = self.text.len() as u32;
        }
    }

    fn widen_last(&mut self, span: Span) {
        if let Some(last) = self.glyphs.last_mut() {
            last.span.widen(span);
        }
    }
}

/// Whether one is the other drawn again, for bold type or a shadow.
pub fn is_copy(frame: &Frame, one: &Glyph, other: &Glyph) -> bool {
    let reach = (one.span.width() * 0.45).min(one.span.size * 0.2);
    (one.span.left - other.span.left).abs() < reach
        && one.span.drop(other.span).abs() < 0.2
        && frame.text(one) == frame.text(other)
}

fn accented(letter: &str, accent: char) -> String {
    format!("{}{accent}", if letter == "ı" { "i" } else { letter })
}

/// TeX draws an accented letter as a letter and a free-standing accent.
fn combining(accent: &str) -> Option<char> {
    const FREE: &str = "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛";
    const COMBINING: &str = "\u{300}\u{301}\u{302}\u{302}\u{303}\u{303}\u{304}\u{306}\u{307}\
                             \u{308}\u{30A}\u{30B}\u{30C}\u{327}\u{328}";
    let accent = accent.parse::<char>().ok()?;
    FREE.chars().zip(COMBINING.chars()).find(|(free, _)| *free == accent).map(|(_, mark)| mark)
}
