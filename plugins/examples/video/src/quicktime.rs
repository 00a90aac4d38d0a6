//! Lays out the QuickTime file: a header, the frames, then the index in QuickTime's dialect.

use crate::atom::{Atom, build};
use crate::mp4::Movie;
use crate::track::{self, Codec};
use enclos_sdk::Result;
use std::ops::Range;

/// Major brand, version of the specification, compatible brand.
const FILE_TYPE: &[u8] = b"\0\0\0\x14ftypqt  \x20\x05\x03\0qt  ";
/// A size of 1 says that the real one follows, in 64 bits.
const MEDIA_START: &[u8] = b"\0\0\0\x01mdat";
const MEDIA_HEADER_LENGTH: u64 = 16;

/// The new file, in the order in which to write it.
pub struct Plan {
    pub header: Vec<u8>,
    /// The bytes to copy from the source.
    pub media: Vec<Range<u64>>,
    pub trailer: Vec<u8>,
}

impl Plan {
    pub fn new(movie: &Movie) -> Result<Self> {
        // Chunks keep their order, so that picture and sound stay interleaved.
        let mut chunks = Vec::new();
        for (index, track) in movie.tracks.iter().enumerate() {
            chunks.extend(track.chunks.iter().enumerate().map(|(n, bytes)| (bytes, index, n)));
        }
        chunks.sort_by_key(|(bytes, ..)| bytes.start);

        let mut offsets: Vec<_> = movie.tracks.iter().map(|t| vec![0; t.chunks.len()]).collect();
        let mut media: Vec<Range<u64>> = Vec::new();
        let mut media_size = MEDIA_HEADER_LENGTH;
        for (bytes, track, number) in chunks {
            offsets[track][number] = FILE_TYPE.len() as u64 + media_size;
            media_size += bytes.end - bytes.start;
            match media.last_mut() {
                Some(last) if last.end == bytes.start => last.end = bytes.end,
                _ => media.push(bytes.clone()),
            }
        }

        let mut index = Vec::new();
        for (place, atom) in movie.index().children()?.into_iter().enumerate() {
            if let Some(kept) = movie.tracks.iter().position(|track| track.place == place) {
                let track = Rewriter { codec: movie.tracks[kept].codec, offsets: &offsets[kept] };
                index.extend(track.rewrite(atom, b"moov")?);
            } else if matches!(atom.kind, b"mvhd" | b"udta" | b"meta") {
                index.extend(atom.to_bytes());
            }
        }
        let header = [FILE_TYPE, MEDIA_START, &media_size.to_be_bytes()].concat();
        Ok(Self { header, media, trailer: build(b"moov", &[&index]) })
    }
}

/// Translates one track. Timing, edits, key frames and rotation are the same in both formats.
struct Rewriter<'a> {
    codec: Codec,
    /// Where each chunk starts in the new file.
    offsets: &'a [u64],
}

impl Rewriter<'_> {
    fn rewrite(&self, atom: Atom, parent: &[u8; 4]) -> Result<Vec<u8>> {
        Ok(match (parent, atom.kind) {
            (b"moov", b"trak") | (b"trak", b"mdia") | (b"mdia", b"minf") | (b"minf", b"stbl") => {
                self.rewrite_children(atom, 0)?
            }
            (b"stbl", b"stsd") => self.rewrite_children(atom, 8)?,
            (b"stsd", b"avc1" | b"avc3") => self.rewrite_children(atom, 78)?,
            (b"stsd", b"mp4a") => sound_description(atom)?,
            (b"mdia", b"hdlr") => match self.codec {
                Codec::H264 => handler(b"mhlr", b"vide"),
                Codec::Aac => handler(b"mhlr", b"soun"),
            },
            // QuickTime also names a handler for the data, which is in this very file.
            (b"minf", b"dinf") => [handler(b"dhlr", b"url "), atom.to_bytes()].concat(),
            (b"stbl", b"stco" | b"co64") => {
                let count = (self.offsets.len() as u32).to_be_bytes();
                let rows: Vec<u8> = self.offsets.iter().flat_map(|at| at.to_be_bytes()).collect();
                build(b"co64", &[&[0; 4], &count, &rows])
            }
            // The same three colour codes, without the flag that the video stream repeats.
            (_, b"colr") if atom.body.starts_with(b"nclx") => {
                build(b"colr", &[b"nclc", atom.after(4)?.fields().array::<6>()?])
            }
            // References to tracks that are left out, and a handler that is written above.
            (b"trak", b"tref") | (b"minf", b"hdlr") => Vec::new(),
            _ => atom.to_bytes(),
        })
    }

    /// The children follow `fixed` bytes of fields, which stay as they are.
    fn rewrite_children(&self, atom: Atom, fixed: usize) -> Result<Vec<u8>> {
        let mut children = Vec::new();
        for child in atom.after(fixed)?.children()? {
            children.extend(self.rewrite(child, atom.kind)?);
        }
        Ok(build(atom.kind, &[&atom.body[..fixed], &children]))
    }
}

fn handler(role: &[u8; 4], kind: &[u8; 4]) -> Vec<u8> {
    // Version, then manufacturer, flags, mask and an empty name.
    build(b"hdlr", &[&[0; 4], role, kind, &[0; 13]])
}

/// QuickTime describes compressed sound with version 1 fields, and a `wave` atom for the decoder.
fn sound_description(sound: Atom) -> Result<Vec<u8>> {
    const VARIABLE_RATE: i16 = -2;
    const SAMPLES_PER_FRAME: u32 = 1024;

    let mut fields = sound.fields();
    let (data_reference, version) = (fields.array::<8>()?, fields.array::<8>()?);
    if version[..2] != [0, 0] {
        return Ok(sound.to_bytes());
    }
    let channels_and_bits = fields.array::<4>()?;
    fields.skip(4)?;
    let sample_rate = fields.array::<4>()?;

    let format = build(b"frma", &[b"mp4a"]);
    let descriptor = track::stream_descriptor(sound)?.to_bytes();
    let end = build(&[0; 4], &[]);
    let wave = build(b"wave", &[&format, &build(b"mp4a", &[&[0; 4]]), &descriptor, &end]);
    let parts: &[&[u8]] = &[
        data_reference,
        &[0, 1, 0, 0, 0, 0, 0, 0], // version 1, no revision, no vendor
        channels_and_bits,
        &VARIABLE_RATE.to_be_bytes(),
        &[0; 2], // packet size
        sample_rate,
        &SAMPLES_PER_FRAME.to_be_bytes(),
        &[0; 8],       // bytes in a packet and in a frame, which vary
        &[0, 0, 0, 2], // bytes in a decoded sample
        &wave,
    ];
    Ok(build(b"mp4a", parts))
}
