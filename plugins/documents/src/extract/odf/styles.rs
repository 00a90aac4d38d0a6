//! What OpenDocument's styles mean for the text: list numbers, symbols and superscripts.

use crate::extract::composer;
use crate::extract::line::{Script, Style};
use crate::extract::numerals::{self, Numerals};
use crate::extract::ooxml::MAX_KEPT;
use crate::extract::symbols::Font;
use crate::extract::xml::Element;
use std::collections::BTreeMap;

pub const LEVELS: usize = 10;
/// The name under which the numbering of headings is kept.
pub const OUTLINE: &str = "Outline";
/// How many styles may be based on one another. They can form a loop.
const MAX_ANCESTORS: usize = 16;
const MAX_LIST_STYLES: usize = 10_000;
const MAX_PATTERN: usize = 256;

/// How far each level of a list has counted.
pub type Counts = [Option<u32>; LEVELS];

#[derive(Default)]
struct Named {
    parent: String,
    list: Option<String>,
    script: Option<Script>,
    font: Option<Option<Font>>,
    is_struck: Option<bool>,
    is_hidden: Option<bool>,
}

struct Level {
    /// None for a bullet.
    numerals: Option<Numerals>,
    start: u32,
    /// "Article %1%.%2%"
    pattern: String,
    is_legal: bool,
}

/// How text is shown.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub style: Style,
    pub font: Option<Font>,
}

#[derive(Default)]
pub struct Styles {
    named: BTreeMap<String, Named>,
    lists: BTreeMap<String, [Option<Box<Level>>; LEVELS]>,
}

impl Styles {
    /// Takes note of `element` if it defines a style.
    pub fn define(&mut self, element: Element) {
        match element.name() {
            "style" if self.named.len() < MAX_KEPT => {
                self.named.insert(element.string("name").into(), Named::new(element));
            }
            name @ ("list-style" | "outline-style") if self.lists.len() < MAX_LIST_STYLES => {
                let mut levels: [_; LEVELS] = Default::default();
                for level in element.children() {
                    if let Some(number @ 1..=LEVELS) = level.number("level") {
                        levels[number - 1] = Some(Level::new(level, number).into());
                    }
                }
                let name =
                    if name == "list-style" { element.string("name") } else { OUTLINE.into() };
                self.lists.insert(name.into(), levels);
            }
            _ => {}
        }
    }

    fn lineage(&self, name: &str) -> impl Iterator<Item = &Named> {
        let parent = |style: &&Named| self.named.get(&style.parent);
        std::iter::successors(self.named.get(name), parent).take(MAX_ANCESTORS)
    }

    /// `around`, as the style of this name changes it.
    pub fn look(&self, name: &str, around: Look) -> Look {
        let all = || self.lineage(name);
        let style = Style {
            script: all().find_map(|style| style.script).unwrap_or(around.style.script),
            is_struck: all().find_map(|style| style.is_struck).unwrap_or(around.style.is_struck),
            is_hidden: all().find_map(|style| style.is_hidden).unwrap_or(around.style.is_hidden),
        };
        Look { style, font: all().find_map(|style| style.font).unwrap_or(around.font) }
    }

    pub fn is_title(&self, name: &str) -> bool {
        name == "Title"
            || self
                .named
                .get(name)
                .is_some_and(|style| style.parent == "Title" && name.starts_with('P'))
    }

    /// The list style that a paragraph style names. An empty one turns numbering off.
    pub fn list_of(&self, name: &str) -> Option<&str> {
        self.lineage(name).find_map(|style| style.list.as_deref())
    }

    /// Counts an item at level `at`, and gives what stands before it.
    pub fn next(
        &self,
        list: &str,
        at: usize,
        start: Option<u32>,
        counts: &mut Counts,
    ) -> Option<String> {
        let (levels, at) = (self.lists.get(list)?, at.min(LEVELS - 1));
        for (index, (count, level)) in counts.iter_mut().zip(levels).enumerate() {
            let first = level.as_ref().map_or(1, |level| level.start);
            *count = match *count {
                _ if index > at => None,
                count if index < at => count.or(Some(first)),
                count => start.or(count.map(|count| count.saturating_add(1))).or(Some(first)),
            };
        }
        let level = levels[at].as_ref()?;
        if level.numerals.is_none() {
            return Some(composer::bullet(&level.pattern));
        }
        let mut label = level.pattern.clone();
        for (index, (count, shown)) in counts.iter().zip(levels).enumerate().take(at + 1) {
            let numerals =
                shown.as_ref().and_then(|shown| shown.numerals).unwrap_or(Numerals::None);
            let number = numerals::format(
                count.unwrap_or(1),
                if level.is_legal { Numerals::Decimal } else { numerals },
            );
            let place = format!("%{}%", index + 1);
            // A level that shows no number takes its full stop along.
            if number.is_empty() && index < at {
                label = label.replace(&format!("{place}."), "");
            }
            label = label.replace(&place, &number);
        }
        Some(label.trim().into())
    }
}

impl Named {
    fn new(style: Element) -> Self {
        let text = style.child("text-properties");
        let script =
            text.get("text-position").map(|position| match position.trim_start().as_bytes() {
                [b's', b'u', b'p', ..] | [b'1'..=b'9', ..] => Script::Super,
                [b's' | b'-', ..] => Script::Sub,
                _ => Script::Normal,
            });
        let is_hidden_slide =
            style.child("drawing-page-properties").string("visibility") == "hidden";
        let is_hidden_sheet = style.child("table-properties").string("display") == "false";
        Self {
            parent: style.string("parent-style-name").into(),
            list: style.get("list-style-name").map(String::from),
            script,
            font: font(text),
            is_struck: text.get("text-line-through-style").map(|line| line != "none"),
            is_hidden: (is_hidden_slide || is_hidden_sheet)
                .then_some(true)
                .or(text.get("display").map(|how| how == "none")),
        }
    }
}

fn font(properties: Element) -> Option<Option<Font>> {
    let name = properties.get("font-family").or(properties.get("font-name"))?;
    // A font that is declared twice has a digit added to its name.
    Some(Font::named(&name).or(Font::named(name.trim_end_matches(|c: char| c.is_ascii_digit()))))
}

impl Level {
    fn new(level: Element, number: usize) -> Self {
        let is_numbered = matches!(level.name(), "list-level-style-number" | "outline-level-style");
        let numerals = match (&*level.string("num-format"), level.is_true("num-letter-sync")) {
            ("a", true) => Numerals::LowerLetter,
            ("A", true) => Numerals::UpperLetter,
            (example, _) => Numerals::from_example(example),
        };
        let by_parts = || {
            let shown = level.number("display-levels").unwrap_or(1).clamp(1, number);
            let places =
                Vec::from_iter((number + 1 - shown..=number).map(|level| format!("%{level}%")));
            let places = if numerals == Numerals::None { String::new() } else { places.join(".") };
            [&*level.string("num-prefix"), &places, &level.string("num-suffix")].concat()
        };
        let mut pattern = match (is_numbered, font(level.child("text-properties")).flatten()) {
            (true, _) => level.get("num-list-format").map_or_else(by_parts, String::from),
            (false, Some(font)) => font.decode(&level.string("bullet-char")),
            (false, None) => level.string("bullet-char").into(),
        };
        pattern.truncate(pattern.floor_char_boundary(MAX_PATTERN));
        Self {
            numerals: is_numbered.then_some(numerals),
            start: level.number("start-value").unwrap_or(1),
            pattern,
            is_legal: level.is_true("is-legal"),
        }
    }
}
