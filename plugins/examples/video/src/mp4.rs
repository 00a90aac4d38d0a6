//! Reads an MP4 file's index, the `moov` atom, and leaves its frames on the disk.

use crate::atom::{Atom, CUT_SHORT, Header};
use crate::track::Track;
use enclos_sdk::{Result, bail, ensure, files};

/// The most that one read gives: the index of some ten hours of video.
const MAX_INDEX: u64 = 16 << 20;

pub struct Movie {
    index: Vec<u8>,
    /// The video and sound tracks.
    pub tracks: Vec<Track>,
    /// How many there are of subtitles, time codes and the like.
    pub other_tracks: usize,
}

impl Movie {
    pub fn open(path: &str) -> Result<Self> {
        let files::Chunk { bytes: start, size } = files::read_at(path, 0, 12)?;
        match start.get(4..) {
            Some(b"ftypqt  ") => bail!("it is already a QuickTime file"),
            Some([b'f', b't', b'y', b'p', ..]) => {}
            _ => bail!("it is not an MP4 file"),
        }

        let index = read_index(path, size)?;
        let (mut tracks, mut other_tracks) = (Vec::new(), 0);
        for (place, atom) in (Atom { kind: b"moov", body: &index }).children()?.iter().enumerate() {
            match atom.kind {
                b"mvex" => bail!("it is a fragmented MP4 file, which is not supported"),
                b"trak" => match Track::parse(*atom, place, size)? {
                    Some(track) => tracks.push(track),
                    None => other_tracks += 1,
                },
                _ => {}
            }
        }
        ensure!(!tracks.is_empty(), "it has neither video nor sound");
        Ok(Self { index, tracks, other_tracks })
    }

    pub fn index(&self) -> Atom<'_> {
        Atom { kind: b"moov", body: &self.index }
    }
}

/// Hops from atom to atom, since the index may come before or after gigabytes of frames.
fn read_index(path: &str, file_size: u64) -> Result<Vec<u8>> {
    let mut offset = 0;
    while offset < file_size {
        let bytes = files::read_at(path, offset, 16)?.bytes;
        let Header { kind, length, size } = Header::parse(&bytes, file_size - offset)?;
        if kind == b"moov" {
            ensure!(size <= MAX_INDEX, "it is too long: its index is over {} MiB", MAX_INDEX >> 20);
            return Ok(files::read_at(path, offset + length, (size - length) as u32)?.bytes);
        }
        offset += size;
    }
    bail!(CUT_SHORT)
}
