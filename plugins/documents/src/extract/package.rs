//! The ZIP archive of XML parts in which both families of office formats come.

use super::input::{self, Source};
use super::output::step;
use super::{Error, Flow, Halt, Input, member};
use enclos_text::{Clock, Deadline};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};
use std::io::{BufReader, Read};
use zip::ZipArchive;

/// One tag or run of text is held whole.
const MAX_EVENT: u64 = 8 << 20;
/// The parser remembers every open element.
const MAX_DEPTH: usize = 1000;

/// How an archive starts, if it has members and if it has none.
pub const SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

pub struct Package {
    archive: ZipArchive<Source>,
    deadline: Deadline,
}

/// Names are without their prefix.
pub enum Node<'a> {
    Open(&'a str, Attributes<'a>),
    Close(&'a str),
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub struct Attributes<'a>(&'a BytesStart<'a>);

/// A part's name, and the sizes that the archive holds it to.
pub struct Part {
    pub name: String,
    pub size: u64,
    pub compressed_size: u64,
}

impl Package {
    pub fn open(input: &Input, deadline: Deadline) -> Flow<Self> {
        let archive = ZipArchive::new(input.reader())
            .map_err(|_| Error::damaged("its ZIP archive is cut short or corrupt"))?;
        Ok(Self { archive, deadline })
    }

    pub fn len(&self) -> usize {
        self.archive.len()
    }

    pub fn name(&self, index: usize) -> String {
        let name = self.archive.name_for_index(index).and_then(Result::ok);
        name.unwrap_or_default().replace('\\', "/")
    }

    pub fn unpack(&self, index: usize) -> Flow<Vec<u8>> {
        if self.archive.by_index_data(index).is_ok_and(|entry| entry.encrypted()) {
            return Err(Error::Encrypted.into());
        }
        let mut archive = self.archive.clone();
        let mut entry = archive.by_index(index).map_err(Error::damaged)?;
        let mut bytes = input::reserve(entry.size(), member::MAX_SIZE)?;
        entry.read_to_end(&mut bytes).map_err(Error::damaged)?;
        Ok(bytes)
    }

    pub fn has(&self, part: &str) -> bool {
        self.index_of(part).is_some()
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> {
        (0..self.archive.len()).filter_map(|index| {
            let entry = self.archive.by_index_data(index).ok()?;
            let name = String::from_utf8_lossy(entry.name_raw()).to_lowercase();
            Some(Part { name, size: entry.size(), compressed_size: entry.compressed_size() })
        })
    }

    pub fn into_source(self) -> Source {
        self.archive.into_inner()
    }

    /// Streams a part through `visit`, without the elements in `skipped` and their contents.
    pub fn walk(
        &mut self,
        part: &str,
        skipped: &[&str],
        visit: &mut dyn FnMut(Node) -> Flow,
    ) -> Flow {
        let damaged = |why: &dyn std::fmt::Display| Error::damaged(format!("{part}: {why}"));
        let index = self.index_of(part).ok_or_else(|| damaged(&"this part is missing"))?;
        if self.archive.by_index_data(index).is_ok_and(|entry| entry.encrypted()) {
            return Err(Error::Encrypted.into());
        }
        let entry = self.archive.by_index(index).map_err(|error| damaged(&error))?;
        let mut reader = Reader::from_reader(BufReader::new(entry).take(MAX_EVENT));
        reader.config_mut().expand_empty_elements = true;

        let (mut buffer, mut clock) = (Vec::new(), Clock::new(self.deadline));
        let (mut depth, mut skipping_from) = (0, None);
        loop {
            step(&mut clock)?;
            buffer.clear();
            reader.get_mut().set_limit(MAX_EVENT);
            let event = reader.read_event_into(&mut buffer);
            if reader.get_ref().limit() == 0 || depth > MAX_DEPTH {
                return Err(too_large(part));
            }
            match event.map_err(|error| damaged(&error))? {
                Event::Eof if depth > 0 => return Err(damaged(&"this part is cut short")),
                Event::Eof => return Ok(()),
                Event::Start(tag) => {
                    let name = tag.local_name().into_inner();
                    skipping_from = skipping_from.or(skipped.contains(&name).then_some(depth));
                    depth += 1;
                    if skipping_from.is_none() {
                        visit(Node::Open(name, Attributes(&tag)))?;
                    }
                }
                Event::End(tag) => {
                    depth -= 1;
                    if skipping_from.is_none() {
                        visit(Node::Close(tag.local_name().into_inner()))?;
                    }
                    skipping_from.take_if(|from| *from == depth);
                }
                _ if skipping_from.is_some() => {}
                Event::Text(text) => visit(Node::Text(&text.xml10_content()))?,
                Event::CData(text) => visit(Node::Text(&text.xml10_content()))?,
                Event::GeneralRef(entity) => {
                    let written = format!("&{};", &*entity);
                    visit(Node::Text(&escape::unescape(&written).map_err(|e| damaged(&e))?))?;
                }
                _ => {}
            }
        }
    }

    /// Part names are the same in any letter case.
    fn index_of(&self, part: &str) -> Option<usize> {
        let alike = |name: &[u8]| name.eq_ignore_ascii_case(part.as_bytes());
        self.archive.index_for_name(part).or_else(|| self.archive.file_names_raw().position(alike))
    }
}

pub fn too_large(part: &str) -> Halt {
    Error::TooLarge(format!("{part} unpacks to more than can be held in memory")).into()
}

impl Attributes<'_> {
    pub fn get(self, name: &str) -> Option<String> {
        self.find(&|key| key.rsplit(':').next() == Some(name))
    }

    /// Tells `r:id` from `id`.
    pub fn get_prefixed(self, name: &str) -> Option<String> {
        self.find(&|key| key.split_once(':').is_some_and(|(_, local)| local == name))
    }

    pub fn number(self, name: &str) -> Option<usize> {
        self.get(name)?.parse().ok()
    }

    fn find(self, fits: &dyn Fn(&str) -> bool) -> Option<String> {
        let mut attributes = self.0.attributes();
        let all = attributes.with_checks(false).map_while(Result::ok);
        let found = all.into_iter().find(|attribute| fits(attribute.key.into_inner()))?;
        Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
    }
}
