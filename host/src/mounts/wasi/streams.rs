//! `wasi:io` streams on an open file. A regular file is always ready, so nothing here waits.

use super::file::File;
use crate::mounts::{Access, Error};
use bytes::Bytes;
use std::sync::Arc;
use wasmtime_wasi::p2::{InputStream, OutputStream, Pollable, StreamError, StreamResult};

/// Keeps each host call short, since a guest cannot be interrupted inside one.
const MAX_BYTES_AT_ONCE: usize = 1 << 20;

fn failed(error: Error) -> StreamError {
    StreamError::LastOperationFailed(error.into())
}

pub struct Reader {
    pub file: File,
    pub offset: u64,
}

impl InputStream for Reader {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        let read = self.file.read(self.offset, size.min(MAX_BYTES_AT_ONCE));
        let bytes = read.map_err(failed)?;
        if bytes.is_empty() && size > 0 {
            return Err(StreamError::Closed);
        }
        self.offset += bytes.len() as u64;
        Ok(bytes.into())
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Reader {
    async fn ready(&mut self) {}
}

pub struct Writer {
    pub access: Arc<Access>,
    pub file: File,
    /// `None` appends.
    pub offset: Option<u64>,
}

impl OutputStream for Writer {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.file.write(&self.access, self.offset, &bytes).map_err(|error| {
            self.access.explain("write", self.file.path(), &error);
            failed(error)
        })?;
        self.offset = self.offset.map(|offset| offset.saturating_add(bytes.len() as u64));
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_BYTES_AT_ONCE)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Writer {
    async fn ready(&mut self) {}
}
