//! Cuts a document's text into passages of a paragraph or two.

use crate::extract::{Flow, Piece, Position, Role, Sink};
use enclos_sdk::paths;

// A passage ends before a heading, after a paragraph or after a line, once it has so many bytes.
const BEFORE_HEADING: usize = 120;
const AFTER_PARAGRAPH: usize = 350;
const AFTER_LINE: usize = 700;
const MAX_TITLE_BYTES: usize = 200;

/// Takes each passage's position, place and text, and the document's name.
type Consider<'a> = &'a mut dyn FnMut(Position, &str, &str, &str);

pub struct Passages<'a> {
    consider: Consider<'a>,
    path: &'a str,
    /// The file's name, then its title and its first heading, as they come.
    name: String,
    has_heading: bool,
    text: String,
    start: Position,
    place: String,
    first_gap: Option<String>,
    gaps: usize,
}

impl<'a> Passages<'a> {
    pub fn new(path: &'a str, consider: Consider<'a>) -> Self {
        let (name, text, place) = (paths::file_name(path).into(), String::new(), String::new());
        Self {
            consider,
            path,
            name,
            has_heading: false,
            text,
            start: Position::START,
            place,
            first_gap: None,
            gaps: 0,
        }
    }

    /// Ends the last passage. Gives the document's name, and what of it could not be read.
    pub fn finish(mut self) -> (String, Option<String>) {
        self.flush();
        let gaps = self.first_gap.map(|first| {
            let more = if self.gaps > 1 {
                format!(" and {} more like it", self.gaps - 1)
            } else {
                String::new()
            };
            format!(
                "{}, in part: {}{more}",
                paths::shown(self.path),
                paths::escape_controls(&first)
            )
        });
        (self.name, gaps)
    }

    fn add_to_name(&mut self, title: &str) {
        self.name.extend([" ", &title[..title.floor_char_boundary(MAX_TITLE_BYTES)]]);
    }

    fn flush(&mut self) {
        if !self.text.is_empty() {
            (self.consider)(self.start, &self.place, self.text.trim_end(), &self.name);
            self.text.clear();
        }
    }

    fn add(&mut self, at: Position, place: &str, line: &str) {
        let is_blank = line.trim_start().is_empty();
        if line.starts_with("# ") && !std::mem::replace(&mut self.has_heading, true) {
            self.add_to_name(line);
        }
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
        let enough = match line
            .trim_end()
            .ends_with(|last: char| last.is_alphanumeric() || "-,".contains(last))
        {
            // The sentence goes on, and a phrase is found only within a passage.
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
    fn title(&mut self, title: &str) {
        self.add_to_name(title);
    }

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
