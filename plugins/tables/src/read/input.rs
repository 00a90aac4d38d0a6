//! A file's bytes, up to the size that it had when it was opened.

use enclos_sdk::{Result, files};
use std::io::{self, Read, Seek, SeekFrom};

#[derive(Clone)]
pub struct Input {
    path: String,
    position: u64,
    pub size: u64,
}

impl Input {
    pub fn open(path: &str) -> Result<Self> {
        Ok(Self { path: path.into(), position: 0, size: files::read_at(path, 0, 0)?.size })
    }

    pub fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.size.saturating_sub(self.position).min(buffer.len() as u64) as u32;
        let chunk = files::read_at(&self.path, self.position, length).map_err(io::Error::other)?;
        buffer[..chunk.bytes.len()].copy_from_slice(&chunk.bytes);
        self.position += chunk.bytes.len() as u64;
        Ok(chunk.bytes.len())
    }
}

impl Seek for Input {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(distance) => self.size.checked_add_signed(distance),
            SeekFrom::Current(distance) => self.position.checked_add_signed(distance),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
