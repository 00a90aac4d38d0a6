//! One column of plain values, with the levels that say where it has nulls and where lists start.

use super::pages::Pages;
use super::values::{Meaning, Raw};
use crate::batch::Cell;
use crate::read::input::Input;
use enclos_sdk::{Context, Result, ensure};
use parquet::basic::Type;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{self as types, DataType};
use parquet::file::metadata::ColumnChunkMetaData;

pub struct Leaf {
    values: Box<dyn Values>,
    meaning: Meaning,
    /// The definition level of a value that is there.
    defined: i16,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    next_level: usize,
    next_value: usize,
}

impl Leaf {
    pub fn open(
        input: &Input,
        column: &ColumnChunkMetaData,
        rows: u64,
        skipped: u64,
    ) -> Result<Self> {
        let pages = Pages::open(input, column, rows)?;
        let mut values = match column.column_type() {
            Type::BOOLEAN => typed::<types::BoolType>(column, pages, |truth| Raw::Boolean(*truth)),
            Type::INT32 => typed::<types::Int32Type>(column, pages, |number| Raw::Int32(*number)),
            Type::INT64 => typed::<types::Int64Type>(column, pages, |number| Raw::Int64(*number)),
            Type::INT96 => {
                typed::<types::Int96Type>(column, pages, |time| Raw::Int64(time.to_micros()))
            }
            Type::FLOAT => typed::<types::FloatType>(column, pages, |number| Raw::Float(*number)),
            Type::DOUBLE => {
                typed::<types::DoubleType>(column, pages, |number| Raw::Double(*number))
            }
            Type::BYTE_ARRAY => {
                typed::<types::ByteArrayType>(column, pages, |bytes| Raw::Bytes(bytes.data()))
            }
            Type::FIXED_LEN_BYTE_ARRAY => {
                typed::<types::FixedLenByteArrayType>(column, pages, |bytes| {
                    Raw::Bytes(bytes.data())
                })
            }
        };
        values.skip(skipped as usize)?;
        Ok(Self {
            values,
            meaning: Meaning::of(column.column_descr()),
            defined: column.column_descr().max_def_level(),
            definitions: Vec::new(),
            repetitions: Vec::new(),
            next_level: 0,
            next_value: 0,
        })
    }

    pub fn read(&mut self, rows: usize) -> Result<()> {
        self.definitions.clear();
        self.repetitions.clear();
        (self.next_level, self.next_value) = (0, 0);
        let found = self.values.read(rows, &mut self.definitions, &mut self.repetitions)?;
        ensure!(found == rows, "a column is cut short");
        Ok(())
    }

    /// How many of the optional and repeated layers around the next value are there.
    pub fn definition(&self) -> i16 {
        self.definitions.get(self.next_level).copied().unwrap_or(0)
    }

    /// Which of the lists around the next value it continues; 0 if it starts a row.
    pub fn repetition(&self) -> i16 {
        self.repetitions.get(self.next_level).copied().unwrap_or(0)
    }

    /// Passes the entry that stands for a null or an empty list.
    pub fn pass(&mut self) {
        self.next_level += 1;
    }

    pub fn next<'a>(&'a mut self, scratch: &'a mut String) -> Result<Cell<'a>> {
        let is_null = self.definition() < self.defined;
        self.next_level += 1;
        if is_null {
            return Ok(Cell::Null);
        }
        self.next_value += 1;
        let raw = self.values.get(self.next_value - 1).context("a column is cut short")?;
        Ok(self.meaning.cell(raw, scratch))
    }
}

/// Hides which of the eight physical types a column has.
trait Values {
    fn skip(&mut self, rows: usize) -> Result<()>;
    fn read(
        &mut self,
        rows: usize,
        definitions: &mut Vec<i16>,
        repetitions: &mut Vec<i16>,
    ) -> Result<usize>;
    fn get(&self, index: usize) -> Option<Raw<'_>>;
}

struct Typed<T: DataType> {
    reader: ColumnReaderImpl<T>,
    values: Vec<T::T>,
    to_raw: fn(&T::T) -> Raw,
}

fn typed<T: DataType>(
    column: &ColumnChunkMetaData,
    pages: Pages,
    to_raw: fn(&T::T) -> Raw,
) -> Box<dyn Values> {
    let reader = ColumnReaderImpl::<T>::new(column.column_descr_ptr(), Box::new(pages));
    Box::new(Typed { reader, values: Vec::new(), to_raw })
}

impl<T: DataType> Values for Typed<T> {
    /// By reading, since the crate's own way would add its code for each type.
    fn skip(&mut self, rows: usize) -> Result<()> {
        const ROWS_AT_ONCE: usize = 4096;
        for start in (0..rows).step_by(ROWS_AT_ONCE) {
            self.read(ROWS_AT_ONCE.min(rows - start), &mut Vec::new(), &mut Vec::new())?;
        }
        Ok(())
    }

    fn read(
        &mut self,
        rows: usize,
        definitions: &mut Vec<i16>,
        repetitions: &mut Vec<i16>,
    ) -> Result<usize> {
        self.values.clear();
        Ok(self
            .reader
            .read_records(rows, Some(definitions), Some(repetitions), &mut self.values)?
            .0)
    }

    fn get(&self, index: usize) -> Option<Raw<'_>> {
        self.values.get(index).map(self.to_raw)
    }
}
