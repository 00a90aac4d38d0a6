//! The numbers that Word shows before paragraphs. A file stores only the rules for them.

use super::styles::{Styles, is_on};
use crate::extract::composer::bullet;
use crate::extract::numerals::{self, Numerals};
use crate::extract::ooxml::{Part, chosen};
use crate::extract::xml::Element;
use crate::extract::{Flow, symbols};
use std::collections::BTreeMap;

const LEVELS: usize = 9;
/// Word itself fails at a few thousand.
const MAX_LISTS: usize = 20_000;
const MAX_PATTERN: usize = 256;

#[derive(Clone)]
struct Level {
    start: u32,
    /// None for a bullet.
    numerals: Option<Numerals>,
    /// "Article %1.%2"
    pattern: String,
    /// It starts again after a paragraph of one of so many outer levels.
    restarts_after: usize,
    /// Whether all the numbers in its pattern are shown in digits.
    is_legal: bool,
    style: String,
}

/// Levels, and the counts that all the lists made from them share.
#[derive(Default)]
struct Definition {
    levels: [Option<Box<Level>>; LEVELS],
    /// The list style that it stands for, and the one whose levels it borrows.
    style: String,
    borrowed_style: String,
    counts: [Option<u32>; LEVELS],
}

#[derive(Default)]
struct List {
    definition: usize,
    levels: [Option<Box<Level>>; LEVELS],
    starts: [Option<u32>; LEVELS],
    /// A list sets the count only with its first paragraph at a level.
    has_begun: [bool; LEVELS],
}

#[derive(Default)]
pub struct Numbering {
    definitions: BTreeMap<usize, Box<Definition>>,
    lists: BTreeMap<usize, Box<List>>,
}

impl Numbering {
    pub fn read(main: &Part, styles: &Styles) -> Flow<Self> {
        let mut all = Self::default();
        main.each_of("numbering", &mut |element| {
            match (element.name(), element.number("abstractNumId").or(element.number("numId"))) {
                ("abstractNum", Some(id)) if all.definitions.len() < MAX_LISTS => {
                    all.definitions.insert(id, Definition::new(element).into());
                }
                ("num", Some(id)) if all.lists.len() < MAX_LISTS => {
                    all.lists.insert(id, List::new(element).into());
                }
                _ => {}
            }
            Ok(())
        })?;
        all.follow_list_styles(styles);
        Ok(all)
    }

    fn follow_list_styles(&mut self, styles: &Styles) {
        let mut owners = BTreeMap::new();
        owners.extend(
            self.definitions.iter().map(|(id, definition)| (definition.style.clone(), *id)),
        );
        let owner = |list: &List| {
            let style = &self.definitions.get(&list.definition)?.borrowed_style;
            let by_style = || Some(self.lists.get(&styles.get(style).list?)?.definition);
            (!style.is_empty()).then(|| owners.get(style).copied().or_else(by_style))?
        };
        let owners = Vec::from_iter(self.lists.values().map(|list| owner(list)));
        for (list, owner) in self.lists.values_mut().zip(owners) {
            list.definition = owner.unwrap_or(list.definition);
        }
    }

    /// The level of a list that is tied to a paragraph style.
    pub fn level_of_style(&self, list: usize, style: &str) -> Option<usize> {
        let list = self.lists.get(&list).filter(|_| !style.is_empty())?;
        let definition = self.definitions.get(&list.definition)?;
        (0..LEVELS).find(|at| list.level(definition, *at).is_some_and(|level| level.style == style))
    }

    /// Counts a paragraph, and gives what stands before it.
    pub fn next(&mut self, list: usize, at: usize) -> Option<String> {
        let list = self.lists.get_mut(&list).filter(|_| at < LEVELS)?;
        let definition = self.definitions.get_mut(&list.definition)?;
        let mut counts = definition.counts;
        let is_first = !std::mem::replace(&mut list.has_begun[at], true);
        for (index, count) in counts.iter_mut().enumerate() {
            let level = list.level(definition, index);
            let start = list.starts[index].or(level.map(|level| level.start)).unwrap_or(1);
            *count = match *count {
                _ if index > at && level.is_none_or(|level| at < level.restarts_after) => None,
                count if index > at => count,
                _ if is_first && list.starts[index].is_some() && index == at => Some(start),
                Some(count) if index == at => Some(count.saturating_add(1)),
                // A level that is skipped counts as begun.
                count => count.or(Some(start)),
            };
        }
        definition.counts = counts;

        let level = list.level(definition, at)?;
        let mut pieces = level.pattern.split('%');
        let mut label = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let Some(index @ 0..LEVELS) = piece.bytes().next().map(|b| b.wrapping_sub(b'1').into())
            else {
                label.extend(["%", piece]);
                continue;
            };
            let numerals = match list.level(definition, index).and_then(|level| level.numerals) {
                Some(Numerals::DecimalZero) => Numerals::DecimalZero,
                _ if level.is_legal => Numerals::Decimal,
                numerals => numerals.unwrap_or(Numerals::None),
            };
            label.extend(counts[index].map(|count| numerals::format(count, numerals)));
            label += &piece[1..];
        }
        Some(if level.numerals.is_some() { label.trim().into() } else { bullet(&label) })
    }
}

impl Definition {
    fn new(element: Element) -> Self {
        let mut definition = Self {
            style: element.child("styleLink").string("val").into(),
            borrowed_style: element.child("numStyleLink").string("val").into(),
            ..Self::default()
        };
        for level in element.all("lvl") {
            if let Some(at @ 0..LEVELS) = level.number("ilvl") {
                definition.levels[at] = Some(Level::new(level, at).into());
            }
        }
        definition
    }
}

impl List {
    fn new(element: Element) -> Self {
        let definition = element.child("abstractNumId").number("val").unwrap_or(usize::MAX);
        let mut list = Self { definition, ..Self::default() };
        for change in element.all("lvlOverride") {
            let Some(at @ 0..LEVELS) = change.number("ilvl") else { continue };
            let level = change.child("lvl");
            list.levels[at] = level.exists().then(|| Level::new(level, at).into());
            list.starts[at] = change.child("startOverride").number("val");
        }
        list
    }

    fn level<'l>(&'l self, definition: &'l Definition, at: usize) -> Option<&'l Level> {
        self.levels[at].as_deref().or(definition.levels[at].as_deref())
    }
}

impl Level {
    fn new(level: Element, at: usize) -> Self {
        let format =
            level.child("numFmt").or(chosen(level.child("AlternateContent")).child("numFmt"));
        let pattern = level.child("lvlText").string("val");
        let pattern = &pattern[..pattern.floor_char_boundary(MAX_PATTERN)];
        let font = symbols::Font::named(&level.child("rPr").child("rFonts").string("ascii"));
        let numerals = (format.string("val") != "bullet").then(|| numerals_of(format));
        let pattern = match font {
            Some(font) if numerals.is_none() => font.decode(pattern),
            font => font.unwrap_or(symbols::Font::Symbol).decode_private(pattern),
        };
        Self {
            start: level.child("start").number("val").unwrap_or(0),
            numerals,
            pattern,
            restarts_after: level.child("lvlRestart").number("val").unwrap_or(at),
            is_legal: is_on(level.child("isLgl")),
            style: level.child("pStyle").string("val").into(),
        }
    }
}

/// Takes a `numFmt`.
pub fn numerals_of(format: Element) -> Numerals {
    match (&*format.string("val"), format.get("format")) {
        ("custom", Some(example)) => Numerals::from_example(&example),
        (name, _) => Numerals::from_word(name),
    }
}
