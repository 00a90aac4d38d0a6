//! Version 1 of what the history stores. Keys may be added, and none may change its meaning.
//!
//! An entry is a file of JSON lines: a [`Header`], then [`Record`]s. Times are pairs of seconds
//! since 1970 and nanoseconds.

use crate::os::fs::{self, Attributes, Kind, Stat, Time};
use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, fs::File};

pub const VERSION: u32 = 1;
/// Of a file over twice this size only the two ends are hashed, so that an append stays cheap.
const HASHED_END_BYTES: u64 = 512 << 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Header {
    pub v: u32,
    pub time: Time,
    pub tool: String,
    pub client: Option<String>,
    pub undoes: Option<u64>,
    /// If its call is killed, all of it is taken back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_script: bool,
    /// The first path that it changed, which tells a server whether to read on.
    pub path: String,
    /// The limits under which it was made.
    pub expires: Time,
    pub max_bytes: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Record {
    /// This many raw bytes follow the line.
    Data(u64),
    Step(Box<Step>),
    /// The call has ended, and left the files that it wrote in place or touched like this.
    End(BTreeMap<String, Fingerprint>),
}

/// One change to one name. It is recorded before it is made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    pub path: String,
    pub action: Action,
}

/// Where a file has no `after`, it is written in place, and [`Record::End`] has that.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Create {
        kind: Kind,
        after: Option<Fingerprint>,
    },
    Replace {
        before: Node,
        after: Fingerprint,
    },
    /// Writing in place or truncating, none of it before `before.from`.
    Write {
        before: Node,
    },
    Move {
        to: String,
        kind: Kind,
        after: Option<Fingerprint>,
    },
    Remove {
        before: Node,
    },
    SetTimes {
        before: Node,
    },
}

/// A file, a directory or a link, as it was.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Node {
    pub kind: Kind,
    pub size: u64,
    pub attributes: Attributes,
    /// A link's text.
    pub target: Option<String>,
    /// The saved bytes are those from here to the end.
    pub from: u64,
    pub saved: Option<Saved>,
    /// The saved file is the file itself, to which a program that had it open can still write.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_linked: bool,
    /// A hash of the bytes before `from`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Saved {
    /// At this offset in the entry's own file.
    Inline(u64),
    /// In the file of this name, in the entry's folder.
    File(u64),
}

/// Tells whether a file is still as a call left it, even if it was restored in between.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub size: u64,
    pub mode: u32,
    pub modified: Time,
    sha256: String,
}

impl Action {
    pub fn before(&self) -> Option<&Node> {
        match self {
            Self::Create { .. } | Self::Move { .. } => None,
            Self::Replace { before, .. }
            | Self::Write { before }
            | Self::Remove { before }
            | Self::SetTimes { before } => Some(before),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Create { kind, .. } | Self::Move { kind, .. } => *kind,
            _ => self.before().map_or(Kind::File, |before| before.kind),
        }
    }

    pub fn changes_a_name(&self) -> bool {
        !matches!(self, Self::Write { .. } | Self::SetTimes { .. })
    }

    pub fn is_in_place(&self) -> bool {
        matches!(self, Self::Write { .. } | Self::Create { kind: Kind::File, after: None })
    }
}

impl Step {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let to = if let Action::Move { to, .. } = &self.action { Some(&**to) } else { None };
        [&*self.path].into_iter().chain(to)
    }
}

impl Node {
    pub fn of(stat: &Stat) -> Self {
        let (kind, size) = (stat.kind, stat.size);
        Self {
            kind,
            size,
            attributes: stat.into(),
            target: None,
            from: 0,
            saved: None,
            is_linked: false,
            start: None,
        }
    }

    pub fn hash_start(&self, file: &File) -> Option<String> {
        hash(self.from, |start, length| fs::read_at(file, start, length)).ok()
    }

    /// Whether `stat` shows it as it was.
    pub fn is(&self, stat: &Stat) -> bool {
        let is_unchanged = (self.size, self.attributes.modified) == (stat.size, stat.modified);
        self.kind == stat.kind && (self.kind != Kind::File || is_unchanged)
    }
}

impl Fingerprint {
    pub fn of(file: &File) -> fs::Result<Self> {
        let Stat { size, mode, modified, .. } = Stat::of(file)?;
        let sha256 = hash(size, |start, length| fs::read_at(file, start, length))?;
        Ok(Self { size, mode, modified, sha256 })
    }

    pub fn is_of(&self, contents: &[u8]) -> bool {
        let part = |start, length| Ok(contents[start as usize..][..length].to_vec());
        contents.len() as u64 == self.size
            && hash(self.size, part).is_ok_and(|hash| hash == self.sha256)
    }

    /// The time counts only where the hash leaves something out.
    pub fn matches(&self, other: &Self) -> bool {
        (self.size, self.mode, &self.sha256) == (other.size, other.mode, &other.sha256)
            && (self.size <= 2 * HASHED_END_BYTES || self.modified == other.modified)
    }
}

fn hash(size: u64, read: impl Fn(u64, usize) -> fs::Result<Vec<u8>>) -> fs::Result<String> {
    let head = size.min(HASHED_END_BYTES);
    let tail = size.saturating_sub(HASHED_END_BYTES).max(head);
    let mut hash = Sha256::new();
    for (start, end) in [(0, head), (tail, size)] {
        hash.update(read(start, (end - start) as usize)?);
    }
    Ok(STANDARD_NO_PAD.encode(hash.finalize()))
}
