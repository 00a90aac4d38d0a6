//! What a track is coded in, and where in the file its frames are.

use crate::atom::{Atom, CUT_SHORT, Fields};
use enclos_sdk::{Context, Result, bail, ensure};
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Codec {
    H264,
    Aac,
}

impl Codec {
    pub fn name(self) -> &'static str {
        match self {
            Self::H264 => "H.264 video",
            Self::Aac => "AAC sound",
        }
    }
}

pub struct Track {
    /// Which child of the index it is.
    pub place: usize,
    pub codec: Codec,
    /// The runs of consecutive frames, as bytes of the file.
    pub chunks: Vec<Range<u64>>,
}

impl Track {
    /// `None` for a track that is neither video nor sound.
    pub fn parse(trak: Atom, place: usize, file_size: u64) -> Result<Option<Self>> {
        let medium = match trak.find("mdia/hdlr")?.after(8)?.fields().array()? {
            b"vide" => "video",
            b"soun" => "sound",
            _ => return Ok(None),
        };
        let tables = trak.find("mdia/minf/stbl")?;
        let descriptions = tables.find("stsd")?.after(8)?.children()?;
        let codecs = descriptions.into_iter().map(|description| codec(description, medium));
        let codec = codecs.collect::<Result<Vec<_>>>()?.pop().context(CUT_SHORT)?;
        Ok(Some(Self { place, codec, chunks: chunks(tables, file_size)? }))
    }
}

fn codec(description: Atom, medium: &str) -> Result<Codec> {
    let other = match description.kind {
        b"avc1" | b"avc3" => return Ok(Codec::H264),
        b"mp4a" => match audio_type(stream_descriptor(description)?)? {
            0x40 | 0x66..=0x68 => return Ok(Codec::Aac),
            0x69 | 0x6B => "MP3".into(),
            number => format!("MPEG-4 audio type {number}"),
        },
        b"hvc1" | b"hev1" => "H.265 (HEVC)".into(),
        b"av01" => "AV1".into(),
        b"vp09" => "VP9".into(),
        b"mp4v" => "MPEG-4 part 2".into(),
        b"encv" | b"enca" => "encrypted".into(),
        code => code.escape_ascii().to_string(),
    };
    bail!("its {medium} is {other}; only H.264 video and AAC sound can be converted")
}

/// The `esds` atom of a sound's description. Some MP4 files already wrap it as QuickTime does.
pub fn stream_descriptor(sound: Atom) -> Result<Atom> {
    let extensions = match sound.after(8)?.fields().array()? {
        [0, 0] => sound.after(28)?,
        [0, 1] => sound.after(44)?,
        _ => sound.after(64)?,
    };
    extensions.find("wave").unwrap_or(extensions).find("esds")
}

/// `mp4a` stands for several codecs. The first byte of the decoder's descriptor says which.
fn audio_type(esds: Atom) -> Result<u8> {
    fn enter_descriptor(fields: &mut Fields) -> Result<()> {
        fields.skip(1)?;
        // Its length goes on for as long as the high bit is set.
        while fields.u8()? & 0x80 != 0 {}
        Ok(())
    }
    let mut fields = esds.after(4)?.fields();
    enter_descriptor(&mut fields)?;
    let [_, _, flags] = *fields.array()?;
    ensure!(flags & 0x40 == 0, "its sound is in another file");
    // Two more flags each announce the number of a related stream.
    fields.skip(2 * (flags & 0xA0).count_ones() as usize)?;
    enter_descriptor(&mut fields)?;
    fields.u8()
}

/// Joins three tables: where each chunk starts, how many frames it has, and each frame's size.
fn chunks(tables: Atom, file_size: u64) -> Result<Vec<Range<u64>>> {
    let starts = match tables.find("co64") {
        Ok(wide) => rows(wide, Fields::u64)?,
        Err(_) => rows(tables.find("stco")?, |row| Ok(row.u32()?.into()))?,
    };
    // Each row is a chunk's number, and the count of frames from that chunk on.
    let counts = rows(tables.find("stsc")?, |row| Ok([row.u32()?, row.u32()?, row.u32()?]))?;
    let mut sizes = tables.find("stsz")?.after(4)?.fields();
    let common_size = sizes.u32()?;
    sizes.skip(4)?;

    let mut chunks = Vec::new();
    for (number, start) in (1..).zip(starts) {
        let begun = &counts[..counts.partition_point(|[first, ..]| *first <= number)];
        let [_, frames, _] = *begun.last().context(CUT_SHORT)?;
        let length = match common_size {
            0 => (0..frames).map(|_| sizes.u32().map(u64::from)).sum::<Result<u64>>()?,
            size => u64::from(size) * u64::from(frames),
        };
        let end = start.checked_add(length).filter(|end| *end <= file_size);
        chunks.push(start..end.context(CUT_SHORT)?);
    }
    Ok(chunks)
}

/// A table is a version, a count and that many rows.
fn rows<'a, T>(table: Atom<'a>, row: impl Fn(&mut Fields<'a>) -> Result<T>) -> Result<Vec<T>> {
    let mut fields = table.after(4)?.fields();
    (0..fields.u32()?).map(|_| row(&mut fields)).collect()
}
