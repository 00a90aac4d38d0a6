//! XML as a stream of small trees, so that memory holds one paragraph or row and not the document.
//!
//! Names are without their prefix.

use super::output::step;
use super::{Error, Flow, Halt};
use enclos_text::Clock;
use quick_xml::events::{Event, attributes::Attributes};
use quick_xml::{Reader, XmlVersion, escape};
use std::borrow::Cow;
use std::io::{BufRead, Read};
use std::str::FromStr;

/// One tag or run of text is held whole.
const MAX_EVENT: u64 = 8 << 20;
pub const MAX_TREE: usize = 32 << 20;
/// The readers of trees recurse.
const MAX_DEPTH: usize = 256;
/// Large, and of no use to any reader: pictures as text, and Word's list of all built-in styles.
const SKIPPED: [&str; 3] = ["binary-data", "binData", "latentStyles"];

/// Elements and texts in document order, in two allocations.
#[derive(Default)]
pub struct Tree {
    entries: Vec<Entry>,
    strings: String,
    open: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// Offsets into the strings: of the name, of the attributes, and past them. A text has no name.
    start: u32,
    name_end: u32,
    end: u32,
    /// How many entries it takes, with its descendants.
    length: u32,
}

/// One that is missing acts as an empty one, so that a path needs no checks on the way.
#[derive(Clone, Copy, Default)]
pub struct Element<'t> {
    entries: &'t [Entry],
    strings: &'t str,
}

