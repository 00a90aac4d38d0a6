//! A column's pages. They are unpacked here, since the `parquet` crate's zstd needs C, and since it
//! puts no bound on a page.

use crate::read::input::Input;
use bytes::Bytes;
use enclos_sdk::{Result, bail, ensure};
use flate2::bufread::MultiGzDecoder;
use lz4_flex::block::DecompressError;
use parquet::basic::CompressionCodec as Codec;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length, SerializedPageReader};
use ruzstd::decoding::StreamingDecoder;
use std::io::{BufReader, Read};
use std::sync::Arc;

/// Writers aim at 1 MiB, except DuckDB, which puts a whole column of a row group in one page.
const MAX_PAGE_BYTES: usize = 64 << 20;

impl Length for Input {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Input {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> ParquetResult<Self::T> {
        Ok(BufReader::with_capacity(1024, self.at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> ParquetResult<Bytes> {
        check_size(length).map_err(general)?;
        let mut bytes = vec![0; length];
        self.at(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

pub struct Pages {
    packed: SerializedPageReader<Input>,
    codec: Codec,
}

impl Pages {
    pub fn open(input: &Input, column: &ColumnChunkMetaData, rows: u64) -> Result<Self> {
        let offsets = [column.data_page_offset(), column.dictionary_page_offset().unwrap_or(0)];
        ensure!(
            offsets.iter().all(|offset| *offset >= 0) && column.compressed_size() >= 0,
            "a column has no place"
        );
        let as_is =
            column.clone().into_builder().set_compression_codec(Codec::UNCOMPRESSED).build()?;
        let packed =
            SerializedPageReader::new(Arc::new(input.clone()), &as_is, rows as usize, None)?;
        Ok(Self { packed, codec: column.compression_codec() })
    }

    fn unpack(&self, page: &mut Page) -> Result<()> {
        // The second kind of data page has its levels first, and they are never packed.
        let (buffer, levels) = match page {
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(()),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                (buf, def_levels_byte_len.saturating_add(*rep_levels_byte_len) as usize)
            }
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
        };
        if self.codec != Codec::UNCOMPRESSED && levels < buffer.len() {
            let mut bytes = unpack(self.codec, &buffer[levels..])?;
            bytes.splice(..0, buffer[..levels].iter().copied());
            *buffer = bytes.into();
        }
        Ok(())
    }
}

fn unpack(codec: Codec, packed: &[u8]) -> Result<Vec<u8>> {
    let read_all = |source: &mut dyn Read| {
        let mut bytes = Vec::new();
        source.take(MAX_PAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        check_size(bytes.len()).map(|()| bytes)
    };
    match codec {
        Codec::SNAPPY => {
            check_size(snap::raw::decompress_len(packed)?)?;
            Ok(snap::raw::Decoder::new().decompress_vec(packed)?)
        }
        Codec::GZIP => read_all(&mut MultiGzDecoder::new(packed)),
        Codec::ZSTD => read_all(&mut StreamingDecoder::new(packed)?),
        // The page's header has the size, but the crate keeps that to itself.
        Codec::LZ4_RAW => {
            let mut size = MAX_PAGE_BYTES.min(packed.len() * 4);
            loop {
                match lz4_flex::block::decompress(packed, size) {
                    Err(DecompressError::OutputTooSmall { expected, .. }) => {
                        check_size(expected.max(size + 1))?;
                        size = MAX_PAGE_BYTES.min(expected.max(size * 2));
                    }
                    result => return Ok(result?),
                }
            }
        }
        _ => bail!("it is compressed with {codec}; save it with snappy, zstd, gzip or lz4"),
    }
}

fn check_size(bytes: usize) -> Result<()> {
    ensure!(
        bytes <= MAX_PAGE_BYTES,
        "a page takes more than {} MiB; save it with smaller row groups",
        MAX_PAGE_BYTES >> 20
    );
    Ok(())
}

fn general(error: enclos_sdk::Error) -> ParquetError {
    ParquetError::General(error.to_string())
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        let Some(mut page) = self.packed.get_next_page()? else { return Ok(None) };
        self.unpack(&mut page).map_err(general)?;
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        self.packed.peek_next_page()
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        self.packed.skip_next_page()
    }
}

impl Iterator for Pages {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
