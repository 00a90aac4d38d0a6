//! The container of the old Office formats, and of recent ones that have a password.

use super::input::{self, Source};
use super::{Error, Flow, Input, Output, bytes::Bytes, math::mtef, member, sheets::xls};
use cfb::CompoundFile;
use std::io::Read;

pub const SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";
const PACKAGED_FILE: &str = "\u{1}Ole10Native";
/// A stream is held whole.
const MAX_STREAM: u64 = 64 << 20;

pub struct Compound {
    pub file: CompoundFile<Source>,
}

pub fn extract(input: Input, output: &mut Output) -> Flow {
    let mut compound = Compound::open(&input)?;
    // The last four are how an embedded object wraps a file of another kind.
    #[rustfmt::skip]
    const STREAMS: [&str; 8] = [
        "EncryptedPackage", "Workbook", "Book", "Equation Native",
        "Package", "package_stream", "CONTENTS", PACKAGED_FILE,
    ];
    match STREAMS.into_iter().find(|name| compound.has(name)) {
        Some("EncryptedPackage") => Err(Error::Encrypted.into()),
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
        None => Err(Error::Legacy.into()),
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
