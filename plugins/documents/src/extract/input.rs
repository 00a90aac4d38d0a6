//! What a reader reads: a file, or a member of one that has been unpacked into memory.

use super::{Error, Flow};
use enclos_sdk::{files, paths};
use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;

/// How much of a file one host call fetches. Most office documents take one or two.
const WINDOW: u32 = 64 << 10;

#[derive(Clone)]
pub struct Input {
    /// A file's path, or a member's name.
    path: Rc<str>,
    size: u64,
    is_file: bool,
    /// All of a member, or the part of a file that was last fetched.
    window: Rc<RefCell<Window>>,
}

#[derive(Clone)]
struct Window {
    offset: u64,
    bytes: Vec<u8>,
}

/// A position in an [`Input`], for the libraries that read and seek.
#[derive(Clone)]
pub struct Source {
    input: Input,
    position: u64,
}

impl Input {
    pub fn file(path: &str) -> Result<Self, files::Error> {
        let files::Chunk { bytes, size } = files::read_at(path, 0, WINDOW)?;
        Ok(Self { size, is_file: true, ..Self::memory(path, bytes) })
    }

    pub fn memory(name: &str, bytes: Vec<u8>) -> Self {
        let size = bytes.len() as u64;
        let window = Rc::new(RefCell::new(Window { offset: 0, bytes }));
        Self { path: name.into(), size, is_file: false, window }
    }

    pub fn name(&self) -> &str {
        paths::file_name(&self.path)
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The path of a file that is not in memory whole.
    pub fn path_to_stream(&self) -> Option<&str> {
        (self.is_file && self.size > WINDOW.into()).then_some(&self.path)
    }

    pub fn reader(&self) -> Source {
        Source { input: self.clone(), position: 0 }
    }

    pub fn head(&self, length: u64) -> Flow<Vec<u8>> {
        let mut head = Vec::with_capacity(length as usize);
        self.reader().take(length).read_to_end(&mut head).map_err(Error::damaged)?;
        Ok(head)
    }

    /// For the formats whose parsers need the whole file in memory.
    pub fn into_bytes(self, limit: u64) -> Flow<Vec<u8>> {
        const STEP: u32 = 1 << 20;
        if self.path_to_stream().is_none() {
            within(self.size, limit)?;
            return Ok(Rc::unwrap_or_clone(self.window).into_inner().bytes);
        }
        let mut bytes = reserve(self.size, limit)?;
        loop {
            let wanted = (self.size - bytes.len() as u64).min(STEP.into()) as u32;
            let chunk = files::read_at(&self.path, bytes.len() as u64, wanted)?.bytes;
            bytes.extend_from_slice(&chunk);
            if chunk.len() < STEP as usize {
                return Ok(bytes);
            }
        }
    }
}

/// Room for `size` bytes, unless that is over `limit` or more than the call has left.
pub fn reserve(size: u64, limit: u64) -> Flow<Vec<u8>> {
    within(size, limit)?;
    let mut bytes = Vec::new();
    match bytes.try_reserve_exact(size as usize) {
        Ok(()) => Ok(bytes),
        Err(_) => Err(Error::TooLarge("it does not fit in the call's memory".into()).into()),
    }
}

pub fn within(size: u64, limit: u64) -> Flow {
    if size > limit {
        return Err(Error::TooLarge(format!("it is over {} MiB", limit >> 20)).into());
    }
    Ok(())
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { input, position } = self;
        if *position >= input.size {
            return Ok(0);
        }
        let mut window = input.window.borrow_mut();
        if !(window.offset..window.offset + window.bytes.len() as u64).contains(position) {
            // A ZIP archive's directory is read backwards from the end.
            let offset = (*position).min(input.size.saturating_sub(WINDOW.into()));
            let chunk = files::read_at(&input.path, offset, WINDOW).map_err(io::Error::other)?;
            *window = Window { offset, bytes: chunk.bytes };
        }
        let mut rest = window.bytes.get((*position - window.offset) as usize..).unwrap_or_default();
        let length = rest.read(buffer)?;
        *position += length as u64;
        Ok(length)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.input.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
