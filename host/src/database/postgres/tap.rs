//! Watches the server's messages on their way to the driver, for two things that it cannot do.
//!
//! It buffers each message whole, and one row can be a gigabyte. So reading fails when too much has
//! arrived since a row was last taken. And it gives column types only by way of named prepared
//! statements, which a pooler such as PgBouncer mixes up or leaves on the server's connections.

use crate::database::MAX_ROW_BYTES;
use bytes::Buf;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_postgres::tls::{ChannelBinding, MakeTlsConnect, TlsConnect, TlsStream};
use tokio_postgres::types::Oid;
use tokio_postgres_rustls::MakeRustlsConnect;

/// The largest row in hexadecimal, and some room for what follows it.
const MAX_UNREAD_BYTES: usize = 2 * MAX_ROW_BYTES + (8 << 20);

/// A message's tag, and the length of all that follows the tag.
const HEADER_BYTES: usize = 5;
const ROW_DESCRIPTION: u8 = b'T';

pub trait Socket: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Socket for T {}

#[derive(Clone, Default)]
pub struct Tap(Arc<Mutex<Seen>>);

#[derive(Default)]
struct Seen {
    unread_bytes: usize,
    /// The current message's header, followed by its body if it describes rows.
    message: Vec<u8>,
    bytes_to_skip: usize,
    column_types: Vec<Oid>,
}

impl Tap {
    /// The answer to a request for TLS is one byte, and no message.
    pub fn new(asks_for_tls: bool) -> Self {
        Self(Arc::new(Seen { bytes_to_skip: asks_for_tls.into(), ..Seen::default() }.into()))
    }

    pub fn took_row(&self) {
        let mut seen = self.0.lock();
        if seen.unread_bytes <= MAX_UNREAD_BYTES {
            seen.unread_bytes = 0;
        }
    }

    pub fn has_overflowed(&self) -> bool {
        self.0.lock().unread_bytes > MAX_UNREAD_BYTES
    }

    /// From the latest description of rows.
    pub fn column_types(&self) -> Vec<Oid> {
        self.0.lock().column_types.clone()
    }
}

impl Seen {
    fn read(&mut self, mut bytes: &[u8]) {
        self.unread_bytes += bytes.len();
        loop {
            let skipped = self.bytes_to_skip.min(bytes.len());
            (self.bytes_to_skip, bytes) = (self.bytes_to_skip - skipped, &bytes[skipped..]);
            if !self.fill(HEADER_BYTES, &mut bytes) {
                return;
            }
            let length = ((&self.message[1..]).get_u32() as usize + 1).max(HEADER_BYTES);
            if self.message[0] != ROW_DESCRIPTION {
                self.bytes_to_skip = length - HEADER_BYTES;
            } else if self.fill(length, &mut bytes) {
                self.column_types = column_types(&self.message[HEADER_BYTES..]).unwrap_or_default();
            } else {
                return;
            }
            self.message.clear();
        }
    }

    /// Whether the message has come to `length`.
    fn fill(&mut self, length: usize, bytes: &mut &[u8]) -> bool {
        let wanted = length.saturating_sub(self.message.len()).min(bytes.len());
        self.message.extend_from_slice(&bytes[..wanted]);
        bytes.advance(wanted);
        self.message.len() >= length
    }
}

/// Each column is a name, six bytes about its table, its type, and eight bytes more.
fn column_types(mut description: &[u8]) -> Option<Vec<Oid>> {
    let columns = (0..description.try_get_u16().ok()?).map(|_| {
        let after_name = description.iter().position(|byte| *byte == 0)? + 1;
        let (fields, rest) = description[after_name..].split_at_checked(18)?;
        description = rest;
        Some((&fields[6..]).get_u32())
    });
    columns.collect()
}

pub struct Tapped<S> {
    pub stream: S,
    pub tap: Tap,
}

impl<S: Socket> AsyncRead for Tapped<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.tap.has_overflowed() {
            return Poll::Ready(Err(io::Error::other("the server sent too much at once")));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        self.tap.0.lock().read(&buffer.filled()[before..]);
        Poll::Ready(Ok(()))
    }
}

impl<S: Socket> AsyncWrite for Tapped<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    /// Waits for the server to close first, as libpq does after a request to cancel. PgBouncer 1.18
    /// exits if the sender of one goes away while it is passing it on.
    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, &mut ReadBuf::new(&mut [0]))
    }
}

impl<S: Socket + TlsStream> TlsStream for Tapped<S> {
    fn channel_binding(&self) -> ChannelBinding {
        self.stream.channel_binding()
    }
}

/// Starts TLS beneath the tap.
pub struct Handshake {
    tls: MakeRustlsConnect,
    host: String,
}

impl Handshake {
    pub fn new(tls: &MakeRustlsConnect, host: &str) -> Self {
        Self { tls: tls.clone(), host: host.into() }
    }
}

impl<S: Socket + 'static> TlsConnect<Tapped<S>> for Handshake {
    type Stream = Tapped<<MakeRustlsConnect as MakeTlsConnect<S>>::Stream>;
    type Error = io::Error;
    type Future = BoxFuture<'static, io::Result<Self::Stream>>;

    fn connect(mut self, Tapped { stream, tap }: Tapped<S>) -> Self::Future {
        tap.0.lock().bytes_to_skip = 0;
        let Ok(handshake) = MakeTlsConnect::<S>::make_tls_connect(&mut self.tls, &self.host);
        Box::pin(async move { Ok(Tapped { stream: handshake.connect(stream).await?, tap }) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(tag: u8, body: &[u8]) -> Vec<u8> {
        [&[tag], &(body.len() as u32 + 4).to_be_bytes()[..], body].concat()
    }

    fn description(types: &[Oid]) -> Vec<u8> {
        let column = |oid: &Oid| [b"name\0", &[7; 6][..], &oid.to_be_bytes(), &[7; 8]].concat();
        let body = [0, types.len() as u8].into_iter().chain(types.iter().flat_map(column));
        message(ROW_DESCRIPTION, &Vec::from_iter(body))
    }

    #[test]
    fn the_latest_types_are_found_however_the_bytes_arrive() {
        let row_like_a_description = message(b'D', &description(&[1]));
        let messages = [
            description(&[16]),
            message(b'1', &[]),
            description(&[23, 70_000]),
            row_like_a_description,
        ];
        let stream = [&b"N"[..], &messages.concat()].concat();
        for piece in 1..=stream.len() {
            let tap = Tap::new(true);
            stream.chunks(piece).for_each(|bytes| tap.0.lock().read(bytes));
            assert_eq!(tap.column_types(), [23, 70_000], "{piece}");
        }
    }

    #[test]
    fn an_overflow_lasts() {
        let tap = Tap::new(false);
        let largest = message(b'D', &vec![0; (72 << 20) - HEADER_BYTES]);
        for _ in 0..2 {
            tap.took_row();
            tap.0.lock().read(&largest);
            assert!(!tap.has_overflowed());
        }
        tap.0.lock().read(b"D");
        tap.took_row();
        assert!(tap.has_overflowed());
    }
}
