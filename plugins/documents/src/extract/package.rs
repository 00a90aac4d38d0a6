//! A ZIP archive: of documents, or of the parts that make up one.

use super::input::{self, Source};
use super::xml::{self, Node, Tree};
use super::{Error, Flow, Halt, Input, member};
use enclos_text::{Clock, Deadline};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use zip::{ZipArchive, result::ZipError};

/// How an archive starts, if it has members and if it has none.
pub const SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

pub struct Package {
    archive: ZipArchive<Source>,
    deadline: Deadline,
    /// The index of each name in lower case.
    alike: OnceCell<BTreeMap<String, usize>>,
}

impl Package {
    pub fn open(input: &Input, deadline: Deadline) -> Flow<Self> {
        let archive = ZipArchive::new(input.reader())
            .map_err(|_| Error::damaged("its ZIP archive is cut short or corrupt"))?;
        Ok(Self { archive, deadline, alike: OnceCell::new() })
    }

    pub fn len(&self) -> usize {
        self.archive.len()
    }

    pub fn name(&self, index: usize) -> String {
        let Ok(entry) = self.archive.by_index_data(index) else { return String::new() };
        // Many programs write UTF-8 without saying so.
        let name = str::from_utf8(entry.name_raw()).map(Cow::Borrowed).ok();
        let name = name.or_else(|| self.archive.name_for_index(index)?.ok());
        name.unwrap_or_default().replace('\\', "/")
    }

    pub fn has(&self, part: &str) -> bool {
        self.index_of(part).is_some()
    }

    /// The same for parts with the same contents.
    pub fn checksum(&self, part: &str) -> Option<(u32, u64)> {
        let entry = self.archive.by_index_data(self.index_of(part)?).ok()?;
        Some((entry.crc32(), entry.size()))
    }

    pub fn unpack(&self, index: usize) -> Flow<Vec<u8>> {
        let size = self.archive.by_index_data(index).map_err(Error::damaged)?.size();
        let mut bytes = input::reserve(size, member::MAX_SIZE)?;
        self.with_entry(index, &mut |entry| {
            // The byte more reaches the end, where the checksum is compared.
            entry.take(size + 1).read_to_end(&mut bytes).map(drop).map_err(Error::damaged)
        })?;
        Ok(bytes)
    }

    pub fn bytes(&self, part: &str) -> Flow<Vec<u8>> {
        self.unpack(self.find(part)?)
    }

    pub fn read(&self, part: &str, read: &mut dyn FnMut(&mut dyn BufRead) -> Flow) -> Flow {
        self.with_entry(self.find(part)?, read)
    }

    /// Streams a part. See [`Node`] for what `containers` are.
    pub fn walk(
        &self,
        part: &str,
        containers: &[&str],
        visit: &mut dyn FnMut(Node) -> Flow,
    ) -> Flow {
        self.parse(part, Some(containers), visit).map(drop)
    }

    /// All of a part. One that is missing is empty.
    pub fn tree(&self, part: &str) -> Flow<Tree> {
        if self.has(part) { self.parse(part, None, &mut |_| Ok(())) } else { Ok(Tree::default()) }
    }

    /// The name of a part's first element.
    pub fn root_name(&self, part: &str) -> Flow<String> {
        let mut name = String::new();
        let outcome = self.walk(part, &[], &mut |node| {
            if let Node::Open(root) = node {
                name = root.name().into();
            }
            Err(Halt::Done)
        });
        match outcome {
            Ok(()) => Err(Error::damaged(format!("{part}: this part is empty"))),
            Err(Halt::Done) => Ok(name),
            Err(halt) => Err(halt),
        }
    }

    pub fn clock(&self) -> Clock {
        Clock::new(self.deadline)
    }

    fn parse(
        &self,
        part: &str,
        containers: Option<&[&str]>,
        visit: &mut dyn FnMut(Node) -> Flow,
    ) -> Flow<Tree> {
        // Many small parts add up.
        super::output::check(self.deadline)?;
        let (mut tree, mut clock) = (Tree::default(), self.clock());
        self.read(part, &mut |source| {
            let mut parse =
                |source: &mut dyn BufRead| xml::stream(source, part, containers, &mut clock, visit);
            tree = match source.fill_buf() {
                Ok([0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [b'<', 0, ..]) => {
                    let mut bytes = Vec::new();
                    let limit = xml::MAX_TREE as u64;
                    source.take(limit + 1).read_to_end(&mut bytes).map_err(Error::damaged)?;
                    input::within(bytes.len() as u64, limit)?;
                    parse(&mut enclos_text::decode(&bytes)?.as_bytes())?
                }
                _ => parse(source)?,
            };
            Ok(())
        })?;
        Ok(tree)
    }

    fn with_entry(&self, index: usize, read: &mut dyn FnMut(&mut dyn BufRead) -> Flow) -> Flow {
        if self.archive.by_index_data(index).is_ok_and(|entry| entry.encrypted()) {
            return Err(Error::Encrypted.into());
        }
        let mut archive = self.archive.clone();
        let entry = archive.by_index(index).map_err(|error| match error {
            ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                Error::Lacks("is packed by a method other than Deflate: unpack it first".into())
                    .into()
            }
            error => Error::damaged(error),
        })?;
        read(&mut BufReader::new(entry))
    }

    fn find(&self, part: &str) -> Flow<usize> {
        self.index_of(part).ok_or_else(|| Error::damaged(format!("{part}: this part is missing")))
    }

    /// Part names are the same in any letter case, and with or without percent escapes.
    fn index_of(&self, part: &str) -> Option<usize> {
        let key = |name: &str| {
            let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
            name.trim_start_matches('/').to_lowercase()
        };
        self.archive.index_for_name(part).or_else(|| {
            let all = || {
                let mut all = BTreeMap::new();
                all.extend((0..self.len()).map(|index| (key(&self.name(index)), index)));
                all
            };
            self.alike.get_or_init(all).get(&key(part)).copied()
        })
    }
}

/// The part that `target` names from within the part `from`.
pub fn resolve(from: &str, target: &str) -> String {
    let directory = from.rsplit_once('/').map_or("", |(directory, _)| directory);
    let start = if target.starts_with(['/', '\\']) { "" } else { directory };
    let mut names = Vec::new();
    for name in start.split('/').chain(target.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/")
}
