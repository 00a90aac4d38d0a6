//! The container of the old Office formats, and of recent ones that have a password.

use super::input::{self, Source};
use super::{Error, Flow, Input, Output};
use cfb::CompoundFile;
use std::io::Read;

pub const SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";
/// A stream is held whole.
const MAX_STREAM: u64 = 64 << 20;

pub struct Compound {
    pub file: CompoundFile<Source>,
}

pub fn extract(input: Input, _output: &mut Output) -> Flow {
    let compound = Compound::open(&input)?;
    match () {
        _ if compound.has("EncryptedPackage") => Err(Error::Encrypted.into()),
        _ => Err(Error::Legacy.into()),
    }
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
