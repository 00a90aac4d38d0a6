//! Cuts a document's text into passages of a paragraph or two.

use crate::extract::{Flow, Piece, Position, Role, Sink};

// A passage ends before a heading, after a paragraph or after a line, once it has so many bytes.
const BEFORE_HEADING: usize = 120;
const AFTER_PARAGRAPH: usize = 350;
const AFTER_LINE: usize = 700;

pub struct Passages<'a> {
    /// Takes each passage's position, place and text.
    consider: &'a mut dyn FnMut(Position, &str, &str),
    text: String,
    start: Position,
    place: String,
    first_gap: Option<String>,
    gaps: usize,
}

impl<'a> Passages<'a> {
    pub fn new(consider: &'a mut dyn FnMut(Position, &str, &str)) -> Self {
        let (text, place) = (String::new(), String::new());
        Self { consider, text, start: Position::START, place, first_gap: None, gaps: 0 }
    }

    /// Ends the last passage, and says what of the document could not be read.
    pub fn finish(mut self) -> Option<String> {
        self.flush();
        self.first_gap.map(|first| match self.gaps {
            1 => first,
            gaps => format!("{first} and {} more like it", gaps - 1),
        })
    }

    fn flush(&mut self) {
        if !self.text.is_empty() {
            (self.consider)(self.start, &self.place, self.text.trim_end());
            self.text.clear();
        }
    }

    fn add(&mut self, at: Position, place: &str, line: &str) {
        let is_blank = line.trim_start().is_empty();
        if line.starts_with('#') && self.text.ends_with('\n') && self.text.len() >= BEFORE_HEADING {
            self.flush();
        }
        if self.text.is_empty() {
            if is_blank {
                return;
            }
            self.start = at;
            place.clone_into(&mut self.place);
        }
        self.text += line;
        let enough = match line.ends_with(|last: char| last.is_alphanumeric()) {
            // The rest of the word may be in the next piece.
            true => 2 * AFTER_LINE,
            false if is_blank => AFTER_PARAGRAPH,
            false => AFTER_LINE,
        };
        if self.text.len() >= enough {
            self.flush();
        }
    }
}

impl Sink for Passages<'_> {
    fn accept(&mut self, Piece { mut at, place, role, mut text }: Piece) -> Flow {
        if role == Role::Gap {
            self.gaps += 1;
            self.first_gap.get_or_insert_with(|| text.trim().into());
        }
        if matches!(role, Role::Label | Role::Gap) {
            self.flush();
            return Ok(());
        }
        while !text.is_empty() {
            let (line, rest) = text.split_at(line_length(text));
            self.add(at, place, line);
            (at, text) = (at.advanced(line.len()), rest);
        }
        Ok(())
    }
}

/// Up to the end of the first line or, in a long one, of a sentence or a word.
fn line_length(text: &str) -> usize {
    let window = &text[..text.floor_char_boundary(AFTER_LINE)];
    if let Some(end) = window.find('\n') {
        return end + 1;
    }
    if window.len() == text.len() {
        return text.len();
    }
    let word_end = || {
        let (at, separator) = window.rmatch_indices(|c: char| !c.is_alphanumeric()).next()?;
        Some(at + separator.len())
    };
    window.rfind(". ").map(|at| at + 2).or_else(word_end).unwrap_or(window.len())
}
