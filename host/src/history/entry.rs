//! Reads one entry.

use super::format::{Record, VERSION};
use super::{Changed, Effect, Fingerprint, Header, History, Node, Saved, Step};
use crate::os::fs::{self as os, Stat, Time};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

pub struct Entry {
    pub id: u64,
    pub header: Header,
    /// The undo that took it back, if that still stands.
    pub undone_by: Option<u64>,
    pub(super) file: File,
    pub(super) log: PathBuf,
    saved_files: PathBuf,
    header_bytes: u64,
}

#[derive(Default)]
pub struct Body {
    pub steps: Vec<Step>,
    /// Where each step's records end in the file.
    pub(super) ends: Vec<u64>,
    /// How the call left the files that it wrote in place. `None` if it recorded no end.
    pub written: Option<BTreeMap<String, Fingerprint>>,
}

/// An entry as people and plugins are shown it.
#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub id: String,
    pub time: String,
    pub tool: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undone_by: Option<String>,
    pub changed: Vec<Changed>,
}

impl Summary {
    /// Whether it changed `path`, something below it, or a directory that held it.
    pub fn touches(&self, path: &str) -> bool {
        self.changed.iter().any(|changed| {
            let is_above = |other| changed.to.is_some() && Path::new(path).starts_with(other);
            let mut ends = [&changed.path].into_iter().chain(&changed.to);
            ends.any(|other| Path::new(other).starts_with(path) || is_above(other))
        })
    }
}

impl History {
    pub(super) fn read(&self, id: u64, is_open: bool) -> io::Result<Entry> {
        if let Some(reason) = &self.unusable {
            return Err(io::Error::other(reason.clone()));
        }
        let log = self.log(id, is_open);
        let (file, mut line) = (File::options().read(true).write(true).open(&log)?, Vec::new());
        let header_bytes =
            BufReader::with_capacity(1024, &file).read_until(b'\n', &mut line)? as u64;
        let header: Header = serde_json::from_slice(&line)?;
        if header.v != VERSION {
            return Err(io::Error::other("a newer enclos made this entry"));
        }
        Ok(Entry {
            id,
            header,
            undone_by: None,
            file,
            log,
            saved_files: self.saved_files(id),
            header_bytes,
        })
    }
}

impl Entry {
    /// While this entry is held, nobody else prunes, recovers or undoes it. False if somebody is.
    pub fn try_lock(&self) -> bool {
        os::try_lock(&self.file)
    }

    /// When its call last recorded or wrote anything.
    pub fn last_active(&self) -> Time {
        Stat::of(&self.file).map_or(self.header.time, |stat| stat.modified)
    }

    /// A record that a kill cut short ends the entry: its step was never begun.
    pub fn body(&self) -> io::Result<Body> {
        let (mut reader, mut body, mut line) =
            (BufReader::new(&self.file), Body::default(), Vec::new());
        let mut offset = reader.seek(SeekFrom::Start(self.header_bytes))?;
        loop {
            line.clear();
            offset += reader.read_until(b'\n', &mut line)? as u64;
            match serde_json::from_slice(&line).ok().filter(|_| line.ends_with(b"\n")) {
                Some(Record::Data(length)) => {
                    reader.seek_relative(length as i64)?;
                    offset += length;
                }
                Some(Record::Step(step)) => {
                    body.steps.push(*step);
                    body.ends.push(offset);
                }
                Some(Record::End(written)) => body.written = Some(written),
                None => return Ok(body),
            }
        }
    }

    pub fn summary(&self, body: &Body) -> Summary {
        let Header { time, tool, client, undoes, .. } = self.header.clone();
        let time = UNIX_EPOCH + Duration::from_secs(time.0.clamp(0, u32::MAX.into()) as u64);
        Summary {
            id: self.id.to_string(),
            time: humantime::format_rfc3339_seconds(time).to_string(),
            tool,
            client,
            undoes: undoes.map(|id| id.to_string()),
            undone_by: self.undone_by.map(|id| id.to_string()),
            changed: Effect::of(&body.steps).changed(),
        }
    }

    pub(super) fn header_bytes(&self) -> u64 {
        self.header_bytes
    }

    pub fn was_written_to(&self, node: &Node) -> bool {
        let (true, Some(Saved::File(name))) = (node.is_linked, node.saved) else { return false };
        Stat::at(self.saved_files.join(name.to_string())).is_ok_and(|stat| !node.is(&stat))
    }

    /// The bytes that were saved of `node`.
    pub fn contents(&self, node: &Node) -> io::Result<Take<File>> {
        contents(&self.log, &self.saved_files, node)
    }
}

pub(super) fn contents(log: &Path, saved_files: &Path, node: &Node) -> io::Result<Take<File>> {
    let length = node.size - node.from;
    let (mut file, offset) = match node.saved {
        // All of it as it is now, since half of each version would be of no use.
        Some(Saved::File(name)) if node.is_linked => {
            return Ok(File::open(saved_files.join(name.to_string()))?.take(u64::MAX));
        }
        Some(Saved::File(name)) => (File::open(saved_files.join(name.to_string()))?, 0),
        Some(Saved::Inline(offset)) => (File::open(log)?, offset),
        None if length == 0 => (File::open(log)?, 0),
        None => return Err(io::Error::other("its contents were not saved")),
    };
    if file.metadata()?.len() < offset + length {
        return Err(io::Error::other("its saved contents are cut short"));
    }
    file.seek(SeekFrom::Start(offset))?;
    Ok(file.take(length))
}