pub enum Content<'t> {
    Element(Element<'t>),
    Text(&'t str),
}

pub enum Node<'t> {
    /// The root or a container, with its attributes alone.
    Open(Element<'t>),
    Close(&'t str),
    /// Any other child of those.
    Whole(Element<'t>),
}

/// Visits the XML of `part`. Without `containers`, the root comes whole, and stays in the tree.
pub fn stream(
    source: &mut dyn BufRead,
    part: &str,
    containers: Option<&[&str]>,
    clock: &mut Clock,
    visit: &mut dyn FnMut(Node) -> Flow,
) -> Flow<Tree> {
    let damaged = |why: &dyn std::fmt::Display| Error::damaged(format!("{part}: {why}"));
    let mut reader = Reader::from_reader(source.take(MAX_EVENT));
    reader.config_mut().allow_dangling_amp = true;
    let (mut buffer, mut tree) = (Vec::new(), Tree::default());
    let (mut open_containers, mut skipping) = (0, 0);
    loop {
        step(clock)?;
        buffer.clear();
        reader.get_mut().set_limit(MAX_EVENT);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 || open_containers + skipping > MAX_DEPTH {
            return Err(too_large(part));
        }
        let (event, is_outside) = (event.map_err(|error| damaged(&error))?, tree.open.is_empty());
        match &event {
            Event::Eof if open_containers > 0 || !is_outside => {
                return Err(damaged(&"this part is cut short"));
            }
            Event::Eof => return Ok(tree),
            Event::Start(_) if skipping > 0 => skipping += 1,
            Event::End(_) if skipping > 0 => skipping -= 1,
            _ if skipping > 0 => {}
            Event::Start(tag) | Event::Empty(tag) => {
                let (name, is_empty) =
                    (tag.local_name().into_inner(), matches!(event, Event::Empty(_)));
                if SKIPPED.contains(&name) {
                    skipping = usize::from(!is_empty);
                    continue;
                }
                let is_container = is_outside
                    && containers.is_some_and(|all| open_containers == 0 || all.contains(&name));
                tree.open(name, tag.attributes_raw());
                if is_container || is_empty {
                    tree.close();
                }
                if is_container {
                    visit(Node::Open(tree.root()))?;
                    tree.clear();
                    match is_empty {
                        true => visit(Node::Close(name))?,
                        false => open_containers += 1,
                    }
                }
            }
            Event::End(tag) if is_outside => {
                open_containers = open_containers.saturating_sub(1);
                visit(Node::Close(tag.local_name().into_inner()))?;
            }
            Event::End(_) => tree.close(),
            _ if is_outside => {}
            Event::Text(text) => tree.text(&text.xml10_content()),
            Event::CData(text) => tree.text(&text.xml10_content()),
            Event::GeneralRef(entity) => {
                let written = format!("&{};", &**entity);
                tree.text(&escape::unescape(&written).unwrap_or(Cow::Borrowed(&written)));
            }
            _ => {}
        }
        if tree.is_too_large() {
            return Err(too_large(part));
        }
        if tree.open.is_empty() && !tree.entries.is_empty() {
            if containers.is_none() {
                return Ok(tree);
            }
            visit(Node::Whole(tree.root()))?;
            tree.clear();
        }
    }
}

pub fn too_large(part: &str) -> Halt {
    Error::TooLarge(format!("{part} unpacks to more than can be held in memory")).into()
}

impl Tree {
    /// `attributes` are as written in XML.
    pub fn open(&mut self, name: &str, attributes: &str) {
        self.open.push(self.entries.len());
        self.push(if name.is_empty() { "_" } else { name }, attributes);
    }

    pub fn text(&mut self, text: &str) {
        self.push("", text);
    }

    pub fn close(&mut self) {
        if let Some(index) = self.open.pop() {
            self.entries[index].length = (self.entries.len() - index) as u32;
        }
    }

    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn size(&self) -> usize {
        self.strings.len() + self.entries.len() * size_of::<Entry>()
    }

    pub fn is_too_large(&self) -> bool {
        self.size() > MAX_TREE || self.open.len() > MAX_DEPTH
    }

    pub fn root(&self) -> Element<'_> {
        Element { entries: &self.entries, strings: &self.strings }
    }

    /// Adds a copy of `element` to the open one.
    pub fn copy(&mut self, element: Element) {
        for entry in element.entries {
            let Entry { start, name_end, end, length } = *entry;
            self.push(element.slice(start, name_end), element.slice(name_end, end));
            self.entries.last_mut().into_iter().for_each(|copy| copy.length = length);
        }
    }

    fn push(&mut self, name: &str, rest: &str) {
        let start = self.strings.len() as u32;
        self.strings.extend([name, rest]);
        let (name_end, end) = (start + name.len() as u32, self.strings.len() as u32);
        self.entries.push(Entry { start, name_end, end, length: 1 });
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.strings.clear();
    }
}

impl<'t> Element<'t> {
    pub fn exists(self) -> bool {
        !self.entries.is_empty()
    }

    /// This one if it exists, or else `other`.
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn name(self) -> &'t str {
        self.entries.first().map_or("", |entry| self.slice(entry.start, entry.name_end))
    }

    /// Each with its prefix, and its value as written.
    pub fn raw_attributes(self) -> impl Iterator<Item = (&'t str, Cow<'t, str>)> {
        let raw = self.entries.first().map_or("", |entry| self.slice(entry.name_end, entry.end));
        let mut all = Attributes::new(raw, 0);
        all.with_checks(false);
        all.map_while(Result::ok).map(|attribute| (attribute.key.into_inner(), attribute.value))
    }

    pub fn get(self, name: &str) -> Option<Cow<'t, str>> {
        self.attribute(name, true)
    }

    /// Tells `r:id` from `id`.
    pub fn get_prefixed(self, name: &str) -> Option<Cow<'t, str>> {
        self.attribute(name, false)
    }

    fn attribute(self, name: &str, may_be_bare: bool) -> Option<Cow<'t, str>> {
        let fits = |key: &str| match key.strip_suffix(name) {
            Some("") => may_be_bare,
            prefix => prefix.is_some_and(|prefix| prefix.ends_with(':') && prefix != "xmlns:"),
        };
        let (key, value) = self.raw_attributes().find(|(key, _)| fits(key))?;
        let key = quick_xml::name::QName(key);
        let attribute = quick_xml::events::attributes::Attribute { key, value };
        Some(attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value))
    }

    /// An attribute, or nothing.
    pub fn string(self, name: &str) -> Cow<'t, str> {
        self.get(name).unwrap_or_default()
    }

    pub fn number<T: FromStr>(self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }

    pub fn is_true(self, name: &str) -> bool {
        matches!(&*self.string(name), "1" | "true" | "on")
    }

    pub fn contents(self) -> impl Iterator<Item = Content<'t>> {
        let mut rest = self.entries.get(1..).unwrap_or_default();
        std::iter::from_fn(move || {
            let first = rest.first()?;
            let entries = rest.split_off(..first.length as usize)?;
            Some(match first.start == first.name_end {
                true => Content::Text(self.slice(first.start, first.end)),
                false => Content::Element(Self { entries, ..self }),
            })
        })
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.contents().filter_map(|content| match content {
            Content::Element(element) => Some(element),
            Content::Text(_) => None,
        })
    }

    pub fn all(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    pub fn child(self, name: &str) -> Self {
        self.children().find(|child| child.name() == name).unwrap_or_default()
    }

    /// The descendants of this name, without those inside another of them.
    pub fn descendants(self, name: &'static str) -> impl Iterator<Item = Self> {
        let mut rest = self.entries.get(1..).unwrap_or_default();
        std::iter::from_fn(move || {
            let is_named = |entry: &Entry| self.slice(entry.start, entry.name_end) == name;
            rest = &rest[rest.iter().position(is_named)?..];
            Some(Self { entries: rest.split_off(..rest[0].length as usize)?, ..self })
        })
    }

    pub fn find(self, name: &'static str) -> Self {
        self.descendants(name).next().unwrap_or_default()
    }

    /// All the text inside it.
    pub fn text(self) -> Cow<'t, str> {
        let texts = self.entries.iter().filter(|entry| entry.start == entry.name_end);
        let mut texts = texts.map(|entry| self.slice(entry.start, entry.end));
        let mut all = Cow::Borrowed(texts.next().unwrap_or_default());
        texts.for_each(|text| all.to_mut().push_str(text));
        all
    }

    fn slice(self, start: u32, end: u32) -> &'t str {
        &self.strings[start as usize..end as usize]
    }
}
