//! The text that a browser would show, read from the tags alone, with no tree.

use super::composer::Composer;
use super::output::step;
use super::{Flow, Output};
use enclos_text::Clock;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

/// The bytes, their text and the longest token are all in memory at once.
pub const MAX_SIZE: u64 = 24 << 20;
const MAX_LIST_DEPTH: usize = 64;

const UNSEEN: &[&str] = &["script", "style", "template", "iframe", "noembed", "noframes"];
#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5",
    "h6", "header", "hr", "legend", "li", "main", "nav", "ol", "option", "p", "pre", "section",
    "summary", "title", "ul",
];

/// Whether a file that starts with `head` is a web page.
pub fn is_page(head: &[u8]) -> bool {
    let head = head.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(head).trim_ascii_start();
    let head = head.to_ascii_lowercase();
    ["<!doctype html", "<html", "<table"].iter().any(|tag| head.starts_with(tag.as_bytes()))
}

pub fn extract(html: &str, output: &mut Output) -> Flow {
    let mut clock = Clock::new(output.deadline());
    let mut page =
        Page { composer: Composer::new(output), unseen: None, verbatim: false, lists: Vec::new() };
    let mut emitter = DefaultEmitter::default();
    // Makes the contents of a script plain text, whatever tags they seem to hold.
    emitter.naively_switch_states(true);
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        step(&mut clock)?;
        match token {
            Token::StartTag(tag) => page.open(&tag)?,
            Token::EndTag(tag) => page.close(&String::from_utf8_lossy(&tag.name))?,
            Token::String(text) => page.text(&String::from_utf8_lossy(&text))?,
            _ => {}
        }
    }
    page.composer.finish()
}

struct Page<'o, 's> {
    composer: Composer<'o, 's>,
    /// The open element whose contents are not shown.
    unseen: Option<&'static str>,
    verbatim: bool,
    /// For each open list, the next number if it is numbered.
    lists: Vec<Option<usize>>,
}

impl Page<'_, '_> {
    fn open(&mut self, tag: &StartTag<()>) -> Flow {
        let name = &*String::from_utf8_lossy(&tag.name);
        let attribute = |name: &str| {
            tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value))
        };
        let number = |name| attribute(name).and_then(|value| value.trim().parse().ok());
        self.unseen = self.unseen.or(UNSEEN.iter().copied().find(|unseen| *unseen == name));
        if self.unseen.is_some() {
            return Ok(());
        }
        if BLOCKS.contains(&name) {
            self.composer.end_paragraph()?;
        }
        match name {
            "br" => self.composer.text("\n")?,
            "pre" => self.verbatim = true,
            "sup" => self.composer.superscript(),
            "del" | "s" | "strike" => self.composer.text("~~")?,
            "img" => {
                if let Some(alt) = attribute("alt").filter(|alt| !alt.trim().is_empty()) {
                    self.composer.words(&format!("[{alt}]"))?;
                }
            }
            "ol" | "ul" if self.lists.len() < MAX_LIST_DEPTH => {
                self.lists.push((name == "ol").then(|| number("start").unwrap_or(1)));
            }
            "li" => self.item(),
            "table" => self.composer.start_table()?,
            "tr" => self.composer.end_row(1)?,
            "td" | "th" => {
                self.composer.start_cell(1)?;
                self.composer.span(number("colspan").unwrap_or(1).min(1000));
            }
            _ => {
                if let Some(level) = heading_level(name) {
                    self.composer.heading(level);
                }
            }
        }
        Ok(())
    }

    fn item(&mut self) {
        let depth = self.lists.len().saturating_sub(1);
        match self.lists.last_mut() {
            Some(Some(number)) => {
                self.composer.item(depth, &format!("{number}."));
                *number = number.saturating_add(1);
            }
            _ => self.composer.item(depth, "-"),
        }
    }

    fn close(&mut self, name: &str) -> Flow {
        if self.unseen.is_some() {
            self.unseen.take_if(|unseen| *unseen == name);
            return Ok(());
        }
        if BLOCKS.contains(&name) {
            self.composer.end_paragraph()?;
        }
        match name {
            "pre" => self.verbatim = false,
            "del" | "s" | "strike" => self.composer.text("~~")?,
            "ol" | "ul" => drop(self.lists.pop()),
            "table" => self.composer.end_table()?,
            _ if name == "li" || heading_level(name).is_some() => self.composer.unmark(),
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, text: &str) -> Flow {
        match self.unseen {
            Some(_) => Ok(()),
            None if self.verbatim => self.composer.text(text),
            None => self.composer.words(text),
        }
    }
}

fn heading_level(name: &str) -> Option<usize> {
    name.strip_prefix('h')?.parse().ok()
}
