//! The container of the old Office formats, and of recent ones that have a password.

use super::input::{self, Source};
use super::{
    Error, Flow, Input, Output, bytes::Bytes, doc, mail::msg, math::mtef, member, ppt, sheets::xls,
};
use cfb::CompoundFile;
use std::io::{self, Cursor, Read};

pub const SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";
const PACKAGED_FILE: &str = "\u{1}Ole10Native";
/// A stream is held whole.
const MAX_STREAM: u64 = 64 << 20;
const MAX_COPIED_ENTRIES: usize = 1 << 15;

pub struct Compound {
    pub file: CompoundFile<Source>,
}

pub fn extract(input: Input, output: &mut Output) -> Flow {
    let mut compound = Compound::open(&input)?;
    // The last four are how an embedded object wraps a file of another kind.
    #[rustfmt::skip]
    const STREAMS: [&str; 11] = [
        "EncryptedPackage", doc::STREAM, ppt::STREAM, msg::STREAM,
        "Workbook", "Book", "Equation Native",
        "Package", "package_stream", "CONTENTS", PACKAGED_FILE,
    ];
    match STREAMS.into_iter().find(|name| compound.has(name)) {
        Some("EncryptedPackage") => Err(Error::Encrypted.into()),
        Some(doc::STREAM) => doc::extract(compound, output),
        Some(ppt::STREAM) => ppt::extract(compound, output),
        Some(msg::STREAM) => msg::extract(compound, output),
        Some(name @ ("Workbook" | "Book")) => xls::extract(&compound.stream(name)?, output),
        Some(name @ "Equation Native") => {
            let formula = mtef::render_stream(&compound.stream(name)?);
            output.write(&(formula.unwrap_or(mtef::UNREADABLE.into()) + "\n"))
        }
        Some(PACKAGED_FILE) => {
            let stream = compound.stream(PACKAGED_FILE)?;
            let other = || Error::NotADocument("an object of another program".into());
            let (name, bytes) = packaged_file(Bytes(&stream)).ok_or_else(other)?;
            member::read_with(output, "File", &name, &mut |output| {
                super::dispatch(Input::memory(&name, bytes.into()), output)
            })
        }
        Some(name) => member::embed(output, Input::memory(input.name(), compound.stream(name)?)),
        None => Err(Error::NotADocument("a file of another program".into()).into()),
    }
}

/// The name and the contents of a file that was dropped into a document.
fn packaged_file(mut stream: Bytes<'_>) -> Option<(String, &[u8])> {
    stream.skip(4)?.u16().filter(|kind| *kind == 2)?;
    let name = enclos_text::decode(stream.until_nul()?).ok()?;
    // Then come two paths at which it once was.
    stream.until_nul()?;
    let path_length = stream.skip(4)?.u32()?;
    let length = stream.skip(path_length as usize)?.u32()?;
    Some((name, stream.take(length as usize)?))
}

impl Compound {
    pub fn open(input: &Input) -> Flow<Self> {
        let file = CompoundFile::open(input.reader())
            .map_err(|_| Error::damaged("its container is cut short or corrupt"))?;
        Ok(Self { file })
    }

    /// A folder as a file of its own: an embedded object, or a message in another.
    pub fn copy(&mut self, folder: &str) -> io::Result<Vec<u8>> {
        let mut copy =
            cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new()))?;
        let entries =
            Vec::from_iter(self.file.walk_storage(folder)?.skip(1).take(MAX_COPIED_ENTRIES));
        if entries.iter().fold(0_u64, |size, entry| size.saturating_add(entry.len()))
            > member::MAX_SIZE
        {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        for entry in entries {
            let path = entry.path().strip_prefix(folder).map_err(io::Error::other)?;
            match entry.is_stream() {
                true => drop(io::copy(
                    &mut self.file.open_stream(entry.path())?,
                    &mut copy.create_stream(path)?,
                )?),
                false => copy.create_storage(path)?,
            }
        }
        Ok(copy.into_inner().into_inner())
    }

    pub fn has(&self, stream: &str) -> bool {
        self.file.is_stream(stream)
    }

    pub fn stream(&mut self, name: &str) -> Flow<Vec<u8>> {
        let damaged = |_| Error::damaged(format!("its stream {name} is missing or cut short"));
        let stream = self.file.open_stream(name).map_err(damaged)?;
        let size = stream.len();
        let mut bytes = input::reserve(size, MAX_STREAM)?;
        stream.take(size).read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }
}
