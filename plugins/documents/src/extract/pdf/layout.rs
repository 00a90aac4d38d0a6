//! Makes words and lines of letters that have only positions. They keep the order in which they
//! were drawn, which is the reading order for nearly every program, in columns too.

use crate::extract::composer::joins_numbers;
use kurbo::{Point, Vec2};
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_normalization::UnicodeNormalization;

// Distances, as fractions of the letters' height.
const WORD_GAP: f64 = 0.14;
const COLUMN_GAP: f64 = 1.5;
const SUPERSCRIPT_RISE: f64 = 0.2;
const LINE_GAP: f64 = 0.6;
const PARAGRAPH_GAP: f64 = 1.7;
/// Letter spacing up to this is a style. More stands for spaces or for a table's columns.
const MAX_TRACKING: f64 = 0.2;

/// Where a glyph is on the page.
#[derive(Clone, Copy)]
pub struct Placed {
    pub start: Point,
    pub end: Point,
    /// The way that its line runs.
    pub forward: Vec2,
    pub height: f64,
    /// The letter spacing that follows it.
    pub tracking: f64,
}

#[derive(Default)]
pub struct Layout {
    text: String,
    line: String,
    previous: Option<Placed>,
    /// How many more of the line's right-to-left letters were drawn rightwards than leftwards.
    mirrored: isize,
}

impl Layout {
    pub fn len(&self) -> usize {
        self.text.len() + self.line.len()
    }

    pub fn place(&mut self, text: &str, glyph: Placed) {
        let Some(previous) = self.previous.replace(glyph) else { return self.push(text) };
        let height = previous.height.max(glyph.height);
        let direction = previous.forward.normalize();
        let step = (glyph.start - previous.end) / height;
        let tracking = Some(previous.tracking / height).filter(|spread| *spread <= MAX_TRACKING);
        let along = step.dot(direction) - tracking.unwrap_or(0.0);
        let across = step.cross(direction).abs();
        let is_raised = direction.cross(step) > SUPERSCRIPT_RISE && glyph.height < previous.height;
        let is_rtl = text.starts_with(is_right_to_left);
        let behind = (previous.start - glyph.end).dot(direction) / height;

        if across > LINE_GAP {
            self.end_line();
            if across > PARAGRAPH_GAP && !self.text.is_empty() && !self.text.ends_with("\n\n") {
                self.text.push('\n');
            }
        } else if along > COLUMN_GAP {
            self.separate('\t');
        } else if along > WORD_GAP || behind > WORD_GAP {
            self.separate(' ');
        } else if along < -WORD_GAP && !is_rtl && self.overprint(text, previous, glyph) {
            return;
        } else if is_raised && joins_numbers(&self.line, text) {
            self.line.push('^');
        }
        if is_rtl && (behind < -WORD_GAP || self.line.is_empty()) {
            self.mirrored += 1;
            // The whole line is turned round at its end, and a ligature's letters with it.
            self.push(&String::from_iter(text.chars().rev()));
        } else {
            self.mirrored -= isize::from(is_rtl);
            self.push(text);
        }
    }

    pub fn add_line(&mut self, text: &str) {
        self.end_line();
        self.push(text);
        self.end_line();
    }

    pub fn finish(mut self) -> String {
        self.end_line();
        if self.text.ends_with("\n\n") {
            self.text.pop();
        }
        self.text
    }

    /// Takes a glyph drawn over the last one, if it is an accent, its letter, or a copy for bold.
    fn overprint(&mut self, text: &str, previous: Placed, glyph: Placed) -> bool {
        let Some(last) = self.line.chars().next_back() else { return false };
        if let Some(accent) = combining(last) {
            self.line.pop();
            self.push(if text == "ı" { "i" } else { text });
            self.line.push(accent);
        } else if let Some(accent) = text.chars().next().and_then(combining) {
            self.line.push(accent);
            self.previous = Some(previous);
        } else {
            let distance = (glyph.start - previous.start).length() / glyph.height;
            return distance < WORD_GAP / 2.0 && self.line.ends_with(text);
        }
        true
    }

    fn push(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                _ if character.is_whitespace() => self.separate(' '),
                _ if character.is_control() => {}
                // It was drawn, so it ends a line.
                '\u{AD}' => self.line.push('-'),
                // Ligatures, and radicals that stand for ideographs.
                '\u{FB00}'..='\u{FB06}' | '\u{2F00}'..='\u{2FD5}' => {
                    self.line.extend(character.nfkc())
                }
                // Word's bullets.
                '\u{F0B7}' | '\u{F0A7}' => self.line.push('•'),
                _ => self.line.push(character),
            }
        }
    }

    fn separate(&mut self, separator: char) {
        if separator == '\t' && self.line.ends_with(' ') {
            self.line.pop();
        }
        if !self.line.is_empty() && !self.line.ends_with([' ', '\t']) {
            self.line.push(separator);
        }
    }

    fn end_line(&mut self) {
        let line = self.line.trim_end();
        if line.is_ascii() {
            self.text += line;
        } else if self.mirrored > 0 {
            self.text.extend(in_reading_order(line).nfc());
        } else {
            self.text.extend(line.nfc());
        }
        if !line.is_empty() {
            self.text.push('\n');
        }
        self.line.clear();
        self.mirrored = 0;
    }
}

fn is_right_to_left(character: char) -> bool {
    character >= '\u{590}' && matches!(bidi_class(character), BidiClass::R | BidiClass::AL)
}

/// The rules that order a line for display also undo that order, in all but rare cases.
fn in_reading_order(line: &str) -> String {
    let right_to_left = line.chars().filter(|character| is_right_to_left(*character)).count();
    let letters = line.chars().filter(|character| character.is_alphabetic()).count();
    let level = if right_to_left * 2 > letters { Level::rtl() } else { Level::ltr() };
    ParagraphBidiInfo::new(line, Some(level)).reorder_line(0..line.len()).into()
}

/// TeX draws an accented letter as a letter and a free-standing accent.
fn combining(accent: char) -> Option<char> {
    const FREE: &str = "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛";
    const COMBINING: &str = "\u{300}\u{301}\u{302}\u{302}\u{303}\u{303}\u{304}\u{306}\u{307}\
                             \u{308}\u{30A}\u{30B}\u{30C}\u{327}\u{328}";
    FREE.chars().zip(COMBINING.chars()).find(|(free, _)| *free == accent).map(|(_, mark)| mark)
}
