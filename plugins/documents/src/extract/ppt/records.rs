//! PowerPoint's records, which hold each other, and the directory that finds the current ones.

use crate::extract::offsets::Offsets;
use crate::extract::{Error, Flow};
use std::collections::BTreeMap;

const USER_EDIT: u16 = 0x0FF5;
const DIRECTORY: u16 = 0x1772;
const TAGS: u16 = 0x1388;
const BINARY_TAG: u16 = 0x138A;
const TAG_DATA: u16 = 0x138B;
pub const STRING: u16 = 0x0FBA;
const MAX_OBJECTS: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
pub struct Record<'a> {
    pub kind: u16,
    /// Tells records of one kind apart.
    pub instance: usize,
    pub body: &'a [u8],
}

impl<'a> Record<'a> {
    fn at_start(bytes: &'a [u8]) -> Self {
        Self {
            kind: bytes.u16_at(2),
            instance: bytes.short_size_at(0) >> 4,
            body: bytes.part(8, bytes.size_at(4)),
        }
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let after = |rest: &&'a [u8]| Some(rest.tail(8 + rest.size_at(4)));
        std::iter::successors(Some(self.body), after)
            .take_while(|rest| rest.len() >= 8)
            .map(Self::at_start)
    }

    pub fn all(self, kind: u16) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.kind == kind)
    }

    pub fn find(self, kind: u16) -> Option<Self> {
        self.all(kind).next()
    }

    /// An empty record if there is none.
    pub fn child(self, kind: u16) -> Self {
        self.find(kind).unwrap_or_default()
    }

    pub fn instance(self, kind: u16, instance: usize) -> Self {
        self.all(kind).find(|child| child.instance == instance).unwrap_or_default()
    }

    pub fn string(self, instance: usize) -> String {
        self.instance(STRING, instance).body.wide_text()
    }

    /// The records of a kind that versions after 97 added to this one.
    pub fn added(self, kind: u16) -> impl Iterator<Item = Self> {
        self.child(TAGS).all(BINARY_TAG).flat_map(move |tag| tag.child(TAG_DATA).all(kind))
    }
}

/// Each save appends what changed, with a directory of it.
pub struct Directory<'a> {
    stream: &'a [u8],
    offsets: BTreeMap<u32, usize>,
    pub document: Record<'a>,
}

impl<'a> Directory<'a> {
    pub fn new(stream: &'a [u8], current_user: &[u8]) -> Flow<Self> {
        let whole = Record { body: stream, ..Record::default() };
        let at = |offset: usize| Record::at_start(stream.tail(offset));
        let mut offset = current_user.size_at(16);
        let pointed = Some(at(offset)).filter(|edit| edit.kind == USER_EDIT);
        let last = pointed.or_else(|| whole.all(USER_EDIT).last()).unwrap_or_default();
        // Its last field, which few have, finds the key.
        if last.body.len() >= 32 || current_user.u32_at(12) == 0xF3D1_C4DF {
            return Err(Error::Encrypted.into());
        }
        let (mut offsets, mut edit, mut left) = (BTreeMap::new(), last, MAX_OBJECTS);
        offset = usize::MAX;
        while edit.kind == USER_EDIT {
            let directory = at(edit.body.size_at(12));
            let mut rest = if directory.kind == DIRECTORY { directory.body } else { &[] };
            while !rest.is_empty() && left > 0 {
                let (first, count) = (rest.u32_at(0) & 0xF_FFFF, (rest.u32_at(0) >> 20) as usize);
                for (id, entry) in (first..).zip(rest.part(4, 4 * count).chunks(4)) {
                    offsets.entry(id).or_insert(entry.size_at(0));
                }
                (rest, left) = (rest.tail(4 + 4 * count), left.saturating_sub(count + 1));
            }
            let earlier = edit.body.size_at(8);
            edit = if (1..offset).contains(&earlier) { at(earlier) } else { Record::default() };
            offset = earlier;
        }
        let mut directory = Self { stream, offsets, document: Record::default() };
        directory.document = directory.get(last.body.u32_at(16));
        Ok(directory)
    }

    pub fn get(&self, id: u32) -> Record<'a> {
        self.offsets
            .get(&id)
            .map(|offset| Record::at_start(self.stream.tail(*offset)))
            .unwrap_or_default()
    }
}
